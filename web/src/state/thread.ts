// The messages, runs and files of the open conversation.
import { signal } from "@preact/signals";
import { loadRows, loadStore } from "../store/history";
import { saveRow } from "../store/outbox";
import type { Message, RowLists, RowStore, Rows, Session, SqlRun } from "../store/records";
import { t } from "../text/language";
import { whenAbandoned } from "./jobs";
import { createSession } from "./sessions";
import { isUnderWay } from "./status";
import { currentId, justBegun, openSession } from "./view";

export type Thread = RowLists & { sessionId: string };

/** It may still be that of the conversation that was open before: compare `sessionId`. */
export const thread = signal<Thread | null>(null);

/** The rows recorded during each load that is under way, which it may have read too early. */
const loads = new Set<((loaded: Thread) => Thread)[]>();

function withRow<S extends RowStore>(old: Thread, store: S, row: Rows[S]): Thread {
  if (old.sessionId !== row.sessionId) return old;
  const rows: Rows[RowStore][] = [...old[store]];
  const index = rows.findIndex(({ id }) => id === row.id);
  rows[index < 0 ? rows.length : index] = row;
  return { ...old, [store]: rows };
}

/** Stores a new or changed row, and shows it if its conversation is the open one. */
export function record<S extends RowStore>(store: S, row: Rows[S]): void {
  saveRow(store, row);
  for (const meanwhile of loads) meanwhile.push((loaded) => withRow(loaded, store, row));
  thread.value &&= withRow(thread.value, store, row);
}

export function beginConversation(session: Session): void {
  createSession({ ...session, updatedAt: Date.now() });
  justBegun.value = session.id;
  openSession(session.id);
  // It is known to be empty, so the first round need not wait for storage while the user types on.
  thread.value = { sessionId: session.id, messages: [], sqlRuns: [], attachments: [] };
  void navigator.storage?.persist(); // Or the browser may clear history when it is short of room.
}

/** Later than all of the open conversation, even if that came from a machine whose clock is fast. */
export function nextTime(): number {
  const rows = [...(thread.value?.messages ?? []), ...(thread.value?.sqlRuns ?? [])];
  return rows.reduce((time, row) => Math.max(time, row.createdAt + 1), Date.now());
}

export function endCalls(message: Message): Message["toolCalls"] {
  return message.toolCalls.map((call) =>
    call.status === "running" ? { ...call, status: "unfinished" } : call,
  );
}

/** A row that no tab is working on any more must not look busy for ever. */
function watchForAbandonment(store: "messages" | "sqlRuns", { id, sessionId }: Message | SqlRun) {
  whenAbandoned(id, async () => {
    const row = (await loadStore(store, sessionId)).find((other) => other.id === id);
    if (!row || !isUnderWay(row.status)) return;
    const error = t("The page was closed or reloaded before this finished.");
    const calls = "toolCalls" in row && { toolCalls: endCalls(row) };
    record(store, { ...row, ...calls, status: "incomplete", error });
  });
}

export async function reloadThread(): Promise<void> {
  const sessionId = currentId.peek();
  const meanwhile: ((loaded: Thread) => Thread)[] = [];
  loads.add(meanwhile);
  const rows = await loadRows(sessionId);
  loads.delete(meanwhile);
  if (sessionId !== currentId.peek()) return;

  thread.value = meanwhile.reduce((loaded, change) => change(loaded), { sessionId, ...rows });
  for (const store of ["messages", "sqlRuns"] as const) {
    for (const row of rows[store]) if (isUnderWay(row.status)) watchForAbandonment(store, row);
  }
}

/** A conversation's files, once they are loaded. */
export function filesOf(sessionId: string): Rows["attachments"][] {
  return thread.value?.sessionId === sessionId ? thread.value.attachments : [];
}
