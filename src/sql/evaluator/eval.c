#include "base/language.h"
#include "sql/evaluator/evaluator.h"
#include "sql/evaluator/script.h"

/* Counts, not times, so that an answer is the same on every machine. The 720 orders of six tied
 * rows in a window are within the alternatives. */
enum { MAX_STEPS = 3000000, MAX_ALTERNATIVES = 800 };

/* Of a double; the rounding errors of a query's few operations lie beyond them. */
enum { CLEAN_DIGITS = 13 };

static const char HIDDEN_DIGITS[] =
    N_("the result depends on the last digits of a quotient or a real");

static void release(void *object) {
    Evaluator *evaluator = object;
    g_array_unref(evaluator->choices);
    g_free((void *)evaluator->current);
    g_free(evaluator->memos);
    arena_free(evaluator->lasting);
}

Evaluator *evaluator_new(const Schema *schema) {
    Evaluator *evaluator = ARENA_MAKE(schema->arena, Evaluator, .schema = schema,
                                      .choices = g_array_new(false, false, sizeof(Choice)));
    evaluator->lasting = arena_new();
    evaluator->nests = arena_new_table(evaluator->lasting, NULL, NULL);
    return arena_own(schema->arena, evaluator, release);
}

const Schema *evaluator_schema(const Evaluator *evaluator) {
    return evaluator->schema;
}

int64_t evaluator_steps(const Evaluator *evaluator) {
    return evaluator->steps;
}

unsigned evaluator_settings_read(const Evaluator *evaluator) {
    return evaluator->settings_read;
}

Collation evaluator_collation(Evaluator *evaluator, const Database *database, Collation collation) {
    if (collation_is_setting(collation))
        evaluator->settings_read |= SETTING_COLLATION;
    collation = collation_resolve(collation, database->settings.collation->collation);
    if (collation_is_available(collation))
        return collation;
    eval_stop(evaluator, EVAL_UNSURE, N_("the collation is not modelled, or needs ICU"));
    return COLLATION_BINARY;
}

Collation eval_collation(Evaluator *evaluator, Collation collation) {
    return collation == COLLATION_BINARY
               ? collation
               : evaluator_collation(evaluator, evaluator->database, collation);
}

void eval_stop(Evaluator *evaluator, EvalStatus status, const char *problem) {
    if (evaluator->status != EVAL_DONE)
        return;
    evaluator->status = status;
    evaluator->problem = problem;
}

