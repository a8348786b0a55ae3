import type { Finding } from "../../api/forms";
import type { Message } from "../../store/records";
import { count, list } from "../../text/format";
import { t } from "../../text/language";
import { rightAnswerOf } from "../task/fields";

function tally(findings: Finding[]): string {
  const counts = (["error", "warning", "hint"] as const).flatMap((noun) => {
    const number = findings.filter(({ severity }) => severity === noun).length;
    return number > 0 ? count(number, noun) : [];
  });
  return list(counts);
}

/** The words beside a reply's badge, which name what the query was checked against. */
export function headlineOf({ error, diagnosis, marking, inputSnapshot }: Message): string | null {
  if (error || !diagnosis) return error ?? marking?.summary ?? null;
  const { verdict, against, findings, source, summary } = diagnosis;
  if (verdict === "verified" && against) return t("Checked against {against}.", { against });
  if (verdict !== "problems" || findings.length === 0) {
    return source === "model" ? null : (summary ?? null);
  }
  const values = { findings: tally(findings), answer: rightAnswerOf(inputSnapshot) ?? "" };
  if (diagnosis.runs === false) return t("{findings}. The query does not run.", values);
  return values.answer
    ? t("{findings}. Checked against the rules and {answer}.", values)
    : t("{findings}. Checked against the rules.", values);
}
