import type { ComponentChildren } from "preact";
import type { Status } from "../../store/records";
import { Icon, type IconName } from "./Icon";
import { Inline } from "./Markdown";

export type Tone = "good" | "bad" | "warn" | "busy" | "plain";

const LOOKS: Record<Status, [words: string, tone: Tone, icon: IconName]> = {
  waiting: ["Waiting", "busy", "spinner"],
  running: ["Running", "busy", "spinner"],
  generating: ["Generating", "busy", "spinner"],
  success: ["Success", "good", "check"],
  empty: ["Empty result", "plain", "empty"],
  cut_short: ["Cut short", "warn", "cut"],
  syntax_error: ["Syntax error", "bad", "cross"],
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
  unchecked: ["No problems found", "plain", "check"],
  undecided: ["Undecided", "warn", "question"],
  question: ["Needs your answer", "warn", "question"],
  answered: ["Answered", "plain", "info"],
};

/** `words` replaces the status's own where something more exact can be said. */
export function Badge({ status, words }: { status: Status; words?: string }) {
  const [usual, tone, icon] = LOOKS[status];
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {words ?? usual}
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
