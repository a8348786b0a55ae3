// The server's other JSON forms, as docs/api.md gives them.
import type { Cell, Diagnosis, Dialect, Excerpt, Result, Usage } from "./forms";

export interface Config {
  version: string;
  limits: { body_bytes: number; rows: number; seconds: number };
  endpoints: string[] | null;
  engines: { dialect: Dialect; name: string; available: boolean; install?: string }[];
  gen_formats: Record<Dialect, string[]>;
}

export interface BuiltInData {
  id: string;
  title: string;
  description: string;
  example: { goal: string; sql: string; notes: string; reference: string };
  translations?: Record<
    string,
    { title: string; description: string; example: { goal: string; notes: string } }
  >;
}

export interface Exercise {
  id: string;
  task: string;
  points: number;
}

export interface ExerciseSet {
  id: string;
  title: string | null;
  dialect: Dialect;
  data: string;
  exercises: Exercise[];
}

export interface TextFile {
  name: string;
  text: string;
}

export interface Words {
  keywords: string[];
  functions: string[];
  types: string[];
}

export interface Preview {
  kind: "csv" | "script" | "database" | "text" | "binary";
  encoding: string | null;
  /** Only while the encoding is unknown. */
  encodings?: { name: string; sample: string }[];
  text?: string;
  table?: string;
  separator?: string;
  dates?: string | null;
  decimal?: string | null;
  header?: boolean;
  columns?: { name: string; type: string }[];
  rows?: Cell[][];
  row_count?: number;
  notes?: string[];
  problem?: {
    message: string;
    hint?: string;
    file?: string;
    line?: number;
    /** A switch that may help. */
    offer?: "header" | "as_is";
    ask: "encoding" | "separator" | "dates" | "decimal" | "type" | null;
    column?: string;
  } | null;
}

export interface Column {
  name: string;
  type: string;
  not_null: boolean;
  primary_key: boolean;
  unique: boolean;
}

export interface Table {
  name: string;
  view: boolean;
  rows: number | null;
  columns: Column[];
  foreign_keys: { columns: string[]; table: string; references: string[] }[];
  sample: Result;
}

export interface Description {
  tables: Table[];
  notes?: string[];
}

export interface Run extends Partial<Result>, Effect {
  status: string;
  engine?: string;
  elapsed_ms: number;
  message?: string;
  hint?: string;
  kind?: "syntax" | "name" | "constraint" | "other";
}

export interface TraceStep {
  clause: string;
  text: string;
  rows: number | null;
  sample: Result;
  note?: string;
}

export interface Trace {
  inserts: string | null;
  steps: TraceStep[];
  why_not?: { message: string; repetition?: string; step: number | null; sample: Result };
}

export interface GeneratedData {
  inserts: string;
  tables?: Excerpt[];
  settings?: { collation?: string; time_zone?: string };
}

/** What a write does, in words and in rows. */
interface Effect {
  effect?: string;
  changes?: Excerpt[];
}

/** What a statement comes to on a database. */
export type Outcome = (Result & Effect) | { error: { sqlstate: string; message: string } };

export interface Suite {
  cases: (GeneratedData & { covers: string[]; expected: Outcome })[];
  impossible: string[];
  undecided: string[];
  bound: number;
  mutants?: { total: number; killed: number; equivalent: number };
  warnings?: string[];
}

/** What two statements come to, on the user's rows or on generated ones. */
type Outcomes = GeneratedData & { on: "rows" | "generated"; left: Outcome; right: Outcome };

type Proof = {
  verdict: "same";
  unbounded?: boolean;
  constraints?: string[];
  assumptions: string[];
};

export type Comparison = { summary: string; warnings?: string[] } & (
  | ({ verdict: "differ" | "open" } & Outcomes)
  | Proof
  | (Proof & Outcomes)
  | { verdict: "unknown" }
);

export interface KnowledgeExample {
  sql: string;
  outcome: string;
}

export interface KnowledgeEntry {
  id: string;
  title: string;
  dialect: Dialect;
  scope: string;
  text: string;
  setup: string;
  wrong: KnowledgeExample;
  right: KnowledgeExample;
  source: { work: string; place: string; url: string | null };
}

export interface ModelProbe {
  status: string;
  message: string;
  hint?: string | null;
  models?: string[];
}

export type TurnEvent =
  | { type: "text" | "reasoning"; text: string }
  | { type: "tool_started"; id: string; name: string; arguments: Record<string, unknown> }
  | { type: "tool_finished"; id: string; result: unknown; elapsed_ms: number }
  | { type: "tool_failed"; id: string; error: string; elapsed_ms: number }
  | { type: "sent_back"; faults: string[] }
  | { type: "findings" | "diagnosis"; diagnosis: Diagnosis }
  | {
      type: "done";
      status: string;
      reason?: string | null;
      content?: string;
      usage?: Usage;
      answered?: boolean;
    };
