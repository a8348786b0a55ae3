/* The names of a query's columns and its tables', from the syntax alone: it need not bind. */
#pragma once

#include "plan/schema.h"
#include "trace/outline.h"

typedef struct {
    const Table *table; /* NULL unless it is one of the schema's */
    TextList names;     /* as far as they are known; an empty text for a column that has none */
} Columns;

/* Of a table, view, CTE or subquery in a FROM clause of `syntax`. */
Columns columns_of_from(Arena *arena, const Schema *schema, const AstStatement *syntax,
                        const AstFrom *from);

TextList columns_of_query(Arena *arena, const Schema *schema, const AstStatement *syntax,
                          const AstQuery *query);
