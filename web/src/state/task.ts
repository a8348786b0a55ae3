// The built-in examples, whose notes and reference belong to their own task alone.
import type { Session } from "../store/records";
import { t } from "../text/language";
import { allExamples } from "./catalog";
import { editSession, sessionOf } from "./sessions";
import { tell } from "./view";

/** Whether the user wrote none of it. */
export function isFromExample(text: string): boolean {
  return text === "" || allExamples.value.some((example) => Object.values(example).includes(text));
}

/** As editSession. A task that stops being an example loses what only that example can use. */
export function editTask(sessionId: string, changes: Partial<Session>): void {
  const before = sessionOf(sessionId);
  if (!before) return;
  const examplesOf = ({ objective, datasetId }: Session) =>
    allExamples.value.filter(({ id, goal }) => id === datasetId && goal === objective);
  const [left] = examplesOf({ ...before, ...changes }).length > 0 ? [] : examplesOf(before);
  const losesReference = before.reference === left?.reference;
  editSession(sessionId, {
    ...(losesReference && { reference: "" }),
    ...(before.dataNotes === left?.notes && { dataNotes: "" }),
    ...changes,
  });
  if (losesReference) tell(t("This is now your own task, so the example's reference is removed."));
}
