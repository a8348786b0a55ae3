/* Results and databases as tables for people. */
#pragma once

#include "reason/workspace/workspace.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    Arena *arena;
    bool colour;
    bool omits_quotes; /* for tables whose text is partly our own words */
} Screen;

#define PLAIN "\033[0m"
#define BOLD "\033[1m"
#define FAINT "\033[2m"
#define RED "\033[31m"
#define GREEN "\033[32m"

/* Uses colour on a terminal, unless NO_COLOR is set or TERM is dumb. */
Screen screen_on(FILE *stream, Arena *arena);

/* Sends one of the codes above, if the screen uses colour. */
void screen_paint(const Screen *screen, const char *colour);

/* In the columns of a terminal. The text is valid UTF-8. */
int display_width(const char *start, const char *end);

/* A line on standard error that says what a long job does now. */
void announce_step(const char *step);

/* A line that stands out. */
void show_heading(const Screen *screen, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `marked` says for each row whether to put `mark` before it; it may be NULL. */
void show_result(const Screen *screen, const char *title, const Result *result, const bool *marked,
                 char mark);

/* What a write has done to the example's tables; nothing for a query. Of a wide table, only the
 * columns that matter or that it sets. */
void show_table_changes(const Screen *screen, const char *title, const Example *example,
                        const Result *result);

/* As show_result, but of many rows only a few, around the first that is marked. */
void show_abridged(const Screen *screen, const char *title, const Result *result,
                   const bool *marked, char mark);

/* The settings that it needs, and the columns that matter of each table that has rows or is
 * queried. */
void show_example(const Screen *screen, const Example *example);

/* A title and an item a line; nothing for an empty list. */
void show_list(const Screen *screen, const char *title, TextList items);
