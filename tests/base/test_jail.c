#include "base/jail.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

static const char *const ENVIRONMENT[] = {"PATH=/usr/bin:/bin", NULL};
static const Jail JAIL = {.folder = "/tmp", .environment = ENVIRONMENT};

static void test_input_and_status(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) output = g_string_new(NULL);
    Launch launch = jail_launch(arena, &JAIL, "cat; grep SigIgn /proc/self/status; exit 3");
    g_assert_cmpint(process_run(&launch, "text\n", (Deadline){0}, output, &(Error){0}), ==, 3);
    g_assert_true(g_str_has_prefix(output->str, "text\nSigIgn:"));
    uint64_t ignored = g_ascii_strtoull(strchr(output->str, ':') + 1, NULL, 16);
    g_assert_cmphex(ignored & (1U << (SIGINT - 1) | 1U << (SIGQUIT - 1)), ==, 0);
}

/* Every process of the jail holds `output` open, so it ends when the last of them does. */
G_GNUC_NORETURN static void start_jail_and_die(int output, gulong microseconds) {
    Arena *arena = arena_new();
    Launch launch = jail_launch(arena, &JAIL, "sleep 100");
    launch.log = arena_printf(arena, "/proc/self/fd/%d", output);
    g_assert_true(process_start(&(Process){0}, &launch, &(Error){0}));
    g_usleep(microseconds);
    _exit(EXIT_SUCCESS);
}

static void test_dies_with_its_owner(void) {
    enum { LATEST_MICROSECONDS = 20000, STEP = 250, PATIENCE_MILLISECONDS = 20000 };
    for (gulong delay = 0; delay < LATEST_MICROSECONDS; delay += STEP) {
        int ends[2];
        Process owner = {0};
        g_assert_cmpint(pipe(ends), ==, 0);
        g_assert_true(process_fork(&owner));
        if (owner.pid == 0)
            start_jail_and_die(ends[1], delay);
        close(ends[1]);
        g_assert_cmpint(poll(&(struct pollfd){ends[0]}, 1, PATIENCE_MILLISECONDS), ==, 1);
        close(ends[0]);
        process_stop(&owner);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jail/a script has its input, its signals and its status",
                    test_input_and_status);
    g_test_add_func("/jail/it dies with its owner, at any moment of its start",
                    test_dies_with_its_owner);
    return g_test_run();
}
