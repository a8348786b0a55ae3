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

/* The dialect if the value of --engine asks for a throwaway server, as `postgres` does; or NULL. */
const Dialect *throwaway_dialect(const char *address);

/* As engine_open, for any value of --engine. */
Engine *throwaways_open_address(Throwaways *throwaways, const char *address, Deadline deadline,
                                Error *error);
