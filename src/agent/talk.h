/* The exchange with a model within one turn: it calls tools until it answers, or a limit is met. */
#pragma once

#include "agent/brief.h"
#include "agent/opinion.h"

typedef enum { OFFER_NONE, OFFER_PLAIN_TOOLS, OFFER_ALL_TOOLS } Offer;

typedef struct Talk Talk;

/*
 * The calls made so far are shown with the task. It borrows all of its arguments, and keeps
 * `turn`'s usage, outcome, status and reason up to date.
 */
Talk *talk_new(Model *model, const AgentRequest *request, const Toolbox *box, Calls *calls,
               const char *instructions, Offer offer, Turn *turn);
void talk_free(Talk *talk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Talk, talk_free)

/* The answer lives in the calls' arena. If there is none, the turn's status and reason say why. */
bool talk_until_answer(Talk *talk, Opinion *opinion);

/* Returns the last answer to the model with its faults. False if no step is left for another. */
bool talk_send_back(Talk *talk, TextList faults);
