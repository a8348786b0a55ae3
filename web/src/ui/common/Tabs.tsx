import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { type English, t } from "../../text/language";

interface Props<T extends string> {
  label: string;
  tabs: Record<T, English>;
  selected: T;
  onSelect: (tab: T) => void;
  look: "underlined" | "segmented";
  children: (tab: T) => ComponentChildren;
}

/** A tab is rendered from its first visit on, so that what it shows survives a look at another. */
export function Tabs<T extends string>({
  label,
  tabs,
  selected,
  onSelect,
  look,
  children,
}: Props<T>) {
  const id = useId();
  const visited = useRef(new Set<T>()).current.add(selected);
  const names = Object.keys(tabs) as T[];

  const move = (event: KeyboardEvent) => {
    const at = names.indexOf(selected);
    const targets: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      Home: 0,
      End: -1,
    };
    const target = targets[event.key];
    const name = target !== undefined && names.at(target % names.length);
    if (!name) return;
    event.preventDefault();
    onSelect(name);
    document.getElementById(`${id}-${name}`)?.focus();
  };

  return (
    <>
      <div role="tablist" class={look} aria-label={label} onKeyDown={move}>
        {names.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            id={`${id}-${name}`}
            aria-selected={name === selected}
            aria-controls={name === selected ? `${id}-${name}-panel` : undefined}
            tabIndex={name === selected ? 0 : -1}
            onClick={() => onSelect(name)}
          >
            {t(tabs[name])}
          </button>
        ))}
      </div>
      {names
        .filter((name) => visited.has(name))
        .map((name) => (
          <div
            key={name}
            role="tabpanel"
            class="stack"
            id={`${id}-${name}-panel`}
            aria-labelledby={`${id}-${name}`}
            hidden={name !== selected}
          >
            {children(name)}
          </div>
        ))}
    </>
  );
}
