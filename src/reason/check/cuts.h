/* Ways to make SQL shorter. Many give SQL that is wrong, so each is only a proposal. */
#pragma once

#include "sql/syntax/dialect.h"
#include "sql/syntax/edit.h"

/* Both give the deepest cuts first. Each is an edit whose text is shorter than its span. */
EditList cuts_of_query(Arena *arena, const Dialect *dialect, const Source *source);
EditList cuts_of_schema(Arena *arena, const Dialect *dialect, const Source *source);
