/* Which parameter of an older version of a statement is which of the newer's. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/syntax/dialect.h"

typedef struct {
    const Source *sql; /* the older, with the newer's names; itself if it has them already */
    TextList renamed;  /* such as ":id is now :user_id" */
    TextList added;
    TextList removed;
} Renaming;

Renaming parameters_align(Arena *arena, const Dialect *old_dialect, const Source *old,
                          const Dialect *new_dialect, const Source *new);
