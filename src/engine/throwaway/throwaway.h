/*
 * Servers that are started when they are first needed, and leave nothing behind.
 *
 * Each listens on a Unix socket only, and runs in the jail where namespaces are allowed. Processes
 * that are forked from the owner share them, whichever asks first.
 */
#pragma once

#include "engine/drivers/engine.h"

typedef struct Throwaways Throwaways;

/* It starts nothing yet, and costs next to nothing. */
Throwaways *throwaways_new(void);

/* Returns when the servers and their files are gone. Close their engines first. */
void throwaways_free(Throwaways *throwaways);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Throwaways, throwaways_free)

/* A start may take longer than any job, so only a cancellation ends it. NULL on failure. */
Engine *throwaways_open(Throwaways *throwaways, const Dialect *dialect, EngineOptions options,
                        const atomic_bool *cancelled, Error *error);

/* Servers for many users, whose jobs are not forked: see leftovers.h too. */

typedef struct {
    int mebibytes; /* for what each server stores; a part of it for each session's work */
    int sessions;
} ThrowawayBounds;

/* For the process that lends them. */
Throwaways *throwaways_new_bounded(ThrowawayBounds bounds);

typedef struct {
    const char *address; /* its administrator's */
    const char *folder;
    GPid supervisor;
} RunningServer;

/* Starts it unless it runs. The texts live in `arena`. */
bool throwaways_start(Throwaways *throwaways, Arena *arena, const Dialect *dialect,
                      const atomic_bool *cancelled, RunningServer *running, Error *error);
bool throwaway_has_ended(const RunningServer *running);

/* Gives the address of a server that runs, or NULL. */
typedef const char *ThrowawayLender(void *context, const Dialect *dialect, Error *error);

/*
 * For a process that uses another's. Nothing gets the rights of a superuser there, and each engine
 * has the number of this process as its tag.
 */
Throwaways *throwaways_borrow(ThrowawayLender *lender, void *context);

/* The dialect if the value of --engine asks for a throwaway server, as `postgres` does; or NULL. */
const Dialect *throwaway_dialect(const char *address);

/* As engine_open, for any value of --engine. */
Engine *throwaways_open_address(Throwaways *throwaways, const char *address, Deadline deadline,
                                Error *error);
