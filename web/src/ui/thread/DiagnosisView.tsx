import type { Diagnosis } from "../../api/forms";
import { isUnderWay } from "../../state/status";
import type { Message } from "../../store/records";
import { t } from "../../text/language";
import { Fold } from "../common/Fold";
import { Figure, Figures } from "../common/Grid";
import { Inline, Markdown } from "../common/Markdown";
import { Sentences } from "../common/Sentences";
import { FindingView } from "./FindingView";

function Sentence({ text }: { text: string }) {
  return (
    <p class="lines">
      <Inline text={text} />
    </p>
  );
}

export function DiagnosisView({ reply, diagnosis }: { reply: Message; diagnosis: Diagnosis }) {
  const {
    summary,
    question,
    result,
    findings,
    limits,
    removed,
    verdict,
    effect,
    changes,
    emptied,
  } = diagnosis;
  const byModel = diagnosis.source === "model";
  const Words = byModel ? Markdown : Sentence;
  const standsIn =
    !byModel && (reply.error || isUnderWay(reply.status) || reply.status === "stopped");
  const rows = (result || effect) && (
    <>
      {effect && <Sentence text={effect} />}
      <Figures excerpts={changes ?? []} />
      {result && result.columns.length > 0 && <Figure excerpt={result} />}
    </>
  );
  return (
    <>
      {standsIn && <p class="help">{t("This is what the built-in rules found.")}</p>}
      {summary && (byModel || (standsIn && reply.error)) && <Words text={summary} />}
      {emptied && !findings.some(({ message }) => message.includes(emptied)) && (
        <Sentence text={emptied} />
      )}
      {question && (
        <div class="callout">
          <Words text={question} />
        </div>
      )}
      {findings.map((finding, index) => (
        <FindingView reply={reply} finding={finding} open={index === 0 && verdict !== "verified"} />
      ))}
      {rows && verdict === "problems" ? (
        <Fold summary={effect ? t("What the statement changes") : t("What the query returns")}>
          {rows}
        </Fold>
      ) : (
        rows
      )}
      <Sentences title={t("Limits of this check")} sentences={limits} />
      <Sentences
        title={t("Left out of the model's answer, because it failed a check")}
        sentences={removed ?? []}
      />
    </>
  );
}
