/* Makes an engine break ties at random, since the order of rows does not reach groups. */
#pragma once

#include "base/arena.h"
#include "sql/syntax/dialect.h"

typedef bool ValidityTest(const char *sql, void *context);

/*
 * The query with a last, random key for each sort, each LIMIT and each aggregate that makes a list,
 * wherever `is_valid` allows one. SQLite gets one before a LIMIT even so, and
 * then refuses the query: nothing else varies which rows it keeps there.
 */
const char *with_random_ties(Arena *arena, const Dialect *dialect, const char *sql,
                             ValidityTest *is_valid, void *context);
