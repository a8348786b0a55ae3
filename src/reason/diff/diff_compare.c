/* What one database shows of two queries. */
#include "reason/diff/differ.h"
#include "sql/evaluator/script.h"

/* Twelve orders of the rows, each scanned both ways: every rotation of a table of up to twelve. */
enum { ROTATIONS = 12 };

/* One run of SQL that may never end. */
static const double RUN_SECONDS = 0.25;

/* Of one result of each query, whose ties may fall either way. */
static Likeness likeness_of(const Differ *differ, const Result *left, const Result *right) {
    if (differ->widths_differ && !result_fails(left) && !result_fails(right))
        return left->rows.count + right->rows.count > 0 ? LIKENESS_DIFFERENT : LIKENESS_SAME;
    if (!result_equal(left, right, differ->comparison))
        return LIKENESS_DIFFERENT;
    if (differ->comparison != COMPARE_LIST)
        return LIKENESS_SAME;
    const Result *model = differ->model ? right : left, *other = differ->model ? left : right;
    bool ties_are_free = differ->workspace->subjects[differ->model].sorts;
    return result_keeps_order(model, other) && (ties_are_free || !result_has_ties(model))
               ? LIKENESS_SAME
               : LIKENESS_OPEN;
}

static bool is_an_outcome(const Subject *subject, EvalStatus status) {
    return status == EVAL_DONE || (status == EVAL_FAILS && !subject->schema->lenient);
}

Deadline differ_grace(const Differ *differ) {
    return deadline_extended(differ->workspace->deadline, GRACE_SECONDS);
}

void differ_note_loss(Differ *differ, EngineStatus status, const Error *problem) {
    if (status == ENGINE_LOST)
        error_copy(differ->error, problem);
}

bool differ_evaluate(Differ *differ, Arena *arena, const Database *database, Outcome *outcomes) {
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        const Subject *subject = &differ->workspace->subjects[i];
        Database own = {0};
        if (!subject_database(subject, arena, database, &own))
            return false;
        outcomes[i] = eval_query(subject->evaluator, arena, &own, subject->query);
        if (!is_an_outcome(subject, outcomes[i].status))
            return false;
    }
    return true;
}

/* One of the results that SQL allows. `had_choice` is set if there may be others. */
static bool evaluate_once(const Subject *subject, Arena *arena, const Database *database,
                          Result *result, bool *had_choice) {
    Database own = {0};
    return subject_database(subject, arena, database, &own) &&
           is_an_outcome(subject, eval_first(subject->evaluator, arena, &own, subject->query,
                                             result, had_choice));
}

EngineStatus differ_load(Differ *differ, Arena *arena, const Database *database, Deadline deadline,
                         Database *loaded, Error *problem) {
    const Subject *subjects = differ->workspace->subjects;
    EngineStatus status = ENGINE_DONE;
    for (int i = 0; status == ENGINE_DONE && i < MOST_SUBJECTS; i++) {
        if (!subject_database(&subjects[i], arena, database, &loaded[i]))
            status = ENGINE_REJECTED;
        else if (subjects[i].stage && (i == 0 || subjects[i].stage != subjects[0].stage))
            status = stage_load(subjects[i].stage, subjects[i].evaluator, arena, &loaded[i],
                                deadline, problem);
    }
    return status;
}

/* With no plan */

static bool run_both(Differ *differ, Arena *arena, const Database *loaded, bool shuffled,
                     Result *results) {
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        const Subject *subject = &differ->workspace->subjects[i];
        if (!subject->stage) {
            if (!evaluate_once(subject, arena, &loaded[i], &results[i], &(bool){false}))
                return false;
            continue;
        }
        Error problem = {0};
        EngineStatus status =
            stage_run(subject->stage, arena, &loaded[i],
                      shuffled && !subject->query ? subject->shuffled : subject->sql,
                      deadline_within(differ_grace(differ), RUN_SECONDS), &results[i], &problem);
        differ_note_loss(differ, status, &problem);
        if (status != ENGINE_DONE)
            return false;
    }
    return true;
}

static void set_scan_order(Differ *differ, Arena *arena, bool reversed) {
    Statement pragma = {reversed ? "PRAGMA reverse_unordered_selects = ON"
                                 : "PRAGMA reverse_unordered_selects = OFF"};
    for (int i = 0; i < MOST_SUBJECTS; i++) {
        const Subject *subject = &differ->workspace->subjects[i];
        if (dialect_has(subject->schema->dialect, IS_EMBEDDED))
            engine_run(stage_engine(subject->stage), pragma, (Deadline){0}, arena, NULL,
                       &(Error){0});
    }
}

static void rotate_rows(Database *database) {
    LIST_FOREACH (table, database->schema->used) {
        RowList rows = database_rows(database, *table);
        for (int i = 1; i < rows.count; i++) {
            Value *row = rows.items[i - 1];
            rows.items[i - 1] = rows.items[i];
            rows.items[i] = row;
        }
    }
}

