#include "server/pool.h"

#include "base/deadline.h"
#include "server/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATROL_MICROSECONDS = 25000, LOW_PRIORITY = 15 };

static const double QUICK_SECONDS = 0.1; /* of a core's time */

struct JobProcess {
    pid_t pid; /* also that of its process group */
    int channel;
    int statm; /* its file of that name in /proc */
    double seconds;
    Deadline deadline;
    bool gives_way;
    RefusalCode killed_for;
};

struct Pool {
    const char *const *command;
    int most_processes;
    int mebibytes;
    unsigned cores;
    GThread *warden;

    GMutex lock;
    GCond changed;
    int places_taken;   /* also by those that are starting or ending */
    GPtrArray *running; /* none is reaped, so that a signal cannot reach a stranger */
    bool closing;
};

/* The warden */

/* Memory of its own: not the program's text, nor the data that it shares with the cache. */
static int64_t private_bytes(const JobProcess *process) {
    char text[128] = {0};
    if (pread(process->statm, text, sizeof text - 1, 0) <= 0)
        return 0;
    char *rest = text + strcspn(text, " ");
    int64_t resident = g_ascii_strtoll(rest, &rest, 10);
    int64_t shared = g_ascii_strtoll(rest, NULL, 10);
    return (resident - shared) * getpagesize();
}

static double cpu_seconds(const JobProcess *process) {
    clockid_t clock = 0;
    struct timespec used = {0};
    if (clock_getcpuclockid(process->pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void kill_for(JobProcess *process, RefusalCode reason) {
    process->killed_for = reason;
    kill(-process->pid, SIGKILL);
}

static void slow_down_if_long(JobProcess *process) {
    if (process->gives_way || cpu_seconds(process) < QUICK_SECONDS)
        return;
    process->gives_way = true;
    setpriority(PRIO_PGRP, (id_t)process->pid, LOW_PRIORITY);
}

static void patrol(Pool *pool) {
    JobProcess *largest = NULL;
    int64_t most = 0, total = 0;
    for (unsigned i = 0; i < pool->running->len; i++) {
        JobProcess *process = pool->running->pdata[i];
        if (process->killed_for == REFUSAL_NONE && deadline_passed(process->deadline))
            kill_for(process, REFUSAL_TIMEOUT);
        if (process->killed_for != REFUSAL_NONE)
            continue;
        if (pool->running->len > 2 * pool->cores)
            slow_down_if_long(process);
        int64_t bytes = private_bytes(process);
        total += bytes;
        if (bytes > most) {
            most = bytes;
            largest = process;
        }
    }
    if (largest && total > (int64_t)pool->mebibytes << 20)
        kill_for(largest, REFUSAL_MEMORY);
}

static void *keep_watch(void *opaque) {
    Pool *pool = opaque;
    g_mutex_lock(&pool->lock);
    while (!pool->closing) {
        patrol(pool);
        if (pool->running->len == 0)
            g_cond_wait(&pool->changed, &pool->lock);
        else
            g_cond_wait_until(&pool->changed, &pool->lock,
                              g_get_monotonic_time() + PATROL_MICROSECONDS);
    }
    g_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_new(const char *const *command, int most_processes, int mebibytes) {
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){
        .command = command,
        .most_processes = most_processes,
        .mebibytes = mebibytes,
        .cores = g_get_num_processors(),
        .running = g_ptr_array_new(),
    };
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->changed);
    pool->warden = g_thread_new("warden", keep_watch, pool);
    return pool;
}

void pool_free(Pool *pool) {
    g_mutex_lock(&pool->lock);
    g_assert(pool->places_taken == 0);
    pool->closing = true;
    g_cond_signal(&pool->changed);
    g_mutex_unlock(&pool->lock);
    g_thread_join(pool->warden);
    g_ptr_array_unref(pool->running);
    g_cond_clear(&pool->changed);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}

/* Starting */

static bool take_place(Pool *pool) {
    g_mutex_lock(&pool->lock);
    bool has_room = pool->places_taken < pool->most_processes;
    pool->places_taken += has_room;
    g_mutex_unlock(&pool->lock);
    return has_room;
}

static void leave_place(Pool *pool) {
    g_mutex_lock(&pool->lock);
    pool->places_taken--;
    g_mutex_unlock(&pool->lock);
}

/* Returns 0 or an errno. In a group of its own, the process does not get the terminal's Ctrl-C. */
static int spawn(const char *const *command, int input, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int failure =
        posix_spawn(pid, "/proc/self/exe", &actions, &attributes, (char *const *)command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* Returns 0 or an errno. */
static int launch(const Pool *pool, JobProcess *process) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int failure = spawn(pool->command, ends[1], &process->pid);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return failure;
    }
    g_autofree char *statm = g_strdup_printf("/proc/%d/statm", process->pid);
    process->statm = open(statm, O_RDONLY | O_CLOEXEC);
    process->channel = ends[0];
    return 0;
}

JobProcess *pool_start(Pool *pool, double seconds, Refusal *refusal) {
    if (!take_place(pool)) {
        refuse(refusal, REFUSAL_BUSY, "the server is busy: it runs at most %d jobs at once",
               pool->most_processes);
        error_hint(&refusal->error, "try again in a moment");
        return NULL;
    }
    JobProcess started = {.seconds = seconds, .deadline = deadline_after(seconds, NULL)};
    int failure = launch(pool, &started);
    if (failure) {
        leave_place(pool);
        refuse(refusal, REFUSAL_SYSTEM, "cannot start a process: %s", g_strerror(failure));
        return NULL;
    }
    JobProcess *process = g_memdup2(&started, sizeof started);
    g_mutex_lock(&pool->lock);
    g_ptr_array_add(pool->running, process);
    if (pool->running->len == 1)
        g_cond_signal(&pool->changed);
    g_mutex_unlock(&pool->lock);
    return process;
}

int pool_channel(const JobProcess *process) {
    return process->channel;
}

/* Ending */

static bool explain_end(const Pool *pool, const JobProcess *process, int status, Refusal *refusal) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return true;
    if (process->killed_for == REFUSAL_TIMEOUT)
        return refuse(refusal, REFUSAL_TIMEOUT, "the job was stopped after %g s", process->seconds);
    if (process->killed_for == REFUSAL_MEMORY)
        return refuse(refusal, REFUSAL_MEMORY,
                      "the job was stopped, because the server's jobs may take only %d MB together",
                      pool->mebibytes);
    if (WIFSIGNALED(status))
        return refuse(refusal, REFUSAL_CRASHED, "the job's process crashed: %s",
                      g_strsignal(WTERMSIG(status)));
    return refuse(refusal, REFUSAL_CRASHED, "the job's process ended with status %d",
                  WEXITSTATUS(status));
}

bool pool_end(Pool *pool, JobProcess *process, Refusal *refusal) {
    g_mutex_lock(&pool->lock);
    g_ptr_array_remove_fast(pool->running, process);
    g_mutex_unlock(&pool->lock);

    /* One that has closed its channel by exiting keeps the status that it exited with. */
    kill(-process->pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    leave_place(pool);
    bool ended_well = explain_end(pool, process, status, refusal);
    close_file(&process->channel);
    close_file(&process->statm);
    g_free(process);
    return ended_well;
}
