/*
 * The encoding against the evaluator, on invented schemas, queries, writes and databases. The
 * evaluator is in turn tested against the engines. SQLATTEST_TEST_SEED picks other cases; -m
 * thorough runs more.
 */
#include "base/source.h"
#include "reason/gen/mutants.h"
#include "reason/querygen/invent.h"
#include "reason/workspace/workspace.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS = 2, DRAWS = 12, MUTANTS = 3 };

static const double PATIENCE_SECONDS = 3;

typedef struct {
    int queries;
    int proved; /* the encoding leaves the evaluator's result as the only one */
    int open;
    int mutants;
} Tally;

typedef struct {
    Arena *arena;
    Workspace *workspace;
    const Query *query;
    Database database;
} Trial;

static bool accept_all(G_GNUC_UNUSED Database *database, G_GNUC_UNUSED void *context) {
    return true;
}

static bool accept_none(G_GNUC_UNUSED Database *database, G_GNUC_UNUSED void *context) {
    return false;
}

static Query query_of_result(Schema *schema, const Result *result) {
    Rel *values = rel_attach(schema, rel_new(schema, REL_VALUES), NULL, NULL);
    for (int i = 0; i < result->width; i++)
        rel_add_column(schema, values, expr_constant(schema, value_null()));
    LIST_FOREACH (row, result->rows) {
        ExprList exprs = {0};
        for (int i = 0; i < result->width; i++)
            LIST_PUSH(schema->arena, &exprs, expr_constant(schema, (*row)[i]));
        LIST_PUSH(schema->arena, &values->rows, exprs);
    }
    return (Query){.root = values, .width = result->width};
}

static Answer ask(const Trial *trial, Seek seek, const Query *other, bool on_database, bool learn) {
    Question question = {seek,
                         MAX(1, database_height(&trial->database)),
                         NULL,
                         trial->query,
                         other,
                         COMPARE_BAG,
                         .strict = true,
                         .accept = learn ? accept_none : accept_all,
                         .given = on_database ? &trial->database : NULL};
    return workspace_ask(trial->workspace, trial->arena, &question,
                         deadline_after(PATIENCE_SECONDS, NULL));
}

static void fail(const Trial *trial, const char *fault, const char *detail) {
    Example example = workspace_example(trial->workspace, trial->arena, &trial->database);
    g_printerr("%s\n%s%s%s;\n%s\n\n", fault, trial->workspace->schema->catalog->source->text,
               example.inserts, trial->query->sql, detail);
    g_test_fail();
}

/* The proof's arithmetic is exact, so it says nothing of a result that was rounded or is huge. */
static bool is_exact(Arena *arena, const Result *result) {
    LIST_FOREACH (row, result->rows)
        for (int i = 0; i < result->width; i++)
            if (value_is_number((*row)[i]) && (strlen(value_show(arena, (*row)[i])) > 12 ||
                                               ((*row)[i].kind != VALUE_INTEGER &&
                                                fmod(value_to_double((*row)[i]) * 64, 1) != 0)))
                return false;
    return true;
}

static bool has_equal_spellings(const Trial *trial) {
    const Schema *schema = trial->workspace->schema;
    return schema->dialect->id == MYSQL || strstr(schema->catalog->source->text, "COLLATE") ||
           strstr(trial->query->sql, "COLLATE") ||
           (schema->dialect->id == POSTGRES && strstr(schema->catalog->source->text, " CHAR("));
}

static void check_result(const Trial *trial, const Outcome *outcome, Tally *tally) {
    Schema *schema = trial->workspace->schema;
    Result *result = &outcome->results.items[0];
    Query expected = query_of_result(schema, result);
    json_auto_t *json = result_to_json(result);
    g_autofree char *shown = json_dumps(json, 0);
    if (outcome->results.count > 1) {
        tally->open++;
        if (!has_equal_spellings(trial) &&
            (ask(trial, SEEK_CHOICE, &expected, true, false).status == SOLVE_IMPOSSIBLE ||
             ask(trial, SEEK_ANY_DIFFERENCE, &expected, true, false).status == SOLVE_IMPOSSIBLE))
            fail(trial, "an open result is encoded as settled", shown);
        return;
    }
    Answer answer = ask(trial, SEEK_SURE_DIFFERENCE, &expected, true, true);
    tally->proved += answer.status == SOLVE_IMPOSSIBLE;
    if (answer.status == SOLVE_IMPOSSIBLE) {
        /* That proves nothing if the encoding has no room for the database at all. */
        LIST_PUSH(trial->arena, &result->rows, ARENA_ARRAY(trial->arena, Value, result->width));
        Query longer = query_of_result(schema, result);
        if (ask(trial, SEEK_ANY_DIFFERENCE, &longer, true, true).status == SOLVE_IMPOSSIBLE)
            fail(trial, "the encoding rules out a valid database", shown);
    } else if (answer.exact && is_exact(trial->arena, result)) {
        fail(trial, "the encoding gives another result", shown);
    }
}

