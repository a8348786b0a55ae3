/* The messages that open each request: the instructions, the earlier turns, and the task. */
#pragma once

#include "agent/agent.h"
#include "agent/calls.h"

/* How to diagnose SQL. */
extern const char BRIEF_EXPERTISE[];

typedef struct {
    const AgentRequest *request;
    const char *instructions;
    const Toolbox *box;
    const Calls *calls;
    int given_calls; /* so many were made before the model began, and are a part of the task */
} Brief;

/*
 * A new array of messages, of about `room` tokens at most. The same room gives the same messages,
 * so a server can reuse what it has read.
 */
json_t *brief_messages(Arena *arena, const Brief *brief, int room);
