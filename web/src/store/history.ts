// Reading and deleting history. What is read includes the changes that are not stored yet.
import { announceChange, type Database, database } from "./database";
import {
  describeStorageError,
  discard,
  flush,
  storageFault,
  withUnsavedRows,
  withUnsavedSessions,
} from "./outbox";
import {
  ALL_STORES,
  ROW_STORES,
  type RowLists,
  type RowStore,
  type Rows,
  type Session,
} from "./records";

/** Without storage the workbench still works, from memory, and says so. */
async function read<T>(query: (db: Database) => Promise<T[]>): Promise<T[]> {
  try {
    return await query(await database());
  } catch (error) {
    storageFault.value = describeStorageError(error);
    return [];
  }
}

/** Only the one session is read if it is named. */
export async function loadSessions(id?: string): Promise<Map<string, Session>> {
  return withUnsavedSessions(await read((db) => db.getAll("sessions", id)));
}

export async function loadStore<S extends RowStore>(store: S, sessionId?: string) {
  const stored = await read((db) =>
    db.getAllFromIndex<RowStore, "sessionId">(store, "sessionId", sessionId),
  );
  return withUnsavedRows(store, stored as Rows[S][])
    .filter((row) => sessionId === undefined || row.sessionId === sessionId)
    .sort((a, b) => a.createdAt - b.createdAt);
}

/** The rows of one session, or of all, the oldest first. */
export async function loadRows(sessionId?: string): Promise<RowLists> {
  const [messages, sqlRuns, attachments] = await Promise.all([
    loadStore("messages", sessionId),
    loadStore("sqlRuns", sessionId),
    loadStore("attachments", sessionId),
  ]);
  return { messages, sqlRuns, attachments };
}

export async function deleteSession(id: string): Promise<void> {
  discard(id);
  const transaction = (await database()).transaction(ALL_STORES, "readwrite");
  const deletions = ROW_STORES.map(async (name) => {
    const store = transaction.objectStore(name);
    const keys = await store.index("sessionId").getAllKeys(id);
    await Promise.all(keys.map((key) => store.delete(key)));
  });
  await Promise.all([
    ...deletions,
    transaction.objectStore("sessions").delete(id),
    transaction.done,
  ]);
  announceChange(id);
  await flush(); // There may be room now for what was waiting.
}

export async function deleteAttachment({ id, sessionId }: Rows["attachments"]): Promise<void> {
  discard(id);
  await (await database()).delete("attachments", id);
  announceChange(sessionId);
  await flush();
}
