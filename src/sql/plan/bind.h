/* From a query's text to its plan. */
#pragma once

#include "sql/plan/failure.h"
#include "sql/plan/schema.h"
#include "sql/plan/write.h"

typedef struct {
    const Source *source;
    const char *sql; /* the statement alone, without what surrounds it in the file */
    const AstStatement *syntax;
    Acceptance acceptance; /* which of the dialect's servers take it */
    Rel *root;
    const char **names; /* of the columns */
    int width;
    EarlyExprList early;
    bool order_shows;  /* the order of the rows is part of the result */
    SortKeyList order; /* then over further columns of the root, past `width` */

    const Write *write; /* NULL if it only reads */
} Query;

/* The plan lives in the schema's arena. NULL on failure. */
Query *bind_source(Schema *schema, const Source *source, Error *error);

/* The same for what parse_statements takes. */
Query *bind_statements(Schema *schema, const Source *source, Error *error);

/* Whether it ends in ORDER BY. */
static inline bool query_sorts(const Query *query) {
    return query->root->order.count > 0;
}

/* Makes the order of the query's rows part of its result. */
void query_show_order(Schema *schema, Query *query);

/* Leaves out the other columns of its result. Call it before query_show_order. */
void query_keep_columns(Schema *schema, Query *query, IntList kept);

/* Over a closed schema. NULL if it does not bind, or reads what the databases lack. */
Query *bind_alike(Schema *schema, const Source *source);
