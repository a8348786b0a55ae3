/* What happens during a turn, as it happens. */
#pragma once

#include "diagnose/agent/card.h"
#include "llm/model.h"

typedef enum {
    TURN_COMPLETE,
    TURN_INCOMPLETE,        /* a limit on steps, tokens or time came first */
    TURN_MODEL_UNAVAILABLE, /* the model failed */
    TURN_CANCELLED,
    TURN_FAILED, /* bad input: the only status, but for cancelled, that may have no card */
} TurnStatus;

typedef struct {
    TurnStatus status;
    const char *reason;   /* a sentence; NULL if complete */
    ModelOutcome outcome; /* of the last request */
    const Card *card;     /* unless complete, the rules' own; may be NULL, as above */
    const char *content;  /* the assistant's side of this turn, for the next one's history */
    const char *unusable; /* the model's last text that was no answer, for a transcript; or NULL */
    bool answered;        /* of a reply: false if it only says that the rules cannot answer */
    ModelUsage usage;
    double seconds;
} Turn;

/* With the members of each one's JSON, beside "type". */
typedef enum {
    EVENT_TEXT,          /* "text": a piece of a reply or of a model's remarks, in Markdown */
    EVENT_REASONING,     /* "text": a piece of its thinking */
    EVENT_TOOL_STARTED,  /* "id" ("t1", unique in the turn), "name", "arguments": an object */
    EVENT_TOOL_FINISHED, /* "id", "name", "result": as in diagnose/agent/tools.h, "elapsed_ms" */
    EVENT_TOOL_FAILED,   /* "id", "name", "error": a text, "elapsed_ms" */
    EVENT_SENT_BACK,     /* "faults": [text], for which the answer went back to the model */
    EVENT_FINDINGS,      /* "diagnosis": the rules' card on the user's rows, just before a model is
                            asked for its own. A follow-up question has none. */
    EVENT_DIAGNOSIS,     /* "diagnosis": card_to_json; at most one, just before the last event.
                            A reply to a follow-up question has none: it is its text. */
    EVENT_DONE,          /* always the last: "status", "reason", "model_status" (an outcome's name),
                            "content", "usage", "elapsed_ms"; after a reply, "answered" */
} EventKind;

/* It and all that it points to last only for the call that delivers it. */
typedef struct {
    EventKind kind;
    const char *text; /* a piece, or a tool's error */
    const char *id;
    const char *name;
    json_t *json; /* a tool's arguments or result */
    double seconds;
    TextList faults;
    const Turn *turn; /* with EVENT_FINDINGS, EVENT_DIAGNOSIS and EVENT_DONE */
} Event;

/* `receive` is called on the thread that runs the turn. All zeroes receives nothing. */
typedef struct {
    void (*receive)(void *context, const Event *event);
    void *context;
} EventSink;

void event_emit(EventSink sink, Event event);

/* "type" is "text", "reasoning", "tool_started", "tool_finished", "tool_failed", "sent_back",
 * "findings", "diagnosis" or "done". */
json_t *event_to_json(const Event *event);

/* "complete", "incomplete", "model_unavailable", "cancelled" or "failed" */
const char *turn_status_name(TurnStatus status);

/* The members of the "done" event. */
json_t *turn_to_json(const Turn *turn);

/* Adds the event's JSON to an array, in which neighbouring pieces of text become one. */
void transcript_add(json_t *transcript, const Event *event);
