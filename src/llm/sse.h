/* Splits a stream of server-sent events, however it was cut into reads. It does no I/O. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { SSE_MOST_BYTES = 16 << 20 }; /* far beyond any real event */

typedef struct {
    /* Gets each event's `data` lines, joined by line feeds, with a zero after them. */
    void (*deliver)(void *context, const char *data, size_t size);
    void *context;

    GString *line;
    GString *data;
    bool after_cr;
    bool past_first_line;
} Sse;

Sse sse_start(void (*deliver)(void *context, const char *data, size_t size), void *context);
void sse_clear(Sse *sse);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sse, sse_clear)

/* False if an event is larger than SSE_MOST_BYTES. */
bool sse_feed(Sse *sse, const char *bytes, size_t size);

/* At the end of the stream: delivers an event that lacks only its blank line. */
void sse_finish(Sse *sse);
