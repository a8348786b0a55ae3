/* The user's SQL, respelt for the scratch space of a server. */
#pragma once

#include "plan/schema.h"

/*
 * The query without qualifiers, with each table spelt one way, and with the values of `parameters`,
 * if it is not NULL, as literals. NULL on failure.
 */
const char *respell_query(Arena *arena, const Schema *schema, const Source *source, Span span,
                          const Value *parameters, Error *error);

/* An expression in the table's definition. In a domain's CHECK, `value` names the column. */
const char *respell_rule(const Schema *schema, const Table *table, Span span, const char *value);

/* The name, in quotes if it needs them. */
const char *respell_name(Arena *arena, const Dialect *dialect, const char *name);
