/* Errors as values: a kind, a message, a hint and a place in the user's text. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* A user's text, as UTF-8 with a terminating zero. */
typedef struct {
    const char *name;
    const char *text;
    int length;
} Source;

/* Byte offsets into a Source; `end` is one past the last byte. */
typedef struct {
    int start;
    int end;
} Span;

typedef enum {
    ERROR_NONE,
    ERROR_INPUT,      /* the input is wrong */
    ERROR_UNMODELLED, /* the input may be right, but its meaning is not known here */
    ERROR_SYSTEM,     /* a file, a library or a connection failed */
} ErrorKind;

/* Owns its text, so it needs no cleanup. It must not outlive `source`. Start with {0}. */
typedef struct {
    ErrorKind kind;
    char message[512];
    char hint[256];
    const Source *source; /* NULL if the error has no place */
    Span span;
} Error;

/* The first error wins: these do nothing to an Error that is set. All return false. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool error_at(Error *error, ErrorKind kind, const Source *source, Span span, const char *format,
              ...) G_GNUC_PRINTF(5, 6);
bool error_at_va(Error *error, ErrorKind kind, const Source *source, Span span, const char *format,
                 va_list arguments) G_GNUC_PRINTF(5, 0);
bool error_hint(Error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Both count from 1, and columns count characters. */
typedef struct {
    int line;
    int column;
} Position;

Position source_position(const Source *source, int offset);

/* For people: the place, the message, the line with a caret, and the hint. Free with g_free. */
char *error_format(const Error *error);

json_t *error_to_json(const Error *error);
