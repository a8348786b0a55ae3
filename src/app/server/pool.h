/*
 * The processes that do jobs, and the thread that keeps them within their limits. Thread-safe.
 *
 * A process that overruns its time is killed, as is the largest when together they take too much
 * memory. When there are more of them than cores, the slow ones give way to the new ones. A
 * process of an engine that serves one job counts as a part of that job.
 */
#pragma once

#include "app/server/engines.h"
#include "app/server/refusal.h"

typedef struct Pool Pool;
typedef struct JobProcess JobProcess;

/* Each process is this program, run with the arguments `command`. */
Pool *pool_new(const char *const *command, int most_processes, int mebibytes, Engines *engines);

/* Every process must have been ended. */
void pool_free(Pool *pool);

/* NULL, with a refusal, if there is no room. */
JobProcess *pool_start(Pool *pool, double seconds, Refusal *refusal);

/* A socket whose other end is the standard input of the process. */
int pool_channel(const JobProcess *process);

GPid pool_pid(const JobProcess *process);

/* Between the two, its time stands still. */
void pool_pause(Pool *pool, JobProcess *process);
void pool_resume(Pool *pool, JobProcess *process);

/* Kills the process if it runs, and frees it. False, with the reason, unless it ended well. */
bool pool_end(Pool *pool, JobProcess *process, Refusal *refusal);
