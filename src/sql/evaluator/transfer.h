/* Moving rows from one schema to another, by the names of tables and columns. */
#pragma once

#include "sql/evaluator/eval.h"

/* Makes `to` use what `from` uses, as far as it has such tables and columns. `to` is not closed. */
void schema_use_like(Schema *to, const Schema *from);

/*
 * The rows of `from` as a database of the evaluator's schema, with its idle columns filled. False
 * if a value that matters does not fit there, or the result is not valid.
 */
bool database_transfer(Evaluator *evaluator, Arena *arena, const Database *from, Database *to);

/* The same for the parameters and the settings alone. */
bool parameters_transfer(Evaluator *evaluator, Arena *arena, const Database *from, Database *to);
