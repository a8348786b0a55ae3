/* What differs between the dialects, as data. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Bits, so that a table entry can name several. */
typedef enum {
    SQLITE = 1 << 0,
    POSTGRES = 1 << 1,
    MYSQL = 1 << 2,
    ANY_DIALECT = SQLITE | POSTGRES | MYSQL,
} DialectId;

/* How text compares. */
typedef enum {
    COLLATION_BINARY, /* by bytes: SQLite's default, PostgreSQL's "C" */
    COLLATION_NOCASE, /* SQLite's: ASCII letters as lower case */
    COLLATION_RTRIM,  /* by bytes, without trailing spaces */
    COLLATION_LOOSE,  /* MySQL's *_ci: without case, accents or trailing spaces */
} Collation;

/* What happens where values of different types meet. */
typedef enum {
    TYPING_AFFINITY, /* each value has its own type, and columns nudge it */
    TYPING_STRICT,   /* literals adapt; anything else is an error */
    TYPING_COERCING, /* one side is converted */
} Typing;

typedef struct {
    DialectId id;
    const char *name;  /* as in --dialect */
    const char *title; /* for people */

    /* Spelling */
    const char *name_quotes;      /* each may open a quoted name; the first is the one we write */
    bool folds_names;             /* a bare name means its lower case, and a quoted one is exact */
    bool quoted_name_may_be_text; /* "x" is text if there is no column x */
    bool double_quotes_are_text;  /* in a query, even if there is */
    bool backslash_escapes;
    bool dollar_quotes;
    bool mysql_comments; /* `#` starts one, `--` needs a space, and those with `!` are code */
    bool c_logic;        /* || is OR, && is AND, ! is NOT */
    bool comma_is_join;  /* a comma in FROM binds as tightly as JOIN */
    bool intersect_binds_tighter;

    /* Names */
    bool aliases_in_where;
    bool aliases_in_expressions; /* inside GROUP BY, HAVING and ORDER BY terms */
    bool having_prefers_aliases;
    bool using_columns_first;

    /* Meaning */
    Typing typing;
    Collation collation;
    bool nulls_sort_first;
    bool has_decimals;          /* 1.5 is exact, not a double */
    bool divides_integers;      /* 7 / 2 is 3 */
    bool zero_divisor_fails;    /* else the quotient is NULL */
    bool scalar_takes_first;    /* else a scalar subquery with several rows is an error */
    bool allows_bare_columns;   /* neither grouped nor aggregated */
    bool extreme_picks_row;     /* bare columns come from the row of a lone MIN or MAX */
    bool rolls_up_empty_input;  /* the grand total has a row even when there are no rows */
    bool negative_limit_is_all; /* else it is an error */

    /* Statements around inserts whose foreign keys form a cycle. */
    const char *suspend_keys;
    const char *resume_keys;
} Dialect;

const Dialect *dialect_get(DialectId id);

/* NULL if there is none of that name. */
const Dialect *dialect_find(const char *name);
