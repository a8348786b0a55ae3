// A round of the conversation: what the user submits, and the reply to it.
import { readEvents } from "../api/events";
import type { Diagnosis, Marking } from "../api/forms";
import { ask } from "../api/http";
import type { Run } from "../api/replies";
import { type Message, newId, type Session, type Snapshot } from "../store/records";
import { savedModel } from "../store/settings";
import { t } from "../text/language";
import { askWithData, datasetName, sendWithData } from "./data";
import { exerciseOf, recordMark } from "./exercises";
import { liveJob, startJob } from "./jobs";
import { conversationModelRequest, maySeeRows } from "./model";
import { afterEvent } from "./reply";
import { attachmentsOf, dataOfMessage, historyOf, type Round, taskOf } from "./requests";
import { blankRun, outcomeOfRun } from "./runs";
import { editSession, sessionOf } from "./sessions";
import { type Failure, failureOf, isUnderWay, statusOfDiagnosis, statusOfMark } from "./status";
import { endCalls, filesOf, nextTime, record, thread } from "./thread";

type Submission = Pick<Message, "intent" | "content" | "attachmentIds" | "inputSnapshot">;

function recordToolRuns(reply: Message): void {
  for (const { name, status, result, arguments: given } of reply.toolCalls) {
    if (name !== "execute_sql" || status !== "done") continue;
    const run = blankRun(dataOfMessage(reply), String(given.sql));
    record("sqlRuns", { ...run, ...outcomeOfRun(result as Run), messageId: reply.id });
  }
}

async function verify(_: Round, reply: Message, stop: AbortSignal): Promise<void> {
  const task = taskOf(reply.inputSnapshot);
  const diagnosis = await askWithData<Diagnosis>(dataOfMessage(reply), "verify", task, stop);
  const status = statusOfDiagnosis(diagnosis, true);
  const transcript = `The rules checked the query. Their verdict: ${diagnosis.verdict}.`;
  record("messages", { ...reply, diagnosis, status, transcript });
}

async function check({ session }: Round, reply: Message, stop: AbortSignal): Promise<void> {
  const { sql } = reply.inputSnapshot;
  const exercise = session.exercise?.id;
  const marking = await ask<Marking>("exercises/check", { exercise, sql }, stop);
  record("messages", { ...reply, marking, status: statusOfMark(marking.mark) });
  recordMark(session.id, sql, marking);
}

/** How a reply that the server did not end well, or that had to do without its model, ends. */
function shortfall({ model }: Session, reply: Message, stop: AbortSignal): Failure | null {
  if (isUnderWay(reply.status)) {
    const error = t("The connection broke before the reply was finished.");
    return stop.aborted ? failureOf(stop.reason) : { status: "incomplete", error };
  }
  if (!model || conversationModelRequest(model) || reply.error) return null;
  const error = t("This conversation's model, {id} at {endpoint}, is not set up in this browser.", {
    id: model.id,
    endpoint: model.endpoint,
  });
  return { status: "model_unavailable", error };
}

async function diagnose(round: Round, start: Message, stop: AbortSignal): Promise<void> {
  const { session, earlier, request } = round;
  const model = session.model && conversationModelRequest(session.model);
  const body = {
    ...taskOf(request.inputSnapshot),
    exercise: session.exercise?.id,
    message: request.content || undefined,
    history: historyOf(earlier, start.sawRows || !model),
    model,
    attachments: model && start.sawRows ? await attachmentsOf(round, stop) : undefined,
  };
  const resubmitted = earlier.some(
    ({ status }) => status === "problems" || status === "still_problems",
  );
  const response = await sendWithData(dataOfMessage(request), "diagnose", body, stop);

  let reply = start;
  for await (const events of readEvents(response)) {
    reply = events.reduce((soFar, event) => afterEvent(soFar, event, resubmitted), reply);
    // Once the reply has ended, a new round must not wait for the connection to close.
    if (!isUnderWay(reply.status)) break;
    record("messages", reply);
  }
  reply = { ...reply, ...shortfall(session, reply, stop), toolCalls: endCalls(reply) };
  // Where no model answered a question, the rules did, and they quote rows freely.
  const rulesAnswered = request.intent === "question" && (!model || reply.error !== null);
  record("messages", { ...reply, sawRows: reply.sawRows || rulesAnswered });
  recordToolRuns(reply);
}

const ANSWERS = { diagnose, question: diagnose, verify, check };

