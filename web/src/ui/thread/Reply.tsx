import type { ComponentChildren } from "preact";
import { exerciseOf, nextExercise, openExercise } from "../../state/exercises";
import { isLive, stopJob } from "../../state/jobs";
import { sessionOf } from "../../state/sessions";
import { isUnderWay } from "../../state/status";
import { retry, snapshotOf, submit } from "../../state/turns";
import { openPanel, settingsOpen } from "../../state/view";
import type { Message, Session, Status } from "../../store/records";
import { count } from "../../text/format";
import { t } from "../../text/language";
import { StatusLine } from "../common/Badge";
import { Button } from "../common/Button";
import { Markdown } from "../common/Markdown";
import { MarkingView } from "../exercise/MarkingView";
import { openTaskDialog } from "../task/TaskCard";
import { DiagnosisView } from "./DiagnosisView";
import { headlineOf } from "./headline";
import { keyOf, ToolCallLine } from "./ToolCall";

const WORTH_RETRYING: Status[] = [
  "connection_failed",
  "model_unavailable",
  "tool_failed",
  "incomplete",
  "timeout",
  "stopped",
  "error",
  "undecided",
];

const GOOD_NEWS: Status[] = ["verified", "unchecked", "right"];

/** Whether the editor, the data or the right answer is no longer what was checked. */
function isOutOfDate({ inputSnapshot: then }: Message, session: Session): boolean {
  const now = snapshotOf(session, session.sqlDraft);
  const keys = ["sql", "datasetId", "dialect", "reference", "expected"] as const;
  return keys.some((key) => then[key].trim() !== now[key].trim());
}

/** The model's remarks and its tool calls, in the order in which they came. */
function progress(reply: Message): ComponentChildren[] {
  const parts: ComponentChildren[] = [];
  let shown = 0;
  const remarksUpTo = (end: number) => {
    const text = reply.content.slice(shown, end).trim();
    if (text) parts.push(<Markdown key={shown} text={text} />);
    shown = end;
  };
  for (const call of reply.toolCalls) {
    remarksUpTo(call.after);
    parts.push(<ToolCallLine key={call.id} reply={reply} call={call} />);
  }
  remarksUpTo(reply.content.length);
  return parts;
}

/** An answer to a question, which has no card. */
function isInWords({ status }: Message): boolean {
  return status === "answered" || status === "unanswered" || status === "empty";
}

function Offers({ reply }: { reply: Message }) {
  const { status, sessionId, inputSnapshot: input } = reply;
  const failedCall = reply.toolCalls.find((call) => call.status === "failed");
  const session = sessionOf(sessionId);
  const exercise = session && exerciseOf(session);
  const next = status === "right" && exercise && nextExercise(exercise);
  const wantsModel = !exercise && (status === "model_unavailable" || status === "unanswered");
  const lacksAnswer = !exercise && (status === "unchecked" || status === "hints");
  const openSettings = () => {
    settingsOpen.value = true;
  };
  return (
    <>
      {isUnderWay(status) && isLive(reply.id) && (
        <Button icon="stop" onClick={() => stopJob(reply.id)}>
          {t("Stop")}
        </Button>
      )}
      {WORTH_RETRYING.includes(status) && (
        <Button icon="retry" onClick={() => retry(reply)}>
          {t("Retry")}
        </Button>
      )}
      {wantsModel && <Button onClick={openSettings}>{t("Model settings")}</Button>}
      {failedCall && (
        <Button onClick={() => openPanel("calls", keyOf(reply, failedCall.id))}>
          {t("Details")}
        </Button>
      )}
      {status === "still_problems" && reply.intent === "verify" && (
        <Button icon="search" onClick={() => submit(sessionId, "diagnose", input.sql)}>
          {t("Diagnose again")}
        </Button>
      )}
      {lacksAnswer && <Button onClick={openTaskDialog}>{t("Add the right answer")}</Button>}
      {next && (
        <Button look="primary" onClick={() => openExercise(next)}>
          {t("Next exercise")}
        </Button>
      )}
      {session && GOOD_NEWS.includes(status) && isOutOfDate(reply, session) && (
        <span class="tag warn">{t("Changed since")}</span>
      )}
    </>
  );
}

function Tokens({ reply: { usage } }: { reply: Message }) {
  const tokens = Number(usage?.prompt_tokens) + Number(usage?.completion_tokens);
  if (!tokens) return null;
  const message = usage?.estimated ? "The model used about {tokens}." : "The model used {tokens}.";
  return <p class="help">{t(message, { tokens: count(tokens, "token") })}</p>;
}

export function Reply({ reply }: { reply: Message }) {
  return (
    <article class="reply" aria-label={t("Reply")} aria-busy={isUnderWay(reply.status)}>
      {progress(reply)}
      <div class={isInWords(reply) ? "stack" : "card stack"}>
        <StatusLine status={reply.status} text={headlineOf(reply)}>
          <Offers reply={reply} />
        </StatusLine>
        {reply.diagnosis && <DiagnosisView reply={reply} diagnosis={reply.diagnosis} />}
        {reply.marking && <MarkingView reply={reply} marking={reply.marking} />}
        <Tokens reply={reply} />
      </div>
    </article>
  );
}
