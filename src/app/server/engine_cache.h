/*
 * The data sets that one engine holds for all jobs, within a total size. The least recently used
 * goes first, unless a job reads it. Jobs are known by their processes. Thread-safe.
 */
#pragma once

#include "app/server/channel.h"

typedef struct EngineCache EngineCache;

EngineCache *engine_cache_new(int64_t most_bytes);
void engine_cache_free(EngineCache *cache);

/* Forgets every job and data set, as when the engine has gone. */
void engine_cache_clear(EngineCache *cache);

/* From the one until the other, what has the job's tag is wanted. False if it had not entered. */
void engine_cache_enter(EngineCache *cache, GPid job);
bool engine_cache_leave(EngineCache *cache, GPid job);

/* With CACHE_FOUND, `record` is a new one, and the data set stays until the job leaves. */
CacheAnswer engine_cache_find(EngineCache *cache, GPid job, const char *id, json_t **record);

/*
 * Takes over a record of data_share; or with NULL, only lets others load. It is passed over if the
 * cache has that data set, or was cleared since the job entered.
 */
void engine_cache_put(EngineCache *cache, GPid job, const char *id, json_t *record);

/* A NameTest and a SizeReport, whose context is the cache. */
bool engine_cache_wants(const char *name, void *context);
void engine_cache_resize(const char *space, int64_t bytes, void *context);
