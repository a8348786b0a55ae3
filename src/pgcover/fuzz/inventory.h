/* What a database holds, as the server itself lists it. */
#pragma once

#include "pgcover/trial/runner.h"

typedef struct {
    const char *kind;  /* "table" (anything with columns), "column", "index", "setting"... */
    const char *name;  /* quoted if need be */
    const char *owner; /* a column's table, a function's C name, or a setting's context */
    const char *type;  /* a column's; or, with commas, a function's arguments or notable values */
} CatalogItem;

typedef LIST(CatalogItem) Inventory;

/* The objects that these statements leave. */
Inventory inventory_after(Arena *arena, TrialRunner *runner, TextList statements, TrialMode mode);

/* The functions that SQL can call, the types and the settings of an empty database. */
Inventory inventory_built_in(Arena *arena, TrialRunner *runner);