/** Whether the conversation is open, its messages are loaded and no reply is under way. */
export function canSubmit(sessionId: string): boolean {
  const session = sessionOf(sessionId);
  if (session?.exercise && !exerciseOf(session)) return false;
  return thread.value?.sessionId === sessionId && !liveJob(sessionId, "reply");
}

/** False, with nothing done, unless `canSubmit`. */
function beginRound(sessionId: string, submission: Submission): boolean {
  const session = sessionOf(sessionId);
  if (!session || !thread.value || !canSubmit(sessionId)) return false;
  const earlier = thread.value.messages;
  const request: Message = {
    ...submission,
    id: newId(),
    sessionId,
    sequence: (earlier.at(-1)?.sequence ?? 0) + 1,
    role: "user",
    transcript: "",
    sawRows: false,
    toolCalls: [],
    diagnosis: null,
    marking: null,
    hintsShown: 0,
    usage: null,
    status: "success",
    error: null,
    createdAt: nextTime(),
  };
  const reply: Message = {
    ...request,
    id: newId(),
    sequence: request.sequence + 1,
    role: "assistant",
    content: "",
    attachmentIds: [],
    sawRows: request.intent !== "verify" && maySeeRows(session.model),
    status: "waiting",
    createdAt: request.createdAt + 1,
  };
  startJob(reply, "reply", (stop) =>
    ANSWERS[request.intent]({ session, earlier, request }, reply, stop).catch((error) =>
      record("messages", { ...reply, ...failureOf(error) }),
    ),
  );
  record("messages", request);
  record("messages", reply);
  return true;
}

/** The task and the data as they are now. */
export function snapshotOf(session: Session, sql: string): Snapshot {
  return {
    datasetId: session.datasetId,
    datasetName: datasetName(session.datasetId, filesOf(session.id)),
    dialect: session.dialect,
    sql,
    goal: session.objective,
    notes: session.dataNotes,
    reference: session.reference,
    expected: session.expected,
  };
}

/** Each query that was run or submitted, with the last time that it was; the latest first. */
export function earlierVersions(): [sql: string, time: number][] {
  const { messages = [], sqlRuns = [] } = thread.value ?? {};
  const uses = [
    ...messages.map((message) => [message.inputSnapshot.sql, message.createdAt] as const),
    ...sqlRuns.filter((run) => !run.messageId).map((run) => [run.sql, run.createdAt] as const),
  ].sort((a, b) => a[1] - b[1]);
  return [...new Map(uses)].filter(([sql]) => sql.trim()).sort((a, b) => b[1] - a[1]);
}

/** Submits the draft, or else `sql`. */
export function submit(sessionId: string, intent: "diagnose" | "verify" | "check", sql?: string) {
  const session = sessionOf(sessionId);
  if (!session) return;
  const inputSnapshot = snapshotOf(session, sql ?? session.sqlDraft);
  const submission = { intent, content: "", attachmentIds: session.attachmentIds, inputSnapshot };
  if (inputSnapshot.sql.trim() && beginRound(sessionId, submission)) {
    editSession(sessionId, { attachmentIds: [] });
  }
}

/**
 * Sends the typed question, or else `question`. A model sees the draft and the rounds before it.
 * The rules see one query, so they get that of the last reply or run, which the user is looking at.
 */
export function askQuestion(sessionId: string, question?: string): void {
  const session = sessionOf(sessionId);
  const content = question ?? session?.questionDraft.trim();
  if (!session || !content) return;
  const sql = (!session.model && earlierVersions()[0]?.[0]) || session.sqlDraft;
  const { attachmentIds } = session;
  const inputSnapshot = snapshotOf(session, sql);
  if (!beginRound(sessionId, { intent: "question", content, attachmentIds, inputSnapshot })) return;
  editSession(sessionId, { attachmentIds: [], ...(!question && { questionDraft: "" }) });
}

/**
 * A new round about the query that `reply` was about. People retry after they have mended something,
 * so it takes the task, the data and the model settings as they are now.
 */
export function retry({ sessionId, createdAt }: Message): void {
  const request = thread.value?.messages.findLast(
    (message) => message.role === "user" && message.createdAt < createdAt,
  );
  const session = sessionOf(sessionId);
  if (!request || !session || !canSubmit(sessionId)) return;
  editSession(sessionId, { model: session.model && savedModel.value });
  beginRound(sessionId, {
    ...request,
    inputSnapshot: snapshotOf(session, request.inputSnapshot.sql),
  });
}
