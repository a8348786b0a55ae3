// What the editor offers: the names and the dialect's words that may stand at the cursor.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { Dialect } from "../../api/forms";
import type { Table, Words } from "../../api/replies";
import { type DataRef, describe, wordsOf } from "../../state/data";
import { type Context, contextAt } from "./context";

const WORD = /[\p{L}\p{N}_$]*/u;
const SHORTEST_KEYWORD_START = 3;
const NO_WORDS: Words = { keywords: [], functions: [], types: [] };

/** A statement that is being typed must not reach for these unquoted. */
const RESERVED =
  /^(all|and|as|by|case|check|column|default|desc|end|from|group|in|index|is|join|key|limit|not|null|on|or|order|select|table|to|union|user|values|when|where)$/i;

export function quoted(name: string, dialect: Dialect): string {
  // PostgreSQL folds a bare name to lower case.
  const isBare =
    /^[\p{L}_][\p{L}\d_]*$/u.test(name) && !(dialect === "postgres" && /[A-Z]/.test(name));
  if (isBare && !RESERVED.test(name)) return name;
  const quote = dialect === "mysql" ? "`" : '"';
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

const isSame = (a: string, b?: string) => a.toUpperCase() === b?.toUpperCase();

/** The likeliest first. */
function optionsFor(
  context: Context,
  tables: Table[],
  words: Words,
  dialect: Dialect,
): Completion[] {
  const { due, qualifier, ranges, withNames, outputs } = context;
  const name = (label: string, detail?: string) => ({
    label,
    detail,
    apply: quoted(label, dialect),
  });
  const names = (labels: string[]) => labels.map((label) => name(label));
  const capitals = (labels: string[]) => labels.map((label) => ({ label: label.toUpperCase() }));
  const columnsOf = (some: Table[]) =>
    some.flatMap(({ columns }) => columns.map((column) => name(column.name, column.type)));
  const tablesNamed = (wanted: (string | undefined)[]) =>
    tables.filter((table) => wanted.some((other) => isSame(table.name, other)));
  switch (due) {
    case "nothing":
      return [];
    case "keyword":
      return capitals(words.keywords);
    case "type":
      return capitals(words.types);
    case "table":
      return names([...withNames, ...tables.map((table) => table.name)]);
    case "column":
      return columnsOf(
        tablesNamed([ranges.find((r) => isSame(r.name, qualifier))?.table ?? qualifier]),
      );
    case "value":
      return [
        ...columnsOf(ranges.length > 0 ? tablesNamed(ranges.map(({ table }) => table)) : tables),
        ...names([...outputs, ...ranges.map((range) => range.name)]),
        ...capitals(words.functions).map((option) => ({ ...option, detail: "()" })),
        ...capitals(words.keywords),
      ];
  }
}

/** Without the server's answer it does with less; the Data tab says what is wrong. */
export async function complete(
  data: DataRef,
  at: CompletionContext,
): Promise<CompletionResult | null> {
  const { from, text } = at.matchBefore(WORD) ?? { from: at.pos, text: "" };
  const goesOn = WORD.exec(at.state.sliceDoc(at.pos, at.pos + 2))?.[0];
  const context = contextAt(at.state, from, at.pos);
  const isWanted = at.explicit || text !== "" || at.state.sliceDoc(from - 1, from) === ".";
  if (goesOn || !isWanted || /^\d/.test(text)) return null;

  const [description, words] = await Promise.all([
    describe(data).catch(() => undefined),
    wordsOf(data.dialect).catch(() => NO_WORDS),
  ]);
  const typed = text.toUpperCase();
  const matches = optionsFor(context, description?.tables ?? [], words, data.dialect).filter(
    ({ label }) => label.toUpperCase().startsWith(typed),
  );
  // With no list open, no key can rewrite a word that already means something.
  const isFinished = context.words.has(typed) || matches.some(({ label }) => isSame(label, typed));
  const mayBeAlias = context.due === "keyword" && text.length < SHORTEST_KEYWORD_START;
  if ((isFinished || mayBeAlias) && !at.explicit) return null;
  const options = matches.filter((a, i) => matches.findIndex((b) => a.label === b.label) === i);
  return { from, options, filter: false };
}
