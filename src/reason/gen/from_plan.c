/*
 * The goals of a suite are the query's classes and its mutants. Each case is grown by random
 * changes to meet as many open goals as a readable database can, and is then shrunk to what those
 * need. The solver seeds a case for each goal that chance misses, or shows that there is none.
 * Seeds are constructed where it fails, and before all else if the query is large.
 * Last come the errors that the query can raise, found by varying those cases.
 */
#include "base/language.h"
#include "reason/classes/classes.h"
#include "reason/gen/mutants.h"
#include "reason/gen/suites.h"
#include "reason/workspace/failure_words.h"
#include "reason/workspace/observe.h"
#include "reason/workspace/rows_needed.h"

enum {
    USUAL_BOUND = 3,        /* rows a table for the solver, as in diff */
    LARGEST_BOUND = 12,     /* it is asked once for each goal, so its questions must stay small */
    READABLE_HEIGHT = 3,    /* a person should be able to work out a case's result */
    LONGEST_RESULT = 40,    /* and to read it on one screen */
    DRAWS_A_CASE = 300,     /* three times as many while none has met a goal */
    STEPS_A_CASE = 3000000, /* ends the draws early where the query is costly */
    STEPS_A_CONSTRUCTED_CASE = 100000, /* such cases are many, and each is near its best already */
    ATTEMPTS_A_GOAL = 12,
    TALLEST_SEED = 40, /* a taller one takes seconds to shrink, and nobody reads what is left */
    MOST_CLAIMED = 12, /* of a large query's goals; each is evaluated at every step of shrinking */
    DRAWS_FOR_FAILURES = 600,
    MOST_FAILURES = 4,    /* each takes a case of its own */
    MOST_REJECTIONS = 10, /* by then the engine plainly reads the SQL in another way */
};

static const double SEARCH_SHARE = 0.5;       /* of the time, before the solver has its turn */
static const double QUESTION_SHARE = 0.12;    /* of the time left, for one goal */
static const double CONSTRUCTION_SHARE = 0.8; /* of the time, for a large query's cases */
static const double FAILURE_SHARE = 0.05;     /* of the time, kept back for the errors */
static const double GRACE_SECONDS = 0.25;     /* for each last step of the case at hand */
static const double ENGINE_SECONDS = 2;       /* to confirm it, which seldom takes any */

typedef enum { GOAL_OPEN, GOAL_MET, GOAL_IMPOSSIBLE } GoalState;

/* One with neither a probe nor a mutant is that a table changes, which is left to chance. */
typedef struct {
    const char *description;
    const Rel *probe; /* of a class */
    const Query *mutant;
    const Caveat *refusal; /* of a class in which a write fails */
    GoalState state;
} Goal;

typedef LIST(Goal *) GoalList;

typedef struct {
    Workspace *workspace;
    const Query *query;
    Stage *stage; /* NULL if no engine is to confirm the cases */
    Suite *suite;
    Error *error;
    Arena *scratch;
    GoalList goals;
    GoalList claimed; /* what the case being shrunk must go on meeting */
    Comparison comparison;
    unsigned settings_allowed; /* that a case may need */
    bool is_large;
    bool sends_null;     /* a case may have a NULL parameter */
    const Expr *culprit; /* what must fail in the case being shrunk */
    int needed_rows;
    int turn;
    int rejections;
} Builder;

/* False if the database cannot be a case, because its result is open or too long to read. */
static bool expect(Builder *builder, Arena *arena, const Database *database, Result *expected) {
    Outcome outcome = eval_query(builder->workspace->evaluator, arena, database, builder->query);
    bool is_refused = outcome.status == EVAL_FAILS && !outcome.culprit;
    if ((outcome.status != EVAL_DONE && !is_refused) || outcome.results.count != 1)
        return false;
    *expected = outcome.results.items[0];
    return true;
}

/* A query's errors have cases of their own. A write that fails where it should not is wrong. */
static bool is_an_outcome(const Builder *builder, EvalStatus status) {
    return status == EVAL_DONE || (status == EVAL_FAILS && builder->query->write);
}

