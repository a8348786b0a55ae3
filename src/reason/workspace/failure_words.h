/* Saying why a query fails. */
#pragma once

#include "sql/evaluator/eval.h"

/* For an outcome with EVAL_FAILS, a clause such as "`qty * price` overflows int". */
const char *failure_in_words(Arena *arena, const Dialect *dialect, const Outcome *outcome);
