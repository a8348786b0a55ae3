import { openPanel } from "../../state/view";
import type { Message, Status, ToolCall } from "../../store/records";
import { abridge } from "../../text/format";
import { type English, t } from "../../text/language";
import { Badge } from "../common/Badge";

const TITLES = new Map<string, English>([
  ["inspect_schema", "Read the schema"],
  ["analyze_sql", "Analyse the query"],
  ["execute_sql", "Run a query"],
  ["search_sql_knowledge", "Search the knowledge base"],
  ["compare_queries", "Compare two queries"],
  ["trace_query", "Trace the query"],
]);

const BADGES: Record<ToolCall["status"], { status: Status; words?: English }> = {
  running: { status: "running" },
  done: { status: "success", words: "Done" },
  failed: { status: "tool_failed" },
  unfinished: { status: "incomplete" },
};

export function titleOf({ name }: ToolCall): string {
  const title = TITLES.get(name);
  return title ? t(title) : name;
}

/** Names a call among all those of a conversation. */
export const keyOf = (reply: Message, callId: string) => `${reply.id}/${callId}`;

export function CallBadge({ call }: { call: ToolCall }) {
  const { status, words } = BADGES[call.status];
  return <Badge status={status} words={words && t(words)} />;
}

export function ToolCallLine({ reply, call }: { reply: Message; call: ToolCall }) {
  const given = Object.values(call.arguments).filter((value) => typeof value === "string");
  return (
    <button type="button" class="call" onClick={() => openPanel("calls", keyOf(reply, call.id))}>
      <CallBadge call={call} />
      <span>{titleOf(call)}</span>
      <span class="muted ellipsis">{abridge(call.error ?? given.join(" "), 120)}</span>
      {reply.diagnosis?.source === "model" && <span class="help end">{call.id}</span>}
    </button>
  );
}
