/*
 * Changes on their way to the database. One stays here until its transaction has committed, so a
 * full disk loses nothing while the page is open, and readers lay it over what is stored. What the
 * user typed is also copied at once to localStorage, from which a reload takes it up again.
 *
 * A session is written as a patch, so that two tabs can edit different fields. If both changed the
 * same text, the later one wins and the other's text becomes a file of the conversation.
 */
import { signal } from "@preact/signals";
import { messageOf } from "../text/format";
import { t } from "../text/language";
import { announceChange, type Database, database } from "./database";
import { localKeys, readLocal, writeLocal } from "./local";
import { ALL_STORES, type RowStore, type Rows, type Session, textFile } from "./records";
import { upgradeRow } from "./upgrade";

type SessionChange = { store: "sessions"; base: Session; patch: Partial<Session> };
type RowChange = { store: RowStore; row: Rows[RowStore] };
type Change = SessionChange | RowChange;

const JOURNAL = "sqlattest.unsaved.";

const TYPED_FIELDS = {
  sqlDraft: "SQL",
  objective: "Background",
  dataNotes: "Notes",
  reference: "Reference query",
  expected: "Expected rows",
  questionDraft: "Question",
  dataDraft: "Pasted data",
} as const;

const changes = new Map<string, Change>();
let writing: Promise<void> | undefined;
let changedMeanwhile = false;

/** Why some changes are not stored, or null if all is well. */
export const storageFault = signal<string | null>(null);

/** The latest time that another tab's text was set aside. */
export const clash = signal<{ sessionId: string; fileName: string } | null>(null);

export function describeStorageError(error: unknown): string {
  const name = error instanceof Error ? error.name : "";
  if (name === "QuotaExceededError") return t("This browser's storage is full.");
  if (name === "VersionError") return t("A newer sqlattest has upgraded this browser's history.");
  return t("This browser's storage failed: {reason}", { reason: messageOf(error) });
}

const sessionIdOf = (change: Change) => ("row" in change ? change.row.sessionId : change.base.id);

const isTyped = (change: Change) =>
  !("row" in change) || ("role" in change.row && change.row.role === "user");

function put(id: string, change: Change | null): void {
  if (change) changes.set(id, change);
  else changes.delete(id);
  if (!change || isTyped(change)) writeLocal(JOURNAL + id, change);
}

/** `base` is the session as it was before the patch; it is stored whole if it is new. */
export function saveSession(base: Session, patch: Partial<Session>): void {
  const earlier = changes.get(base.id);
  const merged = earlier?.store === "sessions" && {
    ...earlier,
    patch: { ...earlier.patch, ...patch },
  };
  put(base.id, merged || { store: "sessions", base, patch });
  void flush();
}

export function saveRow<S extends RowStore>(store: S, row: Rows[S]): void {
  put(row.id, { store, row });
  void flush();
}

/** Drops the changes to a row, or to a session and its rows. */
export function discard(id: string): void {
  for (const [key, change] of changes) {
    if (key === id || sessionIdOf(change) === id) put(key, null);
  }
}

async function writeSession(db: Database, { base, patch }: SessionChange): Promise<void> {
  const transaction = db.transaction(["sessions", "attachments"], "readwrite");
  const write = async () => {
    const stored = (await transaction.objectStore("sessions").get(base.id)) ?? base;
    const fields = Object.keys(TYPED_FIELDS) as (keyof typeof TYPED_FIELDS)[];
    const files = fields
      .filter((key) => key in patch && ![base[key], patch[key], ""].includes(stored[key]))
      .map((key) =>
        textFile(
          base.id,
          t("{field} from another tab.txt", { field: t(TYPED_FIELDS[key]) }),
          stored[key],
        ),
      );
    for (const file of files) await transaction.objectStore("attachments").put(file);
    await transaction.objectStore("sessions").put({ ...stored, ...patch });
    return files[0];
  };
  const [kept] = await Promise.all([write(), transaction.done]);
  if (kept) clash.value = { sessionId: base.id, fileName: kept.name };
}

/** False if the row must wait for its session. The row of a deleted session is dropped. */
async function writeRow(db: Database, { store, row }: RowChange): Promise<boolean> {
  const transaction = db.transaction(ALL_STORES, "readwrite");
  const write = async () => {
    const known = await transaction.objectStore("sessions").getKey(row.sessionId);
    if (known) await transaction.objectStore(store).put(row);
    return known !== undefined || !changes.has(row.sessionId);
  };
  return (await Promise.all([write(), transaction.done]))[0];
}

async function write(id: string): Promise<void> {
  const db = await database();
  const change = changes.get(id);
  if (!change) return;
  if (!("row" in change)) await writeSession(db, change);
  else if (!(await writeRow(db, change))) return;

  const latest = changes.get(id);
  if (latest === change) put(id, null);
  else if (latest?.store === "sessions" && change.store === "sessions") {
    put(id, { ...latest, base: { ...latest.base, ...change.patch }, patch: since(change, latest) });
  }
  announceChange(sessionIdOf(change));
}

function since(written: SessionChange, latest: SessionChange): Partial<Session> {
  const entries = Object.entries(latest.patch) as [keyof Session, unknown][];
  return Object.fromEntries(entries.filter(([key, value]) => written.patch[key] !== value));
}

async function writeAll(): Promise<void> {
  do {
    changedMeanwhile = false;
    let fault: string | null = null;
    const sessionsFirst = [...changes].sort(([, a], [, b]) => +("row" in a) - +("row" in b));
    for (const [id] of sessionsFirst) {
      await write(id).catch((error) => {
        fault = describeStorageError(error);
      });
    }
    storageFault.value = fault;
  } while (changedMeanwhile);
}

/** Tries every change once more. It never rejects: see `storageFault`. */
export function flush(): Promise<void> {
  changedMeanwhile = true;
  writing ??= Promise.resolve()
    .then(writeAll)
    .finally(() => {
      writing = undefined;
      if (changedMeanwhile) void flush();
    });
  return writing;
}

/** The page that journalled it may have been of an earlier version. */
function upgraded(change: Change): Change {
  return "row" in change
    ? { ...change, row: upgradeRow(change.store, change.row) }
    : { ...change, base: upgradeRow("sessions", change.base) };
}

/** Takes up what an earlier page had no time or room to store. */
export function recover(): Promise<void> {
  for (const key of localKeys(JOURNAL)) {
    const change = readLocal(key) as Change | null;
    if (change?.store) changes.set(key.slice(JOURNAL.length), upgraded(change));
  }
  return flush();
}

/** Whether closing the page now could lose something. */
export function atRisk(): boolean {
  const failing = storageFault.peek() !== null;
  return [...changes.values()].some((change) => failing || change.store === "attachments");
}

export function withUnsavedSessions(stored: Session[]): Map<string, Session> {
  const sessions = new Map(stored.map((session) => [session.id, session]));
  for (const [id, change] of changes) {
    if ("row" in change) continue;
    sessions.set(id, { ...(sessions.get(id) ?? change.base), ...change.patch });
  }
  return sessions;
}

export function withUnsavedRows<S extends RowStore>(store: S, stored: Rows[S][]): Rows[S][] {
  const rows = new Map(stored.map((row) => [row.id, row]));
  for (const [id, change] of changes) {
    if ("row" in change && change.store === store) rows.set(id, change.row as Rows[S]);
  }
  return [...rows.values()];
}
