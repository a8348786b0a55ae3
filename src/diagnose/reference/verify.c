#include "diagnose/reference/verify.h"

#include "base/language.h"
#include "base/source.h"
#include "diagnose/findings/changes.h"
#include "sql/plan/bind.h"

/* Guesses at what fits in seconds. The evaluator, unlike an engine, is slow on large tables. */
enum { UNMODELLED_DATABASES = 600, TRIES_FOR_A_CHOICE = 400, MOST_EVALUATED_ROWS = 300 };

bool reference_is_within_limits(const Analysis *analysis, const Source *query, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Error problem = {0};
    if (bind_statements(schema_new(arena, analysis->schema->catalog), query, &problem) ||
        problem.code != ERROR_TOO_COMPLEX)
        return true;
    *error = problem;
    return false;
}

static Reliance target_reliance(const GoalTarget *target, const Source *query) {
    return analysis_reliance(target->analysis, target->analysis->arena, query, target->reference);
}

Setup target_setup(const GoalTarget *target, const Source *query, Deadline deadline) {
    const AnalysisSetup *given = &target->analysis->setup;
    return (Setup){{{given->dialect, target_reliance(target, query).for_search, query},
                    {.query = target->reference}},
                   deadline,
                   given->seed,
                   given->lenient,
                   .takes_writes = true,
                   .throwaways = given->throwaways};
}

bool target_run(const GoalTarget *target, Arena *arena, const char *sql, Deadline deadline,
                Result *result) {
    Run run = data_run(target->analysis->sandbox, arena, sql,
                       (RunLimits){deadline, MOST_COMPARED_ROWS, .writes = true});
    *result = run.result;
    if (target->untyped)
        expected_loosen(arena, result);
    return run.status == RUN_DONE;
}

static void note(const GoalTarget *target, GoalCheck *check, const char *sentence) {
    LIST_PUSH(target->analysis->arena, &check->limits, sentence);
}

/* Results that SQL leaves open */

typedef struct {
    Workspace *workspace;
    Comparison comparison;
    Result disallowed; /* a result of the query that the reference does not allow, */
    Result right;      /* and one that it does */
    bool may_agree;
} Choices;

/* False also if the evaluator cannot tell. */
static bool may_be_disallowed(Arena *arena, const Database *database, void *context) {
    Choices *choices = context;
    Workspace *workspace = choices->workspace;
    Outcome own = eval_query(workspace->evaluator, arena, database, workspace->subjects[0].query);
    Outcome right = eval_query(workspace->evaluator, arena, database, workspace->subjects[1].query);
    bool found = false;
    choices->may_agree = false;
    for (int i = 0; own.status == EVAL_DONE && right.status == EVAL_DONE && i < own.results.count;
         i++) {
        const Result *result = &own.results.items[i];
        bool may_agree = outcome_may_agree(&right, result, choices->comparison);
        choices->may_agree |= may_agree;
        if (!found && !outcome_allows(&right, result, choices->comparison)) {
            Result as_it_is = *result;
            as_it_is.tied = NULL;
            bool looks_right = may_agree && outcome_allows(&right, &as_it_is, choices->comparison);
            choices->disallowed = looks_right ? result_reverse_ties(arena, result) : *result;
            choices->right = right.results.items[0];
            found = true;
        }
    }
    return found;
}

/* `start` is a database on which the two can differ by some choice. */
static bool find_disallowed(Choices *choices, const Database *start, GoalCheck *check) {
    Workspace *workspace = choices->workspace;
    g_autoptr(Arena) scratch = arena_new();
    Database database = *start;
    for (int turn = 0; !database.schema || !may_be_disallowed(scratch, &database, choices);
         turn++) {
        arena_clear(scratch);
        if (turn == TRIES_FOR_A_CHOICE || deadline_passed(workspace->deadline))
            return false;
        if (!(turn % 2 ? generator_vary(workspace->generator, scratch, start, &database)
                       : generator_next(workspace->generator, scratch, turn, &database)))
            database.schema = NULL;
    }
    Shrinker shrinker = {workspace->domains, workspace->evaluator, workspace->deadline,
                         may_be_disallowed, choices};
    Database small = shrink_rows(&shrinker, workspace->arena, &database);
    Database readable = shrink_values(&shrinker, workspace->arena, &small);
    check->witness = workspace_example(workspace, workspace->arena, &readable);
    may_be_disallowed(workspace->arena, &check->witness.database, choices);
    check->got = choices->disallowed;
    check->wanted = choices->right;
    check->by_choice = choices->may_agree;
    return true;
}

/* Whether a difference on the user's rows may be no more than the engine's choice among ties. */
static bool is_by_choice(const GoalTarget *target, Workspace *workspace, const Diff *diff,
                         const Result *got) {
    g_autoptr(Arena) arena = arena_new();
    Database database = {0};
    if (workspace && workspace->modelled &&
        data_to_database(target->analysis->sandbox, arena, workspace->schema, MOST_EVALUATED_ROWS,
                         &database, &(Error){0})) {
        Outcome right =
            eval_query(workspace->evaluator, arena, &database, workspace->subjects[1].query);
        if (right.status == EVAL_DONE)
            return outcome_allows(&right, got, target->comparison);
    }
    return diff->verdict == VERDICT_OPEN || result_equal(got, target->wanted, COMPARE_BAG);
}

/* The reference */

