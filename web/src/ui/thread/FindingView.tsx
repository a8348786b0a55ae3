import type { Evidence, Finding } from "../../api/forms";
import { editSession, sessionOf } from "../../state/sessions";
import { confirmation, tell } from "../../state/view";
import type { Message } from "../../store/records";
import { abridge } from "../../text/format";
import { type English, t } from "../../text/language";
import type { Tone } from "../common/Badge";
import { Button, CopyButton } from "../common/Button";
import { Fold } from "../common/Fold";
import { Figures } from "../common/Grid";
import { CitationLink, Inline } from "../common/Markdown";
import { Sentences } from "../common/Sentences";
import { SqlDiff } from "../common/SqlDiff";

const SEVERITIES: Record<Finding["severity"], [words: English, tone: Tone]> = {
  error: ["Error", "bad"],
  warning: ["Warning", "warn"],
  hint: ["Hint", "plain"],
};

export function EvidenceFigures({
  evidence: { tables, before, after, more },
}: {
  evidence: Evidence;
}) {
  return (
    <>
      <Figures excerpts={tables} />
      <Figures excerpts={[before, after, ...more].filter((excerpt) => !!excerpt)} />
    </>
  );
}

function EvidenceView({ evidence }: { evidence: Evidence }) {
  const { ground, summary, tables, before, after, more } = evidence;
  if (![summary, ...tables, before, after, ...more].some(Boolean)) return null;
  return (
    <section class="stack">
      <h3>
        {ground === "generated" ? t("Evidence, on a small generated database") : t("Evidence")}
      </h3>
      {summary && (
        <p class="lines">
          <Inline text={summary} />
        </p>
      )}
      <EvidenceFigures evidence={evidence} />
    </section>
  );
}

/** Asks first if the draft has changed since it was submitted. */
function apply({ sessionId, inputSnapshot }: Message, fix: string): void {
  const confirm = () => {
    editSession(sessionId, { sqlDraft: fix });
    tell(t("The fix is in the editor. Verify checks it."));
  };
  const draft = sessionOf(sessionId)?.sqlDraft.trim();
  if (["", inputSnapshot.sql.trim(), fix.trim()].includes(draft ?? "")) confirm();
  else {
    const text = t(
      "The query in the editor has changed since this diagnosis. Undo there brings it back.",
    );
    confirmation.value = { title: t("Replace your query?"), text, action: t("Replace"), confirm };
  }
}

function Suggestion({ reply, finding: { fix, remedy } }: { reply: Message; finding: Finding }) {
  if (!fix && !remedy) return null;
  return (
    <section class="stack">
      <h3>{t("Suggested fix")}</h3>
      {remedy && (
        <p>
          <Inline text={remedy} />
        </p>
      )}
      {fix && <SqlDiff before={reply.inputSnapshot.sql} after={fix} />}
      {fix && (
        <div class="actions">
          <Button look="primary" icon="check" onClick={() => apply(reply, fix)}>
            {t("Apply")}
          </Button>
          <CopyButton text={fix} />
        </div>
      )}
    </section>
  );
}

export function FindingView({
  reply,
  finding,
  open,
}: {
  reply: Message;
  finding: Finding;
  open: boolean;
}) {
  const [words, tone] = SEVERITIES[finding.severity];
  const citations = finding.citations ?? (finding.citation ? [finding.citation] : []);
  const whole = finding.fragment?.trim() === reply.inputSnapshot.sql.trim();
  const fragment =
    whole || finding.message.includes(`\`${finding.fragment}\``) ? null : finding.fragment;
  const summary = (
    <span class="finding-title">
      <span class={`tag ${tone}`}>{t(words)}</span>{" "}
      {finding.unverified && (
        <>
          <span class="tag warn">{t("Not verified")}</span>{" "}
        </>
      )}
      {fragment && (
        <>
          <code>{abridge(fragment, 60)}</code>
          <br />
        </>
      )}
      <Inline text={finding.message} />
    </span>
  );
  return (
    <Fold class="finding" summary={summary} open={open}>
      {finding.cause && (
        <p class="lines">
          <Inline text={finding.cause} />
        </p>
      )}
      {finding.evidence && <EvidenceView evidence={finding.evidence} />}
      <Suggestion reply={reply} finding={finding} />
      {citations.length > 0 && (
        <div class="actions">
          {citations.map((citation) => (
            <CitationLink {...citation} />
          ))}
        </div>
      )}
      <Sentences title={t("What was and was not verified")} sentences={finding.limits} />
    </Fold>
  );
}
