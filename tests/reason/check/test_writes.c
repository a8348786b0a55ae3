/*
 * The evaluator's writes against real engines, through `check`, on invented schemas and statements.
 * SQLATTEST_SEED moves the start, -m thorough runs more, and SQLATTEST_ENGINE names another engine.
 */
#include "base/source.h"
#include "reason/check/check.h"
#include "reason/querygen/invent.h"
#include "sql/property/known_bugs.h"
#include "sql/property/trial.h"

enum { DATABASES_A_WRITE = 32 };

typedef struct {
    const char *kind; /* for trial_open_engine */
    int writes;
} Target;

typedef struct {
    int checked;
    int explained; /* by a known bug of the engine */
    int64_t compared;
    int64_t undecided;
} Counts;

static void try_seed(Engine *engine, uint64_t seed, Counts *counts) {
    g_autoptr(Arena) arena = arena_new();
    const EngineTraits *traits = engine_traits(engine);
    InventOptions options = {engine_dialect(engine), traits->partial_indexes,
                             traits->expression_indexes, .wide = true};
    Inventor *inventor = inventor_new(arena, options, seed);
    const Source *schema = source_from_text(arena, "schema", inventor_schema(inventor));
    const Source *write = source_from_text(arena, "write", inventor_write(inventor));
    Setup setup = {{{options.dialect, schema, write, engine}}, .seed = seed};
    CheckOptions how = {.databases = DATABASES_A_WRITE, .patience = 600};
    Check check = {CHECK_UNKNOWN};
    Error error = {0};
    if (!check_run(arena, &setup, &how, &check, &error))
        check.reason = error.message;
    g_assert_cmpint(error.kind, !=, ERROR_SYSTEM);
    counts->checked += check.counts.compared > 0;
    counts->compared += check.counts.compared;
    counts->undecided += check.counts.undecided;
    if (check.finding && known_bug_explains(engine, check.finding->script))
        counts->explained++;
    else if (check.finding)
        g_test_fail_printf("a write has another outcome");
    if (check.finding)
        g_test_message("seed %" G_GUINT64_FORMAT ":\n%s", seed, check.finding->script);
    else if (check.reason && g_test_verbose())
        g_test_message("%s: %s", check.reason, write->text);
}

static void test_agreement(gconstpointer data) {
    const Target *target = data;
    g_autoptr(TestServer) server = NULL;
    g_autoptr(Engine) engine = trial_open_engine(target->kind, &server);
    uint64_t first = g_ascii_strtoull(g_getenv("SQLATTEST_SEED") ?: "0", NULL, 10);
    int writes = target->writes * (g_test_thorough() ? 10 : 1);
    Counts counts = {0};
    for (int i = 0; i < writes; i++)
        try_seed(engine, first + (uint64_t)i, &counts);
    g_test_message("%s: %d of %d writes checked on %" G_GINT64_FORMAT " databases, %" G_GINT64_FORMAT
                   " undecided, %d wrong by known bugs",
                   engine_version(engine), counts.checked, writes, counts.compared, counts.undecided,
                   counts.explained);
    g_assert_cmpint(counts.checked, >=, writes * 2 / 3);
    g_assert_cmpint(counts.undecided, <=, counts.compared / 2);
    g_assert_cmpint(counts.explained, <=, writes / 25);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/writes/sqlite", &(Target){"sqlite", 300}, test_agreement);
    g_test_add_data_func("/writes/postgres", &(Target){"postgres", 50}, test_agreement);
    g_test_add_data_func("/writes/mariadb", &(Target){"mariadb", 50}, test_agreement);
    return g_test_run();
}
