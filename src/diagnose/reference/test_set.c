#include "diagnose/reference/test_set.h"

#include "base/source.h"
#include "sql/evaluator/script.h"

#include <math.h>

/* Guesses. Every edit runs on the tests, so they are few; only a finalist runs on all draws. */
enum {
    DRAWS = 700,
    DRAWS_WITH_NO_PLAN = 160,
    MOST_ROWS = 14,
    FAILING_TESTS = 14, /* on which the user's query is wrong */
    PASSING_TESTS = 8,  /* on which it is right and the goal has rows */
    MOST_CHOICES = 6,   /* of a query's allowed results, that count */
    WIDEST_SHUFFLE = 8,

    /* What one wrong result costs: at least this, and up to this much more. */
    COST_OF_WRONG = 20,
    COST_OF_ALL_WRONG = 100,
};

/* For one query on one generated database, which only SQL that never ends can use up. */
static const double RUN_SECONDS = 0.2;

/* A test on the user's rows has no database. */
typedef struct {
    Database database;
    DataSet *data; /* the database in SQLite, once that is needed */
    Outcome right;
} Test;

typedef LIST(Test) TestList;

struct TestSet {
    const GoalTarget *target;
    Deadline deadline;
    Arena *arena;
    Arena *scratch; /* for the query at hand */
    Workspace *workspace;
    TableList tables; /* the used ones */
    TestList tests;
    TestList reserve;
};

/* How far one result is from another */

static int count_unmatched(Arena *arena, const Result *a, const Result *b) {
    const bool *unmatched = result_unmatched(arena, a, b, COMPARE_BAG);
    int count = 0;
    for (int i = 0; i < a->rows.count; i++)
        count += unmatched[i];
    /* Those of b follow from the sizes. */
    return 2 * count + b->rows.count - a->rows.count;
}

static Result *split_columns(Arena *arena, const Result *result) {
    Result *columns = ARENA_ARRAY(arena, Result, result->width);
    for (int i = 0; i < result->width; i++) {
        columns[i] = (Result){
            1, .rows = {ARENA_ARRAY(arena, Value *, result->rows.count), result->rows.count}};
        for (int r = 0; r < result->rows.count; r++)
            columns[i].rows.items[r] = result->rows.items[r] + i;
    }
    return columns;
}

/*
 * The share of unmatched values, in whole rows and column by column, so that an edit which gets one
 * more column right comes nearer. A column that is right in the wrong place costs a quarter.
 */
static int result_distance(Arena *arena, const Result *got, const Result *right,
                           Comparison comparison) {
    if (result_equal(got, right, comparison))
        return 0;
    int rows = got->rows.count + right->rows.count;
    const Result *own = split_columns(arena, got);
    const Result *wanted = split_columns(arena, right);
    double wrong = count_unmatched(arena, got, right) + rows * abs(got->width - right->width) / 2.0;
    for (int i = 0; i < right->width; i++) {
        double least = i < got->width ? count_unmatched(arena, &own[i], &wanted[i]) : rows;
        for (int j = 0; least > rows / 4.0 && j < MIN(got->width, WIDEST_SHUFFLE); j++)
            least = j == i ? least
                           : fmin(least, rows / 4.0 + count_unmatched(arena, &own[j], &wanted[i]));
        wrong += least;
    }
    return COST_OF_WRONG + (int)(COST_OF_ALL_WRONG * wrong / (MAX(rows, 1) * (right->width + 1.0)));
}

/* Running a query */

typedef struct {
    const char *sql;
    const Query *query; /* NULL where SQLite runs it */
    Evaluator *evaluator;
} Candidate;

static bool has_plans(const TestSet *set) {
    return set->workspace && set->workspace->modelled;
}

/* The plan goes in a copy of the schema, which has only the tables that the databases have. */
static bool prepare(TestSet *set, const char *sql, Candidate *candidate) {
    arena_clear(set->scratch);
    candidate->sql = sql;
    if (!has_plans(set))
        return data_prepare(set->target->analysis->sandbox, set->scratch, sql).status == RUN_DONE;
    Schema *schema = arena_copy(set->scratch, set->workspace->schema, sizeof *schema);
    schema->arena = set->scratch;
    schema->tables = set->tables;
    Table parameters = schema->parameters ? *schema->parameters : (Table){0};
    Query *query = bind_source(schema, source_from_text(set->scratch, "edit", sql), &(Error){0});
    if (schema->parameters && schema->parameters->columns.count != parameters.columns.count) {
        *schema->parameters = parameters;
        return false;
    }
    if (query && set->target->comparison == COMPARE_LIST)
        query_show_order(schema, query);
    candidate->query = query;
    candidate->evaluator = evaluator_new(schema);
    return query != NULL;
}

