// Export and import, for a backup or another browser.
import { type History, readArchive, writeArchive } from "./archive";
import { announceChange, database } from "./database";
import { loadRows, loadSessions, loadStore } from "./history";
import { describeStorageError } from "./outbox";
import {
  ALL_STORES,
  type Attachment,
  datasetOfFiles,
  filesOfDataset,
  isForm,
  newId,
  type Session,
} from "./records";

/** One conversation, or all of them. */
export async function exportHistory(sessionId?: string): Promise<Blob> {
  const wanted = (id: string) => !isForm(id) && (sessionId ?? id) === id;
  const sessions = [...(await loadSessions(sessionId)).values()].filter(({ id }) => wanted(id));
  const rows = await loadRows(sessionId);
  const attachments = rows.attachments.filter((file) => wanted(file.sessionId));
  return writeArchive({ sessions, ...rows, attachments });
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
      ownDatasetId: dataset(old.ownDatasetId),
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

/** The files count, since a file of version 1 may have lost some of them unnoticed. */
function likeness(session: Session, attachments: Attachment[]): string {
  const files = attachments
    .filter(({ sessionId }) => sessionId === session.id)
    .map(({ name, content }) => `${content.size} ${name}`);
  const { updatedAt, title, objective, sqlDraft } = session;
  return JSON.stringify([updatedAt, title, objective, sqlDraft, files.sort()]);
}

function lacksFiles({ datasetId, attachmentIds }: Session, attachments: Attachment[]): boolean {
  return [...filesOfDataset(datasetId), ...attachmentIds].some(
    (id) => !attachments.some((file) => file.id === id),
  );
}

/**
 * Adds the file's conversations, but for those that are already here unchanged. It is all or
 * nothing: an error says why, and leaves history as it was.
 */
export async function importHistory(file: Blob) {
  const history = await readArchive(file);
  const [here, files] = await Promise.all([loadSessions(), loadStore("attachments")]);
  const known = new Set([...here.values()].map((session) => likeness(session, files)));
  const fresh = history.sessions.filter((s) => !known.has(likeness(s, history.attachments)));
  await addAll(copyOf(history, fresh)).catch((error) => {
    throw new Error(describeStorageError(error));
  });
  announceChange(null);
  return {
    added: fresh.length,
    known: history.sessions.length - fresh.length,
    lackingFiles: fresh.filter((session) => lacksFiles(session, history.attachments)),
  };
}
