/* Parameters and settings, written as SQL. */
#pragma once

#include "sql/value/settings.h"

/* An expression for the time, in a statement that is run under these settings. */
const char *staged_clock(Arena *arena, const Dialect *dialect, Settings settings);

/* The SQL with each of `names` as its literal, and `now`, if any, for the clock. */
const char *sql_with_values(Arena *arena, const Dialect *dialect, const char *sql, TextList names,
                            TextList literals, const char *now);

/* The same for the clock alone. */
static inline const char *sql_with_clock(Arena *arena, const Dialect *dialect, const char *sql,
                                         const char *now) {
    return sql_with_values(arena, dialect, sql, (TextList){0}, (TextList){0}, now);
}

/* The statements that put the settings in force for a transaction. `wanted` is a set of them. */
TextList settings_statements(Arena *arena, const Dialect *dialect, Settings settings,
                             unsigned wanted);
