/* What a database holds, as the server itself lists it. */
#pragma once

#include "pgcover/trial/runner.h"

typedef struct {
    const char *kind; /* "table" (anything with columns), "column", "index", "setting"... */
    const char *name; /* quoted if need be */
    const char
        *owner; /* the table of a column or the like, a function's C name, or a setting's context */
    const char *type; /* a column's; or, with commas, a function's arguments or notable values */
    const char *extension; /* that brings it, where that is not installed already; or NULL */
} CatalogItem;

typedef LIST(CatalogItem) Inventory;

/* The objects that these statements leave. */
Inventory inventory_after(Arena *arena, TrialRunner *runner, TextList statements, TrialMode mode);

/* The functions that SQL can call, the types and the settings of an empty database. */
Inventory inventory_built_in(Arena *arena, TrialRunner *runner);

/* The functions that an extension brings. */
Inventory inventory_of_extension(Arena *arena, TrialRunner *runner, const char *extension);

/* The statement that installs it. */
const char *extension_creation(Arena *arena, const char *extension);
