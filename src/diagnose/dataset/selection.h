/* The query by which a write finds its rows. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/syntax/dialect.h"

/*
 * `SELECT *` over the tables and the WHERE of an UPDATE or a DELETE, or the query of an INSERT. Its
 * places lead back into `write`. NULL for any other statement.
 */
const Source *write_selection(Arena *arena, const Dialect *dialect, const Source *write);
