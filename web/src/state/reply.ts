// How a reply changes with each of the server's events.
import type { TurnEvent } from "../api/replies";
import type { Message, Status, ToolCall } from "../store/records";
import { t } from "../text/language";
import { statusOfDiagnosis } from "./status";
import { endCalls } from "./thread";

const OF_TURN = new Map<string, Status>([
  ["incomplete", "incomplete"],
  ["model_unavailable", "model_unavailable"],
  ["cancelled", "stopped"],
]);

function withCall(reply: Message, id: string, changes: Partial<ToolCall>): Message {
  const toolCalls = reply.toolCalls.map((call) =>
    call.id === id ? { ...call, ...changes } : call,
  );
  return { ...reply, toolCalls };
}

function finalStatus(
  reply: Message,
  done: TurnEvent & { type: "done" },
  resubmitted: boolean,
): Status {
  if (done.status === "complete") {
    if (reply.diagnosis) return statusOfDiagnosis(reply.diagnosis, resubmitted);
    return done.answered === false ? "unanswered" : "answered";
  }
  const failedTool = reply.toolCalls.some((call) => call.status === "failed");
  return OF_TURN.get(done.status) ?? (failedTool ? "tool_failed" : "error");
}

export function afterEvent(before: Message, event: TurnEvent, resubmitted: boolean): Message {
  const reply: Message = { ...before, status: "generating" };
  switch (event.type) {
    case "text":
      return { ...reply, content: reply.content + event.text };
    case "tool_started": {
      const { id, name, arguments: given } = event;
      const after = reply.content.length;
      const call: ToolCall = { id, name, arguments: given ?? {}, after, status: "running" };
      return { ...reply, toolCalls: [...reply.toolCalls, call] };
    }
    case "tool_finished": {
      const { id, result, elapsed_ms: elapsedMs } = event;
      return withCall(reply, id, { status: "done", result, elapsedMs });
    }
    case "tool_failed": {
      const { id, error, elapsed_ms: elapsedMs } = event;
      return withCall(reply, id, { status: "failed", error, elapsedMs });
    }
    case "sent_back": {
      const note = t("The answer failed a check, and went back to the model.");
      return { ...reply, content: `${reply.content}\n\n*${note}*\n\n` };
    }
    case "findings": // They stand until the model has answered, and for good if it never does.
    case "diagnosis":
      return { ...reply, diagnosis: event.diagnosis };
    case "done":
      return {
        ...reply,
        toolCalls: endCalls(reply),
        status: finalStatus(reply, event, resubmitted),
        error: event.reason ?? null,
        transcript: event.content ?? "",
        usage: event.usage ?? null,
      };
    default:
      return reply;
  }
}
