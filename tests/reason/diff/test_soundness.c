/*
 * Wherever `diff` calls a query and a mutant of it the same, real engines must agree, on tall
 * tables and on extreme values. `diff` is not told of the engine, so its answer is for all
 * settings.
 *
 * SQLATTEST_SEED picks other cases, and `-m thorough` runs more.
 */
#include "base/source.h"
#include "reason/datagen/tall.h"
#include "reason/diff/diff.h"
#include "reason/gen/mutants.h"
#include "reason/querygen/invent.h"
#include "sql/property/known_bugs.h"
#include "sql/property/trial.h"

enum {
    PAIRS = 12, /* for each engine, that a short search cannot tell apart */
    MOST_SEEDS = 2000,
    SCREENING = 60, /* databases */
    DATABASES = 16, /* for each pair that is called the same */
    MOST_ROWS = 200 /* in a tall database, since joins multiply them */
};

static const double PATIENCE_SECONDS = 3, ENGINE_SECONDS = 20;

typedef struct {
    Engine *engine;
    int pairs;
    int same;
    int compared;
    int tall;
} Census;

static Verdict verdict_on(Setup setup, DiffOptions options) {
    g_autoptr(Arena) arena = arena_new();
    setup.deadline = deadline_after(PATIENCE_SECONDS, NULL);
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
    Diff diff = {VERDICT_DIFFER};
    if (workspace && workspace->modelled)
        g_assert_true(diff_run(workspace, &options, &diff, &(Error){0}));
    return diff.verdict;
}

static bool draw(Workspace *workspace, Arena *arena, int turn, Database *database) {
    Generator *generator = workspace->generator;
    Database small = {0};
    if (!generator_draw(generator, arena, 1 + turn % 3, &small))
        return false;
    if (turn % 2 == 0)
        return generator_extreme(generator, arena, &small, database);
    return database_heighten(workspace->domains, workspace->evaluator, generator_random(generator),
                             arena, &small, database) &&
           database_size(database) <= MOST_ROWS;
}

/* False if an engine gave no outcome, or raised an error that the outcome does not need. */
static bool run(const Subject *subject, Arena *arena, const Database *database, Result *result) {
    if (stage_outcome(subject->stage, arena, database, subject->sql,
                      deadline_after(ENGINE_SECONDS, NULL), result, &(Error){0}) != ENGINE_DONE)
        return false;
    return !result_fails(result) ||
           eval_query(subject->evaluator, arena, database, subject->query).status == EVAL_FAILS;
}

/* Order is compared where the evaluator sees no ties. */
static Comparison comparison_on(const Subject *model, Arena *arena, const Database *database) {
    Outcome outcome = eval_query(model->evaluator, arena, database, model->query);
    return model->sorts && outcome.results.count == 1 && !result_has_ties(outcome.results.items)
               ? COMPARE_LIST
               : COMPARE_BAG;
}

static bool engine_agrees(Workspace *workspace, Arena *arena, const Database *database,
                          Census *census) {
    const Subject *left = &workspace->subjects[0], *right = &workspace->subjects[1];
    Example example = workspace_example(workspace, arena, database);
    Error error = {0};
    stage_load(left->stage, workspace->evaluator, arena, &example.database,
               deadline_after(ENGINE_SECONDS, NULL), &error);
    g_assert_cmpstr(error.message, ==, "");
    Result results[2];
    if (!run(left, arena, &example.database, &results[0]) ||
        !run(right, arena, &example.database, &results[1]))
        return true;
    census->compared++;
    census->tall += database_height(database) > 10;
    if (result_equal(&results[0], &results[1], comparison_on(left, arena, database)))
        return true;
    g_test_message("called the same:\n%s%s%s;\n-- %s\n%s;\n-- %s",
                   workspace->schema->catalog->source->text, example.inserts, left->sql,
                   show_rows(arena, &results[0]), right->sql, show_rows(arena, &results[1]));
    return false;
}

static void confirm_on_engine(Setup setup, Census *census) {
    g_autoptr(Arena) arena = arena_new();
    g_assert_cmpint(engine_reset(census->engine, (Deadline){0}, &(Error){0}), ==, ENGINE_DONE);
    setup.sides[0].engine = census->engine;
    setup.seed = ~setup.seed;
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
    if (!workspace || !workspace->modelled)
        return;
    if (workspace->subjects[0].sorts)
        query_show_order(workspace->schema, workspace->subjects[0].query);
    for (int turn = 0; turn < DATABASES; turn++) {
        Database database = {0};
        if (draw(workspace, arena, turn, &database) &&
            !engine_agrees(workspace, arena, &database, census)) {
            g_test_fail();
            return;
        }
    }
}

static void try_seed(uint64_t seed, Census *census) {
    g_autoptr(Arena) arena = arena_new();
    const Dialect *dialect = engine_dialect(census->engine);
    Inventor *inventor = inventor_new(arena, (InventOptions){dialect}, seed);
    Setup setup = {{{dialect, source_from_text(arena, "schema", inventor_schema(inventor)),
                     source_from_text(arena, "left", inventor_query(inventor))}},
                   .seed = seed};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
    if (!workspace || !workspace->modelled ||
        known_bug_explains(census->engine, arena_printf(arena, "%s%s", setup.sides[0].schema->text,
                                                        setup.sides[0].query->text)))
        return;
    MutantList mutants = mutants_of(workspace->schema, workspace->subjects[0].query);
    if (mutants.count == 0)
        return;
    setup.sides[1].query =
        mutants.items[random_below(&(Random){seed}, mutants.count)].query->source;
    if (verdict_on(setup, (DiffOptions){.comparison = COMPARE_AUTO, .databases = SCREENING}) !=
        VERDICT_UNKNOWN)
        return;
    census->pairs++;
    if (verdict_on(setup, (DiffOptions){.comparison = COMPARE_AUTO}) != VERDICT_SAME)
        return;
    census->same++;
    confirm_on_engine(setup, census);
}

static void test_engine(const void *kind) {
    g_autoptr(TestServer) server = NULL;
    g_autoptr(Engine) engine = trial_open_engine(kind, &server);
    const char *chosen = g_getenv("SQLATTEST_SEED");
    uint64_t seed =
        g_str_hash(kind) % MOST_SEEDS + (chosen ? g_ascii_strtoull(chosen, NULL, 10) : 0);
    int pairs = PAIRS * (g_test_thorough() ? 20 : 1);
    Census census = {engine};
    for (int tried = 0; census.pairs < pairs && tried < MOST_SEEDS; tried++)
        try_seed(seed++, &census);
    g_test_message("%d pairs, %d the same; compared on %d databases, %d of them tall", census.pairs,
                   census.same, census.compared, census.tall);
    g_assert_cmpint(census.same, >=, pairs / 6);
    g_assert_cmpint(census.compared, >=, census.same * DATABASES / 4);
    g_assert_cmpint(census.tall, >, 0);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/soundness/sqlite", "sqlite", test_engine);
    g_test_add_data_func("/soundness/postgres", "postgres", test_engine);
    g_test_add_data_func("/soundness/linguistic", "postgres en-US", test_engine);
    g_test_add_data_func("/soundness/mariadb", "mariadb", test_engine);
    return g_test_run();
}
