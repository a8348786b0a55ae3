// From the server's many words for an outcome to the one status that the badge shows.
import type { Diagnosis, Mark } from "../api/forms";
import { ApiError } from "../api/http";
import type { Run } from "../api/replies";
import type { Status } from "../store/records";
import { messageOf } from "../text/format";

export interface Failure {
  status: Status;
  error: string | null;
}

const OF_ERROR_CODE = new Map<string, Status>([
  ["connection", "connection_failed"],
  ["token", "connection_failed"],
  ["timeout", "timeout"],
  ["endpoint", "model_unavailable"],
]);

const OF_RUN = new Map<string, Status>([
  ["done", "success"],
  ["cut_short", "cut_short"],
  ["forbidden", "forbidden"],
  ["timed_out", "timeout"],
  ["cancelled", "stopped"],
]);

const OF_FAULT = new Map<Run["kind"], Status>([
  ["syntax", "syntax_error"],
  ["name", "name_error"],
]);

export function isUnderWay(status: Status): boolean {
  return status === "waiting" || status === "running" || status === "generating";
}

export function failureOf(error: unknown): Failure {
  if (error instanceof DOMException && error.name === "AbortError") {
    return { status: "stopped", error: null };
  }
  const status = error instanceof ApiError && OF_ERROR_CODE.get(error.code);
  return { status: status || "error", error: messageOf(error) };
}

export function statusOfRun(run: Run): Status {
  const status = OF_RUN.get(run.status) ?? OF_FAULT.get(run.kind) ?? "error";
  if (status !== "success") return status;
  if (run.effect) return "written";
  return run.rows?.length === 0 ? "empty" : status;
}

export function statusOfMark(mark: Mark): Status {
  return mark === "missing" ? "invalid" : mark;
}

export function statusOfDiagnosis(diagnosis: Diagnosis, resubmitted: boolean): Status {
  if (diagnosis.assessment === "unclear" && diagnosis.runs !== false) return "question";
  if (diagnosis.verdict === "unchecked" && diagnosis.findings.length > 0) return "hints";
  return diagnosis.verdict === "problems" && resubmitted ? "still_problems" : diagnosis.verdict;
}
