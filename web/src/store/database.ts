// The IndexedDB database, and the channel on which tabs tell each other what they changed.
import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { ROW_STORES, type RowStore, type Rows, type Session } from "./records";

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

export const ALL_STORES = ["sessions", ...ROW_STORES] as const;

/** Step N leads from version N to the next. Add steps; never change one. */
const UPGRADES: ((db: Database) => void)[] = [
  (db) => {
    db.createObjectStore("sessions", { keyPath: "id" });
    for (const name of ROW_STORES) {
      db.createObjectStore(name, { keyPath: "id" }).createIndex("sessionId", "sessionId");
    }
  },
];

let opening: Promise<Database> | undefined;

async function open(): Promise<Database> {
  const forget = () => {
    opening = undefined;
  };
  try {
    const db = await openDB<Schema>("sqlattest", UPGRADES.length, {
      upgrade: (fresh, version) => {
        for (const step of UPGRADES.slice(version)) step(fresh);
      },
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
