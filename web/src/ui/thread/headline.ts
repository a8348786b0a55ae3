import type { Finding } from "../../api/forms";
import type { Message } from "../../store/records";
import { count } from "../../text/format";
import { rightAnswerOf } from "../task/fields";

function tally(findings: Finding[]): string {
  return ["error", "warning", "hint"]
    .map((noun) => [findings.filter(({ severity }) => severity === noun).length, noun] as const)
    .filter(([number]) => number > 0)
    .map(([number, noun]) => count(number, noun))
    .join(", ");
}

/** The words beside a reply's badge, which name what the query was checked against. */
export function headlineOf({ error, diagnosis, inputSnapshot }: Message): string | null {
  if (error || !diagnosis) return error;
  const { verdict, against, findings, source, summary } = diagnosis;
  if (verdict === "verified" && against) return `Checked against ${against}.`;
  if (verdict !== "problems" || findings.length === 0) {
    return source === "model" ? null : (summary ?? null);
  }
  if (diagnosis.runs === false) return `${tally(findings)}. The query does not run.`;
  const rightAnswer = rightAnswerOf(inputSnapshot);
  return `${tally(findings)}. Checked against the rules${rightAnswer ? ` and ${rightAnswer}` : ""}.`;
}
