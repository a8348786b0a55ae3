/*
 * Parsing SQL. The grammar is the union of the dialects', except where they read the same text
 * differently, so that a mistaken query still has a tree. statement_restrictions says which servers
 * accept it.
 */
#pragma once

#include "sql/syntax/ddl.h"
#include "sql/syntax/dialect.h"

/* One query, which may end with semicolons. NULL on failure, as for those below. */
AstStatement *parse_statement(Arena *arena, const Dialect *dialect, const Source *source, Span span,
                              Error *error);

/* The same, or a write, or a script of writes whose last statement may be a query. */
AstStatement *parse_statements(Arena *arena, const Dialect *dialect, const Source *source,
                               Error *error);

/* What not every server of the dialect accepts, as far as the syntax shows. */
RestrictionList statement_restrictions(Arena *arena, const Dialect *dialect,
                                       const AstStatement *statement);

/* The parameters of a statement so far. Start with {0}. */
typedef struct {
    TextList names;
    int highest;
} ParameterNames;

/* The name of the next. As in SQLite, a bare ? takes the number after the highest so far. */
const char *parameter_name(Arena *arena, ParameterNames *parameters, const char *text);

/* Whether it is such as 'soon' or '2023-02-30', which no setting makes a date. */
bool text_is_no_date(const char *text);

/* Whether PostgreSQL has the type without a CREATE TYPE. */
bool type_is_built_in(const AstType *type);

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
