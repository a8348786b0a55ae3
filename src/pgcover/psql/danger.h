/* The rules of screening that concern SQL as the server receives it. Private to this folder. */
#pragma once

#include "pgcover/psql/screen.h"

/* What the server may do with text, as far as the SQL seen so far shows. */
typedef struct {
    PsqlScreenMode mode;
    bool runs_any_string; /* something executes text that is not a constant */
    bool quoting_changed; /* a setting was named that changes where strings end */
} DangerState;

/* The first thing that is refused, with its span in `sql` and no line. */
PsqlRefusal danger_find(Arena *arena, DangerState *state, const char *sql, bool backslashes_escape);
