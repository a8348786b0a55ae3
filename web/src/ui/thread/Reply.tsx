import type { ComponentChildren } from "preact";
import { isLive, stopJob } from "../../state/jobs";
import { isUnderWay } from "../../state/status";
import { retry, submit } from "../../state/turns";
import { openPanel, settingsOpen } from "../../state/view";
import type { Message, Status } from "../../store/records";
import { count } from "../../text/format";
import { StatusLine } from "../common/Badge";
import { Button } from "../common/Button";
import { Markdown } from "../common/Markdown";
import { editTask } from "../task/TaskCard";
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
  return status === "answered" || status === "empty";
}

function Offers({ reply }: { reply: Message }) {
  const { status, sessionId, inputSnapshot: input } = reply;
  const failedCall = reply.toolCalls.find((call) => call.status === "failed");
  const wantsModel = status === "model_unavailable" || (isInWords(reply) && !reply.usage);
  const openSettings = () => {
    settingsOpen.value = true;
  };
  return (
    <>
      {isUnderWay(status) && isLive(reply.id) && (
        <Button icon="stop" onClick={() => stopJob(reply.id)}>
          Stop
        </Button>
      )}
      {WORTH_RETRYING.includes(status) && (
        <Button icon="retry" onClick={() => retry(reply)}>
          Retry
        </Button>
      )}
      {wantsModel && <Button onClick={openSettings}>Model settings</Button>}
      {failedCall && (
        <Button onClick={() => openPanel("calls", keyOf(reply, failedCall.id))}>Details</Button>
      )}
      {status === "still_problems" && reply.intent === "verify" && (
        <Button icon="search" onClick={() => submit(sessionId, "diagnose", input.sql)}>
          Diagnose again
        </Button>
      )}
      {status === "unchecked" && <Button onClick={editTask}>Add the right answer</Button>}
    </>
  );
}

function Tokens({ reply: { usage } }: { reply: Message }) {
  const tokens = Number(usage?.prompt_tokens) + Number(usage?.completion_tokens);
  if (!tokens) return null;
  return (
    <p class="help">
      The model used {usage?.estimated ? "about " : ""}
      {count(tokens, "token")}.
    </p>
  );
}

export function Reply({ reply }: { reply: Message }) {
  return (
    <article class="reply" aria-label="Reply" aria-busy={isUnderWay(reply.status)}>
      {progress(reply)}
      <div class={isInWords(reply) ? "stack" : "card stack"}>
        <StatusLine status={reply.status} text={headlineOf(reply)}>
          <Offers reply={reply} />
        </StatusLine>
        {reply.diagnosis && <DiagnosisView reply={reply} diagnosis={reply.diagnosis} />}
        <Tokens reply={reply} />
      </div>
    </article>
  );
}