static void check_mutants(const Trial *trial, const Outcome *outcome, Tally *tally) {
    MutantList mutants = mutants_of(trial->workspace->schema, trial->query);
    for (int i = 0, checked = 0; i < mutants.count && checked < MUTANTS; i++) {
        const Mutant *mutant = &mutants.items[i * 7 % mutants.count];
        Outcome other =
            eval_query(trial->workspace->evaluator, trial->arena, &trial->database, mutant->query);
        if (other.status != EVAL_DONE || other.results.count != 1 ||
            !is_exact(trial->arena, &other.results.items[0]) ||
            outcome_allows(outcome, &other.results.items[0], COMPARE_BAG))
            continue;
        checked++;
        tally->mutants++;
        if (ask(trial, SEEK_ANY_DIFFERENCE, mutant->query, false, false).status == SOLVE_IMPOSSIBLE)
            fail(trial, "a false proof", mutant->query->sql);
    }
}

/* Prefers a database on which the query has many rows. */
static Outcome draw_database(Trial *trial) {
    Outcome best = {0};
    for (int i = 0; i < DRAWS; i++) {
        Database database = {0};
        if (!generator_draw(trial->workspace->generator, trial->arena, ROWS + i % 2, &database) ||
            database_height(&database) > ROWS + 1)
            continue;
        Outcome outcome =
            eval_query(trial->workspace->evaluator, trial->arena, &database, trial->query);
        if (outcome.status == EVAL_DONE &&
            (!best.results.count ||
             outcome.results.items[0].rows.count > best.results.items[0].rows.count)) {
            best = outcome;
            trial->database = database;
        }
    }
    return best;
}

/* NULL if what is invented is not modelled. */
static Workspace *invent(Arena *arena, const Dialect *dialect, uint64_t seed, bool writes) {
    bool has_indexes = dialect->id != MYSQL;
    Inventor *inventor = inventor_new(
        arena, (InventOptions){dialect, has_indexes, has_indexes, .wide = writes}, seed);
    const Source *schema = source_from_text(arena, "schema", inventor_schema(inventor));
    const char *sql = (writes ? inventor_write : inventor_query)(inventor);
    Setup setup = {{{dialect, schema, source_from_text(arena, "query", sql)}},
                   .seed = seed,
                   .takes_writes = writes};
    g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
    return workspace && workspace->modelled ? g_steal_pointer(&workspace) : NULL;
}

static void check_query(Arena *arena, Workspace *workspace, Tally *tally) {
    Trial trial = {arena, workspace, workspace->subjects[0].query};
    Outcome outcome = draw_database(&trial);
    if (outcome.results.count == 0)
        return;
    tally->queries++;
    if (outcome.results.count == 1 && is_exact(arena, &outcome.results.items[0]))
        check_mutants(&trial, &outcome, tally);
    check_result(&trial, &outcome, tally);
}

static void try_query(const Dialect *dialect, uint64_t seed, Tally *tally) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace = invent(arena, dialect, seed, false);
    if (workspace)
        check_query(arena, workspace, tally);
}

static bool has_fresh_value(const Result *result) {
    return LIST_ANY(row, result->rows, ARRAY_ANY(cell, *row, result->width, value_is_fresh(*cell)));
}

/* One of a write's plans, as if it were a query. */
static void check_plan(const Trial *write, Rel *rows, ExprList columns, Tally *tally) {
    Trial trial = *write;
    Query query = {.sql = write->query->sql,
                   .root = rel_project(write->workspace->schema, rows, columns),
                   .width = columns.count};
    trial.query = &query;
    Outcome outcome = eval_query(trial.workspace->evaluator, trial.arena, &trial.database, &query);
    if (outcome.status != EVAL_DONE || has_fresh_value(&outcome.results.items[0]))
        return;
    tally->queries++;
    check_result(&trial, &outcome, tally);
}

/* Prefers a database that the write changes, or for every third seed one on which it is refused. */
static Outcome draw_for_write(Trial *trial, bool wants_refusal) {
    Outcome last = {0};
    for (int i = 0; i < DRAWS; i++) {
        Database database = {0};
        if (!generator_draw(trial->workspace->generator, trial->arena, ROWS, &database) ||
            database_height(&database) > ROWS + 1)
            continue;
        Outcome outcome =
            eval_query(trial->workspace->evaluator, trial->arena, &database, trial->query);
        if (outcome.results.count != 1 || outcome.status > EVAL_FAILS || outcome.culprit)
            continue;
        last = outcome;
        trial->database = database;
        if (wants_refusal ? outcome.status == EVAL_FAILS
                          : outcome.results.items[0].changes.count > 0)
            break;
    }
    return last;
}

