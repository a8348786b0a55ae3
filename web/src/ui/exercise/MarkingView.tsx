// The mark of an answer, with hints that the student asks for one at a time.
import type { Finding, Hint, Marking } from "../../api/forms";
import { record } from "../../state/thread";
import type { Message } from "../../store/records";
import { indexOfByte } from "../../text/format";
import { t } from "../../text/language";
import { Button } from "../common/Button";
import { CitationLink, Inline } from "../common/Markdown";
import { Sentences } from "../common/Sentences";
import { EvidenceFigures } from "../thread/FindingView";

interface Props {
  reply: Message;
  marking: Marking;
}

function Place({ sql, finding }: { sql: string; finding: Finding }) {
  const [start, end] = [indexOfByte(sql, finding.start), indexOfByte(sql, finding.end)];
  return (
    <pre class="sql">
      {sql.slice(0, start)}
      <mark>{sql.slice(start, end)}</mark>
      {sql.slice(end)}
    </pre>
  );
}

/** A hint's sentence, with what it points at. */
function HintView({ hint: { kind, text }, reply, marking }: Props & { hint: Hint }) {
  const { findings, rule } = marking;
  const citation = findings.find((finding) => finding.citation?.id === rule)?.citation;
  if (kind === "rule" && rule) {
    return (
      <div class="actions">
        {t("Read the rule:")}
        <CitationLink id={rule} title={citation?.title ?? text} />
      </div>
    );
  }
  const evidence = kind === "counterexample" && findings.find((f) => f.evidence)?.evidence;
  return (
    <>
      <p>
        <Inline text={text} />
      </p>
      {kind === "place" && findings[0] && (
        <Place sql={reply.inputSnapshot.sql} finding={findings[0]} />
      )}
      {evidence && <EvidenceFigures evidence={evidence} />}
    </>
  );
}

export function MarkingView({ reply, marking }: Props) {
  const { hints, limits, mark, note } = marking;
  const shown = reply.hintsShown;
  const next = hints[shown];
  const reveal = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    record("messages", { ...reply, hintsShown: shown + 1 });
    requestAnimationFrame(() => currentTarget.scrollIntoView({ block: "nearest" }));
  };
  const offer = next?.kind === "counterexample" ? t("Show a counterexample") : t("Show a hint");
  return (
    <>
      {note && <p class="help">{note}</p>}
      {hints.length > 0 && (
        <div class="stack" aria-live="polite">
          {hints.slice(0, shown).map((hint, index) => (
            <section key={hint.kind} class="hint stack">
              <h3>{t("Hint {number} of {all}", { number: index + 1, all: hints.length })}</h3>
              <HintView hint={hint} reply={reply} marking={marking} />
            </section>
          ))}
          <div class="actions">
            <Button icon="question" off={!next} onClick={reveal}>
              {next ? offer : t("No more hints")}
            </Button>
          </div>
        </div>
      )}
      {mark === "undecided" && <Sentences title={t("Limits of this check")} sentences={limits} />}
    </>
  );
}
