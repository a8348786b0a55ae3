/* Signal handlers run all of this, so it allocates nothing and takes no lock. */
#include "base/memory.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* The fields of /proc/self/statm, which counts pages. */
enum { STATM_SIZE = 0, STATM_DATA = 5 };

static const struct {
    int resource;
    int field;
} LIMITS[] = {{RLIMIT_AS, STATM_SIZE}, {RLIMIT_DATA, STATM_DATA}};

/* Tables and lists grow by doubling, so one step can take a good part of what is in use. */
static const double SAFE_SHARE = 0.6;

static rlim_t limit_on(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

/* 0 if it cannot be read. */
static double bytes_in(int field) {
    char text[160] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text);
    close(file);
    double pages = 0;
    for (ssize_t i = 0; i < length && field >= 0; i++) {
        if (!g_ascii_isdigit(text[i]))
            field--;
        else if (field == 0)
            pages = pages * 10 + (text[i] - '0');
    }
    return pages * getpagesize();
}

bool memory_is_short(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(LIMITS); i++) {
        rlim_t limit = limit_on(LIMITS[i].resource);
        if (limit != RLIM_INFINITY && bytes_in(LIMITS[i].field) > SAFE_SHARE * (double)limit)
            return true;
    }
    return false;
}

void memory_exhausted(void) {
    static const char MESSAGE[] = "error: out of memory\n";
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    _exit(2);
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message,
                          void *data) {
    if (strstr(message, "failed to allocate") || memory_is_short())
        memory_exhausted();
    g_log_default_handler(domain, level, message, data);
}

/* A stack that cannot grow, an exception that C cannot catch, or a NULL that nobody checked. */
static void on_crash(int number) {
    if (memory_is_short())
        memory_exhausted();
    raise(number);
}

static void catch_crashes(void) {
    static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGABRT, SIGTRAP};
    static char spare_stack[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t i = 0; i < G_N_ELEMENTS(CRASHES); i++)
        sigaction(CRASHES[i], &action, NULL);
}

void memory_catch_exhaustion(void) {
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
    if (limit_on(RLIMIT_AS) != RLIM_INFINITY || limit_on(RLIMIT_DATA) != RLIM_INFINITY)
        catch_crashes();
}
