/*
 * A limit on what the linked SQLite allocates for one thread. SQLite's own limit is for the whole
 * process, so under it one greedy query would fail those of every other client.
 */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t bytes_left;
} MemoryQuota;

/* Charges this thread's allocations to `quota` from now on; NULL ends that. Gives the last one. */
MemoryQuota *quota_apply(MemoryQuota *quota);
