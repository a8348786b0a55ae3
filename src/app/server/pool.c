#include "app/server/pool.h"

#include "base/language.h"
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHECK_MICROSECONDS =
        25000,         /* a job can pass the limit on memory by what it takes in this time */
    LOW_PRIORITY = 15, /* a nice value */
    CHECKS_PER_ENGINE_CHECK = 4, /* since that reads many more files */
    ENGINE_MEBIBYTES = 256,      /* what an engine's process may take beyond the jobs' memory */
    CROWDED_JOBS_PER_CORE = 2,   /* past this, long jobs are slowed, so that new ones answer soon */
};

static const double QUICK_SECONDS = 0.1; /* of a core's time; a job that took more is long */

struct JobProcess {
    Process child; /* it leads a process group */
    int statm;     /* its file of that name in /proc */
    double seconds;
    Deadline deadline;
    int64_t paused_at;    /* or 0 */
    int64_t engine_bytes; /* of the processes that serve it */
    bool is_slowed;
    RefusalCode killed_for;
};

struct Pool {
    const char *const *command;
    int most_processes;
    int mebibytes;
    unsigned cores;
    Engines *engines;
    GThread *monitor;
    atomic_int places_taken; /* also by those that are starting or ending */

    GMutex lock;
    GCond changed;
    GPtrArray *running; /* none is reaped, so that a signal cannot reach another process */
    bool closing;
};

/* The monitor */

/* Memory of its own: not the program's text, nor the data that it shares with the cache. */
static int64_t private_bytes(int statm) {
    char text[128] = {0};
    if (pread(statm, text, sizeof text - 1, 0) <= 0)
        return 0;
    char *rest = text + strcspn(text, " ");
    int64_t resident = g_ascii_strtoll(rest, &rest, 10);
    int64_t shared = g_ascii_strtoll(rest, NULL, 10);
    return (resident - shared) * getpagesize();
}

