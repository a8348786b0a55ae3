/* Test databases for a statement, as JSON or as a file. */
#pragma once

#include "base/arena.h"
#include "sql/syntax/dialect.h"

/* The names of the formats of file that suit the dialect. */
TextList job_gen_formats(Arena *arena, const Dialect *dialect);
