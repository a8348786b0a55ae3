// The server's JSON forms that history keeps. They are schemas, so that an import can be checked.
import * as v from "valibot";

const text = v.nullish(v.string());
const texts = v.array(v.string());

export const Dialect = v.picklist(["sqlite", "postgres", "mysql"]);

/** Numbers that a double would change keep their digits: see api/json.ts. */
const Cell = v.union([
  v.null(),
  v.string(),
  v.number(),
  v.boolean(),
  v.object({ integer: v.string() }),
  v.object({ real: v.string() }),
  v.object({ blob: v.string() }),
  /** What the engine would make up, such as the next id. */
  v.object({ any: v.boolean() }),
]);

export const Result = v.object({ columns: texts, rows: v.array(v.array(Cell)) });

export const Excerpt = v.object({
  ...Result.entries,
  title: v.string(),
  total: v.nullish(v.number()),
  marked: v.nullish(v.array(v.number())),
});

const Citation = v.object({ id: v.string(), title: v.string() });

const Evidence = v.object({
  ground: v.string(),
  summary: text,
  tables: v.array(Excerpt),
  inserts: text,
  before: v.nullish(Excerpt),
  after: v.nullish(Excerpt),
  more: v.array(Excerpt),
});

const Finding = v.object({
  rule: v.string(),
  severity: v.picklist(["error", "warning", "hint"]),
  start: v.number(),
  end: v.number(),
  fragment: text,
  message: v.string(),
  cause: text,
  evidence: v.nullish(Evidence),
  fix: text,
  remedy: text,
  citation: v.nullish(Citation),
  limits: texts,
  source: text,
  unverified: v.nullish(v.boolean()),
  calls: v.nullish(texts),
  citations: v.nullish(v.array(Citation)),
});

export const Diagnosis = v.object({
  verdict: v.picklist(["problems", "verified", "unchecked", "undecided"]),
  summary: text,
  against: text,
  runs: v.nullish(v.boolean()),
  result: v.nullish(Excerpt),
  emptied: text,
  effect: text,
  changes: v.nullish(v.array(Excerpt)),
  findings: v.array(Finding),
  limits: texts,
  source: text,
  assessment: text,
  question: text,
  removed: v.nullish(texts),
});

export const Mark = v.picklist(["right", "lucky", "wrong", "invalid", "missing", "undecided"]);

const Hint = v.object({
  kind: v.picklist(["mistake", "place", "rule", "counterexample"]),
  text: v.string(),
});

/** Of an answer to an exercise. */
export const Marking = v.object({
  mark: Mark,
  summary: v.string(),
  note: text,
  rule: text,
  findings: v.array(Finding),
  hints: v.array(Hint),
  limits: texts,
});

export const Usage = v.record(v.string(), v.unknown());

export type Dialect = v.InferOutput<typeof Dialect>;
export type Cell = v.InferOutput<typeof Cell>;
export type Result = v.InferOutput<typeof Result>;
export type Excerpt = v.InferOutput<typeof Excerpt>;
export type Citation = v.InferOutput<typeof Citation>;
export type Evidence = v.InferOutput<typeof Evidence>;
export type Finding = v.InferOutput<typeof Finding>;
export type Diagnosis = v.InferOutput<typeof Diagnosis>;
export type Mark = v.InferOutput<typeof Mark>;
export type Hint = v.InferOutput<typeof Hint>;
export type Marking = v.InferOutput<typeof Marking>;
export type Usage = v.InferOutput<typeof Usage>;
