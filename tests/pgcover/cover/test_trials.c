/* Clusters, runners and mutations on a real server. */
#include "pgcover/cluster/variant.h"
#include "pgcover/corpus/profile.h"
#include "pgcover/fuzz/mutator.h"
#include "pgcover/harness/script.h"
#include "pgcover/harness/support.h"
#include "pgcover/harness/tap_runner.h"
#include "pgcover/trial/case_store.h"
#include "postgres.h"

enum { MINED, CRASH };

typedef struct {
    Arena *arena;
    TrialSetup setup;
    TrialRunner *runner;
    const char *incident;
} Fixture;

static void note_incident(void *context, ClusterOutcome outcome, const char *sql,
                          const char *detail) {
    Fixture *fixture = context;
    g_assert_cmpint(outcome, ==, CLUSTER_CRASHED);
    fixture->incident = arena_printf(fixture->arena, "%s%s", sql, detail);
}

static void set_up(Fixture *fixture, const void *build) {
    *fixture = (Fixture){arena_new(), {build, .on_incident = note_incident, .context = fixture}};
    const PatchLine lines[] = {LINE_MINED, LINE_CRASH};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        LIST_PUSH(fixture->arena, &fixture->setup.goals,
                  goal_new(fixture->arena, fixture->setup.build->map, NULL, PATCHED_FILE,
                           postgres_line(lines[i])));
    fixture->runner = trial_runner_new(&fixture->setup);
    /* A busy machine must not make a statement fail. */
    trial_runner_use_settings(fixture->runner, "statement_timeout = 0\nlock_timeout = 0\n");
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    trial_runner_free(fixture->runner);
    arena_free(fixture->arena);
}

static TrialResult attempt(Fixture *fixture, const char *script, TrialMode mode) {
    return trial_run(fixture->arena, fixture->runner, statements_of(fixture->arena, script), mode);
}

static void test_jail(Fixture *fixture, const void *build) {
    Error error = {0};
    g_autoptr(BuildWorkspace) workspace = build_workspace_open(build, NULL, &error);
    const char *script = arena_printf(fixture->arena,
                                      "test $(id -u) != 0 && test ! -e '%s' && test ! -w " JAIL_TREE
                                      " && touch own && "
                                      "test $(wc -l </proc/net/route) -le 1",
                                      postgres_tree());
    jail_run(&workspace->jail, script, (Deadline){0}, &error);
    g_assert_cmpstr(error.message, ==, "");
}

static void test_distances(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    for (TrialMode mode = TRIAL_EXACT; mode <= TRIAL_ROLLBACK; mode++) {
        g_assert_cmpint(attempt(fixture, "SELECT 1; SELECT abs(-41);", mode).distances[MINED], ==,
                        0);
        g_assert_cmpint(attempt(fixture, "SELECT 1; SELECT abs(-40);", mode).distances[MINED], ==,
                        1);
        g_assert_cmpint(attempt(fixture, "SELECT 1;", mode).distances[MINED], ==, FAR);
        TrialResult trial = attempt(fixture, "CREATE TABLE t (); SELECT 1 / 0; TABLE t;", mode);
        g_assert_cmpint(trial.failures, ==, 1);
        g_assert_cmpstr(trial.replies[1].sqlstate, ==, "22012");
        g_assert_true(attempt(fixture, "TABLE t;", mode).replies[0].failed);
    }
    g_assert_nonnull(attempt(fixture, "COPY (SELECT 1) TO PROGRAM 'true';", TRIAL_EXACT).refusal);
    TextList endless = {(const char *[]){"COPY pg_am FROM stdout;"}, 1};
    g_assert_nonnull(trial_run(fixture->arena, fixture->runner, endless, TRIAL_EXACT).refusal);
}

static void test_crash(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    g_assert_false(
        attempt(fixture, "SELECT pg_terminate_backend(pg_backend_pid());", TRIAL_EXACT).ran);
    g_assert_null(fixture->incident);
    g_assert_false(attempt(fixture, "SELECT abs(-7654321); SELECT 2;", TRIAL_EXACT).ran);
    g_assert_true(
        g_str_has_prefix(fixture->incident, "SELECT abs(-7654321);\nwas terminated by signal 6"));
    g_assert_cmpint(attempt(fixture, "SELECT abs(-41);", TRIAL_EXACT).distances[MINED], ==, 0);
}

static void test_hang(Fixture *fixture, const void *build) {
    Error error = {0};
    g_autoptr(Cluster) cluster = cluster_open(build, &(ClusterOptions){0}, &error);
    g_assert_cmpint(cluster_send(fixture->arena, cluster, "SELECT pg_sleep(1000);", 0.3).outcome,
                    ==, CLUSTER_HUNG);
    g_assert_true(cluster_restart(cluster, &error));
    g_assert_cmpint(cluster_send(fixture->arena, cluster, "VALUES (1), (2);", 600).rows, ==, 2);
}

