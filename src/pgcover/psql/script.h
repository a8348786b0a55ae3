/* A psql script, cut into the units that can be given to psql one at a time. */
#pragma once

#include "pgcover/psql/lexer.h"

typedef enum {
    /* SQL up to its semicolon, or up to a command that sends it (\g, \gset, \gexec...). Statements
     * joined by \; are one unit. */
    PSQL_UNIT_STATEMENT,
    PSQL_UNIT_COMMAND,      /* a backslash command */
    PSQL_UNIT_CONDITIONAL,  /* from \if to its \endif */
    PSQL_UNIT_UNTERMINATED, /* the script ends in a statement, a quote, a comment or an \if */
} PsqlUnitKind;

/* Each unit but an unterminated one, followed by a newline, leaves psql outside any quote or COPY.
 * One exception: when the server rejects a COPY outright, psql reads its data as SQL. */
typedef struct {
    PsqlUnitKind kind;
    /* From its first token to its last, with any data for COPY ... FROM stdin and the `\.` that
     * ends it. A COPY that has no data, because it is meant to fail, is given a `\.` here. */
    const char *text;
    int line;             /* of the first token, from 1 */
    Span span;            /* in the script */
    int sql_length;       /* the bytes of `text` before any data */
    bool lacks_semicolon; /* it is unterminated, and `text` with ";" would be a statement */
} PsqlUnit;

typedef LIST(PsqlUnit) PsqlUnitList;

/* Comments between units and empty statements are dropped. SET standard_conforming_strings is
 * followed, as psql follows it. */
PsqlUnitList psql_split(Arena *arena, const char *script);

/* Whether a word, in any case, can begin a statement. */
bool psql_starts_statement(const char *word, size_t length);