/* SQLite decides where there is no plan, and where the evaluator is unsure. */
static Outcome outcome_of(const TestSet *set, Arena *arena, const Candidate *candidate,
                          Test *test) {
    if (candidate->query) {
        Outcome outcome =
            eval_query(candidate->evaluator, arena, &test->database, candidate->query);
        if (outcome.status != EVAL_UNSURE ||
            !dialect_has(set->target->analysis->dialect, IS_EMBEDDED))
            return outcome;
    }
    if (test->database.schema && !test->data)
        test->data = data_of_database(set->arena, &test->database, NULL, &(Error){0});
    Deadline deadline = set->deadline;
    Run run = {RUN_FAILED};
    if (test->data)
        run = data_run(test->data, arena, candidate->sql,
                       (RunLimits){deadline_within(deadline, RUN_SECONDS)});
    else if (!test->database.schema &&
             target_run(set->target, arena, candidate->sql,
                        deadline_within(deadline, deadline_seconds_left(deadline) / 4),
                        &run.result))
        run.status = RUN_DONE;
    Outcome outcome = {run.status == RUN_DONE ? EVAL_DONE : EVAL_FAILS};
    LIST_PUSH(arena, &outcome.results, run.result);
    return outcome;
}

/* That of the query's worst result from the nearest right one. */
static int test_distance(const TestSet *set, const Candidate *candidate, Test *test) {
    Comparison comparison = set->target->comparison;
    Outcome own = outcome_of(set, set->scratch, candidate, test);
    if (own.status != EVAL_DONE)
        return COST_OF_WRONG + COST_OF_ALL_WRONG;
    /* The user's own sort is let off its ties. A new one had better break them as expected. */
    if (!set->target->reference && !outcome_allows(&test->right, own.results.items, comparison) &&
        expected_fits_ties(set->target, candidate->sql, own.results.items, set->deadline))
        return expected_same_sort(set->target, candidate->sql) ? 0 : DISTANCE_OF_TIES;
    int worst = 0;
    for (int i = 0; i < own.results.count && (worst == 0 || i < MOST_CHOICES); i++) {
        const Result *result = &own.results.items[i];
        int nearest = outcome_allows(&test->right, result, comparison) ? 0 : INT_MAX;
        for (int j = 0; nearest > 0 && j < MIN(test->right.results.count, MOST_CHOICES); j++) {
            int distance =
                result_distance(set->scratch, result, &test->right.results.items[j], comparison);
            nearest = MIN(nearest, distance);
        }
        worst = MAX(worst, nearest);
    }
    return worst;
}

int test_set_distance(TestSet *set, const char *sql, int bound) {
    Candidate candidate = {0};
    if (!prepare(set, sql, &candidate))
        return DISTANCE_INVALID;
    int distance = 0;
    LIST_FOREACH (test, set->tests)
        if ((distance += test_distance(set, &candidate, test)) > bound)
            return DISTANCE_FAR;
    return distance;
}

static void promote(TestSet *set, Test *test) {
    LIST_PUSH(set->arena, &set->tests, *test);
    *test = set->reserve.items[--set->reserve.count];
}

bool test_set_confirm(TestSet *set, const char *sql) {
    Candidate candidate = {0};
    if (!prepare(set, sql, &candidate))
        return false;
    LIST_FOREACH (test, set->reserve) {
        if (!deadline_passed(set->deadline) && test_distance(set, &candidate, test) > 0) {
            promote(set, test);
            return false;
        }
    }
    return true;
}

/* Setting the tests */

static bool add_test(TestSet *set, const Database *database, TestList *list) {
    Workspace *workspace = set->workspace;
    Test test = {database_copy(set->arena, database)};
    database_fill_idle(set->arena, &test.database);
    const Subject *reference = &workspace->subjects[1];
    Candidate candidate = {reference->sql, has_plans(set) ? reference->query : NULL,
                           workspace->evaluator};
    g_autoptr(Arena) arena = arena_new();
    Outcome right = outcome_of(set, arena, &candidate, &test);
    if (right.status != EVAL_DONE) {
        data_close(test.data);
        return false;
    }
    LIST_FOREACH (result, right.results)
        LIST_PUSH(set->arena, &test.right.results, result_copy(set->arena, result));
    LIST_PUSH(set->arena, list, test);
    return true;
}

