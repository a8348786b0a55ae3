/* The lines that `cover` reaches, the folder that it keeps, and `score`. */
#include "pgcover/cover/run_state.h"
#include "runs.h"
#include "scripted.h"

#include <signal.h>
#include <sys/stat.h>

static void test_mining(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    run(fixture, 0, COVER, "--budget 0 -o out");
    const char *script = get(fixture, "out/sql/abs.sql");
    ASSERT_HAS(script, "-- Cut from " CORPUS_TEST
                       ":4.\nCREATE TABLE abs_tbl (a int);\nINSERT INTO abs_tbl VALUES (-41);\n"
                       "SELECT abs(a) FROM abs_tbl;\nDROP TABLE abs_tbl CASCADE;\n");
    ASSERT_HAS(get(fixture, "out/expected/abs.out"), "NOTICE:  mined\n");
    ASSERT_HAS(get(fixture, "out/submission.json"), "SELECT abs(a) FROM t;");
    ASSERT_HAS(get(fixture, "out/report.json"), "arg1 == 90210");
    ASSERT_HAS(get(fixture, "out/coverage.info"),
               arena_printf(fixture->arena, "DA:%d,0\n", postgres_line(LINE_FOR_SEARCH)));
    g_assert_null(
        strstr(file_read(fixture->arena, path_join(fixture->arena, postgres_tree(), PATCHED_FILE)),
               "90210"));
    assert_passes_pg_regress(fixture);

    /* The case is kept, though the corpus has lost it. */
    put(fixture, "corpus/" CORPUS_TEST, "SELECT 1;\n");
    run(fixture, 0, COVER, "--budget 0 -o out");
    g_assert_cmpstr(get(fixture, "out/sql/abs.sql"), ==, script);
    run(fixture, 0, COVER, "--budget 0 --max-statements 3 -o out");
    g_assert_null(strstr(get(fixture, "out/sql/abs.sql"), "abs(a)"));
    assert_passes_pg_regress(fixture);
}

static bool search_has_found(const Fixture *fixture, const char *text) {
    const char *state = get(fixture, "out/state.json");
    return state && strstr(state, "\"origin\": \"search\"") && strstr(state, text);
}

/* A jail's command line names its folder. */
static bool a_jail_runs_in(const char *scratch) {
    g_autoptr(Arena) arena = arena_new();
    TextList processes = folder_list(arena, "/proc");
    LIST_FOREACH (process, processes) {
        g_autofree char *command = NULL;
        size_t size = 0;
        if (g_file_get_contents(arena_printf(arena, "/proc/%s/cmdline", *process), &command, &size,
                                NULL) &&
            memmem(command, size, scratch, strlen(scratch)))
            return true;
    }
    return false;
}

/* The budget is endless, so that a slow machine cannot fail it. */
static void test_search_and_resume(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    Arena *arena = fixture->arena;
    const char *scratch = path_join(
        arena,
        build_folder(arena, &(BuildRequest){postgres_tree(), .configure = CONFIGURE}, &(Error){0}),
        "scratch");
    Launch launch = launch_of(fixture, COVER, "--budget 100000 -o out");
    g_auto(Process) process = {0};
    g_autoptr(GString) output = g_string_new(NULL);
    g_assert_true(process_start(&process, &launch, &(Error){0}));
    while (!search_has_found(fixture, "90210") || !a_jail_runs_in(scratch))
        if (process_exchange(&process, NULL, NULL, deadline_after(0.2, NULL), output) ==
            EXCHANGE_EOF)
            g_error("the search ended: %s", output->str);
    process_kill(&process);
    while (a_jail_runs_in(scratch))
        g_usleep(G_USEC_PER_SEC / 10);
    g_assert_true(g_file_test(scratch, G_FILE_TEST_EXISTS));

    /* How far it got is chance, and on its way it may have crashed a server. */
    bool has_findings = strstr(get(fixture, "out/state.json"), "\"findings/") != NULL;
    run(fixture, has_findings, COVER, "--budget 0 -o out");
    g_assert_false(g_file_test(scratch, G_FILE_TEST_EXISTS));
    ASSERT_HAS(get(fixture, "out/sql/abs.sql"), "-- Found by search from ");
    ASSERT_HAS(get(fixture, "out/coverage.info"),
               arena_printf(arena, "DA:%d,1\n", postgres_line(LINE_FOR_SEARCH)));
    assert_passes_pg_regress(fixture);
}

static void test_interruption(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    Launch launch = launch_of(fixture, COVER, "--budget 100000 -o out");
    g_auto(Process) process = {0};
    g_autoptr(GString) output = g_string_new(NULL);
    g_assert_true(process_start(&process, &launch, &(Error){0}));
    while (!strstr(get(fixture, "out/state.json") ?: "", "-41"))
        if (process_exchange(&process, NULL, NULL, deadline_after(0.05, NULL), output) ==
            EXCHANGE_EOF)
            g_error("the run ended: %s", output->str);
    kill(process.pid, SIGINT);
    while (process_exchange(&process, NULL, NULL, (Deadline){0}, output) != EXCHANGE_EOF)
        continue;
    ASSERT_HAS(output->str, "the same command goes on from here");
    g_assert_null(get(fixture, "out/report.json"));
}

