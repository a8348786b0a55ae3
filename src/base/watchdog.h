/* A thread that acts when a blocking call into a library outlasts its deadline. */
#pragma once

#include "base/deadline.h"

#include <glib.h>

typedef struct Watchdog Watchdog;

/* Called on the watchdog's thread, again and again until the call ends. */
typedef void Interrupt(void *context, double seconds_overdue);

Watchdog *watchdog_new(Interrupt *interrupt, void *context);
void watchdog_free(Watchdog *watchdog);

/* The call is overdue once the deadline passes or `*enough` becomes true; that may be NULL. */
void watchdog_arm(Watchdog *watchdog, Deadline deadline, const atomic_bool *enough);

/* Whether it interrupted. Waits for an interrupt in progress, so none can hit the next call. */
bool watchdog_disarm(Watchdog *watchdog);
