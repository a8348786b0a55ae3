/* What a server's error means. Servers agree on little, so this goes by their words. */
#pragma once

#include "llm/request.h"

typedef struct {
    ModelOutcome outcome;
    const char *message;   /* the server's own, on one line, short, and without the key */
    bool may_pass;         /* the same request may succeed later */
    double retry_after;    /* the seconds that the body asks us to wait, or -1 */
    Quirks quirks;         /* what the server seems to want changed */
    const char *complaint; /* all its words, if it finds fault with the request's form; or NULL */
} ApiError;

/* The error in a reply or in a chunk of one, wherever the server puts it; or NULL. */
const json_t *api_error_find(const json_t *body);

/* `status` is 200 for an error inside a stream. `key` may be NULL. */
ApiError api_error_read(Arena *arena, int status, const char *body, const char *key);

/* A copy of the text with "[key]" in place of the key. */
char *redact_key(Arena *arena, const char *text, const char *key);

/* The same in place, for a text that goes on. Returns how many bytes cannot begin the key. */
size_t redact_key_in_piece(GString *text, const char *key);
