import type { Evidence, Finding } from "../../api/forms";
import { editSession, sessionOf } from "../../state/sessions";
import { confirmation, tell } from "../../state/view";
import type { Message } from "../../store/records";
import { abridge } from "../../text/format";
import type { Tone } from "../common/Badge";
import { Button, CopyButton } from "../common/Button";
import { Fold } from "../common/Fold";
import { Figure } from "../common/Grid";
import { CitationLink, Inline } from "../common/Markdown";
import { Sentences } from "../common/Sentences";
import { SqlDiff } from "../common/SqlDiff";

const SEVERITIES: Record<Finding["severity"], [words: string, tone: Tone]> = {
  error: ["Error", "bad"],
  warning: ["Warning", "warn"],
  hint: ["Hint", "plain"],
};

function EvidenceView({ evidence }: { evidence: Evidence }) {
  const { ground, summary, tables, before, after, more } = evidence;
  const groups = [tables, [before, after, ...more].filter((excerpt) => !!excerpt)];
  if (!summary && groups.flat().length === 0) return null;
  return (
    <section class="stack">
      <h3>Evidence{ground === "generated" && ", on a small generated database"}</h3>
      {summary && (
        <p class="lines">
          <Inline text={summary} />
        </p>
      )}
      {groups
        .filter((group) => group.length > 0)
        .map((group) => (
          <div class="figures">
            {group.map((excerpt) => (
              <Figure excerpt={excerpt} />
            ))}
          </div>
        ))}
    </section>
  );
}

/** Asks first if the draft has changed since it was submitted. */
function apply({ sessionId, inputSnapshot }: Message, fix: string): void {
  const confirm = () => {
    editSession(sessionId, { sqlDraft: fix });
    tell("The fix is in the editor. Verify checks it.");
  };
  const draft = sessionOf(sessionId)?.sqlDraft.trim();
  if (["", inputSnapshot.sql.trim(), fix.trim()].includes(draft ?? "")) confirm();
  else {
    const text =
      "The query in the editor has changed since this diagnosis. Undo there brings it back.";
    confirmation.value = { title: "Replace your query?", text, action: "Replace", confirm };
  }
}

function Suggestion({ reply, finding: { fix, remedy } }: { reply: Message; finding: Finding }) {
  if (!fix && !remedy) return null;
  return (
    <section class="stack">
      <h3>Suggested fix</h3>
      {remedy && (
        <p>
          <Inline text={remedy} />
        </p>
      )}
      {fix && <SqlDiff before={reply.inputSnapshot.sql} after={fix} />}
      {fix && (
        <div class="actions">
          <Button look="primary" icon="check" onClick={() => apply(reply, fix)}>
            Apply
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
      <span class={`tag ${tone}`}>{words}</span>{" "}
      {finding.unverified && (
        <>
          <span class="tag warn">Not verified</span>{" "}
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
      <Sentences title="What was and was not verified" sentences={finding.limits} />
    </Fold>
  );
}
