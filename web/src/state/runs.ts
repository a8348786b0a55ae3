// Running a query, with no model.
import type { Result } from "../api/forms";
import type { Run } from "../api/replies";
import { newId, type SqlRun } from "../store/records";
import { config } from "./catalog";
import { askWithData, type DataRef } from "./data";
import { liveJob, startJob } from "./jobs";
import { editSession } from "./sessions";
import { failureOf, statusOfRun } from "./status";
import { nextTime, record } from "./thread";

const MOST_ROWS = 1000;
const MOST_KEPT_CHARACTERS = 500_000;

/** As many of the first rows as history can afford, and at least one. */
function summarise({ columns, rows }: Result): SqlRun["resultSummary"] {
  let room = MOST_KEPT_CHARACTERS;
  const end = rows.findIndex((row) => {
    room -= JSON.stringify(row).length;
    return room < 0;
  });
  return { columns, rows: end < 0 ? rows : rows.slice(0, end || 1), rowCount: rows.length };
}

export function outcomeOfRun(run: Run) {
  const { columns, rows } = run;
  return {
    status: statusOfRun(run),
    resultSummary: columns?.length && rows ? summarise({ columns, rows }) : null,
    engine: run.engine ?? null,
    effect: run.effect ?? null,
    changes: run.changes ?? [],
    error: columns ? null : (run.message ?? null),
    elapsedMs: run.elapsed_ms,
  };
}

export function blankRun({ sessionId, datasetId, dialect }: DataRef, sql: string): SqlRun {
  return {
    id: newId(),
    sessionId,
    messageId: null,
    datasetId,
    dialect,
    sql,
    status: "running",
    resultSummary: null,
    engine: null,
    effect: null,
    changes: [],
    error: null,
    elapsedMs: null,
    createdAt: nextTime(),
  };
}

/** Does nothing while the conversation has another run under way. */
export function runQuery(data: DataRef, sql: string): void {
  if (!sql.trim() || liveJob(data.sessionId, "run")) return;
  const row = blankRun(data, sql);
  startJob(row, "run", async (stop) => {
    const outcome = await askWithData<Run>(data, "run", { sql, max_rows: rowLimit() }, stop)
      .then(outcomeOfRun)
      .catch(failureOf);
    record("sqlRuns", { ...row, ...outcome });
  });
  record("sqlRuns", row);
  editSession(data.sessionId, {});
}

function rowLimit(): number {
  return Math.min(MOST_ROWS, config.value?.limits.rows ?? MOST_ROWS);
}

/** Whether history holds only the first of its rows. */
export function isPartial({ resultSummary: kept, status }: SqlRun): boolean {
  return !kept || status === "cut_short" || kept.rows.length < kept.rowCount;
}

/** The rows of a run for an export: it runs again if it is partial. */
export async function wholeResult(
  run: SqlRun,
  stop: AbortSignal,
): Promise<Result & { cutShort: boolean }> {
  if (run.resultSummary && !isPartial(run)) return { ...run.resultSummary, cutShort: false };
  const request = { sql: run.sql, max_rows: config.value?.limits.rows };
  const { columns, rows, status, message } = await askWithData<Run>(run, "run", request, stop);
  if (!columns || !rows) throw new Error(message);
  return { columns, rows, cutShort: status === "cut_short" };
}
