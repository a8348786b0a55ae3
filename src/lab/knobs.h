/* The server's settings as its source declares them, so that C code can be traced to a setting. */
#pragma once

#include "base/arena.h"

/* A setting, and its variable and hooks. */
typedef struct {
    const char *name;
    TextList c_names;
} Knob;

typedef LIST(Knob) KnobList;

/* From the text of guc.c or guc_tables.c. */
KnobList knobs_read(Arena *arena, const char *source);

KnobList knobs_of_tree(Arena *arena, const char *tree);
