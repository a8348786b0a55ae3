// The server's other JSON forms, as docs/api.md gives them.
import type { Diagnosis, Excerpt, Result, Usage } from "./forms";

export interface Config {
  version: string;
  limits: { body_bytes: number; rows: number; seconds: number };
  endpoints: string[] | null;
}

export interface BuiltInData {
  id: string;
  title: string;
  description: string;
  example: { goal: string; sql: string; notes: string; reference: string };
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

export interface Run extends Partial<Result> {
  status: string;
  elapsed_ms: number;
  message?: string;
  hint?: string;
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
  why_not?: { message: string; step: number | null; sample: Result };
}

export interface GeneratedData {
  inserts: string;
  tables?: Excerpt[];
  settings?: { collation?: string; time_zone?: string };
}

/** What a query comes to on a generated database. */
export type Outcome = Result | { error: { sqlstate: string; message: string } };

export interface Suite {
  cases: (GeneratedData & { covers: string[]; expected: Outcome })[];
  impossible: string[];
  undecided: string[];
  bound: number;
  mutants?: { total: number; killed: number; equivalent: number };
  warnings?: string[];
}

export type Comparison = { warnings?: string[] } & (
  | ({
      verdict: "differ" | "open";
      left: Outcome;
      right: Outcome;
      only_when?: string;
    } & GeneratedData)
  | {
      verdict: "same";
      bound: number;
      unbounded?: boolean;
      constraints?: string[];
      assumptions: string[];
    }
  | { verdict: "unknown"; reason: string }
);

export interface KnowledgeExample {
  sql: string;
  outcome: string;
}

export interface KnowledgeEntry {
  id: string;
  title: string;
  dialect: string;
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
  | { type: "diagnosis"; diagnosis: Diagnosis }
  | { type: "done"; status: string; reason?: string | null; content?: string; usage?: Usage };