static void adopt_proof(const GoalTarget *target, const Diff *diff, GoalCheck *check) {
    Arena *arena = target->analysis->arena;
    check->verdict = GOAL_MET;
    check->against =
        arena_printf(arena, _("the reference query, on %s"), diff_describe_extent(arena, diff));
    if (diff->verdict == VERDICT_OPEN)
        note(target, check,
             _("Where SQL leaves a result to the engine, as among ties, the two may be given "
               "different ones."));
    LIST_FOREACH (assumption, diff->assumptions)
        note(target, check, arena_printf(arena, _("The proof assumes: %s."), *assumption));
}

static void adopt_diff(const GoalTarget *target, Workspace *workspace, const Diff *diff,
                       GoalCheck *check) {
    Choices choices = {workspace, target->comparison};
    if (diff->verdict == VERDICT_DIFFER) {
        *check = (GoalCheck){GOAL_MISSED, .got = diff->results[0], .wanted = diff->results[1],
                             .witness = diff->example, .only_when = diff->only_when};
    } else if (diff->verdict == VERDICT_OPEN &&
               find_disallowed(&choices, &diff->example.database, check)) {
        check->verdict = GOAL_MISSED;
    } else if (diff->verdict != VERDICT_UNKNOWN && diff->bound > 0) {
        adopt_proof(target, diff, check);
    } else {
        /* The reason may quote the reference. */
        bool tells = diff->reason && !target->hints;
        note(target, check,
             tells ? arena_printf(
                         target->analysis->arena,
                         _("No database was found that tells it from the reference, but nothing is "
                           "proved: %s."),
                         diff->reason)
                   : _("No database was found that tells it from the reference, but nothing is "
                       "proved."));
    }
}

/* The user's rows */

static void miss_on_data(const GoalTarget *target, const Result *got, GoalCheck *check) {
    *check = (GoalCheck){GOAL_MISSED, .got = result_copy(target->analysis->arena, got),
                         .wanted = *target->wanted, .on_data = true, .witness = check->witness};
}

/* The notes may name a table or a column that only the reference reads. */
static void note_breaches(const GoalTarget *target, TextList notes, GoalCheck *check) {
    if (!target->hints)
        LIST_APPEND(target->analysis->arena, &check->limits, notes);
    else if (notes.count > 0)
        note(target, check,
             _("What the schema declares is relied on only as far as your rows keep it."));
}

static GoalCheck verify_by_rows(const GoalTarget *target, const char *sql, const Result *got,
                                Deadline deadline) {
    GoalCheck check = {GOAL_MET, _("the expected rows, on your data")};
    bool equal = result_equal(got, target->wanted, target->comparison);
    if (!equal && !expected_fits_ties(target, sql, got, deadline)) {
        miss_on_data(target, got, &check);
        return check;
    }
    note(
        target, &check,
        target->comparison == COMPARE_LIST
            ? _("Only your present data was checked: a query can be right on it by luck.")
            : _("Only your present data was checked, and not the order of the rows: a query can be "
                "right on it by luck."));
    if (!equal)
        note(target, &check,
             _("Rows that tie under ORDER BY may come in another order than expected."));
    return check;
}

static bool agrees_on_data(const GoalTarget *target, Arena *scratch, const Result *got,
                           Deadline deadline) {
    Result again = {0};
    return result_equal(got, target->wanted, target->comparison) ||
           (got->is_of_write &&
            target_run(target, scratch, target->reference->text, deadline, &again) &&
            outcomes_agree(target->wanted, &again, got, target->comparison));
}

GoalCheck verify_query(const GoalTarget *target, const char *sql, Deadline deadline) {
    Arena *arena = target->analysis->arena;
    g_autoptr(Arena) scratch = arena_new();
    Result got = {0};
    bool ran = target->wanted && target_run(target, scratch, sql, deadline, &got);
    if (ran && !target->reference)
        return verify_by_rows(target, sql, &got, deadline);

    GoalCheck check = {GOAL_UNDECIDED};
    Setup setup = target_setup(target, source_from_text(arena, target->analysis->source->name, sql),
                               deadline);
    g_autoptr(Workspace) workspace =
        target->reference ? workspace_open(arena, &setup, &(Error){0}) : NULL;
    DiffOptions options = {.comparison = target->comparison,
                           .model = 1,
                           .databases =
                               workspace && !workspace->modelled ? UNMODELLED_DATABASES : 0};
    Diff diff = {VERDICT_UNKNOWN};
    Reliance reliance = target_reliance(target, setup.sides[0].query);
    if (workspace && reliance_diff(&reliance, &setup, workspace, &options, &diff, &(Error){0}))
        adopt_diff(target, workspace, &diff, &check);
    else if (target->reference)
        note(target, &check, _("No database could be generated for this query and the reference."));

    bool agrees = ran && agrees_on_data(target, scratch, &got, deadline);
    check.by_luck = agrees && check.verdict == GOAL_MISSED;
    if (ran && !agrees && !is_by_choice(target, workspace, &diff, &got))
        miss_on_data(target, &got, &check);
    else if (agrees && check.verdict == GOAL_MET)
        check.against = arena_printf(arena, _("%s, and on your data"), check.against);
    else if (target->analysis->has_rows && check.verdict != GOAL_MISSED)
        note(target, &check,
             agrees ? _("On your data it returns what the reference does.")
             : ran  ? _("On your data the results differ, but perhaps only by the engine's choice "
                         "among ties.")
                    : _("The results on your data could not be compared: a query fails, or meets a "
                         "limit."));
    note_breaches(target, reliance.notes, &check);
    return check;
}
