// What a statement is waiting for at the cursor, and which names it has brought into scope.
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";

/** "word" is a keyword or a name; which of them depends on where it stands. */
interface Token {
  kind: "word" | "quoted" | "literal" | "comment" | "symbol";
  /** A name without its quotes, or else the text. */
  text: string;
  upper: string;
  from: number;
  to: number;
}

export type Due = "nothing" | "keyword" | "table" | "type" | "value" | "column";

export interface Context {
  due: Due;
  /** With "column": the table or alias whose columns are due. */
  qualifier?: string;
  /** The statement's tables, each under the name that it goes by. */
  ranges: { table: string; name: string }[];
  /** The names that WITH gives. */
  withNames: string[];
  /** The names that AS gives to outputs. */
  outputs: string[];
  /** In capitals: every word of the statement but the one at the cursor. */
  words: Set<string>;
}

const words = (text: string) => new Set(text.split(" "));

const CLAUSES = words(
  "SELECT FROM JOIN ON USING WHERE GROUP HAVING ORDER LIMIT SET VALUES INTO UPDATE RETURNING WITH WINDOW",
);
const BEFORE_TABLE = words("FROM JOIN INTO UPDATE TABLE");
const BEFORE_VALUE = words(
  "SELECT DISTINCT ALL WHERE ON HAVING BY SET RETURNING AND OR NOT CASE WHEN THEN ELSE BETWEEN LIKE ILIKE FROM UPDATE",
);
/** These follow a table where an alias could. */
const AFTER_TABLE = words(
  "LEFT RIGHT FULL INNER CROSS NATURAL UNION INTERSECT EXCEPT OFFSET FETCH FOR DEFAULT",
);

const KINDS: [RegExp, Token["kind"]][] = [
  [/Comment$/, "comment"],
  [/^(String|Number|Bits|Bytes|SpecialVar)$/, "literal"],
  [/^QuotedIdentifier$/, "quoted"],
  [/^(Identifier|Keyword|Type|Builtin|Bool|Null)$/, "word"],
];

function tokenOf(type: string, source: string, from: number): Token {
  const kind = KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? "symbol";
  const text = kind === "quoted" ? source.slice(1, -1) : source;
  const upper = kind === "word" || kind === "symbol" ? text.toUpperCase() : "";
  return { kind, text, upper, from, to: from + source.length };
}

/** So that a key costs little in a statement of any size. */
const REACH_CHARACTERS = 5000;

/** Those of the statement around a place. */
function tokensAround(state: EditorState, place: number): Token[] {
  const tokens: Token[] = [];
  syntaxTree(state).iterate({
    from: place - REACH_CHARACTERS,
    to: place + REACH_CHARACTERS,
    enter: ({ node, name, from, to }) => {
      if (!node.firstChild && from < to) tokens.push(tokenOf(name, state.sliceDoc(from, to), from));
    },
  });
  const start = tokens.findLastIndex(({ upper, from }) => upper === ";" && from < place) + 1;
  const end = tokens.findIndex(({ upper, from }) => upper === ";" && from >= place);
  return tokens.slice(start, end < 0 ? undefined : end);
}

const isName = (token?: Token) => token?.kind === "word" || token?.kind === "quoted";

/** The clause that the token at `end` is in, and the word before its innermost open bracket. */
function surroundings(tokens: Token[], end: number) {
  const levels = [{ clause: "", opener: "", at: 0 }];
  for (const [index, { upper }] of tokens.slice(0, end).entries()) {
    const level = levels.at(-1);
    if (upper === "(")
      levels.push({ clause: "", opener: tokens[index - 1]?.upper ?? "", at: index });
    else if (upper === ")" && levels.length > 1) levels.pop();
    else if (level && CLAUSES.has(upper)) level.clause = upper;
  }
  return { clause: "", opener: "", at: 0, ...levels.at(-1), outer: levels.at(-2)?.clause };
}

/** FROM and UPDATE also have uses that no table follows. */
function isTableDue(tokens: Token[], index: number): boolean {
  const [second = "", last = ""] = [tokens[index - 2]?.upper, tokens[index - 1]?.upper];
  if (last === ",") return ["FROM", "JOIN", "ON"].includes(surroundings(tokens, index).clause);
  if (last === "UPDATE") return !["FOR", "DO", "KEY", "ON"].includes(second);
  if (last === "FROM" && second === "DISTINCT") return false;
  return BEFORE_TABLE.has(last) && (last !== "FROM" || !isInCall(tokens, index - 1));
}

/** As in EXTRACT(YEAR FROM x): a bracket that no clause has begun in. */
function isInCall(tokens: Token[], index: number): boolean {
  const { clause, outer } = surroundings(tokens, index);
  return clause === "" && outer !== undefined;
}

function rangesOf(tokens: Token[]): Context["ranges"] {
  return tokens.flatMap((token, index) => {
    if (!isName(token) || !isTableDue(tokens, index)) return [];
    const last = tokens[index + 1]?.upper === "." ? index + 2 : index;
    const table = tokens[last]?.text ?? "";
    const alias = tokens[last + (tokens[last + 1]?.upper === "AS" ? 2 : 1)];
    const isAlias =
      alias && isName(alias) && !CLAUSES.has(alias.upper) && !AFTER_TABLE.has(alias.upper);
    return [{ table, name: isAlias ? alias.text : table }];
  });
}

function dueAt(tokens: Token[], index: number): Pick<Context, "due" | "qualifier"> {
  const last = tokens[index - 1];
  if (!last) return { due: "keyword" };
  const { clause, opener, at, outer } = surroundings(tokens, index);
  if (last.upper === ".") return { due: "column", qualifier: tokens[index - 2]?.text };
  if (last.upper.endsWith(":")) return { due: last.upper === ":" ? "nothing" : "type" };
  if (last.upper === "AS") return { due: opener === "CAST" ? "type" : "nothing" };
  if (clause === "WITH" && /^(WITH|RECURSIVE|,)$/.test(last.upper)) return { due: "nothing" };
  if (isTableDue(tokens, index)) return { due: "table" };
  if (outer === "INTO" && !clause) return { due: "column", qualifier: tokens[at - 1]?.text };
  if (last.kind !== "symbol") return { due: BEFORE_VALUE.has(last.upper) ? "value" : "keyword" };
  const isStar =
    last.upper === "*" && /^(SELECT|DISTINCT|,|\.)$/.test(tokens[index - 2]?.upper ?? "");
  return { due: isStar || last.upper === ")" ? "keyword" : "value" };
}

/** For the word from `from` to `to`, which may be empty. */
export function contextAt(state: EditorState, from: number, to: number): Context {
  const all = tokensAround(state, from);
  const isInText = all.some(
    (token) => token.kind !== "symbol" && token.from < from && from <= token.to,
  );
  const tokens = all.filter((t) => t.kind !== "comment" && (t.to <= from || t.from >= to));
  const index = tokens.filter((token) => token.to <= from).length;
  const namesWhere = (test: (index: number) => boolean) =>
    tokens.filter((token, i) => isName(token) && test(i)).map(({ text }) => text);
  return {
    ...(isInText ? { due: "nothing" } : dueAt(tokens, index)),
    ranges: rangesOf(tokens),
    withNames: namesWhere((i) => tokens[i + 1]?.upper === "AS" && tokens[i + 2]?.upper === "("),
    outputs: namesWhere(
      (i) => tokens[i - 1]?.upper === "AS" && surroundings(tokens, i).clause === "SELECT",
    ),
    words: new Set(tokens.filter(isName).map(({ text }) => text.toUpperCase())),
  };
}
