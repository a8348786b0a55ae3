/*
 * The servers of PostgreSQL and MySQL that all jobs share. Thread-safe.
 *
 * Each starts when a job first asks for it, and again when one asks after it has ended. A thread
 * for each removes what jobs have left there, however they ended.
 */
#pragma once

#include "app/server/engine_cache.h"
#include "engine/throwaway/leftovers.h"

typedef struct Engines Engines;

/* `mebibytes` is the memory for all jobs together. It starts nothing yet. */
Engines *engines_new(int most_jobs, int mebibytes);

/* Ends any start that is under way, and lets none begin. */
void engines_interrupt(Engines *engines);

/* Returns when the servers and their files are gone. */
void engines_free(Engines *engines);

/* Waits until the server runs, and gives its address; free with g_free. NULL on failure. */
char *engines_lend(Engines *engines, const Dialect *dialect, GPid job, Error *error);

/* Call it before the job's process is reaped, while no other can have its number. */
void engines_release(Engines *engines, GPid job);

EngineCache *engines_cache(Engines *engines, const Dialect *dialect);

/* Those of the servers that run. */
ServerProcesses engines_processes(Engines *engines, Arena *arena);