static void try_write(const Dialect *dialect, uint64_t seed, Tally *tally) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace = invent(arena, dialect, seed, true);
    if (!workspace)
        return;
    Trial trial = {arena, workspace, workspace->subjects[0].query};
    Outcome outcome = draw_for_write(&trial, seed % 3 == 0);
    if (outcome.results.count == 0)
        return;
    const Write *write = trial.query->write;
    Expr *one = expr_constant(workspace->schema, value_integer(1));
    LIST_FOREACH (caveat, write->caveats)
        check_plan(&trial, caveat->rows, (ExprList){&one, 1}, tally);
    LIST_FOREACH (contents, write->contents)
        if (outcome.status == EVAL_DONE)
            check_plan(&trial, contents->rows,
                       (ExprList){contents->rows->columns.items, contents->table->columns.count},
                       tally);
    check_mutants(&trial, &outcome, tally);
}

static void try_seeds(const char *name, void (*try_seed)(const Dialect *, uint64_t, Tally *),
                      int count) {
    const char *chosen = g_getenv("SQLATTEST_TEST_SEED");
    uint64_t first = chosen ? g_ascii_strtoull(chosen, NULL, 10) : 1;
    count *= g_test_thorough() ? 10 : 1;
    Tally tally = {0};
    for (int i = 0; i < count; i++)
        try_seed(dialect_find(name), first + (uint64_t)i, &tally);
    g_test_message("%d queries, %d proved, %d open, %d mutants", tally.queries, tally.proved,
                   tally.open, tally.mutants);
    g_assert_cmpint(tally.queries, >, count / 2);
    g_assert_cmpint(tally.proved, >, tally.queries / 2);
    g_assert_cmpint(tally.mutants, >, count / 4);
}

static void test_queries(const void *dialect) {
    try_seeds(dialect, try_query, 60);
}

static void test_writes(const void *dialect) {
    try_seeds(dialect, try_write, 40);
}

/* What is encoded of values that have parts, and of the clock. */
static void test_values(void) {
    static const char SCHEMA[] =
        "CREATE TYPE mood AS ENUM ('sad', 'ok');"
        "CREATE TABLE t (n int, ns int[], s text, e mood, doc jsonb, at timestamptz)";
    static const char *const QUERIES[] = {
        "SELECT n = ANY(ns), n <> ALL(ns), n = ANY(ns || ns || ns || 1) FROM t",
        "SELECT n FROM t WHERE n = ANY('{1,2,NULL,4,5}')",
        "SELECT n > ALL(ns) FROM t",
        "SELECT ns @> ARRAY[n], ns <@ '{1,2}', ns && (ns || ns || 3), array_length(ns, 1) FROM t",
        "SELECT x, place FROM t, unnest(ns) WITH ORDINALITY AS q (x, place)",
        "SELECT unnest(ns), generate_series(1, 2) FROM t",
        "SELECT n FROM t JOIN generate_series(2, 12, 2) AS g ON g = n * 2",
        "SELECT array_agg(n) FROM t",
        "SELECT e = (CASE WHEN n > 1 THEN 'ok' ELSE 'sad' END)::mood FROM t",
        "SELECT doc ->> 'a' FROM t WHERE doc ? 'a'",
        "SELECT n FROM t WHERE at < now() - interval '1 hour'",
    };
    enum { SEEDS = 3 };
    Tally tally = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(QUERIES) * SEEDS; i++) {
        g_autoptr(Arena) arena = arena_new();
        Setup setup = {{{dialect_get(POSTGRES), source_from_text(arena, "schema", SCHEMA),
                         source_from_text(arena, "query", QUERIES[i / SEEDS])}},
                       .seed = i};
        g_autoptr(Workspace) workspace = workspace_open(arena, &setup, &(Error){0});
        g_assert_true(workspace && workspace->modelled);
        check_query(arena, workspace, &tally);
    }
    g_test_message("%d queries, %d proved, %d open, %d mutants", tally.queries, tally.proved,
                   tally.open, tally.mutants);
    g_assert_cmpint(tally.proved, >, tally.queries / 2);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/encoding/sqlite", "sqlite", test_queries);
    g_test_add_data_func("/encoding/postgres", "postgres", test_queries);
    g_test_add_data_func("/encoding/mysql", "mysql", test_queries);
    g_test_add_func("/encoding/values", test_values);
    g_test_add_data_func("/encoding/writes/sqlite", "sqlite", test_writes);
    g_test_add_data_func("/encoding/writes/postgres", "postgres", test_writes);
    g_test_add_data_func("/encoding/writes/mysql", "mysql", test_writes);
    return g_test_run();
}