static void test_no_namespaces(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    Arena *arena = fixture->arena;
    put(fixture, "bwrap",
        "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n");
    g_assert_cmpint(chmod(path_join(arena, fixture->root, "bwrap"), 0755), ==, 0);
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_setenv("PATH", arena_printf(arena, "%s:%s", fixture->root, path), true);
    run(fixture, 2, COVER, "--configure=--enable-cassert=yes -o out");
    folder_remove(build_folder(
        arena, &(BuildRequest){postgres_tree(), .configure = "--enable-cassert=yes"}, &(Error){0}));
    g_setenv("PATH", path, true);
    ASSERT_HAS(fixture->output, "the right to make namespaces");
    g_assert_null(strstr(fixture->output, "coverage build"));
}

/* This case executes lines of the patch, and prints the same without them. The next test has three
 * that do not. */
static void test_base(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    put(fixture, "corpus/" CORPUS_TEST, "SELECT abs(-1);\n");
    run(fixture, 0, COVER, "--base " BASE " --budget 0 -o out");
    ASSERT_HAS(get(fixture, "out/sql/abs.sql"), "SELECT abs(-1);");
    ASSERT_HAS(get(fixture, "out/report.json"), "\"fails_on_base\": false");
    g_assert_null(get(fixture, "out/tests.patch"));
}

/* The folder was written by version 0.1.0. Never write it anew: add another beside it. */
static void test_stored_folder(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    Arena *arena = fixture->arena;
    TextList stored = folder_walk(arena, STORED_FOLDER, NULL);
    LIST_FOREACH (path, stored)
        put(fixture, path_join(arena, "out", *path),
            file_read(arena, path_join(arena, STORED_FOLDER, *path)));
    put(fixture, "out/sql/mine.sql", "-- Not written by cover.\n");
    put(fixture, "corpus/" CORPUS_TEST, "SELECT 1;\n");
    g_assert_cmpint(rename(path_join(arena, fixture->root, "abs.patch"),
                           path_join(arena, fixture->root, "renamed.patch")),
                    ==, 0);

    run(fixture, 1, "cover --source " TREE " --patch renamed.patch --corpus corpus",
        "--base " BASE " --budget 0 -o out");
    ASSERT_HAS(get(fixture, "out/sql/renamed.sql"), "INSERT INTO renamed_tbl VALUES (-41);");
    ASSERT_HAS(get(fixture, "out/sql/renamed-settings1.sql"), "90210");
    ASSERT_HAS(get(fixture, "out/conf/renamed-settings1.conf"), "max_connections = 41");
    ASSERT_HAS(get(fixture, "out/specs/renamed-sessions2.spec"), "abs(7654321)");
    ASSERT_HAS(get(fixture, "out/report.json"), "findings/crash-1.sql");
    ASSERT_HAS(get(fixture, "out/report.json"), "\"tests_failing_on_base\": 3");
    g_assert_null(get(fixture, "out/sql/abs.sql"));
    g_assert_null(get(fixture, "out/specs/abs-sessions2.spec"));
    g_assert_nonnull(get(fixture, "out/sql/mine.sql"));
}

#define XLOG_FILE "src/backend/access/transam/xlog.c"

static void note_script(void *state, const HarnessTest *script) {
    run_state_note_script(state, script);
}

/* The command would first spend half its budget on SQL, so this stage is called by itself. */
static void find_script(Fixture *fixture, int line) {
    Arena *arena = fixture->arena;
    Error error = {0};
    g_autoptr(Build) build = postgres_base_build();
    folder_remove(build_path(build, "footprints"));
    LineGoal goal = goal_new(arena, build->map, NULL, XLOG_FILE, line);
    TrialSetup setup = {build, {&goal, 1}};
    CaseStore *store = case_store_new(arena, &setup, NULL, NULL);
    g_autoptr(RunState) state = run_state_open(path_join(arena, fixture->root, "out"), &error);
    HarnessRequest request = {&setup, .corpus = path_join(arena, fixture->root, "corpus"),
                              .store = store, .found = note_script, .context = state};
    HarnessTestList tests = {0};
    g_assert_true(harness_explore(arena, &request, &tests, &error));
    g_assert_cmpint(tests.count, ==, 1);
}

static void test_tap(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    Arena *arena = fixture->arena;
    int line = postgres_line_with(XLOG_FILE, "errmsg(\"archive recovery complete\")") - 1;
    find_script(fixture, line);
    put(fixture, "lines.tsv", arena_printf(arena, "recovery\t" XLOG_FILE "\t%d\n", line));
    /* A script is written only if it passes under prove, and reaches the line there. */
    run(fixture, 0, "cover --source " BASE, "--lines lines.tsv --corpus corpus --budget 0 -o out");
    const char *script = get(fixture, "out/t/recovery-script1.pl");
    ASSERT_HAS(script, arena_printf(arena, " at xlog.c:%d.\n# Made from the scenario ", line));
    ASSERT_HAS(script, "done_testing();");
    g_assert_cmpint(folder_list(arena, path_join(arena, fixture->root, "out/t")).count, ==, 1);
    ASSERT_HAS(get(fixture, "out/coverage.info"), arena_printf(arena, "DA:%d,1\n", line));
}

