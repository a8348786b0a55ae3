import type { Diagnosis } from "../../api/forms";
import type { Message } from "../../store/records";
import { Fold } from "../common/Fold";
import { Figure } from "../common/Grid";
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
  const { summary, question, result, findings, limits, removed, verdict } = diagnosis;
  const byModel = diagnosis.source === "model";
  const Words = byModel ? Markdown : Sentence;
  const rows = result && <Figure excerpt={result} />;
  return (
    <>
      {reply.error && !byModel && <p class="help">This is what the built-in rules found.</p>}
      {summary && (byModel || reply.error) && <Words text={summary} />}
      {question && (
        <div class="callout">
          <Words text={question} />
        </div>
      )}
      {findings.map((finding, index) => (
        <FindingView reply={reply} finding={finding} open={index === 0 && verdict === "problems"} />
      ))}
      {rows && verdict === "problems" ? <Fold summary="What the query returns">{rows}</Fold> : rows}
      <Sentences title="Limits of this check" sentences={limits} />
      <Sentences
        title="Left out of the model's answer, because it failed a check"
        sentences={removed ?? []}
      />
    </>
  );
}
