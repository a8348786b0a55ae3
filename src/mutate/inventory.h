/* What a database holds, as the server itself lists it. */
#pragma once

#include "lab/lab.h"

typedef struct {
    const char
        *kind; /* "table" (anything with columns), "column", "index", "function", "setting"... */
    const char *name; /* quoted if need be */
    const char
        *owner; /* the table of a column; the C name of a function; the context of a setting */
    const char *type; /* of a column; a function's arguments or a setting's notable values, parted
                         by commas */
} Item;

typedef LIST(Item) Inventory;

/* The objects that these statements leave. */
Inventory inventory_after(Arena *arena, Lab *lab, TextList statements, Pace pace);

/* The functions that SQL can call, the types and the settings of an empty database. */
Inventory inventory_built_in(Arena *arena, Lab *lab);
