#include "app/server/engines.h"

#include "engine/throwaway/throwaway.h"

enum {
    LEAST_MEBIBYTES = 256, /* half of it holds the largest data set */
    SESSIONS_PER_JOB = 4,  /* for shared rows, a copy, generated rows, and a cancellation */
    SPARE_SESSIONS = 16,
    MEASURE_SECONDS = 5,
    SWEEP_MICROSECONDS =
        2 * G_USEC_PER_SEC, /* a killed job's last statement may yet make something */
    REST_MICROSECONDS = G_USEC_PER_SEC / 20, /* so that one sweep serves many jobs */
};

static const DialectId DIALECTS[] = {POSTGRES, MYSQL};
enum { HOST_COUNT = G_N_ELEMENTS(DIALECTS) };

typedef struct {
    const Dialect *dialect;
    ThrowawayBounds bounds;
    EngineCache *cache;
    atomic_bool closing;
    atomic_int supervisor; /* 0 while no server runs */

    GMutex lock; /* for these four; it is held while the server starts or stops */
    Arena *arena;
    Throwaways *throwaways;
    RunningServer running;
    GThread *sweeping; /* NULL until a server has started */

    GAsyncQueue *calls;     /* each item calls for a sweep */
    atomic_bool is_retired; /* the server is to go, and its thread with it */
} Host;

struct Engines {
    Host hosts[HOST_COUNT];
};

static void call_for_sweep(Host *host) {
    g_async_queue_push(host->calls, host);
}

/* Returns when a job has ended, or else after a while. */
static void await_call(Host *host) {
    g_usleep(REST_MICROSECONDS);
    g_async_queue_timeout_pop(host->calls, SWEEP_MICROSECONDS);
    while (g_async_queue_try_pop(host->calls))
        continue;
}

/* It owns the server, and ends that when it is retired or of no more use. */
static void *keep_swept(void *context) {
    Host *host = context;
    Sweeper *sweeper = sweeper_open(host->running.address, &host->is_retired, &(Error){0});
    int64_t measured_at = g_get_monotonic_time();
    while (sweeper && !host->is_retired &&
           sweeper_sweep(sweeper, engine_cache_wants, host->cache)) {
        if (seconds_since(measured_at) > MEASURE_SECONDS) {
            sweeper_measure(sweeper, engine_cache_resize, host->cache);
            measured_at = g_get_monotonic_time();
        }
        await_call(host);
    }
    host->is_retired = true;
    host->supervisor = 0;
    g_clear_pointer(&sweeper, sweeper_close);
    throwaways_free(host->throwaways);
    return NULL;
}

static void stop(Host *host) {
    if (!host->sweeping)
        return;
    host->is_retired = true;
    call_for_sweep(host);
    g_thread_join(g_steal_pointer(&host->sweeping));
    engine_cache_clear(host->cache);
}

static bool start(Host *host, Error *error) {
    arena_clear(host->arena);
    g_autoptr(Throwaways) throwaways = throwaways_new_bounded(host->bounds);
    if (!throwaways_start(throwaways, host->arena, host->dialect, &host->closing, &host->running,
                          error))
        return false;
    host->throwaways = g_steal_pointer(&throwaways);
    host->supervisor = host->running.supervisor;
    host->is_retired = false;
    host->sweeping = g_thread_new("sweeper", keep_swept, host);
    return true;
}

Engines *engines_new(int most_jobs, int mebibytes) {
    Engines *engines = g_new0(Engines, 1);
    for (Host *host = engines->hosts; host < engines->hosts + HOST_COUNT; host++) {
        host->dialect = dialect_get(DIALECTS[host - engines->hosts]);
        host->bounds = (ThrowawayBounds){MAX(mebibytes, LEAST_MEBIBYTES),
                                         SESSIONS_PER_JOB * most_jobs + SPARE_SESSIONS};
        host->cache = engine_cache_new(((int64_t)host->bounds.mebibytes << 20) / 2);
        host->arena = arena_new();
        host->calls = g_async_queue_new();
        g_mutex_init(&host->lock);
    }
    return engines;
}

void engines_interrupt(Engines *engines) {
    for (Host *host = engines->hosts; host < engines->hosts + HOST_COUNT; host++)
        host->closing = true;
}

void engines_free(Engines *engines) {
    for (Host *host = engines->hosts; host < engines->hosts + HOST_COUNT; host++) {
        stop(host);
        engine_cache_free(host->cache);
        arena_free(host->arena);
        g_async_queue_unref(host->calls);
        g_mutex_clear(&host->lock);
    }
    g_free(engines);
}

static Host *host_of(Engines *engines, const Dialect *dialect) {
    Host *host = TABLE_FIND(each, engines->hosts, dialect_has(dialect, each->dialect->id));
    g_assert(host);
    return host;
}

char *engines_lend(Engines *engines, const Dialect *dialect, GPid job, Error *error) {
    Host *host = host_of(engines, dialect);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&host->lock);
    if (host->sweeping && (host->is_retired || throwaway_has_ended(&host->running)))
        stop(host);
    if (!host->sweeping && !start(host, error))
        return NULL;
    engine_cache_enter(host->cache, job);
    return g_strdup(host->running.address);
}

void engines_release(Engines *engines, GPid job) {
    for (Host *host = engines->hosts; host < engines->hosts + HOST_COUNT; host++)
        if (engine_cache_leave(host->cache, job))
            call_for_sweep(host);
}

EngineCache *engines_cache(Engines *engines, const Dialect *dialect) {
    return host_of(engines, dialect)->cache;
}

ServerProcesses engines_processes(Engines *engines, Arena *arena) {
    ServerProcesses processes = {0};
    for (Host *host = engines->hosts; host < engines->hosts + HOST_COUNT; host++) {
        GPid supervisor = host->supervisor;
        if (supervisor)
            server_processes_find(arena, supervisor, &processes);
    }
    return processes;
}