void test_set_add(TestSet *set, const Database *other) {
    if (!set->workspace || !other->schema)
        return;
    const Schema *schema = set->workspace->schema;
    Database database = generator_empty(set->workspace->generator, set->arena);
    for (int i = 0; i < schema->tables.count; i++) {
        const Table *own = schema->tables.items[i];
        const Table *theirs = other->schema->tables.items[i];
        if (own->slot >= 0 && theirs->slot >= 0)
            database.tables[own->slot] = database_rows(other, theirs);
    }
    add_test(set, &database, &set->tests);
}

/* Whether the goal's result is more than it is on empty tables, which come first. */
static bool is_nontrivial(const Test *test, const Result *on_empty) {
    return !outcome_allows(&test->right, on_empty, COMPARE_BAG);
}

/* Half of the databases vary nontrivial ones, as few random ones get through a join. */
static Result draw_reserve(TestSet *set) {
    Generator *generator = set->workspace->generator;
    Database database = generator_empty(generator, set->scratch);
    Result on_empty = add_test(set, &database, &set->tests)
                          ? set->tests.items[0].right.results.items[0]
                          : (Result){0};
    IntList nontrivial = {0};
    int draws = has_plans(set) ? DRAWS : DRAWS_WITH_NO_PLAN;
    for (int turn = 0; turn < draws && !deadline_passed(set->deadline); turn++) {
        arena_clear(set->scratch);
        const Test *base = turn % 2 && nontrivial.count > 0
                               ? &set->reserve.items[nontrivial.items[turn / 2 % nontrivial.count]]
                               : NULL;
        bool drawn = base ? generator_vary(generator, set->scratch, &base->database, &database)
                          : generator_next(generator, set->scratch, turn, &database);
        if (drawn && database_size(&database) <= MOST_ROWS &&
            add_test(set, &database, &set->reserve) &&
            is_nontrivial(&set->reserve.items[set->reserve.count - 1], &on_empty))
            LIST_PUSH(set->arena, &nontrivial, set->reserve.count - 1);
    }
    return on_empty;
}

/* From the end, where the databases are larger and show more at once. */
static void choose_tests(TestSet *set, const Result *on_empty) {
    Candidate own = {0};
    if (!prepare(set, set->target->analysis->source->text, &own))
        return;
    int failing = 0;
    int passing = 0;
    for (int i = set->reserve.count - 1; i >= 0 && !deadline_passed(set->deadline); i--) {
        Test *test = &set->reserve.items[i];
        if (test_distance(set, &own, test) > 0
                ? failing++ < FAILING_TESTS
                : is_nontrivial(test, on_empty) && passing++ < PASSING_TESTS)
            promote(set, test);
    }
}

TestSet *test_set_new(const GoalTarget *target, Deadline deadline) {
    Arena *arena = arena_new();
    g_autoptr(TestSet) set = ARENA_MAKE(arena, TestSet, target, deadline, .arena = arena,
                                        .scratch = arena_new_child(arena));
    if (!target->reference) {
        Test test = {0};
        LIST_PUSH(set->arena, &test.right.results, *target->wanted);
        LIST_PUSH(set->arena, &set->tests, test);
        return g_steal_pointer(&set);
    }
    Setup setup = target_setup(target, target->analysis->source, deadline);
    /* Thousands of edits are tried, which no server is quick enough for. */
    setup.throwaways = NULL;
    set->workspace = workspace_open(set->arena, &setup, &(Error){0});
    if (!set->workspace)
        return NULL;
    Schema *schema = set->workspace->schema;
    LIST_FOREACH (table, schema->tables)
        if ((*table)->slot >= 0)
            LIST_PUSH(set->arena, &set->tables, *table);
    if (has_plans(set) && target->comparison == COMPARE_LIST)
        query_show_order(schema, set->workspace->subjects[1].query);
    Result on_empty = draw_reserve(set);
    choose_tests(set, &on_empty);
    return g_steal_pointer(&set);
}

void test_set_free(TestSet *set) {
    if (!set)
        return;
    LIST_FOREACH (test, set->tests)
        data_close(test->data);
    LIST_FOREACH (test, set->reserve)
        data_close(test->data);
    workspace_close(set->workspace);
    arena_free(set->arena);
}

const Schema *test_set_schema(const TestSet *set) {
    return set->workspace ? set->workspace->schema : set->target->analysis->schema;
}
