// History as one JSON file, for a backup or another browser.
import * as v from "valibot";
import { fromBase64, toBase64 } from "../text/base64";
import { ALL_STORES, announceChange, database } from "./database";
import { loadRows, loadSessions } from "./history";
import { describeStorageError } from "./outbox";
import {
  datasetOfFiles,
  FileLabel,
  filesOfDataset,
  Message,
  NEW_TASK,
  newId,
  ROW_STORES,
  type RowLists,
  Session,
  SqlRun,
} from "./records";

const FORMAT = "sqlattest-history";
const VERSION = 1;

const Header = v.object({ format: v.literal(FORMAT), version: v.number() });

const Export = v.object({
  ...Header.entries,
  sessions: v.array(Session),
  messages: v.array(Message),
  sqlRuns: v.array(SqlRun),
  attachments: v.array(v.object({ ...FileLabel.entries, base64: v.string() })),
});

type History = RowLists & { sessions: Session[] };

/** One conversation, or all of them. */
export async function exportHistory(sessionId?: string): Promise<Blob> {
  const wanted = (id: string) => id !== NEW_TASK && (sessionId ?? id) === id;
  const sessions = [...(await loadSessions(sessionId)).values()].filter(({ id }) => wanted(id));
  const rows = await loadRows(sessionId);
  const attachments = rows.attachments
    .filter((file) => wanted(file.sessionId))
    .map(async ({ content, ...label }) => ({ ...label, base64: await toBase64(content) }));
  const whole: v.InferOutput<typeof Export> = {
    format: FORMAT,
    version: VERSION,
    sessions,
    ...rows,
    attachments: await Promise.all(attachments),
  };
  return new Blob([JSON.stringify(whole)], { type: "application/json" });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error("The file is not JSON, or is cut short.");
  }
}

function parseExport(text: string): History {
  const json = parseJson(text);
  if (!v.is(Header, json)) throw new Error("The file is not an export of sqlattest's history.");
  if (json.version !== VERSION) {
    throw new Error(`The file is of version ${json.version}, and this sqlattest reads ${VERSION}.`);
  }
  const parsed = v.safeParse(Export, json, { abortEarly: true });
  if (!parsed.success) throw new Error(`The file is damaged at ${v.getDotPath(parsed.issues[0])}.`);

  const attachments = parsed.output.attachments.map(({ base64, ...label }) => {
    try {
      return { ...label, content: fromBase64(base64, label.mimeType) };
    } catch {
      throw new Error(`The file's attachment ${label.name} is damaged.`);
    }
  });
  return { ...parsed.output, attachments };
}

function checkLinks(history: History): void {
  const sessionIds = new Set(history.sessions.map(({ id }) => id));
  for (const store of ALL_STORES) {
    if (new Set(history[store].map(({ id }) => id)).size < history[store].length) {
      throw new Error(`The file is damaged: two of its ${store} have the same id.`);
    }
  }
  for (const store of ROW_STORES) {
    if (history[store].some((row) => !sessionIds.has(row.sessionId))) {
      throw new Error(`The file is damaged: one of its ${store} belongs to no conversation.`);
    }
  }
}

/** Gives each old id a new one, the same each time that it is asked. */
function renamer(): (id: string) => string {
  const ids = new Map<string, string>();
  return (id) => {
    const fresh = ids.get(id) ?? newId();
    ids.set(id, fresh);
    return fresh;
  };
}

/** The given sessions and their rows under new ids, so that they can replace nothing. */
function copyOf(history: History, sessions: Session[]): History {
  const [session, message, file] = [renamer(), renamer(), renamer()];
  const dataset = (id: string) => {
    const files = filesOfDataset(id);
    return files.length > 0 ? datasetOfFiles(files.map(file)) : id;
  };
  const kept = new Set(sessions.map(({ id }) => id));
  const moved = <T extends { sessionId: string }>(rows: T[]) =>
    rows
      .filter((row) => kept.has(row.sessionId))
      .map((row) => ({ ...row, sessionId: session(row.sessionId) }));

  return {
    sessions: sessions.map((old) => ({
      ...old,
      id: session(old.id),
      datasetId: dataset(old.datasetId),
      attachmentIds: old.attachmentIds.map(file),
    })),
    messages: moved(history.messages).map((old) => ({
      ...old,
      id: message(old.id),
      attachmentIds: old.attachmentIds.map(file),
      inputSnapshot: { ...old.inputSnapshot, datasetId: dataset(old.inputSnapshot.datasetId) },
    })),
    sqlRuns: moved(history.sqlRuns).map((old) => ({
      ...old,
      id: newId(),
      messageId: old.messageId && message(old.messageId),
      datasetId: dataset(old.datasetId),
    })),
    attachments: moved(history.attachments).map((old) => ({ ...old, id: file(old.id) })),
  };
}

async function addAll(history: History): Promise<void> {
  const transaction = (await database()).transaction(ALL_STORES, "readwrite");
  const add = async () => {
    try {
      const additions = ALL_STORES.flatMap((name) =>
        history[name].map((row) => transaction.objectStore(name).add(row)),
      );
      await Promise.all(additions);
    } catch (error) {
      if (!transaction.error) transaction.abort();
      throw error;
    }
  };
  await Promise.all([add(), transaction.done]);
}

/**
 * Adds the file's conversations, but for those that are already here unchanged. It is all or
 * nothing: an error says why, and leaves history as it was.
 */
export async function importHistory(file: Blob): Promise<{ added: number; known: number }> {
  const history = parseExport(await file.text());
  checkLinks(history);
  const likeness = (s: Session) => JSON.stringify([s.updatedAt, s.title, s.objective, s.sqlDraft]);
  const known = new Set([...(await loadSessions()).values()].map(likeness));
  const fresh = history.sessions.filter((session) => !known.has(likeness(session)));
  await addAll(copyOf(history, fresh)).catch((error) => {
    throw new Error(describeStorageError(error));
  });
  announceChange(null);
  return { added: fresh.length, known: history.sessions.length - fresh.length };
}
