/* Getting the reply to a question: from the cache, or from the model within the cap on tokens. */
#pragma once

#include "pgcover/llm_rounds/compose.h"
#include "pgcover/llm_rounds/rounds.h"

typedef struct Asker Asker;

/* Makes no request. The arguments must outlive it. NULL if a model cannot be opened. */
Asker *asker_open(Arena *arena, const RoundSettings *settings, const RoundHost *host, Error *error);

typedef struct {
    const char *text;    /* with a problem, what had arrived; never NULL */
    const char *problem; /* why there is no whole reply; else NULL */
    bool cached;
    ModelUsage usage;
} RoundAnswer;

/* Fails only if a reply cannot be saved. After a failure that would only happen again, such as a
 * bad key, that model is not called any more. */
bool asker_ask(Asker *asker, Arena *arena, const RoundQuestion *question, int round,
               RoundAnswer *answer, Error *error);
