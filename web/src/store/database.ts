// The IndexedDB database, and the channel on which tabs tell each other what they changed.
import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";
import { ROW_STORES, type RowStore, type Rows, type Session, type StoreName } from "./records";
import { upgradeRow } from "./upgrade";

type RowStoreOf<S extends RowStore> = {
  key: string;
  value: Rows[S];
  indexes: { sessionId: string };
};

interface Schema extends DBSchema {
  sessions: { key: string; value: Session };
  messages: RowStoreOf<"messages">;
  sqlRuns: RowStoreOf<"sqlRuns">;
  attachments: RowStoreOf<"attachments">;
}

export type Database = IDBPDatabase<Schema>;

type Upgrade = IDBPTransaction<Schema, StoreName[], "versionchange">;

/** Step N leads from version N to the next. Add steps; never change one. */
const UPGRADES: ((db: Database, transaction: Upgrade) => void | Promise<void>)[] = [
  (db) => {
    db.createObjectStore("sessions", { keyPath: "id" });
    for (const name of ROW_STORES) {
      db.createObjectStore(name, { keyPath: "id" }).createIndex("sessionId", "sessionId");
    }
  },
  async (_, transaction) => {
    for (const name of ["sessions", "messages", "sqlRuns"] as const) {
      const store = transaction.objectStore(name);
      await Promise.all((await store.getAll()).map((row) => store.put(upgradeRow(name, row))));
    }
  },
];

/** A step that fails undoes them all, and the opening fails with it. */
async function upgrade(db: Database, version: number, transaction: Upgrade): Promise<void> {
  transaction.done.catch(() => undefined);
  try {
    for (const step of UPGRADES.slice(version)) await step(db, transaction);
  } catch {
    if (!transaction.error) transaction.abort();
  }
}

let opening: Promise<Database> | undefined;

async function open(): Promise<Database> {
  const forget = () => {
    opening = undefined;
  };
  try {
    const db = await openDB<Schema>("sqlattest", UPGRADES.length, {
      upgrade: (fresh, version, _, transaction) => void upgrade(fresh, version, transaction),
      // A newer workbench in another tab must be able to upgrade it.
      blocking: () => {
        db.close();
        forget();
      },
      terminated: forget,
    });
    return db;
  } catch (error) {
    queueMicrotask(forget);
    throw error;
  }
}

export function database(): Promise<Database> {
  opening ??= open();
  return opening;
}

const channel = new BroadcastChannel("sqlattest");

/** With null, any session may have changed. */
export function announceChange(sessionId: string | null): void {
  channel.postMessage(sessionId);
}

export function onChangeElsewhere(listener: (sessionId: string | null) => void): void {
  channel.addEventListener("message", (event) => listener(event.data));
}