static bool is_settled(const Subject *subject, Arena *arena, const Database *database) {
    if (!subject->query)
        return true;
    Outcome outcome = eval_query(subject->evaluator, arena, database, subject->query);
    return outcome.status != EVAL_DONE || outcome.results.count == 1;
}

static bool repeats(Differ *differ, Arena *arena, const Database *loaded, bool reversed,
                    bool shuffled, const Result *first) {
    Result again[MOST_SUBJECTS] = {0};
    /* Their order need not be steady if the rows themselves differ. */
    Comparison comparison =
        differ->comparison == COMPARE_LIST && !result_equal(&first[0], &first[1], COMPARE_BAG)
            ? COMPARE_BAG
            : differ->comparison;
    set_scan_order(differ, arena, reversed);
    return run_both(differ, arena, loaded, shuffled, again) &&
           result_equal(&again[0], &first[0], comparison) &&
           result_equal(&again[1], &first[1], comparison);
}

static bool load_patiently(Differ *differ, Arena *arena, const Database *database,
                           Database *loaded) {
    return differ_load(differ, arena, database, (Deadline){0}, loaded, &(Error){0}) == ENGINE_DONE;
}

/*
 * With no plan to say what SQL leaves open, a difference counts only if nothing that the engine is
 * free to choose changes either result. Three things are varied: the direction of its scans, the
 * order in which the rows are inserted, and, by a random last sort key, the order of ties.
 */
static Likeness compare_on_engine(Differ *differ, Arena *arena, const Database *database,
                                  Result *shown) {
    Database rows = database_clone(arena, database);
    Database loaded[MOST_SUBJECTS];
    database_fill_idle(arena, &rows);
    if (!load_patiently(differ, arena, &rows, loaded) ||
        !run_both(differ, arena, loaded, false, shown))
        return LIKENESS_UNDECIDED;
    if (likeness_of(differ, &shown[0], &shown[1]) != LIKENESS_DIFFERENT)
        return LIKENESS_SAME;

    bool stable = repeats(differ, arena, loaded, true, false, shown);
    for (int rotation = 1; stable && rotation < ROTATIONS; rotation++) {
        rotate_rows(&rows);
        stable = load_patiently(differ, arena, &rows, loaded) &&
                 repeats(differ, arena, loaded, false, true, shown) &&
                 repeats(differ, arena, loaded, true, true, shown);
    }
    set_scan_order(differ, arena, false);
    for (int i = 0; i < MOST_SUBJECTS; i++)
        stable = stable && is_settled(&differ->workspace->subjects[i], arena, &loaded[i]);
    return stable ? LIKENESS_DIFFERENT : LIKENESS_UNDECIDED;
}

/* With plans */

/* For two results that differ only if the ties fall badly. */
static void show_other_order(const Differ *differ, Arena *arena, Result *shown) {
    Result *model = &shown[differ->model], *other = &shown[!differ->model];
    Result as_it_is = *other;
    as_it_is.tied = NULL;
    if (result_equal(model, &as_it_is, COMPARE_LIST))
        *other = result_reverse_ties(arena, other);
}

Likeness differ_compare(Differ *differ, Arena *arena, const Database *database, Result *shown) {
    if (!differ->workspace->modelled)
        return compare_on_engine(differ, arena, database, shown);
    Outcome outcomes[MOST_SUBJECTS];
    if (!differ_evaluate(differ, arena, database, outcomes))
        return LIKENESS_UNDECIDED;
    bool may_agree = false;
    bool may_differ = false;
    shown[0] = outcomes[0].results.items[0];
    shown[1] = outcomes[1].results.items[0];
    LIST_FOREACH (left, outcomes[0].results) {
        LIST_FOREACH (right, outcomes[1].results) {
            Likeness likeness = likeness_of(differ, left, right);
            if (likeness != LIKENESS_SAME && !may_differ) {
                shown[0] = *left;
                shown[1] = *right;
                if (likeness == LIKENESS_OPEN)
                    show_other_order(differ, arena, shown);
            }
            may_differ = may_differ || likeness != LIKENESS_SAME;
            may_agree = may_agree || likeness != LIKENESS_DIFFERENT;
            if (may_agree && may_differ)
                return LIKENESS_OPEN;
        }
    }
    return may_agree ? LIKENESS_SAME : LIKENESS_DIFFERENT;
}

Likeness differ_compare_quickly(Differ *differ, Arena *arena, const Database *database,
                                Result *left) {
    Workspace *workspace = differ->workspace;
    Result results[MOST_SUBJECTS] = {0};
    bool had_choice[MOST_SUBJECTS] = {0};
    for (int i = 0; workspace->modelled && i < MOST_SUBJECTS; i++)
        if (!evaluate_once(&workspace->subjects[i], arena, database, &results[i], &had_choice[i]))
            return LIKENESS_UNDECIDED;
    Likeness likeness = likeness_of(differ, &results[0], &results[1]);
    if (!workspace->modelled || (likeness != LIKENESS_SAME && (had_choice[0] || had_choice[1])))
        likeness = differ_compare(differ, arena, database, results);
    *left = results[0];
    return likeness;
}
