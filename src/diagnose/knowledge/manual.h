/* Searching SQLite's own documentation, where the user has installed it, by section. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *title;   /* the page's, and the section's after a colon */
    const char *place;   /* "lang_createview.html#description" */
    const char *extract; /* a few dozen words around the match, on one line */
} ManualSection;

typedef struct {
    const char *folder;
    LIST(ManualSection) sections; /* the best first, and one at most of each page */
} ManualMatches;

/* Where a package has put it, under the XDG data folders; NULL if none has. */
const char *manual_find(Arena *arena);

bool manual_is_in(Arena *arena, const char *folder);

/*
 * Fills in the sections of `matches->folder` that have all the words. Chinese ones go through a
 * glossary. The first search builds an index in the cache.
 */
bool manual_search(Arena *arena, const char *words, int limit, ManualMatches *matches,
                   Error *error);

/* Whether the title has all the words that a search looks for. */
bool manual_title_has(Arena *arena, const char *title, const char *words);

/* Whether a search looks for the same with either. */
bool manual_same_words(Arena *arena, const char *a, const char *b);

/* [{"title", "place", "extract", "file", "url"}] */
json_t *manual_matches_to_json(Arena *arena, const ManualMatches *matches);
