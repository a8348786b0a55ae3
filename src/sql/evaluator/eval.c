#include "sql/evaluator/evaluator.h"

/* Counts, not times, so that an answer is the same on every machine. The 720 orders of six tied
 * rows are within the alternatives. */
enum { MAX_STEPS = 3000000, MAX_ALTERNATIVES = 800 };

static const char HIDDEN_DIGITS[] = "the result depends on digits of a quotient that MySQL hides";

static void release(void *object) {
    Evaluator *evaluator = object;
    g_array_unref(evaluator->choices);
    g_free((void *)evaluator->current);
    g_free(evaluator->memos);
}

Evaluator *evaluator_new(const Schema *schema) {
    Evaluator *evaluator = ARENA_MAKE(schema->arena, Evaluator, .schema = schema,
                                      .choices = g_array_new(false, false, sizeof(Choice)));
    return arena_own(schema->arena, evaluator, release);
}

const Schema *evaluator_schema(const Evaluator *evaluator) {
    return evaluator->schema;
}

int64_t evaluator_steps(const Evaluator *evaluator) {
    return evaluator->steps;
}

void eval_stop(Evaluator *evaluator, EvalStatus status, const char *problem) {
    if (evaluator->status != EVAL_DONE)
        return;
    evaluator->status = status;
    evaluator->problem = problem;
}

bool eval_step(Evaluator *evaluator) {
    if (++evaluator->steps > evaluator->last_step)
        eval_stop(evaluator, EVAL_TOO_LARGE, "the query makes too many rows");
    return evaluator->status == EVAL_DONE;
}

Value eval_doubtful(Evaluator *evaluator, Value value, Doubt doubt) {
    if (!value.hidden)
        return value;
    Value settled = value_settle(value);
    if (value_compare(value, settled, COLLATION_BINARY) == 0)
        return settled;
    evaluator->doubts |= doubt;
    return evaluator->keeping & doubt ? value : settled;
}

void eval_load(Evaluator *evaluator, const Rel *rel, Row row) {
    for (int i = 0; i < rel->sources.count; i++)
        evaluator->current[rel->sources.items[i]->id] = row ? row[i] : NULL;
}

Row row_extended(Evaluator *evaluator, const Rel *rel, Row base, const Value *record) {
    int own = rel->sources.count - 1;
    Row row = ARENA_ARRAY(evaluator->arena, const Value *, own + 1);
    for (int i = 0; base && i < own; i++)
        row[i] = base[i];
    row[own] = record;
    return row;
}

static void start(Evaluator *evaluator, Arena *arena, const Database *database) {
    int needed = evaluator->schema->rel_count;
    if (needed > evaluator->capacity) {
        g_free((void *)evaluator->current);
        g_free(evaluator->memos);
        evaluator->capacity = needed * 2;
        evaluator->current = g_new0(const Value *, evaluator->capacity);
        evaluator->memos = g_new0(Memo, evaluator->capacity);
    }
    evaluator->arena = arena;
    evaluator->database = database;
    evaluator->last_step = evaluator->steps + MAX_STEPS;
    evaluator->status = EVAL_DONE;
    evaluator->problem = NULL;
    evaluator->choices->len = 0;
}

/* With no query, the result has one empty row if the operator has any. */
static Result run_once(Evaluator *evaluator, const Rel *rel, const Query *query) {
    evaluator->run++;
    evaluator->next_choice = 0;
    Rows rows = eval_rel(evaluator, rel);
    if (!query)
        return (Result){.rows = {ARENA_NEW(evaluator->arena, Value *), rows.count > 0}};
    Result result = {query->width, query->names};
    LIST_FOREACH (row, rows) {
        Value *values = (Value *)(*row)[0];
        for (int i = 0; evaluator->keeping && i < query->width; i++)
            values[i] = value_settle(values[i]);
        LIST_PUSH(evaluator->arena, &result.rows, values);
    }
    return result;
}

/* Follows the current path of choices, and again for each other reading of the doubts on it. */
static Result run(Evaluator *evaluator, const Rel *rel, const Query *query) {
    evaluator->doubts = 0;
    Result result = run_once(evaluator, rel, query);
    for (unsigned kept = 1; evaluator->doubts && kept <= ALL_DOUBTS; kept++) {
        if (kept & ~evaluator->doubts)
            continue;
        evaluator->keeping = kept;
        Result other = run_once(evaluator, rel, query);
        if (!result_equal(&result, &other, rel->order_shows ? COMPARE_LIST : COMPARE_BAG))
            eval_stop(evaluator, EVAL_UNSURE, HIDDEN_DIGITS);
    }
    evaluator->keeping = 0;
    return result;
}

bool outcome_allows(const Outcome *outcome, const Result *result, Comparison comparison) {
    return LIST_ANY(allowed, outcome->results, result_equal(allowed, result, comparison));
}

Outcome eval_query(Evaluator *evaluator, Arena *arena, const Database *database,
                   const Query *query) {
    Comparison comparison = query->root->order_shows ? COMPARE_LIST : COMPARE_BAG;
    Outcome outcome = {0};
    start(evaluator, arena, database);
    int runs = 0;
    do {
        Result result = run(evaluator, query->root, query);
        if (++runs > MAX_ALTERNATIVES)
            eval_stop(evaluator, EVAL_TOO_LARGE, "SQL leaves too many choices to the engine");
        if (evaluator->status == EVAL_DONE && !outcome_allows(&outcome, &result, comparison))
            LIST_PUSH(arena, &outcome.results, result);
    } while (evaluator->status == EVAL_DONE && choices_advance(evaluator));
    outcome.status = evaluator->status;
    outcome.problem = evaluator->problem;
    return outcome;
}

EvalStatus eval_first(Evaluator *evaluator, Arena *arena, const Database *database,
                      const Query *query, Result *result, bool *had_choice) {
    start(evaluator, arena, database);
    *result = run(evaluator, query->root, query);
    *had_choice = evaluator->choices->len > 0;
    return evaluator->status;
}

bool eval_has_row(Evaluator *evaluator, Arena *arena, const Database *database, const Rel *rel) {
    start(evaluator, arena, database);
    int runs = 0;
    do {
        if (run(evaluator, rel, NULL).rows.count == 0 || evaluator->status != EVAL_DONE ||
            ++runs > MAX_ALTERNATIVES)
            return false;
    } while (choices_advance(evaluator));
    return true;
}

EvalStatus eval_on_row(Evaluator *evaluator, Arena *arena, const Table *table, const Value *row,
                       const Expr *expr, Value *value) {
    if (expr->kind == EXPR_COLUMN) {
        *value = row[expr->column];
        return EVAL_DONE;
    }
    start(evaluator, arena, NULL);
    evaluator->current[table->row->id] = row;
    evaluator->doubts = 0;
    *value = value_settle(eval_expr(evaluator, expr));
    if (evaluator->doubts)
        eval_stop(evaluator, EVAL_UNSURE, HIDDEN_DIGITS);
    return evaluator->status;
}
