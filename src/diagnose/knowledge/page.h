/* A page of SQLite's documentation as sections of plain text. libxml2 reads the HTML. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *anchor;  /* NULL if it has none */
    const char *heading; /* without its number; empty before the first */
    const char *text;    /* on one line */
} PageSection;

typedef struct {
    const char *title;
    LIST(PageSection) sections;
} ManualPage;

typedef struct PageReader PageReader;

/* NULL if libxml2 is missing. */
PageReader *page_reader_new(Arena *arena, Error *error);

/* Any text will do: what is not HTML has few sections or none. */
ManualPage page_read(const PageReader *reader, Arena *arena, const char *html);
