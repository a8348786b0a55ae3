/* Child processes: started, fed, read and ended, never past a deadline. No shell takes part. */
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

/* Start with {0}. */
typedef struct {
    GPid pid;   /* 0 while there is no process */
    int input;  /* a socket */
    int output; /* both its streams */
    bool tidy;
} Process;

/* It has its own session, with no terminal, and dies with the thread that started it. */
bool process_start(Process *process, const Launch *launch, Error *error);

typedef enum { EXCHANGE_MARK, EXCHANGE_EOF, EXCHANGE_TIMED_OUT } ExchangeEnd;

/*
 * Sends `input` and adds what it prints to `output`, until a whole line with `mark` in it has come
 * or the output ends. With no mark, its input is closed once sent. Of over 16 MB, the middle is
 * lost.
 */
ExchangeEnd process_exchange(Process *process, const char *input, const char *mark,
                             Deadline deadline, GString *output);

/* Closes its input and waits; at the deadline its group is killed. The exit status, or -1. */
int process_finish(Process *process, Deadline deadline);

/* Safe on a process that is finished or was never started. */
void process_kill(Process *process);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Process, process_kill)

/* All of those in turn. The exit status, or -1 if it did not start, was killed or took too long. */
int process_run(const Launch *launch, const char *input, Deadline deadline, GString *output,
                Error *error);

/* As process_run with no input, but the two streams are kept apart and whole. It uses no `log`. */
int process_capture(const Launch *launch, Deadline deadline, GString *output, GString *errors,
                    Error *error);

/* On failure the error holds the end of its output. */
bool process_succeeds(const Launch *launch, Deadline deadline, Error *error);

/*
 * Starts a program that outlives this one, in a session of its own and with no output. It reads the
 * descriptor `input`. Returns its number, or 0 on failure.
 */
GPid process_start_detached(const Launch *launch, int input, Error *error);

/*
 * Children that run our own code. They answer on `input`, and have no `output`. Ctrl-C does not
 * reach them, since only the parent decides what it means. On failure, errno says why.
 */

enum { PROCESS_SHARED_FILE = 3 };

/*
 * Runs this program again, which is safe among threads. It gets the socket as its standard input,
 * and `file`, unless that is -1, as PROCESS_SHARED_FILE. It must see to dying with its parent.
 */
bool process_start_self(Process *process, const char *const *argv, int file);

/*
 * For a caller with one thread. Returns in the child too, where `pid` is 0 and `input` is its end
 * of the socket. The child dies with its parent.
 */
bool process_fork(Process *process);

/* Kills it at once. Returns its wait status, its own if it was dying; 0 if there is no process. */
int process_stop(Process *process);

/* Closes the descriptor unless it is -1, which it then becomes. */
void descriptor_close(int *descriptor);

/* Maps a whole file into memory, read-only, and closes it. NULL on failure. */
GBytes *descriptor_map(int file);