/* Each proposal, and the case that it becomes. */
static const char *const CASES[][2] = {
    {"CREATE TABLE t (a int, b text); CREATE TABLE noise (); INSERT INTO t VALUES (1), (-41); "
     "SELECT b, abs(a) FROM t WHERE a < 9;",
     "CREATE TABLE t (a int); INSERT INTO t VALUES (-41); SELECT abs(a) FROM t; DROP TABLE t "
     "CASCADE;"},
    {"SELECT abs(-41) + pg_backend_pid();",
     "SELECT count(q::text) FROM (SELECT abs(-41) + pg_backend_pid()) AS q;"},
    {"SELECT abs(n) FROM generate_series(-41, -40) AS n;",
     "SELECT * FROM (SELECT abs(n) FROM generate_series(-41, -40) AS n) AS q ORDER BY q::text "
     "COLLATE \"C\";"},
    {"SELECT abs((SELECT -41)) + (SELECT 1);", "SELECT abs((-41)) + 1;"},
    {"CREATE TABLE t (a int);\nCOPY t FROM stdin WHERE a > abs(-41);\n1\n2\n\\.\n",
     "CREATE TABLE t (a int); COPY t FROM stdin WHERE a > abs(-41);\n\\. DROP TABLE t CASCADE;"},
    {"EXPLAIN SELECT abs(-41);", "EXPLAIN (COSTS OFF) SELECT abs(-41);"},
    {"SET my.n = -41; SELECT abs(current_setting('my.n')::int);",
     "SET my.n = -41; SELECT abs(current_setting('my.n')::int); DISCARD ALL;"},
    {"ALTER ROLE CURRENT_USER CONNECTION LIMIT 41; SELECT abs(-max(rolconnlimit)) FROM pg_roles;",
     "BEGIN; ALTER ROLE CURRENT_USER CONNECTION LIMIT 41; SELECT abs(-max(rolconnlimit)) FROM "
     "pg_roles; ROLLBACK;"},
};

