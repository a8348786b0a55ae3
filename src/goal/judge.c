#include "goal/judge.h"

#include "base/source.h"

enum { UNMODELLED_DATABASES = 600, TRIES_FOR_A_CHOICE = 400, MOST_EVALUATED_ROWS = 300 };

Setup target_setup(const Target *target, const Source *query, Deadline deadline) {
    const InquirySetup *given = &target->inquiry->setup;
    return (Setup){
        given->dialect, given->schema, {query, target->reference}, deadline, given->seed};
}

bool target_run(const Target *target, Arena *arena, const char *sql, Deadline deadline,
                Result *result) {
    Run run =
        data_run(target->inquiry->sandbox, arena, sql, (RunLimits){deadline, MOST_COMPARED_ROWS});
    *result = run.result;
    if (target->untyped)
        expected_loosen(result);
    return run.status == RUN_DONE;
}

static void note(const Target *target, Judgement *judgement, const char *sentence) {
    LIST_PUSH(target->inquiry->arena, &judgement->limits, sentence);
}

/* Results that SQL leaves open */

typedef struct {
    Workspace *workspace;
    Comparison comparison;
    Result stray; /* a result of the query that the reference does not allow, */
    Result right; /* and one that it does */
    bool may_agree;
} Choices;

/* False also if the evaluator cannot tell. */
static bool may_stray(Arena *arena, const Database *database, void *context) {
    Choices *choices = context;
    Workspace *workspace = choices->workspace;
    Outcome own = eval_query(workspace->evaluator, arena, database, workspace->subjects[0].query);
    Outcome right = eval_query(workspace->evaluator, arena, database, workspace->subjects[1].query);
    bool strays = false;
    choices->may_agree = false;
    for (int i = 0; own.status == EVAL_DONE && right.status == EVAL_DONE && i < own.results.count;
         i++) {
        bool allowed = outcome_allows(&right, &own.results.items[i], choices->comparison);
        choices->may_agree |= allowed;
        if (!allowed && !strays) {
            choices->stray = own.results.items[i];
            choices->right = right.results.items[0];
            strays = true;
        }
    }
    return strays;
}

/* `start` is a database on which the two can differ by some choice. */
static bool find_stray(Choices *choices, const Database *start, Judgement *judgement) {
    Workspace *workspace = choices->workspace;
    g_autoptr(Arena) scratch = arena_new();
    Database database = *start;
    for (int turn = 0; !database.schema || !may_stray(scratch, &database, choices); turn++) {
        arena_clear(scratch);
        if (turn == TRIES_FOR_A_CHOICE || deadline_passed(workspace->deadline))
            return false;
        if (!(turn % 2 ? generator_vary(workspace->generator, scratch, start, &database)
                       : generator_next(workspace->generator, scratch, turn, &database)))
            database.schema = NULL;
    }
    Shrinker shrinker = {workspace->domains, workspace->evaluator, workspace->deadline, may_stray,
                         choices};
    Database small = shrink_rows(&shrinker, workspace->arena, &database);
    Database readable = shrink_values(&shrinker, workspace->arena, &small);
    judgement->witness = workspace_exhibit(workspace, workspace->arena, &readable);
    may_stray(workspace->arena, &judgement->witness.database, choices);
    judgement->got = choices->stray;
    judgement->wanted = choices->right;
    judgement->by_choice = choices->may_agree;
    return true;
}

/* Whether a difference on the user's rows may be no more than the engine's choice among ties. */
static bool is_by_choice(const Target *target, Workspace *workspace, const Diff *diff,
                         const Result *got) {
    g_autoptr(Arena) arena = arena_new();
    Database database = {0};
    if (workspace && workspace->modelled &&
        data_to_database(target->inquiry->sandbox, arena, workspace->schema, MOST_EVALUATED_ROWS,
                         &database, &(Error){0})) {
        Outcome right =
            eval_query(workspace->evaluator, arena, &database, workspace->subjects[1].query);
        if (right.status == EVAL_DONE)
            return outcome_allows(&right, got, target->comparison);
    }
    return diff->verdict == VERDICT_OPEN || result_equal(got, target->wanted, COMPARE_BAG);
}

/* The reference */

