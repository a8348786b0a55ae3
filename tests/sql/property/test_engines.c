/*
 * The evaluator must allow what real engines return for invented queries, and for the corners
 * of each dialect that are written down in queries/.
 *
 * For a longer run give `-m thorough`, or set SQLATTEST_SCHEMAS. SQLATTEST_SEED moves the start,
 * and SQLATTEST_ENGINE takes the place of the engine, as in sqlite:LIBRARY for a newer SQLite.
 * With --verbose it lists the queries that the binder or the engine refused.
 */
#include "reason/querygen/invent.h"
#include "sql/property/known_bugs.h"
#include "sql/property/trial.h"

enum { QUERIES_A_SCHEMA = 20, DATABASES_A_SCHEMA = 8, DATABASES_A_FILE = 60 };

typedef struct {
    const char *kind; /* for trial_open_engine */
    int schemas;
} Target;

static uint64_t number_from(const char *variable, uint64_t otherwise) {
    const char *text = g_getenv(variable);
    return text ? g_ascii_strtoull(text, NULL, 10) : otherwise;
}

static void report(const Findings *findings, const char *kind) {
    Tally tally = findings->tally;
    int explained = 0;
    LIST_FOREACH (found, findings->disagreements) {
        if (known_bug_explains(findings->engine, found->sql)) {
            explained++;
            continue;
        }
        g_test_message("disagreement:\n%s", found->report);
        g_test_fail();
    }
    g_test_message("%s: %d %s queries, %d modelled, %d accepted, %d with rows, %d disagree (%d by "
                   "known bugs); %d results compared, %d of them errors, %d undecided",
                   engine_version(findings->engine), tally.queries, kind, tally.modelled,
                   tally.accepted, tally.with_rows, findings->disagreements.count, explained,
                   tally.compared, tally.failed, tally.undecided);
    g_assert_cmpint(tally.unloadable, ==, 0);
    g_assert_cmpint(explained, <=, tally.queries / 50);
    g_assert_cmpint(tally.with_rows, >=, tally.accepted * 6 / 10);
    g_assert_cmpint(tally.undecided, <=, tally.compared / 10);
}

static void try_invented(Engine *engine, uint64_t first_seed, uint64_t schemas) {
    g_autoptr(Arena) arena = arena_new();
    Findings findings = {arena, engine};
    const EngineTraits *traits = engine_traits(engine);
    InventOptions options = {engine_dialect(engine), traits->partial_indexes,
                             traits->expression_indexes};
    for (uint64_t seed = first_seed; seed < first_seed + schemas; seed++) {
        g_autoptr(Arena) scratch = arena_new();
        Inventor *inventor = inventor_new(scratch, options, seed);
        TextList queries = {0};
        for (int i = 0; i < QUERIES_A_SCHEMA; i++)
            LIST_PUSH(scratch, &queries, inventor_query(inventor));
        trial_run(&findings, inventor_schema(inventor), queries, DATABASES_A_SCHEMA, seed);
    }
    report(&findings, "invented");
    g_assert_cmpint(findings.tally.accepted, >=, findings.tally.queries * 85 / 100);
}

/* The file has a schema, an empty line, and then a query on each line that is no comment. */
static void try_written(Engine *engine, const char *topic, uint64_t seed) {
    g_autoptr(Arena) arena = arena_new();
    const char *name = arena_printf(arena, "%s%s.sql", engine_dialect(engine)->name, topic);
    g_autofree char *text = NULL;
    g_assert_true(
        g_file_get_contents(g_test_get_filename(G_TEST_DIST, "queries", name, NULL), &text, 0, 0));
    g_auto(GStrv) parts = g_strsplit(text, "\n\n", 2);
    g_auto(GStrv) lines = g_strsplit(parts[1], "\n", -1);
    TextList queries = {0};
    for (char **line = lines; *line; line++)
        if (**line && !g_str_has_prefix(*line, "--"))
            LIST_PUSH(arena, &queries, *line);
    Findings findings = {arena, engine};
    trial_run(&findings, arena_printf(arena, "%s\n", parts[0]), queries, DATABASES_A_FILE, seed);
    report(&findings, "written");
    g_assert_cmpint(findings.tally.accepted, ==, queries.count);
}

static void test_agreement(gconstpointer data) {
    const Target *target = data;
    g_autoptr(TestServer) server = NULL;
    g_autoptr(Engine) engine = trial_open_engine(target->kind, &server);
    uint64_t seed = number_from("SQLATTEST_SEED", 0);
    uint64_t schemas = (uint64_t)target->schemas * (g_test_thorough() ? 20 : 1);
    known_bugs_check(engine);
    try_invented(engine, seed, number_from("SQLATTEST_SCHEMAS", schemas));
    try_written(engine, "", seed);
    try_written(engine, "_values", seed);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/property/sqlite", &(Target){"sqlite", 40}, test_agreement);
    g_test_add_data_func("/property/postgres", &(Target){"postgres", 15}, test_agreement);
    g_test_add_data_func("/property/linguistic", &(Target){"postgres en-US", 5}, test_agreement);
    g_test_add_data_func("/property/mariadb", &(Target){"mariadb", 15}, test_agreement);
    return g_test_run();
}
