/* When a job must stop: at a time, or when its owner cancels it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t end;                  /* monotonic microseconds; 0 is never */
    const atomic_bool *cancelled; /* set by a signal handler or another thread; may be NULL */
} Deadline;

Deadline deadline_after(double seconds, const atomic_bool *cancelled);

/* The earlier of `outer` and `seconds` from now. */
Deadline deadline_within(Deadline outer, double seconds);

/* So much later, unless it has no end. */
Deadline deadline_extended(Deadline deadline, double seconds);

bool deadline_passed(Deadline deadline);
bool deadline_cancelled(Deadline deadline);

/* Never negative; a very long time if there is no end. */
double deadline_seconds_left(Deadline deadline);

/* `start` is in monotonic microseconds. */
double seconds_since(int64_t start);
