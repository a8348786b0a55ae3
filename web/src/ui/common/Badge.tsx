import type { ComponentChildren } from "preact";
import type { Status } from "../../store/records";
import { type English, t } from "../../text/language";
import { Icon, type IconName } from "./Icon";
import { Inline } from "./Markdown";

export type Tone = "good" | "bad" | "warn" | "busy" | "plain";

const LOOKS: Record<Status, [words: English, tone: Tone, icon: IconName]> = {
  waiting: ["Waiting", "busy", "spinner"],
  running: ["Running", "busy", "spinner"],
  generating: ["Generating", "busy", "spinner"],
  success: ["Success", "good", "check"],
  empty: ["Empty result", "plain", "empty"],
  cut_short: ["Cut short", "warn", "cut"],
  written: ["Tried", "good", "edit"],
  syntax_error: ["Syntax error", "bad", "cross"],
  name_error: ["Wrong name", "bad", "cross"],
  error: ["Error", "bad", "cross"],
  forbidden: ["Not allowed", "bad", "lock"],
  timeout: ["Timeout", "warn", "clock"],
  stopped: ["Stopped", "plain", "stop"],
  connection_failed: ["Connection failed", "bad", "offline"],
  model_unavailable: ["Model unavailable", "warn", "model"],
  tool_failed: ["Tool failed", "bad", "cross"],
  incomplete: ["Incomplete", "warn", "half"],
  problems: ["Problems found", "bad", "alert"],
  still_problems: ["Still has problems", "bad", "alert"],
  verified: ["Verified", "good", "shield"],
  unchecked: ["No problems found", "plain", "info"],
  hints: ["Worth a look", "warn", "alert"],
  undecided: ["Undecided", "warn", "question"],
  question: ["Needs your answer", "warn", "question"],
  answered: ["Answered", "plain", "info"],
  unanswered: ["Not answered", "warn", "question"],
  right: ["Right", "good", "check"],
  lucky: ["Right by luck", "warn", "half"],
  wrong: ["Wrong", "bad", "cross"],
  invalid: ["Does not run", "bad", "cross"],
};

/** `words` replaces the status's own where something more exact can be said. */
export function Badge({ status, words }: { status: Status; words?: string }) {
  const [usual, tone, icon] = LOOKS[status];
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {words ?? t(usual)}
    </span>
  );
}

interface LineProps {
  status: Status;
  words?: string;
  text?: string | null;
  /** What the user can do about it. */
  children?: ComponentChildren;
}

export function StatusLine({ status, words, text, children }: LineProps) {
  return (
    <div class="status-line">
      <p role="status">
        <Badge status={status} words={words} /> {text && <Inline text={text} />}
      </p>
      <div class="actions">{children}</div>
    </div>
  );
}
