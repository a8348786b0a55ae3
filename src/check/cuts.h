/* Ways to make SQL shorter. Many give SQL that is wrong, so each is only a proposal. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/dialect.h"

typedef struct {
    Span span;
    const char *replacement; /* shorter than the span */
} Cut;

typedef LIST(Cut) CutList;

/* Both give the deepest cuts first. */
CutList cuts_of_query(Arena *arena, const Dialect *dialect, const Source *source);
CutList cuts_of_schema(Arena *arena, const Dialect *dialect, const Source *source);
