/* SQL and results, written so that SQLite's sqllogictest runner reads them as they are meant. */
#pragma once

#include "sql/syntax/dialect.h"
#include "sql/value/result.h"

/* `sql` may have line breaks only inside its literals. */
const char *logic_sql(Arena *arena, const Dialect *dialect, const char *sql);

/* The records that run such a query and expect these rows, in any order. */
const char *logic_query(Arena *arena, const Dialect *dialect, const char *sql, const Result *result,
                        bool is_ordered);
