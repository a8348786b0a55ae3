/* What a server's error means. Servers agree on little, so this goes by their words. */
#pragma once

#include "model/request.h"

typedef struct {
    ModelOutcome outcome;
    const char *message; /* the server's own, on one line, short, and without the key */
    bool may_pass;       /* the same request may succeed later */
    Quirks quirks;       /* what the server seems to want changed */
} Refusal;

/* `status` is 200 for an error inside a stream. `key` may be NULL. */
Refusal refusal_read(Arena *arena, int status, const char *body, const char *key);

/* A copy of the text in which the key is blotted out. */
char *refusal_redact(Arena *arena, const char *text, const char *key);
