/* Other programs as children: fed, read and ended, never past a deadline. No shell takes part. */
#pragma once

#include "base/deadline.h"
#include "base/error.h"

typedef struct {
    const char *const *argv;
    const char *folder;             /* NULL for ours */
    const char *const *environment; /* NULL for ours */
    const char *log; /* if set, its output is added to this file and cannot be read */
    bool tidy;       /* it is sent SIGHUP and given time to clean up, where another is killed */
} Launch;

/* It has its own process group, and dies with the thread that started it. Start with {0}. */
typedef struct {
    GPid pid;
    int input;
    int output; /* both its streams */
    bool tidy;
} Process;

bool process_start(Process *process, const Launch *launch, Error *error);

typedef enum { HEARD_MARK, HEARD_END, HEARD_NOTHING } Heard;

/*
 * Sends `input` and adds what it prints to `output`, until a whole line with `mark` in it has come
 * or the output ends. With no mark, its input is closed once sent. Of over 16 MB, the middle is
 * lost.
 */
Heard process_exchange(Process *process, const char *input, const char *mark, Deadline deadline,
                       GString *output);

/* Closes its input and waits; at the deadline its group is killed. The exit status, or -1. */
int process_finish(Process *process, Deadline deadline);

/* Safe on a process that is finished or was never started. */
void process_kill(Process *process);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Process, process_kill)

/* All of those in turn. The exit status, or -1 if it did not start, was killed or took too long. */
int process_run(const Launch *launch, const char *input, Deadline deadline, GString *output,
                Error *error);

/* On failure the error holds the end of its output. */
bool process_succeeds(const Launch *launch, Deadline deadline, Error *error);
