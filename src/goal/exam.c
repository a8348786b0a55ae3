#include "goal/exam.h"

#include "base/source.h"
#include "eval/script.h"

#include <math.h>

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

struct Exam {
    const Target *target;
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

/* Each column that is right counts, even in the wrong place. */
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
} Entrant;

static void entrant_clear(Entrant *entrant) {
    evaluator_free(entrant->evaluator);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entrant, entrant_clear)

static bool has_plans(const Exam *exam) {
    return exam->workspace && exam->workspace->modelled;
}

/* The plan goes in a copy of the schema, which has only the tables that the databases have. */
static bool enter(Exam *exam, const char *sql, Entrant *entrant) {
    arena_clear(exam->scratch);
    entrant->sql = sql;
    if (!has_plans(exam))
        return data_prepare(exam->target->inquiry->sandbox, exam->scratch, sql).status == RUN_DONE;
    Schema *schema = arena_copy(exam->scratch, exam->workspace->schema, sizeof *schema);
    schema->arena = exam->scratch;
    schema->tables = exam->tables;
    Table parameters = schema->parameters ? *schema->parameters : (Table){0};
    Query *query = bind_source(schema, source_from_text(exam->scratch, "edit", sql), &(Error){0});
    if (schema->parameters && schema->parameters->columns.count != parameters.columns.count) {
        *schema->parameters = parameters;
        return false;
    }
    if (query && exam->target->comparison == COMPARE_LIST)
        query_show_order(schema, query);
    entrant->query = query;
    entrant->evaluator = evaluator_new(schema);
    return query != NULL;
}

/* SQLite decides where there is no plan, and where the evaluator is unsure. */
static Outcome outcome_of(const Exam *exam, Arena *arena, const Entrant *entrant, Test *test) {
    if (entrant->query) {
        Outcome outcome = eval_query(entrant->evaluator, arena, &test->database, entrant->query);
        if (outcome.status != EVAL_UNSURE || exam->target->inquiry->dialect->id != SQLITE)
            return outcome;
    }
    if (test->database.schema && !test->data)
        test->data = data_of_database(exam->arena, &test->database, &(Error){0});
    Deadline deadline = exam->deadline;
    Run run = {RUN_FAILED};
    if (test->data)
        run = data_run(test->data, arena, entrant->sql,
                       (RunLimits){deadline_within(deadline, RUN_SECONDS)});
    else if (!test->database.schema &&
             target_run(exam->target, arena, entrant->sql,
                        deadline_within(deadline, deadline_seconds_left(deadline) / 4),
                        &run.result))
        run.status = RUN_DONE;
    Outcome outcome = {run.status == RUN_DONE ? EVAL_DONE : EVAL_FAILS};
    LIST_PUSH(arena, &outcome.results, run.result);
    return outcome;
}

/* That of the query's worst result from the nearest right one. */
static int test_distance(const Exam *exam, const Entrant *entrant, Test *test) {
    Comparison comparison = exam->target->comparison;
    Outcome own = outcome_of(exam, exam->scratch, entrant, test);
    if (own.status != EVAL_DONE)
        return COST_OF_WRONG + COST_OF_ALL_WRONG;
    int worst = 0;
    for (int i = 0; i < own.results.count && (worst == 0 || i < MOST_CHOICES); i++) {
        const Result *result = &own.results.items[i];
        int nearest = outcome_allows(&test->right, result, comparison) ? 0 : INT_MAX;
        for (int j = 0; nearest > 0 && j < MIN(test->right.results.count, MOST_CHOICES); j++) {
            int distance =
                result_distance(exam->scratch, result, &test->right.results.items[j], comparison);
            nearest = MIN(nearest, distance);
        }
        worst = MAX(worst, nearest);
    }
    return worst;
}

int exam_distance(Exam *exam, const char *sql, int bound) {
    g_auto(Entrant) entrant = {0};
    if (!enter(exam, sql, &entrant))
        return DISTANCE_INVALID;
    int distance = 0;
    LIST_FOREACH (test, exam->tests)
        if ((distance += test_distance(exam, &entrant, test)) > bound)
            return DISTANCE_FAR;
    return distance;
}

static void promote(Exam *exam, Test *test) {
    LIST_PUSH(exam->arena, &exam->tests, *test);
    *test = exam->reserve.items[--exam->reserve.count];
}

bool exam_confirm(Exam *exam, const char *sql) {
    g_auto(Entrant) entrant = {0};
    if (!enter(exam, sql, &entrant))
        return false;
    LIST_FOREACH (test, exam->reserve) {
        if (!deadline_passed(exam->deadline) && test_distance(exam, &entrant, test) > 0) {
            promote(exam, test);
            return false;
        }
    }
    return true;
}

/* Setting the tests */

