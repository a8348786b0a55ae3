/* Tests that fail without a change, the patch that posts them, and the ways to work towards them.
 */
#include "base/json.h"
#include "runs.h"
#include "scripted.h"

static void test_posting(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    put(fixture, "corpus/" CORPUS_TEST,
        "SELECT abs(1);\nCREATE TABLE onek (a int);\nINSERT INTO onek VALUES (-41);\nSELECT abs(a) "
        "FROM onek;\n");
    run(fixture, 0, COVER, "--budget 0 -o out");
    ASSERT_HAS(fixture->output,
               "A test fails without the change\n  out/sql/abs.sql: the result differs\n");
    ASSERT_HAS(get(fixture, "out/sql/abs.sql"),
               "-- Case 1. Without the change, the result differs.");
    ASSERT_HAS(get(fixture, "out/report.json"), "\"placed_in\": \"" CORPUS_TEST "\"");
    const char *patch = get(fixture, "out/tests.patch");
    ASSERT_HAS(patch, "+++ b/" CORPUS_TEST "\n");
    ASSERT_HAS(patch, "\n+CREATE TABLE abs_tbl (a int);\n");
    ASSERT_HAS(patch, "\n+NOTICE:  mined\n");
    run_in_jail(fixture,
                "mkdir -p src/test/regress && cp -r " JAIL_TREE "/src/test/regress/sql " JAIL_TREE
                "/src/test/regress/expected src/test/regress && "
                "patch -p1 <" JAIL_CORPUS "/tests.patch && " PG_REGRESS
                " --inputdir=src/test/regress comments || cat regression.diffs no-file");
}

static void test_mutants(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    put(fixture, "corpus/" CORPUS_TEST, "SELECT abs(-1);\n");
    run(fixture, 0, COVER, "--budget 0 -o out");
    ASSERT_HAS(fixture->output,
               "No test was found that fails without the change\nThe tests notice 4 of 12 mutants");
    ASSERT_HAS(fixture->output, "`arg1 == -41` becomes `false`");
    g_assert_null(strstr(fixture->output, "becomes `true`"));
}

static void test_untested(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    run(fixture, 1, COVER, "--untested");
    ASSERT_HAS(fixture->output,
               arena_printf(fixture->arena, PATCHED_FILE ":%d: not executed: abort();\n",
                            postgres_line(LINE_CRASH)));
    ASSERT_HAS(fixture->output, "1 of 2 branches not taken: if (arg1 == 90210)\n");
    ASSERT_HAS(fixture->output,
               "The existing tests execute 5 of 8 executable lines, and 4 of 8 branches.\n");
    run(fixture, 0, COVER, "--untested --min-covered 62");
    run(fixture, 1, COVER, "--untested --min-covered 63");
    run(fixture, 2, COVER, "--min-covered 63 -o out");
}

static void test_model(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    g_autoptr(Scripted) server = scripted_start(
        "[{`when`: `without the commit than with it`, `text`: `<sql>SELECT abs(5);</sql>`},"
        " {`when`: `It does the same without the commit.`, `text`: `<sql>SELECT "
        "abs(7654321);</sql>`}]");
    run(fixture, 0, COVER,
        arena_printf(fixture->arena,
                     "--model-only --endpoint %s --model scripted --rounds 1 -o out",
                     server->endpoint));
    ASSERT_HAS(fixture->output, "SELECT abs(7654321);\n  with:    NOTICE:  told\n");
}

/* The answers come in the order of the calls, which are a tool's name and its arguments. */
static json_t *call_tools(Fixture *fixture, const char *const calls[][2], int count) {
    Arena *arena = fixture->arena;
    const char *messages = "";
    for (int i = 0; i < count; i++)
        messages = arena_printf(arena,
                                "%s{\"jsonrpc\": \"2.0\", \"id\": %d, \"method\": \"tools/call\", "
                                "\"params\": {\"name\": \"%s\", \"arguments\": %s}}\n",
                                messages, i, calls[i][0], calls[i][1]);
    put(fixture, "calls", messages);
    run(fixture, 0, COVER, "--mcp -o out <calls >answers");
    json_t *results = arena_own_json(arena, json_array());
    g_auto(GStrv) lines = g_strsplit(get(fixture, "answers"), "\n", -1);
    for (char **line = lines; **line; line++)
        json_array_append(
            results, json_object_get(arena_own_json(arena, json_loads(*line, 0, NULL)), "result"));
    return results;
}

static const char *answer(const json_t *results, size_t index) {
    return member_text(
        json_array_get(json_object_get(json_array_get(results, index), "content"), 0), "text");
}

