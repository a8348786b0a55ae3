// A round of the conversation: what the user submits, and the reply to it.
import { readEvents } from "../api/events";
import type { Diagnosis } from "../api/forms";
import { searchKnowledge } from "../api/knowledge";
import type { Run } from "../api/replies";
import { loadStore } from "../store/history";
import { type Message, newId, type Session, type Snapshot } from "../store/records";
import { ATTACHED_BYTES, readText } from "../text/decode";
import { askWithData, datasetName, sendWithData } from "./data";
import { liveJob, startJob } from "./jobs";
import { conversationModelRequest, maySeeRows } from "./model";
import { afterEvent } from "./reply";
import { blankRun, outcomeOfRun } from "./runs";
import { editSession, sessionOf } from "./sessions";
import { type Failure, failureOf, isUnderWay, statusOfDiagnosis } from "./status";
import { endCalls, nextTime, record, thread } from "./thread";

const BROKEN: Failure = {
  status: "incomplete",
  error: "The connection broke before the reply was finished.",
};

type Submission = Pick<Message, "intent" | "content" | "attachmentIds" | "inputSnapshot">;

interface Round {
  session: Session;
  earlier: Message[];
  request: Message;
}

function taskOf({ sql, goal, notes, reference, expected }: Snapshot): object {
  const given = Object.entries({ goal, notes, reference, expected }).filter(([, text]) =>
    text.trim(),
  );
  return { sql, ...Object.fromEntries(given) };
}

/** The rounds that were answered. A reply that saw rows may quote them, and is withheld with them. */
function historyOf(messages: Message[], withRows: boolean): object[] {
  const said = ({ role, content, transcript, inputSnapshot }: Message) =>
    role === "assistant" ? transcript : content || `Check this query:\n${inputSnapshot.sql}`;
  const answered = messages.filter((message, index) => {
    const reply = message.role === "user" ? messages[index + 1] : message;
    return reply?.transcript && (withRows || !reply.sawRows);
  });
  return answered.map((message) => ({ role: message.role, content: said(message) }));
}

/** The text files of this round and the earlier ones, since the server remembers none. */
async function attachmentsOf({ session, earlier, request }: Round): Promise<object[]> {
  const ids = [...earlier, request].flatMap((message) => message.attachmentIds);
  const files = (await loadStore("attachments", session.id)).filter(({ id }) => ids.includes(id));
  const texts = await Promise.all(files.map((file) => readText(file.content, ATTACHED_BYTES)));
  return files.map(({ name }, i) => ({ name, text: texts[i] })).filter(({ text }) => text);
}

function recordToolRuns(reply: Message): void {
  const data = { sessionId: reply.sessionId, datasetId: reply.inputSnapshot.datasetId };
  for (const { name, status, result, arguments: given } of reply.toolCalls) {
    if (name !== "execute_sql" || status !== "done") continue;
    const run = { ...blankRun(data, String(given.sql)), ...outcomeOfRun(result as Run) };
    record("sqlRuns", { ...run, messageId: reply.id });
  }
}

async function verify(reply: Message, stop: AbortSignal): Promise<void> {
  const { sessionId, inputSnapshot: input } = reply;
  const data = { sessionId, datasetId: input.datasetId };
  const diagnosis = await askWithData<Diagnosis>(data, "verify", taskOf(input), stop);
  const status = statusOfDiagnosis(diagnosis, true);
  const transcript = `The rules checked the query. Their verdict: ${diagnosis.verdict}.`;
  record("messages", { ...reply, diagnosis, status, transcript });
}

/** What a question gets when there is no model to answer it. */
async function lookUp(question: string, reply: Message, stop: AbortSignal): Promise<void> {
  const entries = await searchKnowledge(question, stop);
  const list = entries.slice(0, 3).map(({ id, title }) => `- ${id} ${title}`);
  const found =
    list.length > 0 ? `These entries match it best:\n\n${list.join("\n")}` : "Nothing matches it.";
  const content = `No model is set, so your question was looked up in the knowledge base. ${found}`;
  record("messages", { ...reply, content, status: list.length > 0 ? "answered" : "empty" });
}

async function diagnose(round: Round, start: Message, stop: AbortSignal): Promise<void> {
  const { session, earlier, request } = round;
  const body = {
    ...taskOf(request.inputSnapshot),
    message: request.content || undefined,
    history: historyOf(earlier, start.sawRows),
    model: session.model ? conversationModelRequest(session.model) : undefined,
    attachments: start.sawRows ? await attachmentsOf(round) : undefined,
  };
  const data = { sessionId: session.id, datasetId: request.inputSnapshot.datasetId };
  const resubmitted = earlier.some(({ diagnosis }) => diagnosis?.verdict === "problems");

  let reply = start;
  for await (const events of readEvents(await sendWithData(data, "diagnose", body, stop))) {
    reply = events.reduce((soFar, event) => afterEvent(soFar, event, resubmitted), reply);
    record("messages", reply);
    // Once the reply shows as ended, a new round must not wait for the connection to close.
    if (!isUnderWay(reply.status)) break;
  }
  if (isUnderWay(reply.status)) {
    const failure = stop.aborted ? failureOf(stop.reason) : BROKEN;
    record("messages", { ...reply, ...failure, toolCalls: endCalls(reply) });
  }
  recordToolRuns(reply);
}

/** Whether the conversation is open, its messages are loaded and no reply is under way. */
export function canSubmit(sessionId: string): boolean {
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
  startJob(reply, "reply", async (stop) => {
    try {
      if (request.intent === "verify") await verify(reply, stop);
      else if (request.content && !session.model) await lookUp(request.content, reply, stop);
      else await diagnose({ session, earlier, request }, reply, stop);
    } catch (error) {
      record("messages", { ...reply, ...failureOf(error) });
    }
  });
  record("messages", request);
  record("messages", reply);
  return true;
}

/** Submits the draft, or with "question" the follow-up question about it. */
export function submit(sessionId: string, intent: Message["intent"], sql?: string): void {
  const session = sessionOf(sessionId);
  if (!session) return;
  const inputSnapshot: Snapshot = {
    datasetId: session.datasetId,
    datasetName: datasetName(session.datasetId, thread.value?.attachments ?? []),
    sql: sql ?? session.sqlDraft,
    goal: session.objective,
    notes: session.dataNotes,
    reference: session.reference,
    expected: session.expected,
  };
  const content = intent === "question" ? session.questionDraft.trim() : "";
  if (!(intent === "question" ? content : inputSnapshot.sql.trim())) return;
  const { attachmentIds } = session;
  if (!beginRound(sessionId, { intent, content, attachmentIds, inputSnapshot })) return;
  editSession(sessionId, { attachmentIds: [], ...(content && { questionDraft: "" }) });
}

/** A new round with the same input as the one that `reply` answered. */
export function retry(reply: Message): void {
  const request = thread.value?.messages.findLast(
    ({ role, createdAt }) => role === "user" && createdAt < reply.createdAt,
  );
  if (request && beginRound(reply.sessionId, request)) editSession(reply.sessionId, {});
}
