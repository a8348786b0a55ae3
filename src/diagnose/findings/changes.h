/* What a write does, for people, and whether two do the same. */
#pragma once

#include "diagnose/findings/finding.h"
#include "sql/plan/catalog.h"

/*
 * For each table that changes, its rows that do. A first column says how, and a value that is
 * updated reads "old -> new". `title` has a %s for the table's name.
 */
ExcerptList changes_excerpts(Arena *arena, const Catalog *catalog, const char *title,
                             const Result *outcome, int most_rows);

/* Such as "deletes 2 rows of `pet` and updates 1 row of `owner`". */
const char *changes_describe(Arena *arena, const Catalog *catalog, const Result *outcome);

/*
 * As result_equal, for queries too, but without the columns in which `a` differs from `again`. That
 * is a later run of the same statement, so they come from the clock, a counter or chance.
 */
bool outcomes_agree(const Result *a, const Result *again, const Result *b, Comparison comparison);
