// What history holds. A change here needs a new version of the database and of the export,
// and a step in upgrade.ts.
import * as v from "valibot";
import { Diagnosis, Dialect, Excerpt, Mark, Marking, Result, Usage } from "../api/forms";

const Time = v.pipe(v.number(), v.minValue(0), v.maxValue(8.64e15));
const Ids = v.array(v.string());

export const Status = v.picklist([
  "waiting",
  "running",
  "generating",
  "success",
  "empty",
  "cut_short",
  "written",
  "syntax_error",
  "name_error",
  "error",
  "forbidden",
  "timeout",
  "stopped",
  "connection_failed",
  "model_unavailable",
  "tool_failed",
  "incomplete",
  "problems",
  "still_problems",
  "verified",
  "unchecked",
  "hints",
  "undecided",
  "question",
  "answered",
  "unanswered",
  "right",
  "lucky",
  "wrong",
  "invalid",
]);

/** It never holds the API key: see store/settings.ts. */
export const Model = v.object({
  endpoint: v.string(),
  id: v.string(),
  contextLength: v.nullable(v.number()),
  maxOutputTokens: v.nullable(v.number()),
  share: v.picklist(["rows", "schema"]),
});

/** Which exercise a conversation is for, and the answer that counts so far. */
const Attempt = v.object({
  setId: v.string(),
  id: v.string(),
  mark: v.nullable(Mark),
  answer: v.string(),
});

export const Session = v.object({
  id: v.string(),
  title: v.string(),
  /** The id of a built-in data set, or "files:" and the ids of attachments, parted by commas. */
  datasetId: v.string(),
  /** The files that were the data set until a built-in one was chosen, or "". */
  ownDatasetId: v.string(),
  dialect: Dialect,
  exercise: v.nullable(Attempt),
  sqlDraft: v.string(),
  objective: v.string(),
  dataNotes: v.string(),
  reference: v.string(),
  expected: v.string(),
  questionDraft: v.string(),
  dataDraft: v.string(),
  model: v.nullable(Model),
  /** The files that go with the next message. */
  attachmentIds: Ids,
  updatedAt: Time,
});

const Snapshot = v.object({
  datasetId: v.string(),
  datasetName: v.string(),
  dialect: Dialect,
  sql: v.string(),
  goal: v.string(),
  notes: v.string(),
  reference: v.string(),
  expected: v.string(),
});

const ToolCall = v.object({
  id: v.string(),
  name: v.string(),
  /** How much of the message's content came before it. */
  after: v.number(),
  arguments: v.record(v.string(), v.unknown()),
  status: v.picklist(["running", "done", "failed", "unfinished"]),
  result: v.optional(v.unknown()),
  error: v.optional(v.string()),
  elapsedMs: v.optional(v.number()),
});

export const Message = v.object({
  id: v.string(),
  sessionId: v.string(),
  sequence: v.number(),
  role: v.picklist(["user", "assistant"]),
  intent: v.picklist(["diagnose", "verify", "question", "check"]),
  content: v.string(),
  /** The whole reply in words, which is what a model is later told that it said. */
  transcript: v.string(),
  /** Whether it may quote the user's rows. */
  sawRows: v.boolean(),
  attachmentIds: Ids,
  inputSnapshot: Snapshot,
  toolCalls: v.array(ToolCall),
  diagnosis: v.nullable(Diagnosis),
  marking: v.nullable(Marking),
  /** How many of the marking's hints the student has asked for. */
  hintsShown: v.number(),
  usage: v.nullable(Usage),
  status: Status,
  error: v.nullable(v.string()),
  createdAt: Time,
});

export const SqlRun = v.object({
  id: v.string(),
  sessionId: v.string(),
  /** Null for a run by the user, and else the reply whose tool made it. */
  messageId: v.nullable(v.string()),
  datasetId: v.string(),
  dialect: Dialect,
  sql: v.string(),
  status: Status,
  /** `rows` may be only the first of the `rowCount` that arrived. */
  resultSummary: v.nullable(v.object({ ...Result.entries, rowCount: v.number() })),
  /** Such as "SQLite 3.40.1". */
  engine: v.nullable(v.string()),
  /** What a write would do, in words and in rows. */
  effect: v.nullable(v.string()),
  changes: v.array(Excerpt),
  error: v.nullable(v.string()),
  elapsedMs: v.nullable(v.number()),
  createdAt: Time,
});

/** What the user settled about how a file is read. The server works out the rest. */
const Reading = v.object({
  encoding: v.optional(v.string()),
  separator: v.optional(v.string()),
  dates: v.optional(v.string()),
  decimal: v.optional(v.string()),
  header: v.optional(v.boolean()),
  as_is: v.optional(v.boolean()),
  types: v.optional(v.record(v.string(), v.string())),
});

/** An attachment, but for its content. */
export const FileLabel = v.object({
  id: v.string(),
  sessionId: v.string(),
  name: v.string(),
  mimeType: v.string(),
  reading: v.optional(Reading),
  createdAt: Time,
});

export type Status = v.InferOutput<typeof Status>;
export type Model = v.InferOutput<typeof Model>;
export type Session = v.InferOutput<typeof Session>;
export type Snapshot = v.InferOutput<typeof Snapshot>;
export type ToolCall = v.InferOutput<typeof ToolCall>;
export type Message = v.InferOutput<typeof Message>;
export type SqlRun = v.InferOutput<typeof SqlRun>;
export type Reading = v.InferOutput<typeof Reading>;
export type Attachment = v.InferOutput<typeof FileLabel> & { content: Blob };

/** The stores whose rows belong to a session. */
export interface Rows {
  messages: Message;
  sqlRuns: SqlRun;
  attachments: Attachment;
}

export type RowStore = keyof Rows;
export type RowLists = { [S in RowStore]: Rows[S][] };
export const ROW_STORES = ["messages", "sqlRuns", "attachments"] as const;
export const ALL_STORES = ["sessions", ...ROW_STORES] as const;
export type StoreName = (typeof ALL_STORES)[number];

/** The forms for a new task and for a comparison are kept as sessions, which history does not list. */
export const NEW_TASK = "new";
export const COMPARISON = "compare";

export function isForm(sessionId: string): boolean {
  return sessionId === NEW_TASK || sessionId === COMPARISON;
}

export function blankSession(id: string): Session {
  return {
    id,
    title: "",
    datasetId: id === COMPARISON ? "" : "school",
    ownDatasetId: "",
    dialect: "sqlite",
    exercise: null,
    sqlDraft: "",
    objective: "",
    dataNotes: "",
    reference: "",
    expected: "",
    questionDraft: "",
    dataDraft: "",
    model: null,
    attachmentIds: [],
    updatedAt: 0,
  };
}

/** Not crypto.randomUUID, which a page served over plain HTTP lacks. */
export function newId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

const FILES = "files:";

export function datasetOfFiles(ids: string[]): string {
  return FILES + ids.join(",");
}

/** Empty for a built-in data set. */
export function filesOfDataset(datasetId: string): string[] {
  return datasetId.startsWith(FILES) ? datasetId.slice(FILES.length).split(",") : [];
}

export function textFile(sessionId: string, name: string, text: string): Attachment {
  const mimeType = "text/plain";
  const content = new Blob([text], { type: mimeType });
  return { id: newId(), sessionId, name, mimeType, content, createdAt: Date.now() };
}
