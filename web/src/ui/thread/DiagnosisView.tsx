import type { Diagnosis } from "../../api/forms";
import type { Message } from "../../store/records";
import { Fold } from "../common/Fold";
import { Figure } from "../common/Grid";
import { Inline, Markdown } from "../common/Markdown";
import { Sentences } from "../common/Sentences";
import { FindingView } from "./FindingView";

export function DiagnosisView({ reply, diagnosis }: { reply: Message; diagnosis: Diagnosis }) {
  const { summary, against, question, result, findings, limits, removed, verdict } = diagnosis;
  const answersQuestion = diagnosis.assessment === "reply";
  const Words = diagnosis.source === "model" ? Markdown : Sentence;
  const shown = answersQuestion ? [] : findings;
  return (
    <>
      {reply.error && diagnosis.source !== "model" && (
        <p class="help">This is what the built-in rules found.</p>
      )}
      {summary && <Words text={summary} />}
      {question && (
        <div class="callout">
          <Words text={question} />
        </div>
      )}
      {against && !summary?.includes(against) && !answersQuestion && (
        <p>
          <b>Checked against</b> <Inline text={against} />
        </p>
      )}
      {shown.map((finding, index) => (
        <FindingView reply={reply} finding={finding} open={index === 0 && verdict !== "verified"} />
      ))}
      {result &&
        !answersQuestion &&
        (verdict === "problems" ? (
          <Fold summary="What the query returns">
            <Figure excerpt={result} />
          </Fold>
        ) : (
          <Figure excerpt={result} />
        ))}
      {!answersQuestion && <Sentences title="Not verified" sentences={limits} />}
      <Sentences
        title="Left out of the model's answer, because it failed a check"
        sentences={removed ?? []}
      />
    </>
  );
}

function Sentence({ text }: { text: string }) {
  return (
    <p class="lines">
      <Inline text={text} />
    </p>
  );
}