static bool meets(Builder *builder, Arena *arena, const Goal *goal, const Database *database,
                  const Result *expected) {
    Evaluator *evaluator = builder->workspace->evaluator;
    if (goal->probe)
        return expected->failure.message == (goal->refusal ? goal->refusal->message : NULL) &&
               eval_has_row(evaluator, arena, database, goal->probe);
    if (!goal->mutant)
        return expected->changes.count > 0;
    Result result = {0};
    bool had_choice = false;
    if (!is_an_outcome(
            builder, eval_first(evaluator, arena, database, goal->mutant, &result, &had_choice)) ||
        result_equal(&result, expected, builder->comparison))
        return false;
    Outcome outcome =
        had_choice ? eval_query(evaluator, arena, database, goal->mutant) : (Outcome){0};
    return is_an_outcome(builder, outcome.status) &&
           !outcome_may_agree(&outcome, expected, builder->comparison);
}

static GoalList open_goals_met(Builder *builder, Arena *arena, const Database *database) {
    GoalList met = {0};
    Result expected = {0};
    if (!expect(builder, arena, database, &expected) ||
        expected.rows.count > MAX(LONGEST_RESULT, 2 * builder->needed_rows))
        return met;
    /* A huge query has so many goals that one pass could far outlast the time limit. */
    Deadline deadline =
        deadline_after(deadline_seconds_left(builder->workspace->deadline) + GRACE_SECONDS, NULL);
    LIST_FOREACH (goal, builder->goals)
        if ((*goal)->state == GOAL_OPEN && !deadline_passed(deadline) &&
            meets(builder, arena, *goal, database, &expected))
            LIST_PUSH(arena, &met, *goal);
    return met;
}

static bool has_zero_date(const Database *database) {
    LIST_FOREACH (table, database->schema->used)
        LIST_FOREACH (row, database->tables[(*table)->slot])
            if (ARRAY_ANY(cell, *row, (*table)->columns.count, value_is_zero_date(*cell)))
                return true;
    return false;
}

/* One that the query plainly allows for does not count. */
static bool has_null_parameter(const Domains *domains, const Database *database) {
    const Table *parameters = database->schema->parameters;
    for (int i = 0; parameters && i < parameters->columns.count; i++)
        if (parameters->columns.items[i].queried && !LIST_HAS(domains->optional, i) &&
            LIST_ANY(row, database_rows(database, parameters), value_is_null((*row)[i])))
            return true;
    return false;
}

/* A test can set its time zone, but not the server's collation, nor whether it takes zero dates. */
static bool runs_anywhere(Builder *builder, const Database *database) {
    return !has_zero_date(database) &&
           (builder->sends_null || !has_null_parameter(builder->workspace->domains, database)) &&
           !(workspace_settings_needed(builder->workspace, database) &
             ~builder->settings_allowed) &&
           observe_rows_load(builder->workspace, database);
}

static bool meets_claimed(Arena *arena, const Database *database, void *context) {
    Builder *builder = context;
    Result expected = {0};
    if (!expect(builder, arena, database, &expected))
        return false;
    LIST_FOREACH (goal, builder->claimed) {
        if (meets(builder, arena, *goal, database, &expected))
            continue;
        /* The goal that one trial breaks is likely to be the one that the next breaks. */
        Goal *broken = *goal;
        *goal = builder->claimed.items[0];
        builder->claimed.items[0] = broken;
        return false;
    }
    return runs_anywhere(builder, database);
}

static void reject(Builder *builder, const Example *example, const char *why) {
    Arena *arena = builder->workspace->arena;
    if (builder->rejections++ == 0)
        LIST_PUSH(arena, &builder->suite->warnings,
                  arena_printf(arena, _("a database was left out because %s: %s"), why,
                               example->inserts));
}

static bool engine_agrees(Builder *builder, Case *test) {
    Workspace *workspace = builder->workspace;
    Deadline deadline =
        deadline_after(deadline_seconds_left(workspace->deadline) + ENGINE_SECONDS, NULL);
    const Database *database = &test->example.database;
    Error problem = {0};
    Result actual = {0};
    EngineStatus status = stage_load(builder->stage, workspace->evaluator, builder->scratch,
                                     database, deadline, &problem);
    if (status == ENGINE_DONE)
        status = stage_outcome(builder->stage, builder->scratch, database,
                               workspace->subjects[0].staged, deadline, &actual, &problem);
    if (status == ENGINE_DONE && result_equal(&actual, &test->expected, builder->comparison)) {
        test->example.settings_needed |= observe_settings_needed(workspace, database);
        if (!(test->example.settings_needed & SETTING_COLLATION))
            return true;
        reject(builder, &test->example, _("it depends on the server's collation"));
        return false;
    }
    if (status == ENGINE_LOST)
        *builder->error = problem;
    const char *engine = engine_version(stage_engine(builder->stage));
    reject(builder, &test->example,
           status == ENGINE_DONE
               ? arena_printf(workspace->arena, _("%s and the evaluator disagree on it"), engine)
               : arena_printf(workspace->arena, _("%s says \"%s\""), engine, problem.message));
    return false;
}

