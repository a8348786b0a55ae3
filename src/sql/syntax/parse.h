/*
 * Parsing SQL. The grammar is the union of the dialects', except where they read the same text
 * differently; whether an engine accepts a query is for that engine to say.
 */
#pragma once

#include "sql/syntax/ddl.h"
#include "sql/syntax/dialect.h"

/* One query, which may end with semicolons. NULL on failure, as for those below. */
AstStatement *parse_statement(Arena *arena, const Dialect *dialect, const Source *source, Span span,
                              Error *error);

AstExpr *parse_lone_expr(Arena *arena, const Dialect *dialect, const Source *source, Span span,
                         Error *error);

/* The statements that shape data. Others, such as GRANT, SET and INSERT, are passed over. */
bool parse_ddl(Arena *arena, const Dialect *dialect, const Source *source, DdlScript *script,
               Error *error);

static inline Span source_span(const Source *source) {
    return (Span){0, source->length};
}

static inline bool span_is_empty(Span span) {
    return span.start == span.end;
}
