/* One run that has something of every kind, in each of its presentations. */
#include "app/cli/cover/show_targets.h"
#include "pgcover/patch/folder.h"
#include "pgcover/patch/overlay.h"

static const char SOURCE[] = "#include \"postgres.h\"\n"
                             "/* Sizes. */\n"
                             "int size(int n) {\n"
                             "    n = 0;\n"
                             "    return n;\n"
                             "}\n";

static const char PATCH[] = "Subject: Mind <b>& \033[2J\n\n</pre><script>\n"
                            "--- a/src/backend/x.c\n+++ b/src/backend/x.c\n@@ -3,3 +3,7 @@\n"
                            " int size(int n) {\n"
                            "-    n = 0;\n"
                            "+    int unused;\n"
                            "+    n++;\n"
                            "+    if (n < 3)\n"
                            "+        n = 7;\n"
                            "+    n--;\n"
                            "     return n;\n";

static TargetClass probe(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *file, int line) {
    return line == 4 ? TARGET_NOT_EXECUTABLE : TARGET_EXECUTABLE;
}

static ChangeList read_changes(const Folder *folder, Tree *tree) {
    Arena *arena = folder->arena;
    folder_write(folder, "src/backend/x.c", SOURCE);
    ChangeList changes = {0};
    Overlay overlay = {0};
    Error error = {0};
    const char *lines = folder_write(folder, "lines", "more src/backend/x.c 7\nmore absent.c 1\n");
    g_assert_true(
        changes_from_patch(arena, folder_write(folder, "patch", PATCH), tree, &changes, &error) &&
        changes_from_lines(arena, lines, &changes, &error) &&
        overlay_plan(arena, changes, tree, &overlay, &error));
    folder_write(folder, overlay.items->path, overlay.items->text);
    folder_write(folder, "src/backend/x.o", "");
    folder_write(folder, "src/include/postgres.h", "");
    changes_locate(arena, changes, tree);
    changes_classify(changes, probe, NULL);
    changes_group(arena, changes, 20);
    return changes;
}

static void add_tests(Arena *arena, ReportChange *patch, ReportChange *lines) {
    ReportTest sql = {TEST_SQL, "sql/mind.sql", NULL, KNOWN_YES};
    LIST_PUSH(arena, &sql.cases,
              (ReportCase){"SELECT '</pre><i>\xFF';",
                           1,
                           ORIGIN_MINED,
                           "int4.sql:3",
                           {DIFFERENCE_ERROR, "SELECT <5>;", "", "ERROR:  <b>\033[2J\n"},
                           "sql/int4.sql"});
    ReportTest settings = {TEST_SETTINGS, "sql/mind conf.sql", "fsync = on", KNOWN_NO};
    LIST_PUSH(arena, &settings.cases, (ReportCase){"SELECT 2; SELECT 3;", 2, ORIGIN_SEARCH});
    LIST_PUSH(arena, &patch->tests, sql);
    LIST_PUSH(arena, &patch->tests, settings);
    patch->outcomes[1] = (TargetOutcome){.status = STATUS_STARTUP, .in_suite = KNOWN_YES};
    patch->outcomes[2] = (TargetOutcome){.status = STATUS_REACHED, .in_suite = KNOWN_YES};
    patch->outcomes[3] = (TargetOutcome){.last_guard = patch->context->targets[3].guards.items};
    patch->outcomes[4] = (TargetOutcome){.status = STATUS_REACHED, .test = 1, .in_suite = KNOWN_NO};
    patch->compared = true;
    patch->branches = ARENA_ARRAY(arena, BranchOutcomes, patch->change->targets.count);
    patch->branches[2] = (BranchOutcomes){2, 2, 2};
    LIST_PUSH(arena, &patch->mutants,
              (ReportMutant){"src/backend/x.c", 6, "`n < 3` becomes `false`"});
    lines->outcomes[0] = (TargetOutcome){.function_entered = true};
}

static CoverReport make_report(const Folder *folder, Tree *tree, CodeAnalyzer **analyzer) {
    Arena *arena = folder->arena;
    CoverReport report = {.source = "/pg",
                          .version = "15.1",
                          .base = "/pg-old",
                          .tree = tree,
                          .patch = "tests.patch"};
    ChangeList changes = read_changes(folder, tree);
    *analyzer = analyzer_new(arena, folder->root);
    LIST_FOREACH (change, changes) {
        ChangeContext *context = ARENA_NEW(arena, ChangeContext);
        *context = context_of_change(arena, *analyzer, change);
        LIST_PUSH(arena, &report.changes,
                  (ReportChange){change, context,
                                 ARENA_ARRAY(arena, TargetOutcome, change->targets.count)});
    }
    g_assert(report.changes.count == 2);
    add_tests(arena, &report.changes.items[0], &report.changes.items[1]);
    LIST_PUSH(arena, &report.findings,
              (ReportFinding){INCIDENT_CRASH, "SELECT 4;", "signal 11", "findings/1.sql"});
    LIST_PUSH(arena, &report.rounds, (ReportRound){1, "small", 2, 1, 900, 80, 3, 1, 2});
    LIST_PUSH(arena, &report.timings, (ReportTiming){"build", 1.2345});
    LIST_PUSH(arena, &report.warnings, "no <corpus>");
    return report;
}

typedef struct {
    Folder folder;
    Tree *tree;
    CodeAnalyzer *analyzer;
    CoverReport report;
} Run;

static void set_up(Run *run, G_GNUC_UNUSED const void *data) {
    run->folder = folder_new();
    run->tree = tree_new(run->folder.arena, run->folder.root);
    run->report = make_report(&run->folder, run->tree, &run->analyzer);
    g_assert_true(cover_report_write(&run->report, run->folder.root, &(Error){0}));
}