static Example shrunk_example(Builder *builder, const Database *database,
                              bool (*shows)(Arena *, const Database *, void *)) {
    Workspace *workspace = builder->workspace;
    g_autoptr(Arena) arena = arena_new();
    Deadline deadline = deadline_extended(workspace->deadline, GRACE_SECONDS);
    Shrinker shrinker = {.domains = workspace->domains,
                         .evaluator = workspace->evaluator,
                         .deadline = deadline,
                         .shows = shows,
                         .context = builder};
    Database small = shrink_rows(&shrinker, arena, database);
    Database readable = shrink_values(&shrinker, arena, &small);
    return workspace_example(workspace, workspace->arena, &readable);
}

/* The others are mostly met all the same, and any that is not stays open. */
static void thin_out(GoalList *goals) {
    int count = MIN(goals->count, MOST_CLAIMED);
    for (int i = 0; i < count; i++)
        goals->items[i] = goals->items[i * goals->count / count];
    goals->count = count;
}

static void add_case(Builder *builder, const Database *database) {
    Workspace *workspace = builder->workspace;
    g_autoptr(Arena) arena = arena_new();
    builder->claimed = open_goals_met(builder, arena, database);
    if (builder->is_large)
        thin_out(&builder->claimed);
    Case test = {shrunk_example(builder, database, meets_claimed)};
    if (!expect(builder, workspace->arena, &test.example.database, &test.expected) ||
        (builder->stage && !engine_agrees(builder, &test)))
        return;
    GoalList met = open_goals_met(builder, arena, &test.example.database);
    LIST_FOREACH (goal, met) {
        (*goal)->state = GOAL_MET;
        if ((*goal)->probe)
            LIST_PUSH(workspace->arena, &test.covers, (*goal)->description);
    }
    if (met.count > 0 && test.covers.count == 0)
        LIST_PUSH(workspace->arena, &test.covers,
                  arena_printf(workspace->arena, _("the result would change with %s"),
                               met.items[0]->description));
    if (met.count > 0)
        LIST_PUSH(workspace->arena, &builder->suite->cases, test);
}

static bool can_go_on(const Builder *builder, Deadline deadline) {
    return !deadline_passed(deadline) && builder->rejections < MOST_REJECTIONS &&
           builder->error->kind == ERROR_NONE;
}

/*
 * Hill climbing on the number of open goals that a database meets. Three tries in four vary the
 * best so far, or else an earlier case, and the fourth is fresh, to leave a local best. A variation
 * that merely ties is taken too, to cross a plateau. With a `seed`, it only adds to that. Adds the
 * best as a case; false if none meets a goal.
 */
static bool grow_case(Builder *builder, const Database *seed, int steps, Deadline deadline) {
    Workspace *workspace = builder->workspace;
    g_autoptr(Arena) arena = arena_new();
    Database best = seed ? *seed : (Database){0};
    int best_count = seed ? open_goals_met(builder, arena, seed).count : 0;
    int64_t last_step = evaluator_steps(workspace->evaluator) + steps;
    for (int i = 0; i < DRAWS_A_CASE * (best_count ? 1 : 3) &&
                    evaluator_steps(workspace->evaluator) < last_step && !deadline_passed(deadline);
         i++) {
        Database trial = {0};
        arena_clear(builder->scratch);
        const Database *base =
            best_count > 0 ? &best
            : builder->suite->cases.count == 0
                ? NULL
                : &builder->suite->cases.items[i / 4 % builder->suite->cases.count]
                       .example.database;
        bool varies = base && (seed || i % 4 != 0);
        bool drawn = varies ? generator_vary(workspace->generator, builder->scratch, base, &trial)
                            : generator_next(workspace->generator, builder->scratch,
                                             builder->turn++, &trial);
        if (!drawn || database_height(&trial) >
                          MAX(READABLE_HEIGHT,
                              MAX(builder->needed_rows + 1, seed ? database_height(seed) : 0)))
            continue;
        int count = open_goals_met(builder, builder->scratch, &trial).count;
        bool is_better =
            count > best_count || (count == best_count && count > 0 && varies && !seed);
        if (is_better && runs_anywhere(builder, &trial)) {
            best = database_copy(arena, &trial);
            best_count = count;
        }
    }
    if (best_count > 0)
        add_case(builder, &best);
    return best_count > 0;
}

