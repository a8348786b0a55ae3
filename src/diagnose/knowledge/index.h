/* Full-text search over entries, ranked by FTS5's BM25. Threads may share one. */
#pragma once

#include "diagnose/knowledge/knowledge.h"

typedef struct Index Index;

Index *index_new(Arena *arena);

/* Places in `entries`, which must be the same in each call; the best first. */
IntList index_search(Index *index, KnowledgeList entries, Arena *arena, const char *words,
                     int limit);
