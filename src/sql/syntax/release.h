/*
 * The servers that a dialect stands for, and which of them accept a statement.
 *
 * The parser and the binder read the union of the grammars. Where they meet something that not
 * every server takes, they state a Restriction. A statement that no server of its dialect is left
 * to take is bad input; one that only some take has its meaning on those.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/syntax/dialect.h"

/* Its texts are marked with N_, and translated only if they are shown. */
typedef struct {
    unsigned releases;     /* those that accept it */
    const char *complaint; /* follows the name of one that does not: "has no FULL JOIN" */
    const char *hint;      /* may be NULL */
    ErrorCode code;
    Span span;
} Restriction;

typedef LIST(Restriction) RestrictionList;

typedef struct {
    const Dialect *dialect;
    const Source *source;
    unsigned releases;       /* of the dialect's, those that accept the statement */
    RestrictionList reasons; /* why the others do not */

    /* The name that the statement gives the database, if the schema gives it none; else NULL. */
    const char *database;
    Span database_span;
} Acceptance;

Acceptance acceptance_start(const Dialect *dialect, const Source *source);

/* False, with an error, if that leaves no server. SQLite is asked itself, so it is never refused.
 */
bool acceptance_restrict(Arena *arena, Acceptance *acceptance, Restriction restriction,
                         Error *error);

/* The same for a statement that runs only if its database has this name. */
bool acceptance_name_database(Acceptance *acceptance, const char *name, Span span, Error *error);

/* Whether the same servers accept two statements of a dialect. If not, ERROR_UNMODELLED says why.
 */
bool acceptance_is_shared(const Acceptance *a, const Acceptance *b, Error *error);
