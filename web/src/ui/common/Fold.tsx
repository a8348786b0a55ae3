import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Icon } from "./Icon";

interface Props {
  summary: ComponentChildren;
  /** Whenever this changes, it overrides what the user chose. */
  open?: boolean;
  class?: string;
  children: ComponentChildren;
}

/** A disclosure whose content costs nothing while it is closed. */
export function Fold({ summary, open = false, class: kind = "", children }: Props) {
  const [isOpen, setOpen] = useState(open);
  useLayoutEffect(() => setOpen(open), [open]);
  return (
    <details class={`fold ${kind}`} open={isOpen} onToggle={(e) => setOpen(e.currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        {summary}
      </summary>
      {isOpen && <div class="stack">{children}</div>}
    </details>
  );
}