static void test_assistant(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    Arena *arena = fixture->arena;
    const char *place = arena_printf(arena, PATCHED_FILE ":%d", postgres_line(LINE_FOR_MODEL));
    const char *const calls[][2] = {
        {"list_targets", "{}"},
        {"explain_target", arena_printf(arena, "{\"target\": \"%s\"}", place)},
        {"try_sql", "{\"sql\": \"SELECT abs(90210);\"}"},
        {"keep_case", "{\"sql\": \"SELECT 1;\"}"},
        {"keep_case", "{\"sql\": \"CREATE VIEW v AS SELECT abs(7654321), 'unneeded'; TABLE v;\"}"},
        {"try_sql", "{\"sql\": \"COPY (SELECT 1) TO PROGRAM 'true';\"}"},
    };
    const json_t *results = call_tools(fixture, calls, G_N_ELEMENTS(calls));
    ASSERT_HAS(answer(results, 0),
               arena_printf(arena,
                            "{\"target\":\"%s\",\"code\":\"elog(NOTICE, "
                            "\\\"told\\\");\",\"function\":\"int4abs\",\"in_suite\":null}",
                            place));
    ASSERT_HAS(answer(results, 1), "\"condition\":\"arg1 - 7000000L == 654321\"");
    ASSERT_HAS(answer(results, 2),
               "\"difference\":{\"kind\":\"rows\",\"statement\":\"SELECT abs(90210);\"");
    ASSERT_HAS(answer(results, 2), "goes on only if arg1 - 7000000L == 654321 is true");
    ASSERT_HAS(answer(results, 3), "reaches no changed line");
    g_assert_true(member_is_true(json_array_get(results, 3), "isError"));
    ASSERT_HAS(answer(results, 4), "\"commits_with_failing_test\":1");
    ASSERT_HAS(get(fixture, "out/sql/abs.sql"),
               "CREATE VIEW abs_view AS SELECT abs(7654321), 'unneeded';\nTABLE abs_view;\nDROP "
               "VIEW abs_view CASCADE;\n");
    ASSERT_HAS(answer(results, 5), "refused");
}

static const char *const EXTENSION[][2] = {
    {"Makefile", "EXTENSION = halve\nMODULE_big = halve\nOBJS = src/halve.o\nDATA = halve--1.sql\n"
                 "REGRESS = $(patsubst test/sql/%.sql,%,$(wildcard test/sql/*.sql))\n"
                 "REGRESS_OPTS = --inputdir=test --load-extension=$(EXTENSION)\n"
                 "PG_CONFIG = pg_config\nPGXS := $(shell $(PG_CONFIG) --pgxs)\ninclude $(PGXS)\n"},
    {"halve.control", "default_version = '1'\nmodule_pathname = '$libdir/halve'\n"},
    {"halve--1.sql",
     "CREATE FUNCTION halve(int) RETURNS int STRICT LANGUAGE c AS 'MODULE_PATHNAME';\n"},
    {"src/halve.c",
     "#include \"postgres.h\"\n#include \"fmgr.h\"\nPG_MODULE_MAGIC;\nPG_FUNCTION_INFO_V1(halve);\n"
     "Datum\nhalve(PG_FUNCTION_ARGS)\n{\n\tPG_RETURN_INT32(PG_GETARG_INT32(0) >> 1);\n}\n"},
    {"test/sql/basic.sql", "SELECT 1 AS a \\gset\n"},
    {"test/expected/basic.out", "SELECT 1 AS a \\gset\n"},
};

/* No test calls the function. The search has no end but the difference, which negative odd numbers
 * show. */
static void test_extension(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    for (size_t i = 0; i < G_N_ELEMENTS(EXTENSION); i++)
        put(fixture, path_join(fixture->arena, "my extension", EXTENSION[i][0]), EXTENSION[i][1]);
    put(fixture, "round.patch",
        "--- a/src/halve.c\n+++ b/src/halve.c\n@@ -7,3 +7,3 @@\n {\n"
        "-\tPG_RETURN_INT32(PG_GETARG_INT32(0) >> 1);\n+\tPG_RETURN_INT32(PG_GETARG_INT32(0) / "
        "2);\n }\n");
    run(fixture, 0, "cover --source " TREE,
        "--extension 'my extension' --patch round.patch --sql-only --budget 100000 -o out");
    ASSERT_HAS(fixture->output, "A test fails without the change\n");
    ASSERT_HAS(get(fixture, "out/sql/round.sql"), "CREATE EXTENSION halve CASCADE;\n");
    ASSERT_HAS(get(fixture, "out/coverage.info"), "/my extension/src/halve.c\nDA:8,1\n");
    ASSERT_HAS(get(fixture, "out/tests.patch"), "+++ b/test/expected/basic.out\n");
    g_assert_null(strstr(get(fixture, "out/tests.patch"), "EXTENSION"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
#define ADD(name, test) g_test_add("/differences/" name, Fixture, NULL, set_up, test, tear_down)
    ADD("a case that fails without the patch is added to its file under new names", test_posting);
    ADD("with no difference, the tests are run on mutants", test_mutants);
    ADD("the lines that the suites miss are listed, against a threshold", test_untested);
    ADD("a model is asked for a difference until it gives one", test_model);
    ADD("an assistant lists, explains, tries and keeps", test_assistant);
    ADD("search finds a difference in an extension's function that no test calls", test_extension);
    return g_test_run();
}
