/* Reading users' text files, in the encodings that editors save. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { MOST_SOURCE_MEGABYTES = 256 };

typedef LIST(const Source *) SourceList;

/* Wraps text that is already valid UTF-8. Copies nothing. */
Source *source_from_text(Arena *arena, const char *name, const char *text);

/* The bytes of the byte-order mark that some UTF-8 starts with, or 0. */
size_t source_mark_length(const char *bytes, size_t size);

/* Decodes Unicode, drops a byte-order mark, and refuses bytes that could be misread. */
Source *source_decode(Arena *arena, const char *name, const char *bytes, size_t size, Error *error);

/*
 * The same for a file's bytes, whose lines may also end with CR alone. What is not Unicode is read
 * in `encoding`: the value of --encoding, or NULL where the user has no such option.
 */
Source *source_decode_file(Arena *arena, const char *name, const char *bytes, size_t size,
                           const char *encoding, Error *error);

/* The same for bytes that the user says are in `encoding`, even if they could be Unicode. */
Source *source_decode_as(Arena *arena, const char *name, const char *bytes, size_t size,
                         const char *encoding, Error *error);

/* Reads and decodes a file; "-" is standard input. */
Source *source_read_as(Arena *arena, const char *path, const char *encoding, Error *error);

static inline Source *source_read(Arena *arena, const char *path, Error *error) {
    return source_read_as(arena, path, NULL, error);
}

/* The text of a span with each run of white space as one space, cut to about `limit` bytes. */
char *source_quote(Arena *arena, const Source *source, Span span, int limit);

/* As source_position, in the file that the text at `offset` came from. */
Position source_file_position(const Source *source, int offset);

/* Such as "schema.sql:3:14", in the file that the text at `offset` came from. */
char *source_place(Arena *arena, const Source *source, int offset);