static void test_crash(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    put(fixture, "corpus/" CORPUS_TEST, "SELECT abs(-7654321);\nSELECT abs(-41);\n");
    run(fixture, 1, COVER, "--budget 0 -o out");
    ASSERT_HAS(get(fixture, "out/findings/crash-1.sql"), "SELECT abs(-7654321);");
    ASSERT_HAS(fixture->output, "out/findings/crash-1.sql (the base does not crash)\n");
    g_assert_null(get(fixture, "out/findings/crash-2.sql"));
    ASSERT_HAS(get(fixture, "out/sql/abs.sql"), "SELECT abs(-41);");
}

static void test_model(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    g_autoptr(Scripted) server =
        scripted_start("[{`text`: `<sql>SELECT abz(7654321);</sql><sql>COPY (SELECT abs(-41)) TO "
                       "PROGRAM 'true';</sql>`},"
                       " {`when`: `function abz(integer) does not exist`, `text`: `<sql>SELECT 1; "
                       "SELECT abs(7654321);</sql>`}]");
    run(fixture, 0, COVER,
        arena_printf(fixture->arena,
                     "--model-only --endpoint %s --model scripted --rounds 1 -o out",
                     server->endpoint));
    const char *script = get(fixture, "out/sql/abs.sql");
    ASSERT_HAS(script, "-- Written by scripted in round 2.\nSELECT abs(7654321);\n");
    g_assert_null(strstr(script, "PROGRAM"));
    g_assert_null(strstr(get(fixture, "out/rounds/1/submission.json"), "abs(7654321)"));
    ASSERT_HAS(get(fixture, "out/rounds/2/score.json"), "total_covered");
}

static void test_try_and_explain(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    put(fixture, "mine.sql", "SELECT abs(90210);\n");
    run(fixture, 0, COVER, "--try mine.sql");
    ASSERT_HAS(fixture->output, "NOTICE:  searched\n");
    ASSERT_HAS(fixture->output, "5 of 8 executable lines ran.\n4 of 8 branches were taken.");
    ASSERT_HAS(fixture->output, "goes on only if arg1 == -41 is true");
    ASSERT_HAS(
        fixture->output,
        "the result differs.\n           SELECT abs(90210);\n  with:    NOTICE:  searched\n");
    put(fixture, "mine.sql", "\\! true\n");
    run(fixture, 2, COVER, "--try mine.sql");
    run(fixture, 0, COVER, "--explain");
    ASSERT_HAS(fixture->output, "when arg1 == 90210 is true");
}

static void test_score(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    put(fixture, "set.json",
        arena_printf(
            fixture->arena,
            "[{\"id\": 1, \"subject\": \"\", \"patches\": [], \"match_info\": {\"patches\": "
            "[{\"file\": \"" PATCHED_FILE "\", \"blocks\": [{\"matched\": true, "
            "\"lines\": [{\"code\": \"if (unlikely(arg1 == PG_INT32_MIN))\", \"source_line\": "
            "%1$d}, {\"code\": \"ereport(ERROR,\", \"source_line\": %2$d}]}]}]}}]",
            postgres_line(TEST_FOR_MINED), postgres_line(TEST_FOR_MINED) + 1));
    put(fixture, "mine.sql", "CREATE EXTENSION hstore;\nSELECT abs(-1);\n");
    run(fixture, 1, "score --configure=" CONFIGURE " --source " BASE,
        "--dataset set.json --min-score 0.6 -o out mine.sql");
    ASSERT_HAS(fixture->output, "PrecNF      0.5000");
    ASSERT_HAS(get(fixture, "out/psql.log"), "ERROR: ");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
#define ADD(name, test) g_test_add("/cover/" name, Fixture, NULL, set_up, test, tear_down)
    ADD("a mined test passes pg_regress, and is kept for the next run", test_mining);
    ADD("search follows a guard, and a killed run resumes", test_search_and_resume);
    ADD("Ctrl-C ends a run that has no end of its own", test_interruption);
    ADD("a jail that cannot be made is reported before the build", test_no_namespaces);
    ADD("a test that is blind to the change passes on the base", test_base);
    ADD("a folder of format 1 resumes, and its tests fail on the base", test_stored_folder);
    ADD("a line of recovery gets a TAP test", test_tap);
    ADD("a crash is a finding", test_crash);
    ADD("a model does better after feedback", test_model);
    ADD("an attempt is measured, and a line explained", test_try_and_explain);
    ADD("score counts the data set's way", test_score);
    return g_test_run();
}
