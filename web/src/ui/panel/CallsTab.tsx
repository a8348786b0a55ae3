import { useLayoutEffect, useRef } from "preact/hooks";
import * as v from "valibot";
import { Result } from "../../api/forms";
import { thread } from "../../state/thread";
import type { ToolCall } from "../../store/records";
import { duration, when } from "../../text/format";
import { t } from "../../text/language";
import { CopyButton } from "../common/Button";
import { Fold } from "../common/Fold";
import { Grid } from "../common/Grid";
import { Inline } from "../common/Markdown";
import { Sql } from "../common/Sql";
import { CallBadge, keyOf, titleOf } from "../thread/ToolCall";
import { useSelection } from "./selection";

const SQL_ARGUMENTS = ["sql", "left", "right", "inserts"];

const Worded = v.union([v.object({ summary: v.string() }), v.object({ message: v.string() })]);

function Output({ result }: { result: unknown }) {
  const json = JSON.stringify(result, null, 2);
  const tabular = v.is(Result, result);
  const words = v.is(Worded, result) && ("summary" in result ? result.summary : result.message);
  return (
    <>
      <h3>{t("Output")}</h3>
      {words && (
        <p>
          <Inline text={words} />
        </p>
      )}
      {tabular && <Grid result={result} label={t("Result")} />}
      <Fold summary={t("As JSON")} open={!tabular && !words}>
        <div class="actions">
          <CopyButton text={json} />
        </div>
        <pre class="sql">{json}</pre>
      </Fold>
    </>
  );
}

function CallView({ call, selected }: { call: ToolCall; selected: boolean }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (selected) holder.current?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  const summary = (
    <>
      <b class="ellipsis">{titleOf(call)}</b>
      <span class="end">
        <CallBadge call={call} />
      </span>
    </>
  );
  return (
    <div ref={holder}>
      <Fold summary={summary} open={selected}>
        <p class="help">
          <code>{call.name}</code>{" "}
          {call.elapsedMs !== undefined && t("took {time}", { time: duration(call.elapsedMs) })}
        </p>
        {Object.entries(call.arguments).map(([name, value]) => {
          const text = typeof value === "string" ? value : JSON.stringify(value);
          return (
            <>
              <h3>{t("Input: {name}", { name })}</h3>
              {SQL_ARGUMENTS.includes(name) ? <Sql text={text} /> : <p class="lines">{text}</p>}
            </>
          );
        })}
        {call.error && (
          <p class="field-error">
            <Inline text={call.error} />
          </p>
        )}
        {call.result !== undefined && <Output result={call.result} />}
      </Fold>
    </div>
  );
}

export function CallsTab() {
  const [selected] = useSelection("calls");
  const replies = thread.value?.messages.filter(({ toolCalls }) => toolCalls.length > 0) ?? [];
  if (replies.length === 0) {
    return (
      <p class="blank">
        {t("Each tool that a diagnosis calls is listed here, with its input and output.")}
      </p>
    );
  }
  return (
    <>
      {replies.map((reply) => (
        <section key={reply.id}>
          <h2 class="help">
            {t("Round {number}, {time}", {
              number: Math.ceil(reply.sequence / 2),
              time: when(reply.createdAt),
            })}
          </h2>
          {reply.toolCalls.map((call) => (
            <CallView key={call.id} call={call} selected={keyOf(reply, call.id) === selected} />
          ))}
        </section>
      ))}
    </>
  );
}
