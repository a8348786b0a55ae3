#include "diagnose/agent/events.h"

#include "base/json.h"

void event_emit(EventSink sink, Event event) {
    if (sink.receive)
        sink.receive(sink.context, &event);
}

const char *turn_status_name(TurnStatus status) {
    static const char *const NAMES[] = {
        [TURN_COMPLETE] = "complete",
        [TURN_INCOMPLETE] = "incomplete",
        [TURN_MODEL_UNAVAILABLE] = "model_unavailable",
        [TURN_CANCELLED] = "cancelled",
        [TURN_FAILED] = "failed",
    };
    return NAMES[status];
}

static json_int_t milliseconds(double seconds) {
    return (json_int_t)(seconds * 1000);
}

json_t *turn_to_json(const Turn *turn) {
    bool asked = turn->usage.requests > 0 || turn->outcome != MODEL_ANSWERED;
    bool is_reply = turn->card && turn->card->assessment == ASSESSMENT_REPLY;
    return json_pack(
        "{ss ss? ss? ss? so sI so*}", "status", turn_status_name(turn->status), "reason",
        turn->reason, "model_status", asked ? model_outcome_name(turn->outcome) : NULL, "content",
        turn->content, "usage", model_usage_to_json(turn->usage), "elapsed_ms",
        milliseconds(turn->seconds), "answered", is_reply ? json_boolean(turn->answered) : NULL);
}

static json_t *members_of(const Event *event) {
    switch (event->kind) {
    case EVENT_TEXT:
    case EVENT_REASONING:
        return json_pack("{ss}", "text", event->text);
    case EVENT_TOOL_STARTED:
        return json_pack("{ss ss sO}", "id", event->id, "name", event->name, "arguments",
                         event->json);
    case EVENT_TOOL_FINISHED:
        return json_pack("{ss ss sO sI}", "id", event->id, "name", event->name, "result",
                         event->json, "elapsed_ms", milliseconds(event->seconds));
    case EVENT_TOOL_FAILED:
        return json_pack("{ss ss ss sI}", "id", event->id, "name", event->name, "error",
                         event->text, "elapsed_ms", milliseconds(event->seconds));
    case EVENT_SENT_BACK:
        return json_pack("{so}", "faults", text_list_to_json(event->faults));
    case EVENT_FINDINGS:
    case EVENT_DIAGNOSIS:
        return json_pack("{so}", "diagnosis", card_to_json(event->turn->card));
    case EVENT_DONE:
        break;
    }
    return turn_to_json(event->turn);
}

json_t *event_to_json(const Event *event) {
    static const char *const TYPES[] = {
        [EVENT_TEXT] = "text",
        [EVENT_REASONING] = "reasoning",
        [EVENT_TOOL_STARTED] = "tool_started",
        [EVENT_TOOL_FINISHED] = "tool_finished",
        [EVENT_TOOL_FAILED] = "tool_failed",
        [EVENT_SENT_BACK] = "sent_back",
        [EVENT_FINDINGS] = "findings",
        [EVENT_DIAGNOSIS] = "diagnosis",
        [EVENT_DONE] = "done",
    };
    json_t *json = json_pack("{ss}", "type", TYPES[event->kind]);
    json_object_update_new(json, members_of(event));
    return json;
}

void transcript_add(json_t *transcript, const Event *event) {
    json_auto_t *json = event_to_json(event);
    json_t *last = json_array_get(transcript, json_array_size(transcript) - 1);
    bool is_piece = event->kind == EVENT_TEXT || event->kind == EVENT_REASONING;
    if (is_piece && json_equal(json_object_get(last, "type"), json_object_get(json, "type")))
        json_object_set_new(last, "text",
                            json_sprintf("%s%s", member_text(last, "text"), event->text));
    else
        json_array_append(transcript, json);
}
