import { diffLines, diffWordsWithSpace } from "diff";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { highlighted } from "./Sql";

/** Lines that were replaced, with the very words that changed marked. */
function replacement(before: string, after: string): ComponentChildren {
  const words = diffWordsWithSpace(before.trimEnd(), after.trimEnd());
  const old = words.filter((word) => !word.added);
  const fresh = words.filter((word) => !word.removed);
  return (
    <>
      {before && (
        <div class="removed">{old.map((w) => (w.removed ? <del>{w.value}</del> : w.value))}</div>
      )}
      {after && (
        <div class="added">{fresh.map((w) => (w.added ? <ins>{w.value}</ins> : w.value))}</div>
      )}
    </>
  );
}

function blocks(before: string, after: string): ComponentChildren {
  const changes = diffLines(`${before.trimEnd()}\n`, `${after.trimEnd()}\n`);
  return changes.map(({ value, added, removed }, index) => {
    const next = changes[index + 1];
    if (removed) return replacement(value, next?.added ? next.value : "");
    if (added) return changes[index - 1]?.removed ? null : replacement("", value);
    return <div>{highlighted(value.trimEnd())}</div>;
  });
}

export function SqlDiff({ before, after }: { before: string; after: string }) {
  return useMemo(() => <div class="sql diff">{blocks(before, after)}</div>, [before, after]);
}