static double cpu_seconds(GPid pid) {
    clockid_t clock = 0;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void kill_for(JobProcess *process, RefusalCode reason) {
    process->killed_for = reason;
    kill(-process->child.pid, SIGKILL);
}

static void slow_down_if_long(JobProcess *process) {
    if (process->is_slowed || cpu_seconds(process->child.pid) < QUICK_SECONDS)
        return;
    process->is_slowed = true;
    setpriority(PRIO_PGRP, (id_t)process->child.pid, LOW_PRIORITY);
}

static bool is_crowded(const Pool *pool) {
    return pool->running->len > CROWDED_JOBS_PER_CORE * pool->cores;
}

static int open_statm(GPid pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* An engine that serves all jobs in one process can only be ended as a whole. It starts anew. */
static void charge(Pool *pool, const ServerProcess *engine) {
    int statm = open_statm(engine->pid);
    int64_t bytes = private_bytes(statm);
    descriptor_close(&statm);
    if (!engine->tag && bytes >> 20 > pool->mebibytes + ENGINE_MEBIBYTES)
        kill(engine->pid, SIGKILL);
    for (unsigned i = 0; i < pool->running->len; i++) {
        JobProcess *process = pool->running->pdata[i];
        if (process->child.pid != engine->tag)
            continue;
        process->engine_bytes += bytes;
        if (is_crowded(pool) && cpu_seconds(engine->pid) >= QUICK_SECONDS)
            setpriority(PRIO_PROCESS, (id_t)engine->pid, LOW_PRIORITY);
    }
}

static void charge_engines(Pool *pool) {
    g_autoptr(Arena) arena = arena_new();
    g_mutex_unlock(&pool->lock);
    ServerProcesses processes = engines_processes(pool->engines, arena);
    g_mutex_lock(&pool->lock);
    for (unsigned i = 0; i < pool->running->len; i++)
        ((JobProcess *)pool->running->pdata[i])->engine_bytes = 0;
    LIST_FOREACH (engine, processes)
        charge(pool, engine);
}

static void enforce_limits(Pool *pool) {
    JobProcess *largest = NULL;
    int64_t most = 0, total = 0;
    for (unsigned i = 0; i < pool->running->len; i++) {
        JobProcess *process = pool->running->pdata[i];
        if (process->killed_for == REFUSAL_NONE && !process->paused_at &&
            deadline_passed(process->deadline))
            kill_for(process, REFUSAL_TIMEOUT);
        if (process->killed_for != REFUSAL_NONE)
            continue;
        if (is_crowded(pool))
            slow_down_if_long(process);
        int64_t bytes = private_bytes(process->statm) + process->engine_bytes;
        total += bytes;
        if (bytes > most) {
            most = bytes;
            largest = process;
        }
    }
    if (largest && total > (int64_t)pool->mebibytes << 20)
        kill_for(largest, REFUSAL_MEMORY);
}

static void *run_monitor(void *opaque) {
    Pool *pool = opaque;
    g_mutex_lock(&pool->lock);
    for (unsigned checks = 1; !pool->closing; checks++) {
        if (checks % CHECKS_PER_ENGINE_CHECK == 0)
            charge_engines(pool);
        enforce_limits(pool);
        if (pool->running->len == 0 && !pool->closing)
            g_cond_wait(&pool->changed, &pool->lock);
        else
            g_cond_wait_until(&pool->changed, &pool->lock,
                              g_get_monotonic_time() + CHECK_MICROSECONDS);
    }
    g_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_new(const char *const *command, int most_processes, int mebibytes, Engines *engines) {
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){
        .command = command,
        .most_processes = most_processes,
        .mebibytes = mebibytes,
        .cores = g_get_num_processors(),
        .engines = engines,
        .running = g_ptr_array_new(),
    };
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->changed);
    pool->monitor = g_thread_new("monitor", run_monitor, pool);
    return pool;
}

void pool_free(Pool *pool) {
    g_mutex_lock(&pool->lock);
    g_assert(pool->places_taken == 0);
    pool->closing = true;
    g_cond_signal(&pool->changed);
    g_mutex_unlock(&pool->lock);
    g_thread_join(pool->monitor);
    g_ptr_array_unref(pool->running);
    g_cond_clear(&pool->changed);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}

/* Starting */

static bool take_place(Pool *pool) {
    int taken = pool->places_taken;
    while (taken < pool->most_processes)
        if (atomic_compare_exchange_weak(&pool->places_taken, &taken, taken + 1))
            return true;
    return false;
}

JobProcess *pool_start(Pool *pool, double seconds, Refusal *refusal) {
    if (!take_place(pool)) {
        refuse(refusal, REFUSAL_BUSY, _("the server is busy: it runs at most %d jobs at once"),
               pool->most_processes);
        error_hint(&refusal->error, _("try again in a moment"));
        return NULL;
    }
    JobProcess started = {.seconds = seconds, .deadline = deadline_after(seconds, NULL)};
    if (!process_start_self(&started.child, pool->command, -1)) {
        refuse(refusal, REFUSAL_SYSTEM, _("cannot start a process: %s"), g_strerror(errno));
        pool->places_taken--;
        return NULL;
    }
    started.statm = open_statm(started.child.pid);
    JobProcess *process = g_memdup2(&started, sizeof started);
    g_mutex_lock(&pool->lock);
    g_ptr_array_add(pool->running, process);
    if (pool->running->len == 1)
        g_cond_signal(&pool->changed);
    g_mutex_unlock(&pool->lock);
    return process;
}

int pool_channel(const JobProcess *process) {
    return process->child.input;
}

GPid pool_pid(const JobProcess *process) {
    return process->child.pid;
}

void pool_pause(Pool *pool, JobProcess *process) {
    g_mutex_lock(&pool->lock);
    process->paused_at = g_get_monotonic_time();
    g_mutex_unlock(&pool->lock);
}

void pool_resume(Pool *pool, JobProcess *process) {
    g_mutex_lock(&pool->lock);
    process->deadline = deadline_extended(process->deadline, seconds_since(process->paused_at));
    process->paused_at = 0;
    g_mutex_unlock(&pool->lock);
}

/* Ending */

static bool explain_end(const Pool *pool, const JobProcess *process, int status, Refusal *refusal) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return true;
    if (process->killed_for == REFUSAL_TIMEOUT)
        return refuse(refusal, REFUSAL_TIMEOUT, _("the job was stopped after %g s"),
                      process->seconds);
    if (process->killed_for == REFUSAL_MEMORY)
        return refuse(
            refusal, REFUSAL_MEMORY,
            _("the job was stopped, because the server's jobs may take only %d MB together"),
            pool->mebibytes);
    if (WIFSIGNALED(status))
        return refuse(refusal, REFUSAL_CRASHED, _("the job's process crashed: %s"),
                      g_strsignal(WTERMSIG(status)));
    return refuse(refusal, REFUSAL_CRASHED, _("the job's process ended with status %d"),
                  WEXITSTATUS(status));
}

bool pool_end(Pool *pool, JobProcess *process, Refusal *refusal) {
    g_mutex_lock(&pool->lock);
    g_ptr_array_remove_fast(pool->running, process);
    g_mutex_unlock(&pool->lock);

    engines_release(pool->engines, process->child.pid);

    /* One that has closed its channel by exiting keeps the status that it exited with. */
    int status = process_stop(&process->child);
    pool->places_taken--;
    bool ended_well = explain_end(pool, process, status, refusal);
    descriptor_close(&process->statm);
    g_free(process);
    return ended_well;
}