static void tear_down(Run *run, G_GNUC_UNUSED const void *data) {
    folder_clear(&run->folder);
}

/* The fixture is a promise to whoever reads report.json: change it only to add fields. */
static void test_json(Run *run, G_GNUC_UNUSED const void *data) {
    g_autofree char *promised = NULL;
    g_assert_true(g_file_get_contents(FIXTURE, &promised, NULL, NULL));
    g_assert_cmpstr(folder_read(&run->folder, "report.json"), ==, promised);

    Error error = {0};
    g_assert_false(cover_report_write(&run->report, folder_path(&run->folder, "absent"), &error));
    ASSERT_HOLDS(error.message, "absent/coverage.info");
}

static void test_lcov(Run *run, G_GNUC_UNUSED const void *data) {
    g_assert_cmpstr(folder_read(&run->folder, "coverage.info"), ==,
                    "TN:sqlattest\nSF:/pg/src/backend/"
                    "x.c\nDA:5,1\nDA:6,1\nBRDA:6,0,0,0\nBRDA:6,0,1,1\nDA:7,0\nDA:8,1\nLF:4\nLH:"
                    "3\nend_of_record\n");
}

static void test_html(Run *run, G_GNUC_UNUSED const void *data) {
    static const char *const present[] = {
        "<h1>A test fails without the change</h1>",
        "3 of 5 executable lines",
        "without it</span></p><pre>ERROR:  &lt;b&gt;",
        "`n &lt; 3` becomes `false`",
        "1 of 2 branches",
        "a person must confirm",
        "<tr class=removed><td><td>-<td>    n = 0;<td>\n",
        "<tr class=added><td>4<td>+<td>    int unused;<td>not executable",
        "<tr class=startup><td>5<td>",
        "if (n &lt; 3)<td><a href='#mind_b_2j-case-1'>case 1</a> \u00B7 in existing tests",
        "Missed: got as far as line 6, and goes on only if n &lt; 3 is true",
        "case 2</a> \u00B7 <b>newly tested</b>",
        "id='mind_b_2j-case-2'",
        "href='./sql/mind%20conf.sql'",
        "a real regression test",
        "<tr class=context><td>9<td> <td>    return n;<td>\n<tr class=context><td>10<td>",
        "Not found in the tree: <code>absent.c:1",
        "SELECT &apos;&lt;/pre&gt;&lt;i&gt;",
        "signal 11",
    };
    static const char *const absent[] = {"<script", "<corpus>", "\033", "http:", "https:", "src="};
    const char *page = folder_read(&run->folder, "report.html");
    g_assert_true(g_utf8_validate(page, -1, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(present); i++)
        ASSERT_HOLDS(page, present[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(absent); i++)
        g_assert_null(strstr(page, absent[i]));
}

/* A run without a tree or a context has less to say. */
static void test_bare(Run *run, G_GNUC_UNUSED const void *data) {
    run->report.tree = NULL;
    LIST_FOREACH (change, run->report.changes)
        change->context = NULL;
    g_assert_true(cover_report_write(&run->report, run->folder.root, &(Error){0}));
    ASSERT_HOLDS(folder_read(&run->folder, "report.html"), "<td>7<td> <td>n = 7;<td>missed");
    ASSERT_HOLDS(folder_read(&run->folder, "report.json"), "\"functions\": 0");
}

static void test_terminal(Run *run, G_GNUC_UNUSED const void *data) {
    g_autofree char *text = NULL;
    size_t size = 0;
    Screen screen = {open_memstream(&text, &size), run->folder.arena};
    show_explanation(&screen, run->report.changes.items->change,
                     run->report.changes.items->context);
    show_cover_summary(&screen, &run->report, "out");
    fclose(screen.stream);
    g_assert_cmpstr(
        text, ==,
        "mind_b_2j: Mind <b>& \\x1b[2J\n"
        "5 targets in 1 group\n"
        "\n"
        "src/backend/x.c:4-8 (other)\n"
        "  in size, lines 3-10\n"
        "    about: Sizes.\n"
        "    from:  no entry point that could be traced\n"
        "  >      4  int unused;  [not executable]\n"
        "  >      5  n++;\n"
        "  >      6  if (n < 3)\n"
        "         6  when n < 3 is true:\n"
        "  >      7    n = 7;\n"
        "  >      8  n--;\n"
        "\n"
        "A test fails without the change\n"
        "  out/sql/mind.sql: an error is raised\n"
        "The tests notice 0 of 1 mutant of the changed lines\n"
        "          not at src/backend/x.c:6: `n < 3` becomes `false`\n"
        "3 of 5 executable lines executed, and 1 of 2 branches\n"
        "      2 reached by a test (the existing tests miss 1)\n"
        "      1 executed by start-up alone\n"
        "      2 missed\n"
        "          src/backend/x.c:7: got as far as line 6, and goes on only if n < 3 is true\n"
        "          src/backend/x.c:7: its function ran, but did not come this far\n"
        "      1 more not executable\n"
        "      1 more not found in the tree\n"
        "2 tests, 2 cases, 3 statements\n"
        "Warning: no <corpus>\n"
        "SQL crashed the server: out/findings/1.sql\n"
        "The expected output records what the server did: confirm that it is right.\n"
        "Patch for the suites: out/tests.patch\n"
        "Report: out/report.html\n");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add("/report/json", Run, NULL, set_up, test_json, tear_down);
    g_test_add("/report/lcov", Run, NULL, set_up, test_lcov, tear_down);
    g_test_add("/report/html", Run, NULL, set_up, test_html, tear_down);
    g_test_add("/report/bare", Run, NULL, set_up, test_bare, tear_down);
    g_test_add("/report/terminal", Run, NULL, set_up, test_terminal, tear_down);
    return g_test_run();
}
