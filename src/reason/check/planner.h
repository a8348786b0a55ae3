/* Settings that make an engine plan a query in another way, and must not change its result. */
#pragma once

#include "base/arena.h"
#include "base/random.h"
#include "sql/syntax/dialect.h"

/* A few statements, each of one setting, which last until the engine is reset. It may refuse some.
 */
TextList planner_draw(Arena *arena, Random *random, const Dialect *dialect);
