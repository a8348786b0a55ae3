/*
 * The evaluator's writes against real engines, through `check`, on invented schemas and statements.
 * SQLATTEST_SEED moves the start, -m thorough runs more, and SQLATTEST_ENGINE names another engine.
 */
#include "base/source.h"
#include "reason/check/check.h"
#include "reason/querygen/invent.h"
#include "sql/property/known_bugs.h"
#include "sql/property/trial.h"

enum { DATABASES_A_WRITE = 32, DATABASES_A_CORNER = 96 };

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

/* Those on which the evaluator was once wrong. It may be right now, or unsure. */
static const struct {
    unsigned dialects;
    const char *schema;
    const char *write;
} CORNERS[] = {
    {ANY_DIALECT, "CREATE TABLE t (a INT, b INT GENERATED ALWAYS AS (a - 1) STORED, UNIQUE (b))",
     "INSERT INTO t (a) VALUES (1)"},
    {SQLITE, "CREATE TABLE t (a INT PRIMARY KEY, b INT REFERENCES t (a) ON DELETE CASCADE)",
     "DELETE FROM t RETURNING a"},
    {SQLITE, "CREATE TABLE t (a INTEGER PRIMARY KEY CHECK (a IN (-2, -1, 1)), b INT)",
     "INSERT OR IGNORE INTO t VALUES (NULL, 0), (-1, 1)"},
    {SQLITE,
     "CREATE TABLE t (a INT PRIMARY KEY, b INT NOT NULL REFERENCES t (a) ON DELETE SET NULL)",
     "DELETE FROM t"},
    {SQLITE,
     "CREATE TABLE t (a INT, b INT, c INT, PRIMARY KEY (a, b),"
     " FOREIGN KEY (b, c) REFERENCES t (a, b) ON UPDATE CASCADE)",
     "UPDATE OR IGNORE t SET b = a"},
    {SQLITE, "CREATE TABLE t (id BIGSERIAL, a INT)", "INSERT INTO t (a) VALUES (1)"},
    {MYSQL, "CREATE TABLE t (a INT)", "INSERT INTO t VALUES (0), ((SELECT COUNT(*) FROM t AS x))"},
    {MYSQL,
     "CREATE TABLE t (a INT PRIMARY KEY); CREATE TABLE u (a INT, FOREIGN KEY (a) REFERENCES t (a))",
     "UPDATE IGNORE u SET a = 2"},
    {MYSQL, "CREATE TABLE t (a INT, b INT)",
     "UPDATE t SET b = 0, a = (SELECT COUNT(*) FROM t AS x WHERE t.b <> 0)"},
    {MYSQL, "CREATE TABLE t (a INT, b INT, PRIMARY KEY (a))",
     "INSERT INTO t (b) VALUES (1) ON DUPLICATE KEY UPDATE a = 1"},
};

static void try_write(Engine *engine, const char *schema, const char *write, uint64_t seed,
                      int databases, Counts *counts) {
    g_autoptr(Arena) arena = arena_new();
    Setup setup = {{{engine_dialect(engine), source_from_text(arena, "schema", schema),
                     source_from_text(arena, "write", write), engine}},
                   .seed = seed};
    CheckOptions how = {.databases = databases, .patience = 600};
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
        g_test_message("%s: %s", check.reason, write);
}

static void try_seed(Engine *engine, uint64_t seed, Counts *counts) {
    g_autoptr(Arena) arena = arena_new();
    const EngineTraits *traits = engine_traits(engine);
    InventOptions options = {engine_dialect(engine), traits->partial_indexes,
                             traits->expression_indexes, .wide = true};
    Inventor *inventor = inventor_new(arena, options, seed);
    try_write(engine, inventor_schema(inventor), inventor_write(inventor), seed, DATABASES_A_WRITE,
              counts);
}

static void test_agreement(gconstpointer data) {
    const Target *target = data;
    g_autoptr(TestServer) server = NULL;
    g_autoptr(Engine) engine = trial_open_engine(target->kind, &server);
    uint64_t first = g_ascii_strtoull(g_getenv("SQLATTEST_SEED") ?: "0", NULL, 10);
    int writes = target->writes * (g_test_thorough() ? 10 : 1);
    for (size_t i = 0; i < G_N_ELEMENTS(CORNERS); i++)
        if (CORNERS[i].dialects & engine_dialect(engine)->id)
            try_write(engine, CORNERS[i].schema, CORNERS[i].write, first, DATABASES_A_CORNER,
                      &(Counts){0});
    Counts counts = {0};
    for (int i = 0; i < writes; i++)
        try_seed(engine, first + (uint64_t)i, &counts);
    g_test_message("%s: %d of %d writes checked on %" G_GINT64_FORMAT
                   " databases, %" G_GINT64_FORMAT " undecided, %d wrong by known bugs",
                   engine_version(engine), counts.checked, writes, counts.compared,
                   counts.undecided, counts.explained);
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
