/* What one database shows of two queries. */
#include "reason/diff/differ.h"

/* Of one result of each query, whose ties may fall either way. */
static Likeness likeness_of(const Differ *differ, const Result *left, const Result *right) {
    g_autoptr(Arena) arena = workspace_has_one_schema(differ->workspace) ? NULL : arena_new();
    Result comparable[MOST_SUBJECTS];
    if (arena) {
        comparable[0] = *left, comparable[1] = *right;
        results_make_comparable(differ->workspace, arena, comparable);
        left = &comparable[0], right = &comparable[1];
    }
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

unsigned differ_settings_needed(Differ *differ, const Database *database) {
    Workspace *workspace = differ->workspace;
    return workspace->modelled ? workspace_settings_needed(workspace, database)
                               : observe_settings_needed(workspace, database);
}

/* With no plan to say what SQL leaves open, a difference counts only if both results are steady. */
static Likeness compare_on_engine(Differ *differ, Arena *arena, const Database *database,
                                  Steadiness wanted, Result *shown) {
    Workspace *workspace = differ->workspace;
    Likeness likeness = LIKENESS_UNDECIDED;
    if (observe_outcomes(workspace, arena, database, shown))
        likeness = likeness_of(differ, &shown[0], &shown[1]) == LIKENESS_DIFFERENT
                       ? LIKENESS_DIFFERENT
                       : LIKENESS_SAME;
    /* Their order need not be steady if the rows themselves differ. */
    Comparison comparison =
        differ->comparison == COMPARE_LIST && !result_equal(&shown[0], &shown[1], COMPARE_BAG)
            ? COMPARE_BAG
            : differ->comparison;
    if (likeness == LIKENESS_DIFFERENT &&
        !observe_is_steady(workspace, database, shown, comparison, wanted))
        likeness = LIKENESS_UNDECIDED;
    if (workspace->loss.kind != ERROR_NONE)
        error_copy(differ->error, &workspace->loss);
    return likeness;
}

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
        return compare_on_engine(differ, arena, database, STEADY_SURE, shown);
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
    if (!workspace->modelled) {
        Likeness likeness = compare_on_engine(differ, arena, database, STEADY_LIKELY, results);
        *left = results[0];
        return likeness;
    }
    for (int i = 0; i < MOST_SUBJECTS; i++)
        if (!evaluate_once(&workspace->subjects[i], arena, database, &results[i], &had_choice[i]))
            return LIKENESS_UNDECIDED;
    Likeness likeness = likeness_of(differ, &results[0], &results[1]);
    if (likeness != LIKENESS_SAME && (had_choice[0] || had_choice[1]))
        likeness = differ_compare(differ, arena, database, results);
    *left = results[0];
    return likeness == LIKENESS_SAME || !workspace->whole || observe_rows_load(workspace, database)
               ? likeness
               : LIKENESS_UNDECIDED;
}
