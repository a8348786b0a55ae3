#include "base/memory.h"

#include <glib.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* The sanitizer has taken terabytes of addresses, so a limit is a multiple of what is in use. */
static void limit_memory(double multiple) {
    g_autofree char *pages = NULL;
    g_assert_true(g_file_get_contents("/proc/self/statm", &pages, NULL, NULL));
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = (rlim_t)(g_ascii_strtod(pages, NULL) * getpagesize() * multiple);
    g_assert_no_errno(setrlimit(RLIMIT_AS, &limit));
}

static void test_is_short_near_the_limit(void) {
    g_assert_false(memory_is_short());
    limit_memory(1.2);
    g_assert_true(memory_is_short());
    limit_memory(3);
    g_assert_false(memory_is_short());
}

static void crash_under(double multiple) {
    if (g_test_subprocess()) {
        limit_memory(multiple);
        memory_catch_exhaustion();
        raise(SIGSEGV);
        return;
    }
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_failed();
}

static void test_explains_a_crash_at_the_limit(void) {
    crash_under(1.2);
    g_test_trap_assert_stderr("error: out of memory\n");
}

static void test_hides_no_other_crash(void) {
    crash_under(3);
    g_test_trap_assert_stderr_unmatched("*out of memory*");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/memory/is-short-near-the-limit", test_is_short_near_the_limit);
    g_test_add_func("/memory/explains-a-crash-at-the-limit", test_explains_a_crash_at_the_limit);
    g_test_add_func("/memory/hides-no-other-crash", test_hides_no_other_crash);
    return g_test_run();
}
