#include "pgcover/harness/draft.h"
#include "pgcover/trial/statement.h"

static const char SPEC[] = "# A comment with a { brace and the word step.\n"
                           "setup\n{\n  CREATE TABLE a (i int);\n  CREATE TABLE b (i int);\n  "
                           "INSERT INTO b VALUES (1);\n}\n"
                           "teardown { DROP TABLE a, b; }\n"
                           "session s1\n"
                           "setup { BEGIN; }\n"
                           "step write { UPDATE a SET i = 1; } # why\n"
                           "step look {SELECT '#' FROM b;}\n"
                           "step c1 { COMMIT; }\n"
                           "session \"s2\"\n"
                           "step \"erase\" { DELETE FROM a; }\n"
                           "teardown { RESET ALL; }\n"
                           "session s3\n"
                           "step idle { SELECT 1; }\n";

static const char PERMUTATIONS[] =
    "permutation look idle c1\n"
    "permutation idle look write\n  erase(*, c1 notices 1) # waits\n c1\n";

static TestDraft draft_of(Arena *arena, const char *permutations) {
    TestDraft draft = {DRAFT_SPEC};
    g_assert_true(spec_parse(arena, arena_printf(arena, "%s%s", SPEC, permutations), &draft.spec));
    return draft;
}

static void test_reads_and_prints(void) {
    g_autoptr(Arena) arena = arena_new();
    Spec spec = draft_of(arena, PERMUTATIONS).spec;
    g_assert_cmpint(spec.sessions.count, ==, 3);
    g_assert_cmpstr(spec_step(&spec, "\"look\"")->sql, ==, "SELECT '#' FROM b;");
    g_assert_cmpint(spec_step(&spec, "erase(*)")->session, ==, 1);
    g_assert_cmpstr(spec.permutations.items[1], ==, "idle look write erase(*, c1 notices 1) c1");

    const char *printed = spec_print(arena, &spec);
    g_assert_true(spec_parse(arena, printed, &spec));
    g_assert_cmpstr(spec_print(arena, &spec), ==, printed);
}

static void test_refuses_what_is_no_spec(void) {
    static const char *const TEXTS[] = {
        "",
        "setup",
        "setup { SELECT 1; }",
        "session s step a { SELECT 1;",
        "session s step { SELECT 1; }",
        "session s step a {} permutation",
        "session s step a {} permutation b",
        "session s step a {} \"",
    };
    g_autoptr(Arena) arena = arena_new();
    Spec spec;
    for (size_t i = 0; i < G_N_ELEMENTS(TEXTS); i++)
        g_assert_false(spec_parse(arena, TEXTS[i], &spec));
}

/* Stands for a server on which the goal is reached when `erase` has to wait for `write`. */
static const char *erase_waits(void *context, const TestDraft *draft) {
    const char *text = spec_print(context, &draft->spec);
    if (!g_regex_match_simple("permutation.*write.*erase", text, 0, 0))
        return NULL;
    g_assert_true(g_regex_match_simple("permutation.*write.*erase.* c1", text, 0, 0));
    return draft->settings.count > 0 && text_list_has(draft->settings, "needed = on")
               ? ""
               : "ERROR: not set";
}

static void assert_shrinks(const char *permutations, const char *output, const char *last_line) {
    g_autoptr(Arena) arena = arena_new();
    TestDraft draft = draft_of(arena, permutations);
    draft.settings = (TextList){(const char *[]){"idle = on", "needed = on"}, 2};
    draft = draft_shrink(arena, &draft, output, erase_waits, arena, (Deadline){0});
    HarnessTest test = draft_test(arena, &draft, 13);
    g_assert_cmpstr(test.text, ==,
                    arena_printf(arena, "%s%s",
                                 "setup { CREATE TABLE a (i int); }\n"
                                 "teardown { DROP TABLE a; }\n\n"
                                 "session s1\n"
                                 "setup { BEGIN; }\n"
                                 "step write { UPDATE a SET i = 1; }\n"
                                 "step c1 { COMMIT; }\n\n"
                                 "session \"s2\"\n"
                                 "step \"erase\" { DELETE FROM a; }\n"
                                 "teardown { RESET ALL; }\n\n",
                                 last_line));
    g_assert_cmpstr(test.settings, ==, "needed = on\n");
    g_assert_cmpint(test.statements, ==, 7);
}

