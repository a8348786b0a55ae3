/* The full-text index of SQLite's documentation, kept in the user's cache. */
#pragma once

#include "diagnose/knowledge/manual.h"

/*
 * As manual_search, for one English term or more. The index is made again if the folder's pages
 * have changed, and only in memory if the cache cannot be written.
 */
bool manual_index_search(Arena *arena, TextList terms, int limit, ManualMatches *matches,
                         Error *error);
