/* Full-text search over entries, ranked by FTS5's BM25. For one thread at a time. */
#pragma once

#include "knowledge/knowledge.h"

typedef struct Index Index;

Index *index_new(KnowledgeList entries);
void index_free(Index *index);

/* Places in `entries`, the best first. */
IntList index_search(Index *index, Arena *arena, const char *words, int limit);
