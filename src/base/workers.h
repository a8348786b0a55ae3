/*
 * Numbered tasks in forked processes, so that all cores work and no task can take down the rest.
 *
 *     do {
 *         while (workers_have_room(workers) && more_to_do())
 *             workers_submit(workers, number++, request, size, error);
 *         if (workers_wait(workers, &report))
 *             collect(&report);
 *     } while (workers_busy(workers) || more_to_do());
 *
 * A worker is forked when it is first needed, and again after it dies, so it sees the parent's
 * memory as it was then. It serves many tasks, and dies with the parent. The parent must have one
 * thread, and a worker must not use the parent's connections.
 */
#pragma once

#include "base/deadline.h"
#include "base/error.h"

typedef struct {
    int64_t number;
    const GString *request;
    Deadline deadline; /* that of the work as a whole, with a cancellation that reaches here */
} Task;

typedef struct {
    int jobs;            /* how many tasks run at once; 0 for as many as there are cores */
    double task_seconds; /* a task that takes longer is killed; 0 for no limit */
    Deadline deadline;   /* once it passes, tasks have a few seconds to finish by themselves */

    /* These run in a worker, on its own copy of `context`, which may thus hold its own state. */
    void (*perform)(void *context, const Task *task, GString *reply);
    void (*leave)(void *context); /* before a worker ends in good order; may be NULL */
    void *context;

    /* What a request may take beyond `task_seconds`; may be NULL. */
    double (*extra_seconds)(const char *request);
} Work;

typedef enum { TASK_DONE, TASK_CRASHED, TASK_OVERRAN } TaskFate;

/* What became of a task. Its texts last until the next call on the workers. */
typedef struct {
    int64_t number;
    TaskFate fate;
    const char *reply; /* with TASK_DONE; a zero follows it */
    size_t size;
    const char *cause; /* otherwise, such as "Segmentation fault" */
} TaskReport;

typedef struct Workers Workers;

Workers *workers_new(const Work *work);

/* Cancels what still runs, and returns when every worker is gone. */
void workers_free(Workers *workers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workers, workers_free)

bool workers_have_room(const Workers *workers);

/* Whether a submitted task is yet to be reported. */
bool workers_busy(const Workers *workers);

/* Starts a task, for which there must be room. False if no process can be started. */
bool workers_submit(Workers *workers, int64_t number, const char *request, size_t size,
                    Error *error);

/* Reports a task that has ended. False if none does within a tenth of a second. */
bool workers_wait(Workers *workers, TaskReport *report);
