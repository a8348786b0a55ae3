/* One line on standard error that shows how far a job is. */
#pragma once

#include "base/deadline.h"

#include <glib.h>

typedef struct {
    const char *noun;  /* what is counted, in the plural */
    int64_t total;     /* 0 if not known */
    Deadline deadline; /* when the job ends even if the total is not reached */
    int64_t done;
    int64_t skipped; /* those of `done` that took no time, as when a job resumes */
    char status[128];

    int64_t started; /* monotonic microseconds */
    int64_t next_drawing;
    bool enabled;
    bool visible;
    bool logged; /* each drawing is a line of its own */
} Progress;

/* Off a terminal, it shows nothing. */
Progress progress_start(const char *noun, int64_t total, Deadline deadline);

/* For a job of many minutes: off a terminal, it adds a line to the log now and then. */
Progress progress_start_logged(const char *noun, int64_t total, Deadline deadline);

/* Sets the count and the status. Call it as often as you like: it redraws now and then. */
void progress_update(Progress *progress, int64_t done, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Erases the line: at the end, or before other output. The next update brings it back. */
void progress_clear(Progress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Progress, progress_clear)

/* The line as it is after so many seconds, in at most so many columns. Free with g_free. */
char *progress_line(const Progress *progress, double seconds, int columns);
