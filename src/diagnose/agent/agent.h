/*
 * One turn of a diagnosis by a model that has our tools, and whose claims are checked before they
 * are shown. It keeps nothing between turns: the caller holds the history.
 */
#pragma once

#include "diagnose/agent/events.h"

typedef enum {
    SHARE_ROWS,
    SHARE_SCHEMA, /* the model's tools get empty tables, and attachments are withheld */
} Share;

/* Reads "rows" or "schema". */
bool share_parse(const char *text, Share *share, Error *error);

typedef struct {
    const char *name;
    const char *text;
} Attachment;

/* One side of an earlier turn. The assistant's is that turn's `content`. */
typedef struct {
    bool from_user;
    const char *content;
} Utterance;

enum { AGENT_USUAL_STEPS = 12, AGENT_MOST_STEPS = 1000, AGENT_USUAL_TOKENS = 200000 };

typedef struct {
    /*
     * The schema, the query as it now is, the data, the goal and so on. Its deadline and its flag
     * end the whole turn, so leave a model minutes. With `hints`, no model is asked.
     */
    DiagnoseRequest task;
    double rule_seconds; /* for the rules' own diagnosis; 0 is 10 */
    const char *notes;   /* may be NULL */
    LIST(Attachment) attachments;
    LIST(Utterance) history; /* the oldest first */
    const char *message;     /* a follow-up question; NULL asks for a diagnosis */

    const ModelSettings *model; /* if NULL or without an endpoint, the rules alone answer */
    Share share;
    int steps;  /* the most requests to the model; 0 is the usual */
    int tokens; /* the most tokens of those together; 0 is the usual */
    EventSink sink;
} AgentRequest;

/*
 * Emits the events, the last of which is always EVENT_DONE, and fills `turn` in `arena`. False
 * if there is no card, as when diagnose_run fails. If the model fails, the card is the rules'.
 * A follow-up question that no model is there to answer gets a reply from diagnose/followup.
 */
bool agent_run(Arena *arena, const AgentRequest *request, Turn *turn, Error *error);
