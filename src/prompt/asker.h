/* Getting the reply to a question: from the cache, or from the model within the cap on tokens. */
#pragma once

#include "prompt/compose.h"
#include "prompt/rounds.h"

typedef struct Asker Asker;

/* Makes no request. The arguments must outlive it. NULL if a model cannot be opened. */
Asker *asker_open(const RoundSettings *settings, const RoundHost *host, Error *error);
void asker_close(Asker *asker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Asker, asker_close)

typedef struct {
    const char *text;    /* with a problem, what had arrived; never NULL */
    const char *problem; /* why there is no whole reply; else NULL */
    bool cached;
    ModelUsage usage;
} RoundAnswer;

/* Fails only if a reply cannot be saved. After a failure that would only happen again, such as a
 * bad key, that model is not called any more. */
bool asker_ask(Asker *asker, Arena *arena, const Question *question, int round, RoundAnswer *answer,
               Error *error);
