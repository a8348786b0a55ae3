/* The limits on SQL, which keep the stack, the memory and the time of every later stage bounded. */
#pragma once

#include "base/error.h"

enum {
    LIMIT_QUERY_BYTES = 1000000,
    LIMIT_TOKENS = 1000000,        /* of one statement */
    LIMIT_SCHEMA_TOKENS = 4000000, /* apart from its INSERTs */
    LIMIT_TABLES = 20000,          /* with views and types, of a schema */
    LIMIT_NESTING = 400,
    LIMIT_HEIGHT = 1000, /* of an expression, with those of its subqueries */
    LIMIT_JOINED_TABLES = 200,
    LIMIT_JOINED_COLUMNS = 10000,
    LIMIT_SET_OPERANDS = 500,
    LIMIT_COLUMNS = 2000, /* of a table or a result; also keys and parameters */
    LIMIT_ROW_VALUES = 500,
    LIMIT_STATEMENTS = 20, /* of a script */
    LIMIT_WINDOWS = 500,
    LIMIT_GROUPING_SETS = 4096,

    /* Each use of a view or a CTE is bound anew, so a short text can mean a huge plan. */
    LIMIT_PLAN_QUERY_DEPTH = 600,
    LIMIT_PLAN_DEPTH = 2000, /* of expressions and joins */
    LIMIT_PLAN_OPERATORS = 20000,
    LIMIT_PLAN_NODES = 250000,
};

/* Sets ERROR_TOO_COMPLEX: "this has more than the limit of `limit` `what`". Returns false.
 * It translates `what`. */
bool limit_refuse(Error *error, const Source *source, Span span, int limit, const char *what);
