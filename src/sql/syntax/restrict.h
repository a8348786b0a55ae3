/* What the files share that read a statement's restrictions off its tree. */
#pragma once

#include "sql/syntax/parse.h"

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    const AstStatement *statement;
    RestrictionList found;
} Survey;

/* Records that only these servers take what is at `span`. */
void survey_add(Survey *survey, Span span, unsigned releases, const char *complaint,
                const char *hint);

/* restrict_expr.c */
void survey_expr(Survey *survey, const AstExpr *expr);