bool eval_step(Evaluator *evaluator) {
    if (++evaluator->steps > evaluator->last_step)
        eval_stop(evaluator, EVAL_TOO_LARGE, N_("the query makes too many rows"));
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

Value eval_rounded(Evaluator *evaluator, Value value) {
    if (value.kind != VALUE_REAL || !evaluator->schema->lenient)
        return value;
    double clean = real_to_digits(value.real, CLEAN_DIGITS);
    if (clean != value.real)
        evaluator->doubts |= DOUBT_ROUNDING;
    return evaluator->keeping & DOUBT_ROUNDING ? value_real(clean) : value;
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
    evaluator->failures = (Failures){0};
    evaluator->choices->len = evaluator->next_choice = 0;
}

static const bool *find_ties(Evaluator *evaluator, const Query *query, Rows rows) {
    bool *tied = ARENA_ARRAY(evaluator->arena, bool, rows.count + 1);
    for (int i = 1; i < rows.count; i++)
        tied[i] = compare_by_keys(evaluator, rows.items[i - 1][0] + query->width,
                                  rows.items[i][0] + query->width, query->order) == 0;
    return tied;
}

/* The record as a client shows it, and without MySQL's hidden digits. */
static Value *shown_row(Evaluator *evaluator, const Query *query, const Value *record) {
    const Dialect *dialect = evaluator->schema->dialect;
    Value *row = (Value *)record;
    for (int i = 0; dialect->typing != TYPING_AFFINITY && i < query->width; i++) {
        const Type *type = &rel_output(query->root).items[i]->type;
        if (row[i].hidden || type_has_own_form(dialect, type)) {
            row = row != record
                      ? row
                      : arena_copy(evaluator->arena, record, sizeof(Value) * (size_t)query->width);
            row[i] = type_show(evaluator->arena, dialect, type, value_settle(row[i]));
        }
    }
    return row;
}

/* The first caveat that holds decides. */
static const Caveat *find_caveat(Evaluator *evaluator, const Write *write) {
    const Caveat *caveat =
        LIST_FIND(each, write->caveats, eval_rel(evaluator, each->rows).count > 0);
    if (caveat && !caveat->sqlstate)
        eval_stop(evaluator, EVAL_UNSURE, caveat->message);
    return caveat;
}

static void note_changes(Evaluator *evaluator, const Write *write, Result *result) {
    Arena *arena = evaluator->arena;
    const Schema *schema = evaluator->schema;
    result->is_of_write = true;
    LIST_FOREACH (contents, write->contents) {
        const Table *table = contents->table;
        Rows rows = eval_rel(evaluator, contents->rows);
        RowList after = {0};
        LIST_FOREACH (row, rows)
            LIST_PUSH(arena, &after, (Value *)(*row)[0]);
        if (evaluator->status != EVAL_DONE)
            return;
        result_note_table(
            arena, result, table_full_name(arena, table),
            table_show(arena, schema, table, database_rows(evaluator->database, table)).rows,
            table_show(arena, schema, table, after));
    }
}

/* With no query, the result has one empty row if the operator has any. */
static Result run_once(Evaluator *evaluator, const Rel *rel, const Query *query) {
    evaluator->run++;
    evaluator->next_choice = evaluator->draws = 0;
    const Caveat *caveat = query && query->write ? find_caveat(evaluator, query->write) : NULL;
    if (caveat)
        return (Result){query->width, query->names, .failure = {caveat->sqlstate, caveat->message}};
    Rows rows = !query && rel_filters_product(rel) ? eval_product(evaluator, rel, true)
                                                   : eval_rel(evaluator, rel);
    if (!query)
        return (Result){.rows = {ARENA_NEW(evaluator->arena, Value *), rows.count > 0}};
    Result result = {query->width, query->names};
    LIST_FOREACH (row, rows)
        LIST_PUSH(evaluator->arena, &result.rows, shown_row(evaluator, query, (*row)[0]));
    if (query->order_shows && evaluator->status == EVAL_DONE)
        result.tied = find_ties(evaluator, query, rows);
    if (query->write)
        note_changes(evaluator, query->write, &result);
    return result;
}

/* Whether they allow just the same lists of rows. */
static bool are_alike(const Result *a, const Result *b) {
    return a->tied && b->tied ? result_keeps_order(a, b) && result_keeps_order(b, a)
                              : result_equal(a, b, COMPARE_BAG);
}

/* After a run that met an error: the failure if the result needs the value, else unsure. */
static Result settle_failure(Evaluator *evaluator, const Rel *rel, const Query *query,
                             const Result *first) {
    Failures failures = evaluator->failures;
    bool needed = result_fails(first);
    while (!needed && ++evaluator->stand_in < STAND_IN_COUNT) {
        Result other = run_once(evaluator, rel, query);
        needed = evaluator->status == EVAL_DONE &&
                 !result_equal(first, &other, first->tied ? COMPARE_LIST : COMPARE_BAG);
    }
    evaluator->stand_in = STAND_IN_NULL;
    evaluator->failures = failures;
    /* The error may come of refreshing the view, before the query runs. */
    bool has_snapshot =
        LIST_ANY(view, evaluator->schema->views, view->used && view->syntax->materialized);
    if (!needed || has_snapshot)
        eval_stop(evaluator, EVAL_UNSURE,
                  N_("whether an error is raised depends on the query plan"));
    return (Result){first->width, first->names,
                    .failure = {error_sqlstate(failures.code), _(failures.message)}};
}

/* Follows the current path of choices, and again for each other reading of the doubts on it. */
static Result run(Evaluator *evaluator, const Rel *rel, const Query *query) {
    evaluator->doubts = 0;
    evaluator->failures = (Failures){0};
    Result result = run_once(evaluator, rel, query);
    if (evaluator->failures.count > 0)
        return settle_failure(evaluator, rel, query, &result);
    for (unsigned kept = 1; evaluator->doubts && kept <= ALL_DOUBTS; kept++) {
        if (kept & ~evaluator->doubts)
            continue;
        evaluator->keeping = kept;
        Result other = run_once(evaluator, rel, query);
        if (evaluator->failures.count > 0 || !are_alike(&result, &other))
            eval_stop(evaluator, EVAL_UNSURE, HIDDEN_DIGITS);
    }
    evaluator->keeping = 0;
    return result;
}

bool outcome_may_agree(const Outcome *outcome, const Result *result, Comparison comparison) {
    return LIST_ANY(allowed, outcome->results, result_equal(allowed, result, comparison));
}

bool outcome_allows(const Outcome *outcome, const Result *result, Comparison comparison) {
    return comparison == COMPARE_LIST
               ? LIST_ANY(allowed, outcome->results, result_keeps_order(allowed, result))
               : outcome_may_agree(outcome, result, comparison);
}

Outcome eval_query(Evaluator *evaluator, Arena *arena, const Database *database,
                   const Query *query) {
    Outcome outcome = {0};
    start(evaluator, arena, database);
    int runs = 0;
    do {
        Result result = run(evaluator, query->root, query);
        if (++runs > MAX_ALTERNATIVES)
            eval_stop(evaluator, EVAL_TOO_LARGE, N_("SQL leaves too many choices to the engine"));
        if (runs > 1 && result_fails(&result) != result_fails(outcome.results.items))
            eval_stop(evaluator, EVAL_UNSURE, N_("whether an error is raised depends on a choice"));
        if (evaluator->status == EVAL_DONE &&
            !LIST_ANY(known, outcome.results, are_alike(known, &result)))
            LIST_PUSH(arena, &outcome.results, result);
    } while (evaluator->status == EVAL_DONE && choices_advance(evaluator));
    if (evaluator->failures.count > 0)
        eval_stop(evaluator, EVAL_FAILS, evaluator->failures.message);
    else if (outcome.results.count > 0 && result_fails(outcome.results.items))
        eval_stop(evaluator, EVAL_FAILS, outcome.results.items[0].failure.message);
    else
        eval_early(evaluator, query->early);
    outcome.status = evaluator->status;
    outcome.problem = evaluator->problem;
    outcome.culprit = evaluator->failures.culprit;
    outcome.failure = evaluator->failures.code;
    return outcome;
}

EvalStatus eval_first(Evaluator *evaluator, Arena *arena, const Database *database,
                      const Query *query, Result *result, bool *had_choice) {
    start(evaluator, arena, database);
    *result = run(evaluator, query->root, query);
    *had_choice = evaluator->choices->len > 0 || query->early.count > 0;
    if (result_fails(result))
        eval_stop(evaluator, EVAL_FAILS, result->failure.message);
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

EvalStatus eval_on_row(Evaluator *evaluator, Arena *arena, const Database *database,
                       const Table *table, const Value *row, const Expr *expr, Value *value) {
    if (expr->kind == EXPR_COLUMN) {
        *value = row[expr->column];
        return EVAL_DONE;
    }
    start(evaluator, arena, database);
    evaluator->current[table->row->id] = row;
    evaluator->doubts = 0;
    evaluator->stores = true;
    *value = value_settle(eval_expr(evaluator, expr));
    evaluator->stores = false;
    if (evaluator->failures.count > 0)
        eval_stop(evaluator, EVAL_FAILS, evaluator->failures.message);
    if (evaluator->doubts)
        eval_stop(evaluator, EVAL_UNSURE, HIDDEN_DIGITS);
    return evaluator->status;
}