static void adopt_proof(const Target *target, const Diff *diff, Judgement *judgement) {
    Arena *arena = target->inquiry->arena;
    judgement->verdict = GOAL_MET;
    judgement->against =
        arena_printf(arena, "the reference query, on every database with up to %s a table",
                     counted(arena, diff->bound, "row"));
    if (diff->verdict == VERDICT_OPEN)
        note(target, judgement,
             "Where SQL leaves a result to the engine, as among ties, the two may be given "
             "different ones.");
    LIST_FOREACH (assumption, diff->assumptions)
        note(target, judgement, arena_printf(arena, "The proof assumes: %s.", *assumption));
}

static void adopt_diff(const Target *target, Workspace *workspace, const Diff *diff,
                       Judgement *judgement) {
    Choices choices = {workspace, target->comparison};
    if (diff->verdict == VERDICT_DIFFER) {
        *judgement = (Judgement){GOAL_MISSED, .got = diff->results[0], .wanted = diff->results[1],
                                 .witness = diff->exhibit};
    } else if (diff->verdict == VERDICT_OPEN &&
               find_stray(&choices, &diff->exhibit.database, judgement)) {
        judgement->verdict = GOAL_MISSED;
    } else if (diff->verdict != VERDICT_UNKNOWN && diff->bound > 0) {
        adopt_proof(target, diff, judgement);
    } else {
        /* The reason may quote the reference. */
        bool tells = diff->reason && !target->hints;
        note(target, judgement,
             arena_printf(target->inquiry->arena,
                          "No database was found that tells it from the reference, but nothing is "
                          "proved%s%s.",
                          tells ? ": " : "", tells ? diff->reason : ""));
    }
}

/* The user's rows */

static void miss_on_data(const Target *target, const Result *got, Judgement *judgement) {
    *judgement =
        (Judgement){GOAL_MISSED, .got = result_copy(target->inquiry->arena, got),
                    .wanted = *target->wanted, .on_data = true, .witness = judgement->witness};
}

static Judgement judge_by_rows(const Target *target, const Result *got) {
    Judgement judgement = {GOAL_MET, "the expected rows, on your data"};
    if (!result_equal(got, target->wanted, COMPARE_BAG))
        miss_on_data(target, got, &judgement);
    else
        note(target, &judgement,
             "Only your present data was checked, and not the order of the rows: a query can be "
             "right on it by luck.");
    return judgement;
}

Judgement judge_query(const Target *target, const char *sql, Deadline deadline) {
    Arena *arena = target->inquiry->arena;
    g_autoptr(Arena) scratch = arena_new();
    Result got = {0};
    bool ran = target->wanted && target_run(target, scratch, sql, deadline, &got);
    if (ran && !target->reference)
        return judge_by_rows(target, &got);

    Judgement judgement = {GOAL_UNDECIDED};
    Setup setup =
        target_setup(target, source_from_text(arena, target->inquiry->source->name, sql), deadline);
    g_autoptr(Workspace) workspace =
        target->reference ? workspace_open(arena, &setup, &(Error){0}) : NULL;
    DiffOptions options = {.comparison = target->comparison,
                           .databases =
                               workspace && !workspace->modelled ? UNMODELLED_DATABASES : 0};
    Diff diff = {VERDICT_UNKNOWN};
    if (workspace && diff_run(workspace, &options, &diff, &(Error){0}))
        adopt_diff(target, workspace, &diff, &judgement);
    else if (target->reference)
        note(target, &judgement,
             "No database could be generated for this query and the reference.");

    bool agrees = ran && result_equal(&got, target->wanted, target->comparison);
    judgement.by_luck = agrees && judgement.verdict == GOAL_MISSED;
    if (ran && !agrees && !is_by_choice(target, workspace, &diff, &got))
        miss_on_data(target, &got, &judgement);
    else if (agrees && judgement.verdict == GOAL_MET)
        judgement.against = arena_printf(arena, "%s, and on your data", judgement.against);
    else if (target->inquiry->has_rows && judgement.verdict != GOAL_MISSED)
        note(target, &judgement,
             agrees ? "On your data it returns what the reference does."
             : ran  ? "On your data the results differ, but perhaps only by the engine's choice "
                      "among ties."
                    : "The results on your data could not be compared: a query fails, or meets a "
                      "limit.");
    return judgement;
}
