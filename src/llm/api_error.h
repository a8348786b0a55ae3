/* What a server's error means. Servers agree on little, so this goes by their words. */
#pragma once

#include "llm/request.h"

typedef struct {
    ModelOutcome outcome;
    const char *message; /* the server's own, on one line, short, and without the key */
    bool may_pass;       /* the same request may succeed later */
    Quirks quirks;       /* what the server seems to want changed */
} ApiError;

/* `status` is 200 for an error inside a stream. `key` may be NULL. */
ApiError api_error_read(Arena *arena, int status, const char *body, const char *key);

/* A copy of the text with "[key]" in place of the key. */
char *redact_key(Arena *arena, const char *text, const char *key);

/* The same in place, for a text that goes on. Returns how many bytes cannot begin the key. */
size_t redact_key_in_piece(GString *text, const char *key);
