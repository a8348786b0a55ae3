/* What SQL may touch, as far as its words tell, through the views and functions that it names. */
#pragma once

#include "engine/schemas/clock.h"
#include "sql/plan/catalog.h"

typedef struct {
    TextList words;
    ValueList constants; /* in the order of the text */
    bool has_star;
    bool writes;
    ClockUse clock;
    bool schema_reads_clock; /* in a view, a function, a trigger or a default */
    const char *environment; /* a function that tells of the server or the session; or NULL */
} Mentions;

Mentions mentions_of(Arena *arena, const Catalog *catalog, const Source *source, Span span);
Mentions mentions_of_text(Arena *arena, const Catalog *catalog, const char *sql);

bool mentions_has(const Mentions *mentions, const Catalog *catalog, const char *name);
