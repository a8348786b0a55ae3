/*
 * Times PostgreSQL's regression suite on cover's own build of a tree, and then one trial of a small
 * case, to set beside the timings in a report.json. Usage: cover_speed TREE
 */
#include "pgcover/trial/runner.h"
#include "pgcover/trial/statement.h"

#include <stdio.h>

#define REGRESS JAIL_TREE "/src/test/regress"

enum { TRIALS = 200 };

/* A test that fails here has still taken its time. */
static bool time_suite(const Build *build, Error *error) {
    g_autoptr(BuildWorkspace) workspace = build_workspace_open(build, NULL, error);
    int64_t start = g_get_monotonic_time();
    if (!workspace || !jail_run(&workspace->jail,
                                "mkdir sql expected testtablespace && " REGRESS
                                "/pg_regress --temp-instance=instance "
                                "--inputdir=" REGRESS " --dlpath=" REGRESS " --schedule=" REGRESS
                                "/parallel_schedule; test $? -le 1",
                                (Deadline){0}, error))
        return false;
    printf("regression suite  %8.1f s\n", seconds_since(start));
    return true;
}

static void time_trials(TrialRunner *runner, TrialMode mode, const char *title) {
    g_autoptr(Arena) arena = arena_new();
    int64_t start = 0;
    for (int i = -1; i < TRIALS; i++) {
        start = i == 0 ? g_get_monotonic_time() : start;
        const char *script = arena_printf(
            arena, "CREATE TABLE t%1$d (a int); INSERT INTO t%1$d VALUES (1); TABLE t%1$d;", i + 1);
        g_assert_true(trial_run(arena, runner, statements_of(arena, script), mode).ran);
    }
    printf("%-17s %8.1f ms\n", title, seconds_since(start) * 1000 / TRIALS);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: cover_speed TREE\n", stderr);
        return 2;
    }
    Error error = {0};
    g_autoptr(Build) build = build_open(&(BuildRequest){argv[1]}, &error);
    if (!build || !time_suite(build, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    TrialSetup setup = {build};
    g_autoptr(TrialRunner) runner = trial_runner_new(&setup);
    time_trials(runner, TRIAL_EXACT, "exact trial");
    time_trials(runner, TRIAL_ROLLBACK, "rollback trial");
    return 0;
}
