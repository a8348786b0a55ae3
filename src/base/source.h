/* Reading users' text files, in the encodings that editors save. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Wraps text that is already valid UTF-8. Copies nothing. */
Source *source_from_text(Arena *arena, const char *name, const char *text);

/* Decodes UTF-8 or UTF-16, drops a byte-order mark, and refuses bytes that could be misread. */
Source *source_decode(Arena *arena, const char *name, const char *bytes, size_t size, Error *error);

/* Reads and decodes a file; "-" is standard input. */
Source *source_read(Arena *arena, const char *path, Error *error);

/* The text of a span with each run of white space as one space, cut to about `limit` bytes. */
char *source_quote(Arena *arena, const Source *source, Span span, int limit);
