import { classHighlighter, highlightCode } from "@lezer/highlight";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { currentDialect } from "../../state/sessions";
import { SYNTAX } from "./dialects";

const MOST_HIGHLIGHTED = 20_000;

export function highlighted(text: string): ComponentChildren {
  if (text.length > MOST_HIGHLIGHTED) return text;
  const parts: ComponentChildren[] = [];
  highlightCode(
    text,
    SYNTAX[currentDialect.peek()].language.parser.parse(text),
    classHighlighter,
    (piece, classes) => parts.push(classes ? <span class={classes}>{piece}</span> : piece),
    () => parts.push("\n"),
  );
  return parts;
}

export function Sql({ text }: { text: string }) {
  return useMemo(() => <pre class="sql">{highlighted(text.trimEnd())}</pre>, [text]);
}