static void grow_cases(Builder *builder, Deadline deadline) {
    while (can_go_on(builder, deadline) && grow_case(builder, NULL, STEPS_A_CASE, deadline))
        continue;
}

/* A tall seed is, only while no case has another result than the empty database. */
static bool is_worth_growing(const Builder *builder, const Database *seed) {
    const Case *first = builder->suite->cases.items;
    return database_height(seed) <= TALLEST_SEED ||
           LIST_ALL(test, builder->suite->cases,
                    result_equal(&test->expected, &first->expected, COMPARE_BAG));
}

/* Near misses first, since those also meet the many classes that ask less. */
static void tour_query(Builder *builder, Deadline deadline) {
    g_autoptr(Arena) arena = arena_new();
    Tour *tour = tour_new(builder->workspace->constructor, query_main_rows(builder->query));
    for (int i = 0; i < tour_length(tour) && can_go_on(builder, deadline); i++) {
        Database seed = {0};
        arena_clear(arena);
        if (tour_next(tour, arena, &seed) && is_worth_growing(builder, &seed) &&
            runs_anywhere(builder, &seed) && open_goals_met(builder, arena, &seed).count > 0)
            grow_case(builder, &seed, STEPS_A_CONSTRUCTED_CASE, deadline);
    }
}

/* A mutant shows on a row that gets through it or through the query, or on a variation of one. */
static void construct_goal(Builder *builder, Goal *goal, Deadline deadline) {
    Workspace *workspace = builder->workspace;
    g_autoptr(Arena) arena = arena_new();
    for (int i = 0; i < ATTEMPTS_A_GOAL && !deadline_passed(deadline); i++, arena_clear(arena)) {
        const Rel *plan =
            goal->probe ?: query_main_rows(i % 3 == 2 ? builder->query : goal->mutant);
        Database seed = {0};
        builder->claimed = (GoalList){&goal, 1};
        if (construct_row(workspace->constructor, arena, plan, i, &seed) &&
            is_worth_growing(builder, &seed) && meets_claimed(arena, &seed, builder)) {
            grow_case(builder, &seed, builder->is_large ? STEPS_A_CONSTRUCTED_CASE : STEPS_A_CASE,
                      deadline);
            break;
        }
    }
    builder->claimed = (GoalList){0};
}

static bool can_be_sought(const Goal *goal) {
    return goal->state == GOAL_OPEN && (goal->probe || goal->mutant);
}

static void construct_goals(Builder *builder, Deadline deadline) {
    LIST_FOREACH (goal, builder->goals)
        if (can_be_sought(*goal) && can_go_on(builder, deadline))
            construct_goal(builder, *goal, deadline);
}

static bool accept_claimed(Database *database, void *context) {
    Builder *builder = context;
    arena_clear(builder->scratch);
    return meets_claimed(builder->scratch, database, builder);
}

static void solve_goal(Builder *builder, Goal *goal, Deadline end) {
    Workspace *workspace = builder->workspace;
    g_autoptr(Arena) arena = arena_new();
    int bound = builder->suite->bound;
    Deadline deadline = deadline_within(end, deadline_seconds_left(end) * QUESTION_SHARE);
    Question question = {.seek = goal->probe ? SEEK_SURE_ROW : SEEK_SURE_DIFFERENCE,
                         .rows = MIN(bound, USUAL_BOUND),
                         .rel = goal->probe,
                         .left = goal->refusal ? NULL : builder->query,
                         .right = goal->mutant,
                         .comparison = builder->comparison,
                         .accept = accept_claimed,
                         .context = builder};
    builder->claimed = (GoalList){&goal, 1};
    Answer answer = workspace_ask(workspace, arena, &question, deadline);
    if (answer.status == SOLVE_IMPOSSIBLE && question.rows < bound) {
        question.rows = bound;
        answer = workspace_ask(workspace, arena, &question, deadline);
    }
    if (answer.status == SOLVE_IMPOSSIBLE && answer.idealised && !workspace->schema->lenient) {
        question.strict = true;
        answer = workspace_ask(workspace, arena, &question, deadline);
    }
    builder->claimed = (GoalList){0};
    if (answer.status == SOLVE_IMPOSSIBLE)
        goal->state = GOAL_IMPOSSIBLE;
    if (answer.status == SOLVE_IMPOSSIBLE && answer.has_choices && goal->probe) {
        question.seek = SEEK_ROW;
        question.accept = NULL;
        if (workspace_ask(workspace, arena, &question, deadline).status != SOLVE_IMPOSSIBLE)
            goal->description = arena_printf(workspace->arena, _("%s, unless the result is open"),
                                             goal->description);
    }
    if (answer.status == SOLVE_FOUND)
        grow_case(builder, &answer.database, STEPS_A_CASE, end);
}

