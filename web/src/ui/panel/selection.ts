import { useLayoutEffect, useState } from "preact/hooks";
import { panel, type Tab } from "../../state/view";

/** The item that a tab shows: the last one that was asked for from outside, or chosen in it. */
export function useSelection(tab: Tab): [string | undefined, (item?: string) => void] {
  const request = panel.value;
  const asked = request?.tab === tab ? request.item : undefined;
  const [item, setItem] = useState(asked);
  useLayoutEffect(() => {
    if (asked) setItem(asked);
  }, [request]);
  return [item, setItem];
}
