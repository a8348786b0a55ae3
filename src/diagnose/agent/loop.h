/* The exchange with a model within one turn: it calls tools until it answers, or a limit is met. */
#pragma once

#include "diagnose/agent/opinion.h"
#include "diagnose/agent/prompt.h"

typedef enum { OFFER_NONE, OFFER_PLAIN_TOOLS, OFFER_ALL_TOOLS } Offer;

typedef struct AgentLoop AgentLoop;

/*
 * The calls made so far are shown with the task. It lives in the calls' arena, borrows all of its
 * arguments, and keeps `turn`'s usage, outcome, status and reason up to date.
 */
AgentLoop *loop_new(Model *model, const AgentRequest *request, const Toolbox *box, Calls *calls,
                    const char *instructions, Offer offer, Turn *turn);

/* The answer lives in the calls' arena. If there is none, the turn's status and reason say why. */
bool loop_until_answer(AgentLoop *loop, Opinion *opinion);

/* Returns the last answer to the model with its faults. False if no step is left for another. */
bool loop_send_back(AgentLoop *loop, TextList faults);
