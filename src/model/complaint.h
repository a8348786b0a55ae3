/* What a server's error means. Servers agree on little, so this goes by their words. */
#pragma once

#include "model/request.h"

typedef struct {
    ModelOutcome outcome;
    const char *message; /* the server's own, on one line, short, and without the key */
    bool may_pass;       /* the same request may succeed later */
    Quirks quirks;       /* what the server seems to want changed */
} Complaint;

/* `status` is 200 for an error inside a stream. `key` may be NULL. */
Complaint complaint_read(Arena *arena, int status, const char *body, const char *key);

/* A copy of the text in which the key is blotted out. */
char *complaint_redact(Arena *arena, const char *text, const char *key);

/* The same in place, for a text that goes on. Returns how many of its bytes cannot begin the key.
 */
size_t complaint_redact_piece(GString *text, const char *key);
