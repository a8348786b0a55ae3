/* The messages that open each request: the instructions, the earlier turns, and the task. */
#pragma once

#include "diagnose/agent/agent.h"
#include "diagnose/agent/calls.h"

/* How to diagnose SQL. */
extern const char PROMPT_EXPERTISE[];

typedef struct {
    const AgentRequest *request;
    const char *instructions;
    const Toolbox *box;
    const Calls *calls;
    int given_calls; /* so many were made before the model began, and are a part of the task */
} AgentPrompt;

/*
 * A new array of messages, of about `room` tokens at most. The same room gives the same messages,
 * so a server can reuse what it has read.
 */
json_t *prompt_messages(Arena *arena, const AgentPrompt *prompt, int room);

/* Replaces the last message by one that goes on with `text`. */
void prompt_extend_last(json_t *messages, const char *gap, const char *text);
