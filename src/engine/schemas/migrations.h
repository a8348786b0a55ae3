/* A folder of migrations, as the tool that keeps it would apply them. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/syntax/dialect.h"

/* One script, whose pieces are the files. `encoding` is as in source.h. NULL on failure. */
const Source *migrations_read(Arena *arena, const Dialect *dialect, const char *folder,
                              const char *encoding, Error *error);
