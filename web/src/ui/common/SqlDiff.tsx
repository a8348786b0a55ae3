import { type Change, diffLines, diffWordsWithSpace } from "diff";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { highlighted } from "./Sql";

/** One side of a replacement, as lines in which the very words that changed are marked. */
function side(words: Change[], own: "removed" | "added"): ComponentChildren {
  const Mark = own === "added" ? "ins" : "del";
  const lines: ComponentChildren[][] = [[]];
  for (const word of words) {
    if (!word[own] && (word.added || word.removed)) continue;
    for (const [index, piece] of word.value.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (piece) lines.at(-1)?.push(word[own] ? <Mark>{piece}</Mark> : piece);
    }
  }
  return lines.map((line) => <div class={own}>{line}</div>);
}

function replacement(before: string, after: string): ComponentChildren {
  const words = diffWordsWithSpace(before.trimEnd(), after.trimEnd());
  return [before && side(words, "removed"), after && side(words, "added")];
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