static bool fails_at_culprit(Arena *arena, const Database *database, void *context) {
    Builder *builder = context;
    Outcome outcome = eval_query(builder->workspace->evaluator, arena, database, builder->query);
    return outcome.status == EVAL_FAILS && outcome.culprit == builder->culprit &&
           runs_anywhere(builder, database);
}

static void add_failing_case(Builder *builder, const Database *database) {
    Workspace *workspace = builder->workspace;
    Case test = {shrunk_example(builder, database, fails_at_culprit)};
    Outcome outcome =
        eval_query(workspace->evaluator, workspace->arena, &test.example.database, builder->query);
    test.expected = outcome.results.items[0];
    LIST_PUSH(workspace->arena, &test.covers,
              failure_in_words(workspace->arena, workspace->schema->dialect, &outcome));
    if (!builder->stage || engine_agrees(builder, &test))
        LIST_PUSH(workspace->arena, &builder->suite->cases, test);
}

/* Ordinary values go first, so that a quotient shows its zero divisor rather than its overflow. */
static void seek_failures(Builder *builder) {
    Workspace *workspace = builder->workspace;
    int bases = builder->suite->cases.count;
    LIST(const Expr *) culprits = {0};
    Deadline deadline = deadline_extended(workspace->deadline, GRACE_SECONDS);
    for (int i = 0;
         i < DRAWS_FOR_FAILURES && culprits.count < MOST_FAILURES && can_go_on(builder, deadline);
         i++) {
        arena_clear(builder->scratch);
        Database trial = generator_empty(workspace->generator, builder->scratch);
        Database base = bases > 0 ? builder->suite->cases.items[i % bases].example.database : trial;
        if (i > 0 && !(i < DRAWS_FOR_FAILURES / 2 ? generator_vary : generator_extreme)(
                         workspace->generator, builder->scratch, &base, &trial))
            continue;
        Outcome outcome =
            eval_query(workspace->evaluator, builder->scratch, &trial, builder->query);
        if (outcome.status != EVAL_FAILS || !outcome.culprit ||
            LIST_HAS(culprits, outcome.culprit) || !runs_anywhere(builder, &trial))
            continue;
        LIST_PUSH(workspace->arena, &culprits, builder->culprit = outcome.culprit);
        Database kept = database_copy(workspace->arena, &trial);
        add_failing_case(builder, &kept);
    }
}

static void add_goal(Builder *builder, Goal goal) {
    Arena *arena = builder->workspace->arena;
    LIST_PUSH(arena, &builder->goals, arena_copy(arena, &goal, sizeof goal));
}

static void list_goals(Builder *builder, ClassList classes) {
    Schema *schema = builder->workspace->schema;
    LIST_FOREACH (class, classes)
        add_goal(builder, (Goal){class->description, class->probe, .refusal = class->refusal});
    if (builder->query->write)
        add_goal(builder, (Goal){_("the write left out")});
    MutantList mutants = mutants_of(schema, builder->query);
    LIST_FOREACH (mutant, mutants) {
        if (builder->comparison == COMPARE_LIST)
            query_show_order(schema, mutant->query);
        add_goal(builder, (Goal){mutant->description, .mutant = mutant->query});
    }
}

