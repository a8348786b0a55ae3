/* What can be told of SQL without parsing it. */
#pragma once

#include "base/arena.h"
#include "sql/syntax/lexer.h"

/* These do without the lexer, whose rules are stricter than SQLite's. */

/* Skips white space, comments, semicolons and Markdown fences. */
const char *sql_skip_filler(const char *sql);

/* SQLite would take a closing Markdown fence for a name. -1 if the text ends with none. */
int sql_length_before_fence(const char *sql);

/* Whether the text begins with one of the keywords, which spaces separate. */
bool sql_starts_with(const char *sql, const char *keywords);

/*
 * Whether it could make an engine list the statements that it has prepared, such as a reference
 * that is to stay hidden. Names that the schema or the reference use too do not count.
 */
bool sql_asks_about_engine(Arena *arena, const char *sql, const char *schema,
                           const char *reference);

/* These go by its tokens. */

/* What lies between two semicolons, from its first token to its last. */
typedef struct {
    const Token *first;
    Span span;
} SqlPart;

typedef LIST(SqlPart) SqlParts;

/* Those that are not empty. */
SqlParts sql_parts(Arena *arena, TokenList tokens);
/* Each without its semicolon. The first keeps what stands before it, and so its offsets. */
TextList sql_statements(Arena *arena, const Dialect *dialect, const char *sql);
/* With the same offsets, but without a BEGIN and a COMMIT around it. */
const char *sql_without_transaction(Arena *arena, const Dialect *dialect, const char *sql);
/* Whether it inserts, updates or deletes rows. */
bool sql_writes(const Dialect *dialect, const char *sql);
/* NULL if it has none. */
const char *sql_first_parameter(Arena *arena, const Dialect *dialect, const char *sql);
