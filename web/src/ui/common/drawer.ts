import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * The props of a side column that takes the focus when it opens or `again` changes, closes on
 * Escape, and then gives the focus back. `first` selects the element to focus.
 */
export function useDrawerFocus(first: string, close: () => void, again?: unknown) {
  const ref = useRef<HTMLElement>(null);
  const opener = useRef<Element | null>(null);

  useLayoutEffect(() => {
    if (ref.current?.contains(document.activeElement)) return;
    opener.current = document.activeElement;
    ref.current?.querySelector<HTMLElement>(first)?.focus();
  }, [again]);

  useLayoutEffect(
    () => () => {
      const element = opener.current;
      // The rest of the page may be inert until this render is over.
      if (ref.current?.contains(document.activeElement) && element instanceof HTMLElement) {
        queueMicrotask(() => element.focus());
      }
    },
    [],
  );

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && !event.defaultPrevented) close();
  };
  return { ref, onKeyDown };
}
