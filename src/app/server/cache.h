/* Files in memory by id, within a total size. The least recently used goes first. Thread-safe. */
#pragma once

#include <stddef.h>

typedef struct Cache Cache;

Cache *cache_new(size_t most_bytes, unsigned most_entries);
void cache_free(Cache *cache);

/* Takes over the file. The newest entry is kept whatever its size. */
void cache_keep(Cache *cache, const char *id, int file);

/* A descriptor for the caller to close, or -1. It stays good when the entry goes. */
int cache_fetch(Cache *cache, const char *id);
