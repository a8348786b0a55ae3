/* Errors as values: a code, a message, a hint and a place in the user's text. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* Byte offsets into a Source; `end` is one past the last byte. */
typedef struct {
    int start;
    int end;
} Span;

/* A part of a text, which stands for a span of `file`. It is a copy if the two are as long. */
typedef struct {
    int start;
    int length;
    const struct Source *file;
    Span origin;
} SourcePiece;

/* A user's text, as UTF-8 with a terminating zero. */
typedef struct Source {
    const char *name;
    const char *text;
    int length;
    const SourcePiece *pieces; /* if it was put together from files, which messages then name */
    int piece_count;
} Source;

/* The first four are the kinds. Each later one says more, and is of the kind above it. */
typedef enum {
    ERROR_NONE,
    ERROR_INPUT,      /* the input is wrong */
    ERROR_UNMODELLED, /* the input may be right, but its meaning is not known here */
    ERROR_SYSTEM,     /* a file, a library or a connection failed */

    /* Input: SQL that is refused */
    ERROR_SYNTAX,
    ERROR_SECOND_STATEMENT,
    ERROR_TOO_COMPLEX, /* past one of the limits in docs/limits.md */
    ERROR_NO_TABLE,
    ERROR_NO_COLUMN,
    ERROR_NO_FUNCTION,
    ERROR_AMBIGUOUS_COLUMN,
    ERROR_ARGUMENT_COUNT,
    ERROR_MISPLACED_AGGREGATE, /* also a window function, or HAVING */
    ERROR_UNGROUPED_COLUMN,
    ERROR_COLUMN_COUNT,
    ERROR_NO_OUTPUT_COLUMN, /* for a term of ORDER BY or GROUP BY */
    ERROR_NO_USING_COLUMN,
    ERROR_TYPE_CLASH,

    /* Input: SQL that fails as it runs */
    ERROR_OVERFLOW,
    ERROR_ZERO_DIVISOR,
    ERROR_SUBQUERY_ROWS,
    ERROR_BAD_VALUE, /* not of the type that its place needs */
    ERROR_TEXT_TOO_LONG,
    ERROR_BAD_ESCAPE,
    ERROR_BAD_JSON,
    ERROR_BAD_JSON_KEY,
    ERROR_VALUE_TOO_LARGE,
    ERROR_CONSTRAINT,

    /* System */
    ERROR_OUT_OF_TIME,
    ERROR_OUT_OF_MEMORY,
} ErrorCode;

/*
 * Programs go by `kind`, `code` and `subject`; the message is for people, and may change.
 * It owns its text, so it needs no cleanup. It must not outlive `source`. Start with {0}.
 */
typedef struct {
    ErrorCode kind; /* one of the first four */
    ErrorCode code;
    char sqlstate[6];  /* a server's own, else PostgreSQL's for the code; empty for a bare kind */
    char subject[256]; /* the name that a code such as ERROR_NO_COLUMN is about, or empty */
    char message[512];
    char hint[256];
    const Source *source; /* NULL if the error has no place */
    Span span;
} Error;

/*
 * The first error wins: these do nothing to an Error that is set. All return false.
 * Where the code is about a name, the text of the span is the subject.
 */
bool error_set(Error *error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool error_at(Error *error, ErrorCode code, const Source *source, Span span, const char *format,
              ...) G_GNUC_PRINTF(5, 6);
bool error_at_va(Error *error, ErrorCode code, const Source *source, Span span, const char *format,
                 va_list arguments) G_GNUC_PRINTF(5, 0);
bool error_copy(Error *error, const Error *cause);
bool error_hint(Error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The code that a server means by a SQLSTATE; ERROR_INPUT if none says more. */
ErrorCode error_code_of_sqlstate(const char *sqlstate);

/* Whether it is of a statement that is valid, but fails on the values that it meets. */
bool error_is_raised_by_data(const Error *error);

/* Whether a function of the schema has raised it of its own accord. */
bool error_is_raised_by_routine(const Error *error);

/* The SQLSTATE of a code; empty for a bare kind. */
const char *error_sqlstate(ErrorCode code);

/* Both count from 1, and columns count characters. */
typedef struct {
    int line;
    int column;
} Position;

/* In the file that the text at `offset` came from. */
Position source_position(const Source *source, int offset);

/* The file that the span came from, and the span there. It may be the source itself. */
const Source *source_origin(const Source *source, Span *span);

/* For people: the place, the message, the line with a caret, and the hint. Free with g_free. */
char *error_format(const Error *error);

json_t *error_to_json(const Error *error);