static void report_goals(Builder *builder) {
    Arena *arena = builder->workspace->arena;
    Suite *suite = builder->suite;
    LIST_FOREACH (entry, builder->goals) {
        const Goal *goal = *entry;
        if (goal->probe && goal->state != GOAL_MET)
            LIST_PUSH(arena,
                      goal->state == GOAL_IMPOSSIBLE ? &suite->impossible : &suite->undecided,
                      goal->description);
        if (!goal->mutant)
            continue;
        suite->mutants.total++;
        suite->mutants.killed += goal->state == GOAL_MET;
        suite->mutants.equivalent += goal->state == GOAL_IMPOSSIBLE;
        if (goal->state == GOAL_OPEN)
            LIST_PUSH(arena, &suite->mutants.survived, goal->description);
    }
}

static void search_goals(Builder *builder, double seconds) {
    Workspace *workspace = builder->workspace;
    Database empty = generator_empty(workspace->generator, workspace->arena);
    builder->sends_null = has_null_parameter(workspace->domains, &empty);
    add_case(builder, &empty);
    Deadline end = deadline_within(
        workspace->deadline, seconds * (builder->is_large ? CONSTRUCTION_SHARE : SEARCH_SHARE));
    if (builder->is_large) {
        tour_query(builder, end);
        construct_goals(builder, end);
    }
    grow_cases(builder, end);
    builder->settings_allowed |= evaluator_settings_read(workspace->evaluator) & SETTING_TIME_ZONE;
    builder->sends_null = workspace->schema->parameters != NULL;
    bool allows_more = (builder->settings_allowed & SETTING_TIME_ZONE) || builder->sends_null;
    if (allows_more)
        grow_cases(builder, end);
    if (allows_more && builder->is_large)
        construct_goals(builder, deadline_extended(end, seconds * QUESTION_SHARE));
}

static void solve_goals(Builder *builder, ClassList classes, const GenOptions *options,
                        Deadline end) {
    Workspace *workspace = builder->workspace;
    int least = CLAMP(builder->needed_rows, USUAL_BOUND, LARGEST_BOUND);
    Deadline for_bound = deadline_within(end, deadline_seconds_left(end) * QUESTION_SHARE);
    builder->suite->bound =
        options->rows > 0
            ? options->rows
            : rows_needed_by_solving(workspace, classes, least, MOST_ROWS_FOR_SUMS, for_bound).rows;
    bool has_constructed = builder->is_large;
    LIST_FOREACH (goal, builder->goals) {
        if (!can_be_sought(*goal) || !can_go_on(builder, end))
            continue;
        solve_goal(builder, *goal, end);
        /* A solver that fails on one goal is likely to take its time over the others too. */
        if ((*goal)->state == GOAL_OPEN && !has_constructed) {
            construct_goals(builder,
                            deadline_within(end, deadline_seconds_left(end) * SEARCH_SHARE));
            has_constructed = true;
        }
    }
}

bool suite_from_plan(Workspace *workspace, Query *query, const GenOptions *options, Suite *suite,
                     int *rejections, Error *error) {
    g_autoptr(Arena) scratch = arena_new();
    if (!schema_admits_rows(workspace->schema, query->root, error))
        return false;
    *suite = (Suite){.warnings = workspace->schema->warnings};
    Builder builder = {.workspace = workspace,
                       .query = query,
                       .stage = workspace->modelled ? workspace->subjects[0].stage : NULL,
                       .suite = suite,
                       .error = error,
                       .scratch = scratch,
                       .comparison = query_sorts(query) ? COMPARE_LIST : COMPARE_BAG,
                       .settings_allowed = SETTING_CLOCK,
                       .is_large = query_is_large(scratch, query),
                       .needed_rows = rows_needed_by_numbers(scratch, query->root)};
    ClassList classes = classify_query(workspace->schema, query).classes;
    list_goals(&builder, classes);
    if (builder.comparison == COMPARE_LIST)
        query_show_order(workspace->schema, query);

    bool can_fail =
        !workspace->schema->lenient && workspace->modelled &&
        (query->write || rel_can_fail(scratch, workspace->schema->dialect, query->root));
    double seconds = deadline_seconds_left(workspace->deadline);
    search_goals(&builder, seconds);
    solve_goals(&builder, classes, options,
                deadline_within(workspace->deadline, deadline_seconds_left(workspace->deadline) -
                                                         (can_fail ? seconds * FAILURE_SHARE : 0)));
    if (can_fail)
        seek_failures(&builder);
    report_goals(&builder);
    if (builder.stage)
        suite->replayed_on =
            arena_strdup(workspace->arena, engine_version(stage_engine(builder.stage)));
    *rejections = builder.rejections;
    return error->kind == ERROR_NONE;
}