static void test_cases(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    Arena *arena = fixture->arena;
    CaseAim aim = {{(int[]){MINED}, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        SqlCase finished = {0};
        g_assert_true(
            case_finish(arena, fixture->runner,
                        case_shrink(arena, fixture->runner, statements_of(arena, CASES[i][0]), aim),
                        aim, &finished));
        g_assert_cmpstr(text_list_join(arena, finished.statements, " "), ==, CASES[i][1]);
    }
}

static void test_cleanup(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    TemplateList templates = templates_built_in(fixture->arena);
    LIST_FOREACH (template, templates) {
        TrialResult trial =
            trial_run(fixture->arena, fixture->runner, template->statements, TRIAL_EXACT);
        for (int i = 0; i < template->statements.count; i++)
            if (trial.replies[i].failed)
                g_error("%s: %s", template->name, trial.replies[i].output);
        if (!trial.clean)
            g_error("%s leaves something behind", template->name);
    }
    g_assert_false(attempt(fixture, "GRANT SELECT ON pg_authid TO PUBLIC;", TRIAL_EXACT).clean);
    g_assert_true(attempt(fixture, "SELECT 1;", TRIAL_EXACT).clean);
}

static void test_mutants(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    enum { MUTANTS = 600 };
    Arena *arena = fixture->arena;
    FuzzDictionary *dict = dictionary_new(arena, fixture->runner, NULL);
    g_assert_nonnull(dict->grammar);
    g_assert_cmpint(grammar_parse(arena, dict->grammar, "SELECT 1 FROM;").phrases.count, ==, 0);
    g_assert_cmpstr(g_hash_table_lookup(dict->setting_of, "check_timezone"), ==, "TimeZone");
    TextList seed = statements_of(arena, "CREATE TABLE t (a int, b text); INSERT INTO t VALUES (1, "
                                         "'x'); SELECT a FROM t WHERE a NOT IN (2);");
    Mutator mutator = {arena, &(Random){1}, dict, ARENA_NEW(arena, GuardHints),
                       inventory_after(arena, fixture->runner, seed, TRIAL_EXACT)};
    g_assert_cmpstr(mutator.inventory.items[0].name, ==, "t");
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    int grammatical = 0;
    for (int i = 0; i < MUTANTS; i++) {
        TextList mutant = mutate(&mutator, seed);
        bool parses = true;
        LIST_FOREACH (statement, mutant)
            parses &= grammar_parse(arena, dict->grammar, *statement).phrases.count > 0;
        grammatical += parses;
        g_hash_table_add(distinct, text_list_join(arena, mutant, "\n"));
    }
    g_assert_cmpint(grammatical, >, MUTANTS * 8 / 10);
    g_assert_cmpint(g_hash_table_size(distinct), >, MUTANTS * 7 / 10);
}

/* Each ends in an error that the server's message is enough to mend. */
static void test_repairs(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    static const char *const FAULTY[] = {
        "SELECT nowhere FROM t;",
        "SELECT * FROM absent;",
        "SELECT u.a FROM t;",
        "SELECT a, count(*) FROM t;",
        "SELECT a FROM t WHERE a = b;",
        "SELECT a FROM t WHERE b;",
        "INSERT INTO t VALUES ('one');",
        "SELECT abs(1, 2);",
        "CREATE TABLE t (c int);",
        "GRANT ALL ON t TO regress_nobody;",
        "DROP TABLE t;",
        "UPDATE t SET c[1] = 1;",
    };
    enum { MOST_TRIES = 12 };
    Arena *arena = fixture->arena;
    TextList seed =
        statements_of(arena, "CREATE TABLE t (a int, b text); CREATE VIEW v AS TABLE t;");
    Mutator mutator = {arena, &(Random){1}, dictionary_new(arena, fixture->runner, NULL),
                       ARENA_NEW(arena, GuardHints),
                       inventory_after(arena, fixture->runner, seed, TRIAL_EXACT)};
    for (size_t i = 0; i < G_N_ELEMENTS(FAULTY); i++) {
        TextList faulty = statements_splice(arena, seed, seed.count, 0, FAULTY[i]);
        const Reply *error =
            &trial_run(arena, fixture->runner, faulty, TRIAL_ROLLBACK).replies[seed.count];
        g_assert_true(error->failed);
        bool mended = false;
        for (int tries = 0; tries < MOST_TRIES && !mended; tries++) {
            TextList repaired = mutator_repair(&mutator, faulty, seed.count, error->output);
            mended = repaired.count > 0 &&
                     trial_run(arena, fixture->runner, repaired, TRIAL_ROLLBACK).failures == 0;
        }
        if (!mended)
            g_error("not mended: %s", error->output);
    }
}

/* The same build twice: two servers that have lived through different things. */
static void test_no_false_difference(Fixture *fixture, const void *build) {
    static const char *const VARYING[] = {
        "SELECT now(), random();",           "CREATE TABLE t (); SELECT 't'::regclass::oid;",
        "EXPLAIN SELECT * FROM pg_class;",   "SELECT pg_backend_pid();",
        "PREPARE p AS SELECT 1; EXECUTE p;",
    };
    Arena *arena = fixture->arena;
    fixture->setup.comparisons = (ComparisonList){&(BuildComparison){"itself", build}, 1};
    CaseStore *store = case_store_new(arena, &fixture->setup, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(VARYING); i++) {
        attempt(fixture, "CREATE TABLE earlier (a text); ANALYZE pg_class;", TRIAL_EXACT);
        TrialResult trial = attempt(fixture, VARYING[i], TRIAL_EXACT);
        if (case_store_offer_difference(store, fixture->runner,
                                        &(Proposal){statements_of(arena, VARYING[i]), &trial},
                                        fixture->setup.comparisons.items))
            g_error("taken for a difference: %s", VARYING[i]);
    }
}

static bool offer(Fixture *fixture, CaseStore *store, int change, const char *script) {
    TrialResult trial = attempt(fixture, script, TRIAL_EXACT);
    return case_store_offer_difference(store, fixture->runner,
                                       &(Proposal){statements_of(fixture->arena, script), &trial},
                                       &fixture->setup.comparisons.items[change]);
}

/* Every case passes through the first change, and the second has the line that differs. */
static void test_shared_base(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    g_autoptr(Build) base = postgres_base_build();
    BuildComparison changes[] = {{"any", base}, {"cause", base, 1, {(int[]){MINED}, 1}}};
    fixture->setup.comparisons = (ComparisonList){changes, 2};
    CaseStore *store = case_store_new(fixture->arena, &fixture->setup, NULL, NULL);
    g_assert_true(offer(fixture, store, 0, "SELECT abs(-41);"));
    g_assert_cmpint(case_store_showing(store, &changes[1]), ==, SHOWN_WELL);
    g_assert_false(offer(fixture, store, 0, "SELECT 1; SELECT abs(-41);"));
    g_assert_cmpint(case_store_showing(store, &changes[0]), ==, SHOWN_NOT);
    g_assert_true(offer(fixture, store, 0, "SELECT abs(90210);"));
    g_assert_cmpint(case_store_showing(store, &changes[0]), ==, SHOWN_WELL);
    g_clear_pointer(&fixture->runner, trial_runner_free); /* it has a server of the base */
}

static void put(Arena *arena, const char *root, const char *name, const char *text) {
    g_assert_true(
        file_write(arena_printf(arena, "%s/" MAIN_SUITE "/%s", root, name), text, &(Error){0}));
}

static bool suite_reaches(Fixture *fixture, const char *root, ProfileDepth depth) {
    g_auto(CorpusProfile) profile = {0};
    g_assert_true(corpus_profile_run(fixture->arena, &fixture->setup,
                                     &(ProfileRequest){root, depth, ""}, &profile, &(Error){0}));
    return hit_index_has(profile.hits, fixture->setup.goals.items[MINED].sites);
}

/* No name shows that the second test needs the first. */
static void test_exact_profile(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    Arena *arena = fixture->arena;
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    put(arena, root, "parallel_schedule", "test: first\ntest: second\n");
    put(arena, root, "sql/first.sql",
        "DO $$ BEGIN EXECUTE reverse('a SA 14- TCELES SA neddih ELBAT ETAERC'); END $$;\n");
    put(arena, root, "sql/second.sql", "SELECT 1;\n");
    g_assert_false(suite_reaches(fixture, root, PROFILE_EXACT));
    put(arena, root, "sql/second.sql", "SELECT abs(a) FROM hidden;\n");
    g_assert_false(suite_reaches(fixture, root, PROFILE_THOROUGH));
    g_assert_true(suite_reaches(fixture, root, PROFILE_EXACT));
    folder_remove(root);
}

static const Build *variant_with(Fixture *fixture, const char *path, const char *addition,
                                 Error *error) {
    Arena *arena = fixture->arena;
    const Build *build = fixture->setup.build;
    const char *text = arena_printf(
        arena, "%s%s", file_read(arena, path_join(arena, build->tree, path)), addition);
    return variant_open(arena, build, (Overlay){&(OverlayFile){path, text, strlen(text)}, 1},
                        (Deadline){0}, error);
}

/* The second needs a seed of its own, and is made in the copy that the first has spoilt. */
static void test_variants(Fixture *fixture, G_GNUC_UNUSED const void *build) {
    Error error = {0};
    g_assert_null(variant_with(fixture, PATCHED_FILE, "no C\n", &error));
    g_assert_cmpint(error.kind, ==, ERROR_INPUT);
    error = (Error){0};
    BuildComparison comparison = {
        .build = variant_with(fixture, "src/backend/catalog/system_views.sql",
                              "\nCREATE VIEW pg_answer AS SELECT 42;\n", &error)};
    g_assert_cmpstr(error.message, ==, "");
    TextList statements = statements_of(fixture->arena, "SELECT abs(-41); TABLE pg_answer;");
    TrialResult trial = trial_run(fixture->arena, fixture->runner, statements, TRIAL_EXACT);
    Difference difference = trial_compare(fixture->arena, fixture->runner, &comparison, statements,
                                          &trial, TRIAL_EXACT);
    g_assert_cmpint(difference.kind, ==, DIFFERENCE_ERROR);
    g_assert_cmpint(difference.index, ==, 1);
    g_assert_nonnull(strstr(difference.without, " 42\n"));
}

static void test_scenario_with_folders(Fixture *fixture, const void *data) {
    const Build *build = data;
    g_autoptr(TapRunner) tap = tap_runner_open(build, NULL, &(Error){0});
    HarnessTest test = {TEST_TAP,
                        .text = scenario_print(fixture->arena, support_file("tablespace.pl"),
                                               build->major, (TextList){0}, (TextList){0})};
    TapResult result = tap_runner_run(fixture->arena, tap, &test, TAP_QUICK, (Deadline){0});
    if (!result.passed)
        g_error("%s", result.output);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autoptr(Build) build = postgres_build();
#define ADD(name, test) g_test_add("/lab/" name, Fixture, build, set_up, test, tear_down)
    ADD("a jail has no root, no network and none of the user's files", test_jail);
    ADD("each trial starts empty and is measured alone", test_distances);
    ADD("a crash is reported and the server replaced", test_crash);
    ADD("a hung server is restarted", test_hang);
    ADD("cases become small, steady and tidy", test_cases);
    ADD("each template runs and is swept up", test_cleanup);
    ADD("mutants are varied and mostly grammatical", test_mutants);
    ADD("errors about names and types are repaired", test_repairs);
    ADD("what varies by itself is no difference", test_no_false_difference);
    ADD("with one base, a difference counts once, for its likeliest cause", test_shared_base);
    ADD("a profile that was pieced together is not taken for exact", test_exact_profile);
    ADD("a variant has its own files and leaves the build alone", test_variants);
    ADD("a TAP script can give the server its folders", test_scenario_with_folders);
    return g_test_run();
}
