/* The user's SQL, respelt for the scratch space of a server. */
#pragma once

#include "sql/plan/schema.h"

/* How engines differ in what staging must write for them, as sets for dialect_has. */
enum {
    TAKES_USERS_TEXT = SQLITE,     /* it has no other schema to stray into, so nothing is respelt */
    TABLE_NAMES_MIND_CASE = MYSQL, /* on most systems; so do aliases */
    INDEXES_BELONG_TO_TABLES = MYSQL, /* DROP INDEX i ON t */
    ENUMS_ARE_INLINE = MYSQL,
    VARCHAR_NEEDS_SIZE = MYSQL,
    TIMESTAMP_IMPLIES_NOT_NULL = MYSQL,
    TYPES_LITERALS_BY_CAST = POSTGRES,
    TYPES_LITERALS_BY_FORM = MYSQL, /* DATE '...' and 1e0 */
};

/*
 * The query without qualifiers, with each table spelt one way, and with the values of `parameters`,
 * if it is not NULL, as literals. NULL on failure.
 */
const char *respell_query(Arena *arena, const Schema *schema, const Source *source, Span span,
                          const Value *parameters, Error *error);

/* An expression in the table's definition. In a domain's CHECK, `value` names the column. */
const char *respell_rule(const Schema *schema, const Table *table, Span span, const char *value);

/* With no comment that MySQL or MariaDB would run, so that a server sees what the parser did. */
const char *respell_comments(Arena *arena, const Dialect *dialect, const char *sql);

/* The name, in quotes if it needs them. */
const char *respell_name(Arena *arena, const Dialect *dialect, const char *name);
