/*
 * What the borrowers of a server have on it. A borrower may be killed at any moment, so the lender
 * clears up after it, by the tags in the names of its accounts and spaces.
 */
#pragma once

#include "engine/drivers/engine.h"

/* The tag in the name of a space or an account, or 0. */
int leftover_tag(const char *name);

typedef struct Sweeper Sweeper;

/* With the address of the server's administrator. NULL on failure. */
Sweeper *sweeper_open(const char *address, const atomic_bool *cancelled, Error *error);
void sweeper_close(Sweeper *sweeper);

/* It is asked only of what exists already. */
typedef bool NameTest(const char *name, void *context);

/*
 * Ends the sessions and drops the spaces and accounts that are not wanted. What cannot go now is
 * left for the next time. False if a session will not end or the server does not answer, so that
 * only a restart helps.
 */
bool sweeper_sweep(Sweeper *sweeper, NameTest *is_wanted, void *context);

/* A space that is only read can grow too, by rows that were taken back. */
typedef void SizeReport(const char *space, int64_t bytes, void *context);
void sweeper_measure(Sweeper *sweeper, SizeReport *report, void *context);

typedef struct {
    GPid pid;
    int tag; /* that of the one session which it serves, or 0 */
} ServerProcess;

typedef LIST(ServerProcess) ServerProcesses;

/* Appends the process and all below it. */
void server_processes_find(Arena *arena, GPid root, ServerProcesses *processes);
