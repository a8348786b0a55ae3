#include "pgcover/harness/tap_runner.h"

#include "base/files.h"
#include "pgcover/harness/support.h"

#include <sys/stat.h>
#include <unistd.h>

enum { PREPARE_SECONDS = 120 };

static const char PREPARE[] = "gcc -O2 -shared -fPIC -x c at_exit.c.in -o at_exit.so -ldl && "
                              "mkdir bin && install initdb.sh bin/initdb";

struct TapRunner {
    BuildWorkspace *workspace;
    Coverage *coverage;
};

static bool hand_in(const TapRunner *tap, const char *name, const char *text, Error *error) {
    g_autofree char *path = g_build_filename(tap->workspace->home, name, NULL);
    unlink(path); /* what ran in the jail may have left a link that leads out of it */
    return file_write(path, text ?: "", error) && chmod(path, 0644) == 0;
}

TapRunner *tap_runner_open(const Build *build, const atomic_bool *cancelled, Error *error) {
    static const char *const NEEDED[] = {"at_exit.c.in", "initdb.sh", "run.sh"};
    g_autoptr(TapRunner) tap = g_new0(TapRunner, 1);
    *tap = (TapRunner){build_workspace_open(build, NULL, error), coverage_new(build->map)};
    if (!tap->workspace)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(NEEDED); i++)
        if (!hand_in(tap, NEEDED[i], support_file(NEEDED[i])->bytes, error))
            return NULL;
    return jail_run(&tap->workspace->jail, PREPARE, deadline_after(PREPARE_SECONDS, cancelled),
                    error)
               ? g_steal_pointer(&tap)
               : NULL;
}

void tap_runner_close(TapRunner *tap) {
    if (!tap)
        return;
    build_workspace_close(tap->workspace);
    coverage_free(tap->coverage);
    g_free(tap);
}

bool tap_runner_has_perl(TapRunner *tap, Deadline deadline) {
    Error ignored = {0};
    return jail_run(&tap->workspace->jail, "command -v prove && perl -MIPC::Run -MTest::More -e 1",
                    deadline, &ignored);
}

TapResult tap_runner_run(Arena *arena, TapRunner *tap, const HarnessTest *test, TapMode mode,
                         Deadline deadline) {
    Error error = {0};
    coverage_clear(tap->coverage);
    if (!hand_in(tap, "test", test->text, &error) ||
        !hand_in(tap, "expected", test->expected, &error) ||
        !hand_in(tap, "settings", test->settings, &error))
        return (TapResult){.cut_short = true, .output = "", .coverage = tap->coverage};
    Launch launch = jail_launch(arena, &tap->workspace->jail,
                                arena_printf(arena, "exec sh run.sh %s %s",
                                             test->kind == TEST_TAP ? "script" : "spec",
                                             mode == TAP_QUICK ? "quick" : "faithful"));
    g_autoptr(GString) output = g_string_new(NULL);
    counter_files_drain(tap->workspace->counters, NULL);
    int64_t start = g_get_monotonic_time();
    int status = process_run(&launch, NULL, deadline, output, &error);
    counter_files_drain(tap->workspace->counters, tap->coverage);
    return (TapResult){status == 0, status < 0, arena_strdup(arena, output->str),
                       (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, tap->coverage};
}

IntList tap_result_goals(Arena *arena, const TapResult *result, const TrialSetup *setup,
                         IntList goals) {
    return result->passed ? goals_reached(arena, setup, result->coverage, goals) : (IntList){0};
}