static bool add_test(Exam *exam, const Database *database, TestList *list) {
    Workspace *workspace = exam->workspace;
    Test test = {database_copy(exam->arena, database)};
    database_fill_idle(exam->arena, &test.database);
    const Subject *reference = &workspace->subjects[1];
    Entrant entrant = {reference->sql, has_plans(exam) ? reference->query : NULL,
                       workspace->evaluator};
    g_autoptr(Arena) arena = arena_new();
    Outcome right = outcome_of(exam, arena, &entrant, &test);
    if (right.status != EVAL_DONE) {
        data_close(test.data);
        return false;
    }
    LIST_FOREACH (result, right.results)
        LIST_PUSH(exam->arena, &test.right.results, result_copy(exam->arena, result));
    LIST_PUSH(exam->arena, list, test);
    return true;
}

void exam_add(Exam *exam, const Database *other) {
    if (!exam->workspace || !other->schema)
        return;
    const Schema *schema = exam->workspace->schema;
    Database database = generator_empty(exam->workspace->generator, exam->arena);
    for (int i = 0; i < schema->tables.count; i++) {
        const Table *own = schema->tables.items[i];
        const Table *theirs = other->schema->tables.items[i];
        if (own->slot >= 0 && theirs->slot >= 0)
            database.tables[own->slot] = database_rows(other, theirs);
    }
    add_test(exam, &database, &exam->tests);
}

/* Whether the goal's result is more than it is on empty tables, which come first. */
static bool is_lively(const Test *test, const Result *on_empty) {
    return !outcome_allows(&test->right, on_empty, COMPARE_BAG);
}

/* Half of the databases are variations of lively ones, as few random ones get through a join. */
static Result draw_reserve(Exam *exam) {
    Generator *generator = exam->workspace->generator;
    Database database = generator_empty(generator, exam->scratch);
    Result on_empty = add_test(exam, &database, &exam->tests)
                          ? exam->tests.items[0].right.results.items[0]
                          : (Result){0};
    IntList lively = {0};
    int draws = has_plans(exam) ? DRAWS : DRAWS_WITH_NO_PLAN;
    for (int turn = 0; turn < draws && !deadline_passed(exam->deadline); turn++) {
        arena_clear(exam->scratch);
        const Test *base = turn % 2 && lively.count > 0
                               ? &exam->reserve.items[lively.items[turn / 2 % lively.count]]
                               : NULL;
        bool drawn = base ? generator_vary(generator, exam->scratch, &base->database, &database)
                          : generator_next(generator, exam->scratch, turn, &database);
        if (drawn && database_size(&database) <= MOST_ROWS &&
            add_test(exam, &database, &exam->reserve) &&
            is_lively(&exam->reserve.items[exam->reserve.count - 1], &on_empty))
            LIST_PUSH(exam->arena, &lively, exam->reserve.count - 1);
    }
    return on_empty;
}

/* From the end, where the databases are larger and show more at once. */
static void choose_tests(Exam *exam, const Result *on_empty) {
    g_auto(Entrant) own = {0};
    if (!enter(exam, exam->target->inquiry->source->text, &own))
        return;
    int failing = 0;
    int passing = 0;
    for (int i = exam->reserve.count - 1; i >= 0 && !deadline_passed(exam->deadline); i--) {
        Test *test = &exam->reserve.items[i];
        if (test_distance(exam, &own, test) > 0
                ? failing++ < FAILING_TESTS
                : is_lively(test, on_empty) && passing++ < PASSING_TESTS)
            promote(exam, test);
    }
}

Exam *exam_new(const Target *target, Deadline deadline) {
    g_autoptr(Exam) exam = g_new0(Exam, 1);
    *exam = (Exam){target, deadline, arena_new(), arena_new()};
    if (!target->reference) {
        Test test = {0};
        LIST_PUSH(exam->arena, &test.right.results, *target->wanted);
        LIST_PUSH(exam->arena, &exam->tests, test);
        return g_steal_pointer(&exam);
    }
    Setup setup = target_setup(target, target->inquiry->source, deadline);
    exam->workspace = workspace_open(exam->arena, &setup, &(Error){0});
    if (!exam->workspace)
        return NULL;
    Schema *schema = exam->workspace->schema;
    LIST_FOREACH (table, schema->tables)
        if ((*table)->slot >= 0)
            LIST_PUSH(exam->arena, &exam->tables, *table);
    if (has_plans(exam) && target->comparison == COMPARE_LIST)
        query_show_order(schema, exam->workspace->subjects[1].query);
    Result on_empty = draw_reserve(exam);
    choose_tests(exam, &on_empty);
    return g_steal_pointer(&exam);
}

void exam_free(Exam *exam) {
    if (!exam)
        return;
    LIST_FOREACH (test, exam->tests)
        data_close(test->data);
    LIST_FOREACH (test, exam->reserve)
        data_close(test->data);
    workspace_close(exam->workspace);
    arena_free(exam->scratch);
    arena_free(exam->arena);
    g_free(exam);
}

const Schema *exam_schema(const Exam *exam) {
    return exam->workspace ? exam->workspace->schema : exam->target->inquiry->schema;
}
