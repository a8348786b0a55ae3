/* Finding the cases in whatever a model wrote. */
#pragma once

#include "base/arena.h"

/*
 * Takes them from the first of these that has any: <sql> tags, "sql" members of JSON, fenced code,
 * and lines that start a statement. Reasoning in <think> tags is passed over, a missing last
 * semicolon is added, a case that was cut short keeps its whole statements, and repeats are
 * dropped. Nothing is screened.
 */
TextList reply_cases(Arena *arena, const char *reply);
