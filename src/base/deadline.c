#include "base/deadline.h"

#include <glib.h>

static const double FOREVER_SECONDS = 1e9;

Deadline deadline_after(double seconds, const atomic_bool *cancelled) {
    int64_t span = (int64_t)(MIN(seconds, FOREVER_SECONDS) * G_USEC_PER_SEC);
    return (Deadline){.end = g_get_monotonic_time() + span, .cancelled = cancelled};
}

Deadline deadline_within(Deadline outer, double seconds) {
    Deadline inner = deadline_after(seconds, outer.cancelled);
    return outer.end && outer.end < inner.end ? outer : inner;
}

Deadline deadline_extended(Deadline deadline, double seconds) {
    if (deadline.end)
        deadline.end += (int64_t)(seconds * G_USEC_PER_SEC);
    return deadline;
}

bool deadline_cancelled(Deadline deadline) {
    return deadline.cancelled && atomic_load(deadline.cancelled);
}

bool deadline_passed(Deadline deadline) {
    return deadline_cancelled(deadline) || (deadline.end && g_get_monotonic_time() >= deadline.end);
}

double deadline_seconds_left(Deadline deadline) {
    if (deadline_cancelled(deadline))
        return 0;
    if (!deadline.end)
        return FOREVER_SECONDS;
    return MAX(0, (double)(deadline.end - g_get_monotonic_time()) / G_USEC_PER_SEC);
}

double seconds_since(int64_t start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}