static void test_shrinks(void) {
    assert_shrinks(PERMUTATIONS, "", "permutation write erase(*, c1 notices 1) c1\n");
}

static void test_shrinks_without_permutations(void) {
    assert_shrinks("",
                   "starting permutation: erase write look c1 idle\nstep erase: ...\n\n"
                   "starting permutation: write look erase c1 idle\n",
                   "permutation write \"erase\" c1\n");
}

static void test_races(void) {
    g_autoptr(Arena) arena = arena_new();
    TestDraftList races =
        drafts_of_race(arena,
                       statements_of(arena, "BEGIN; CREATE TEMP TABLE t (k int); SET LOCAL jit = "
                                            "off; EXPLAIN (COSTS OFF) SELECT k FROM t;"),
                       "here");
    g_assert_cmpint(races.count, ==, 1);
    g_assert_cmpstr(spec_print(arena, &races.items[0].spec), ==,
                    "setup { CREATE TABLE t (k int); }\n"
                    "teardown { DROP TABLE IF EXISTS t CASCADE; }\n\n"
                    "session \"s1\"\n"
                    "setup { SET jit = off; }\n"
                    "step \"begin\" { BEGIN; }\n"
                    "step \"first\" { UPDATE t SET k = k; }\n"
                    "step \"commit\" { COMMIT; }\n\n"
                    "session \"s2\"\n"
                    "setup { SET jit = off; }\n"
                    "step \"second\" { SELECT k FROM t FOR UPDATE; }\n\n"
                    "permutation \"begin\" \"first\" \"second\" \"commit\"\n");
    g_assert_cmpint(
        drafts_of_race(arena, statements_of(arena, "CREATE TABLE t (k int); DELETE FROM t;"), "")
            .count,
        ==, 2);
    g_assert_cmpint(
        drafts_of_race(
            arena, statements_of(arena, "CREATE TABLE t (k int[]); INSERT INTO t VALUES ('{}');"),
            "")
            .count,
        ==, 0);
}

static void test_stored_form(void) {
    static const char VERSION_1[] =
        "{\"version\": 1, \"kind\": \"isolation\", \"text\": \"spec\", \"expected\": \"out\", "
        "\"origin\": \"mined\", \"source\": \"specs/a.spec\", \"statements\": 3}";
    g_autoptr(Arena) arena = arena_new();
    json_t *stored = json_loads(VERSION_1, 0, NULL);
    HarnessTest test;
    g_assert_true(harness_test_from_json(arena, stored, &test));
    g_assert_cmpint(test.kind, ==, TEST_ISOLATION);
    g_assert_cmpstr(test.expected, ==, "out");
    g_assert_null(test.settings);
    json_t *again = harness_test_to_json(&test);
    g_assert_true(json_equal(stored, again));

    json_object_set_new(stored, "version", json_integer(2));
    json_object_del(again, "expected");
    g_assert_false(harness_test_from_json(arena, stored, &test));
    g_assert_false(harness_test_from_json(arena, again, &test));
    json_decref(stored);
    json_decref(again);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/spec/reads-and-prints", test_reads_and_prints);
    g_test_add_func("/spec/refuses-what-is-no-spec", test_refuses_what_is_no_spec);
    g_test_add_func("/spec/shrinks", test_shrinks);
    g_test_add_func("/spec/shrinks-without-permutations", test_shrinks_without_permutations);
    g_test_add_func("/spec/races", test_races);
    g_test_add_func("/spec/stored-form", test_stored_form);
    return g_test_run();
}
