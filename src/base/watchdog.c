#include "base/watchdog.h"

/* It polls, because a signal handler can set a flag but cannot wake a condition variable. */
static const int64_t POLL_PERIOD = 20 * G_TIME_SPAN_MILLISECOND;

/* An interrupt that comes before the statement has started is lost, so it is repeated. */
static const int64_t RETRY_PERIOD = 200 * G_TIME_SPAN_MILLISECOND;

struct Watchdog {
    Interrupt *interrupt;
    void *context;
    GThread *thread;

    GMutex mutex; /* guards the rest */
    GCond wake;
    bool quitting;
    bool armed;
    Deadline deadline;
    const atomic_bool *enough;
    int64_t overdue_since; /* 0 while the call is on time */
    int64_t next_attempt;
};

static void inspect(Watchdog *watchdog) {
    int64_t now = g_get_monotonic_time();
    if (!watchdog->armed || now < watchdog->next_attempt)
        return;
    if (!deadline_passed(watchdog->deadline) && !(watchdog->enough && *watchdog->enough))
        return;
    if (!watchdog->overdue_since)
        watchdog->overdue_since = now;
    watchdog->interrupt(watchdog->context,
                        (double)(now - watchdog->overdue_since) / G_USEC_PER_SEC);
    watchdog->next_attempt = g_get_monotonic_time() + RETRY_PERIOD;
}

static void *watch(void *context) {
    Watchdog *watchdog = context;
    g_mutex_lock(&watchdog->mutex);
    while (!watchdog->quitting) {
        inspect(watchdog);
        g_cond_wait_until(&watchdog->wake, &watchdog->mutex, g_get_monotonic_time() + POLL_PERIOD);
    }
    g_mutex_unlock(&watchdog->mutex);
    return NULL;
}

Watchdog *watchdog_new(Interrupt *interrupt, void *context) {
    Watchdog *watchdog = g_new(Watchdog, 1);
    *watchdog = (Watchdog){.interrupt = interrupt, .context = context};
    g_mutex_init(&watchdog->mutex);
    g_cond_init(&watchdog->wake);
    watchdog->thread = g_thread_new("watchdog", watch, watchdog);
    return watchdog;
}

void watchdog_free(Watchdog *watchdog) {
    g_mutex_lock(&watchdog->mutex);
    watchdog->quitting = true;
    g_cond_signal(&watchdog->wake);
    g_mutex_unlock(&watchdog->mutex);
    g_thread_join(watchdog->thread);
    g_cond_clear(&watchdog->wake);
    g_mutex_clear(&watchdog->mutex);
    g_free(watchdog);
}

void watchdog_arm(Watchdog *watchdog, Deadline deadline, const atomic_bool *enough) {
    g_mutex_lock(&watchdog->mutex);
    watchdog->armed = true;
    watchdog->deadline = deadline;
    watchdog->enough = enough;
    watchdog->overdue_since = watchdog->next_attempt = 0;
    g_mutex_unlock(&watchdog->mutex);
}

bool watchdog_disarm(Watchdog *watchdog) {
    g_mutex_lock(&watchdog->mutex);
    watchdog->armed = false;
    bool interrupted = watchdog->overdue_since != 0;
    g_mutex_unlock(&watchdog->mutex);
    return interrupted;
}
