// The runs and replies that this tab is waiting for. Each goes on whichever conversation is open.
import { signal } from "@preact/signals";
import { flush } from "../store/outbox";

interface Job {
  sessionId: string;
  kind: "run" | "reply";
  controller: AbortController;
}

/** By the id of the row that each one fills. */
const jobs = signal(new Map<string, Job>());

/** A page served over plain HTTP from another host has no locks. */
function locked(rowId: string, work: () => Promise<void>): Promise<unknown> {
  return navigator.locks?.request(`sqlattest.${rowId}`, work) ?? work();
}

export function isLive(rowId: string): boolean {
  return jobs.value.has(rowId);
}

export function liveJob(sessionId: string, kind: Job["kind"]): string | undefined {
  return [...jobs.value].find(([, job]) => job.sessionId === sessionId && job.kind === kind)?.[0];
}

export function stopJob(rowId: string): void {
  jobs.value.get(rowId)?.controller.abort();
}

export function stopJobsOf(sessionId: string): void {
  for (const job of jobs.value.values()) if (job.sessionId === sessionId) job.controller.abort();
}

/** Holds the row's lock until the work is done and stored, so other tabs can tell it is alive. */
export function startJob(
  row: { id: string; sessionId: string },
  kind: Job["kind"],
  work: (signal: AbortSignal) => Promise<void>,
): void {
  const controller = new AbortController();
  jobs.value = new Map(jobs.value).set(row.id, { sessionId: row.sessionId, kind, controller });
  void locked(row.id, async () => {
    try {
      await work(controller.signal);
    } finally {
      jobs.value = new Map([...jobs.value].filter(([id]) => id !== row.id));
      await flush();
    }
  });
}

const awaited = new Set<string>();

/** Calls `then` once no tab is working on the row, which may be at once. */
export function whenAbandoned(rowId: string, then: () => Promise<void>): void {
  if (isLive(rowId) || awaited.has(rowId)) return;
  awaited.add(rowId);
  void locked(rowId, then).finally(() => awaited.delete(rowId));
}
