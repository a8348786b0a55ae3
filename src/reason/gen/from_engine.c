/*
 * A suite that records what an engine does. Its goals can be told from results alone: that they
 * take certain shapes, and that each condition matters, which a mutant without it shows. Cases are
 * grown as in from_plan.c, but each try costs a load, so there are fewer.
 */
#include "base/language.h"
#include "base/source.h"
#include "reason/gen/suites.h"
#include "reason/workspace/approach.h"
#include "reason/workspace/observe.h"
#include "sql/syntax/outline.h"
#include "sql/syntax/parse.h"

#include <assert.h>

enum {
    DRAWS_A_CASE = 120,
    PATIENT_DRAWS = 400, /* while the query has not yet done anything */
    MOST_MUTANTS = 60,
    READABLE_HEIGHT = 4,
    LONGEST_RESULT = 40,
    MOST_NAMED_COLUMNS = 12, /* for goals; a wider result is mostly copied from its tables */
    QUOTED_LENGTH = 60,
};

static const double GRACE_SECONDS = 1; /* to shrink the case at hand when time is up */

typedef enum {
    GOAL_ACTS, /* the result is not that of empty tables */
    GOAL_SEVERAL_ROWS,
    GOAL_NULL,
    GOAL_VALUE,
    GOAL_FAILS,
    GOAL_MUTANT,
} GoalKind;

typedef struct {
    GoalKind kind;
    const char *description;
    int column;
    const char *sql; /* of a mutant */
    bool is_met;
} Goal;

typedef LIST(Goal *) GoalList;

typedef struct {
    Workspace *workspace;
    Subject *subject;
    Suite *suite;
    Comparison comparison;
    GoalList goals;
    GoalList claimed; /* what the case being shrunk must go on meeting */
    DatabaseList bases;
    const Result *on_empty; /* NULL if empty tables gave no case */
    Tour *tour;             /* of the partial plan; NULL if there is none */
    int turn;
} Recorder;

/* Goals */

static void add_goal(Recorder *recorder, Goal goal) {
    Arena *arena = recorder->workspace->arena;
    LIST_PUSH(arena, &recorder->goals, arena_copy(arena, &goal, sizeof goal));
}

/* The staged text has casts that the user did not write, but the same conditions. */
static void list_mutants(Recorder *recorder) {
    Arena *arena = recorder->workspace->arena;
    const Dialect *dialect = recorder->workspace->schema->dialect;
    const Source *staged = source_from_text(arena, "", recorder->subject->staged);
    const Source *written = source_from_text(arena, "", recorder->subject->sql);
    OutlinePartList parts = outline_conditions(arena, dialect, staged),
                    own = outline_conditions(arena, dialect, written);
    for (int i = 0; i < MIN(2 * MIN(parts.count, own.count), MOST_MUTANTS); i++) {
        bool is_true = i % 2 == 0;
        Edit edit = {outline_span(&parts.items[i / 2]), is_true ? "1 = 1" : "1 = 0"};
        const char *quote =
            source_quote(arena, written, outline_span(&own.items[i / 2]), QUOTED_LENGTH);
        add_goal(recorder,
                 (Goal){GOAL_MUTANT,
                        arena_printf(
                            arena, is_true ? _("`%s` always true") : _("`%s` always false"), quote),
                        .sql = edit_apply_one(arena, staged, source_span(staged), edit)});
    }
}

static void list_goals(Recorder *recorder) {
    Arena *arena = recorder->workspace->arena;
    const Subject *subject = recorder->subject;
    bool writes = subject->schema->is_written;
    add_goal(recorder,
             (Goal){GOAL_ACTS, writes ? _("a table changes") : _("the rows change the result")});
    add_goal(recorder, (Goal){GOAL_SEVERAL_ROWS, _("the result has several rows")});
    for (int i = 0; subject->width <= MOST_NAMED_COLUMNS && i < subject->width; i++) {
        const char *name = subject->names[i];
        add_goal(recorder,
                 (Goal){GOAL_NULL, arena_printf(arena, _("`%s` is NULL in the result"), name), i});
        add_goal(
            recorder,
            (Goal){GOAL_VALUE, arena_printf(arena, _("`%s` has a value in the result"), name), i});
    }
    add_goal(recorder, (Goal){GOAL_FAILS, writes ? _("the write fails") : _("the query fails")});
    list_mutants(recorder);
}

static bool meets(Recorder *recorder, Arena *arena, const Goal *goal, const Database *database,
                  const Result *result) {
    const Result *on_empty = recorder->on_empty;
    bool has_rows = database_size(database) > 0;
    Result other = {0};
    if (result_fails(result))
        return goal->kind == GOAL_FAILS &&
               (database->schema->is_written || (has_rows && on_empty && !result_fails(on_empty)));
    switch (goal->kind) {
    case GOAL_ACTS:
        if (result->is_of_write)
            return result->changes.count > 0;
        return has_rows &&
               (on_empty ? !result_equal(result, on_empty, COMPARE_BAG) : result->rows.count > 0);
    case GOAL_SEVERAL_ROWS:
        return result->rows.count > 1;
    case GOAL_NULL:
    case GOAL_VALUE:
        return LIST_ANY(row, result->rows,
                        value_is_null((*row)[goal->column]) == (goal->kind == GOAL_NULL));
    case GOAL_FAILS:
        return false;
    case GOAL_MUTANT:
        return observe_variant(recorder->workspace, recorder->subject, arena, database, goal->sql,
                               &other) &&
               !result_fails(&other) && !result_equal(result, &other, COMPARE_BAG);
    }
    g_assert_not_reached();
}

/* False if the database cannot be a case. */
static bool observe(Recorder *recorder, Arena *arena, const Database *database, Result *result) {
    return observe_outcomes(recorder->workspace, arena, database, result) &&
           result->rows.count <= LONGEST_RESULT;
}

/* The database was the last to be observed. */
static GoalList open_goals_met(Recorder *recorder, Arena *arena, const Database *database,
                               const Result *result) {
    GoalList met = {0};
    LIST_FOREACH (goal, recorder->goals)
        if (!(*goal)->is_met && meets(recorder, arena, *goal, database, result))
            LIST_PUSH(arena, &met, *goal);
    return met;
}

/* Cases */

/* A test can set the time zone and the clock, but not the server's collation. */
static bool seems_repeatable(Recorder *recorder, const Database *database, const Result *result) {
    return observe_is_steady(recorder->workspace, database, result, recorder->comparison,
                             STEADY_LIKELY) &&
           !observe_needs_collation(recorder->workspace, database, result);
}

static bool meets_claimed(Arena *arena, const Database *database, void *context) {
    Recorder *recorder = context;
    Result result = {0};
    return observe(recorder, arena, database, &result) &&
           LIST_ALL(goal, recorder->claimed, meets(recorder, arena, *goal, database, &result)) &&
           seems_repeatable(recorder, database, &result);
}

/* Whether the engine did what a partial plan says, as far as that can be told. */
static bool is_borne_out(const Result *planned, const Result *observed) {
    return result_fails(planned) == result_fails(observed) &&
           LIST_ALL(change, planned->changes, result_find_change(observed, change->name));
}

/* The database is known to cover `covers` if `seed` is borne out. False if it is left out. */
static bool add_case(Recorder *recorder, const Database *database, TextList covers,
                     const Case *seed) {
    Workspace *workspace = recorder->workspace;
    Arena *arena = workspace->arena;
    Case test = {workspace_example(workspace, arena, database)};
    const Database *rows = &test.example.database;
    if (!observe(recorder, arena, rows, &test.expected))
        return false;
    GoalList met = open_goals_met(recorder, arena, rows, &test.expected);
    if (seed ? !is_borne_out(&seed->expected, &test.expected)
             : result_fails(&test.expected) && database->schema->is_written)
        covers.count = 0;
    if ((met.count == 0 && covers.count == 0) ||
        !observe_is_steady(workspace, rows, &test.expected, recorder->comparison, STEADY_SURE))
        return false;
    test.example.settings_needed = observe_settings_needed(workspace, rows);
    if (test.example.settings_needed & SETTING_COLLATION)
        return false;
    LIST_APPEND(arena, &test.covers, covers);
    LIST_FOREACH (goal, met) {
        (*goal)->is_met = true;
        text_list_add(arena, &test.covers,
                      (*goal)->sql ? arena_printf(arena, _("the result would change with %s"),
                                                  (*goal)->description)
                                   : (*goal)->description);
    }
    LIST_PUSH(arena, &recorder->suite->cases, test);
    LIST_PUSH(arena, &recorder->bases, *rows);
    return true;
}

/* The query may refuse some values of its parameters, as LIMIT does -1. */
static Database add_empty_case(Recorder *recorder) {
    Workspace *workspace = recorder->workspace;
    Database empty = {0};
    Result result = {0};
    for (int i = 0; i < TRIES_FOR_PARAMETERS && result.width == 0 && !result.is_of_write; i++) {
        empty = generator_empty(workspace->generator, workspace->arena);
        observe(recorder, workspace->arena, &empty, &result);
    }
    if (add_case(recorder, &empty, (TextList){(const char *[]){_("the tables are empty")}, 1},
                 NULL))
        recorder->on_empty =
            arena_copy(workspace->arena, &recorder->suite->cases.items[0].expected, sizeof result);
    return empty;
}

static bool add_shrunk(Recorder *recorder, const Database *database) {
    Workspace *workspace = recorder->workspace;
    g_autoptr(Arena) arena = arena_new();
    Shrinker shrinker = {workspace->domains, workspace->evaluator,
                         deadline_extended(workspace->deadline, GRACE_SECONDS), meets_claimed,
                         recorder};
    Database small = shrink_rows(&shrinker, arena, database);
    Database readable = shrink_values(&shrinker, arena, &small);
    return add_case(recorder, &readable, (TextList){0}, NULL) ||
           add_case(recorder, &small, (TextList){0}, NULL);
}

static bool can_go_on(const Recorder *recorder) {
    return !deadline_passed(recorder->workspace->deadline) &&
           recorder->workspace->loss.kind == ERROR_NONE;
}

static bool has_acted(const Recorder *recorder) {
    return recorder->goals.items[0]->is_met;
}

/* Every second one is constructed, if there is a plan to go by. */
static bool draw_fresh(Recorder *recorder, Arena *arena, Database *trial) {
    int turn = recorder->turn++;
    return recorder->tour && turn % 2 == 1
               ? tour_next(recorder->tour, arena, trial)
               : generator_next(recorder->workspace->generator, arena, turn, trial);
}

/* Three tries in four vary the best so far or an earlier database, and the fourth is fresh. */
static bool draw(Recorder *recorder, Arena *arena, int index, const Database *best,
                 Database *trial) {
    Generator *generator = recorder->workspace->generator;
    if (index < recorder->bases.count) {
        *trial = recorder->bases.items[index];
        return true;
    }
    assert(recorder->bases.count > 0);
    if (index % 4 == 0)
        return draw_fresh(recorder, arena, trial);
    const Database *base =
        best->schema && index % 4 != 1
            ? best
            : &recorder->bases
                   .items[random_below(generator_random(generator), recorder->bases.count)];
    return (index % 4 == 3 ? generator_vary_loose : generator_vary)(generator, arena, base, trial);
}

/* False if no database meets an open goal. */
static bool grow_case(Recorder *recorder) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Database best = {0};
    recorder->claimed = (GoalList){0};
    int draws = recorder->bases.count + (has_acted(recorder) ? DRAWS_A_CASE : PATIENT_DRAWS);
    for (int i = 0; i < draws && can_go_on(recorder); i++, arena_clear(scratch)) {
        Database trial = {0};
        Result result = {0};
        if (!draw(recorder, scratch, i, &best, &trial) ||
            (i >= recorder->bases.count && database_height(&trial) > READABLE_HEIGHT &&
             has_acted(recorder)) ||
            !observe(recorder, scratch, &trial, &result))
            continue;
        GoalList met = open_goals_met(recorder, scratch, &trial, &result);
        if (met.count <= recorder->claimed.count || !seems_repeatable(recorder, &trial, &result))
            continue;
        draws = best.schema ? draws : MIN(draws, i + recorder->bases.count + DRAWS_A_CASE);
        best = database_copy(arena, &trial);
        recorder->claimed = met;
        LIST_KEEP(arena, &recorder->claimed);
    }
    return best.schema && add_shrunk(recorder, &best);
}

static void report(Recorder *recorder) {
    Workspace *workspace = recorder->workspace;
    Arena *arena = workspace->arena;
    Suite *suite = recorder->suite;
    const Error *problem = &recorder->subject->problem;
    suite->replayed_on =
        arena_strdup(arena, engine_version(stage_engine(recorder->subject->stage)));
    LIST_APPEND(arena, &suite->warnings, workspace->schema->warnings);
    LIST_PUSH(arena, &suite->warnings,
              arena_printf(arena, _("%s, so the expected results only record what %s did"),
                           workspace->modelled ? _("a trigger changes the rows")
                                               : arena_printf(arena, "%s: %s",
                                                              source_place(arena, problem->source,
                                                                           problem->span.start),
                                                              problem->message),
                           suite->replayed_on));
    if (suite->cases.count == 0)
        LIST_PUSH(
            arena, &suite->warnings,
            _("no result stayed the same when the query was run again, and in another database"));
    LIST_FOREACH (entry, recorder->goals) {
        const Goal *goal = *entry;
        suite->mutants.total += goal->kind == GOAL_MUTANT;
        suite->mutants.killed += goal->kind == GOAL_MUTANT && goal->is_met;
        if (goal->kind == GOAL_MUTANT && !goal->is_met)
            LIST_PUSH(arena, &suite->mutants.survived, goal->description);
    }
    if (!has_acted(recorder) &&
        LIST_ANY(table, workspace->schema->used, *table != workspace->schema->parameters))
        LIST_PUSH(arena, &suite->undecided, recorder->goals.items[0]->description);
}

bool suite_from_engine(Workspace *workspace, const Suite *seeds, Suite *suite, Error *error) {
    enum { MOST_FAILED_CASES = 2 };
    Subject *subject = &workspace->subjects[0];
    *suite = (Suite){0};
    Recorder recorder = {workspace, subject, suite, subject->sorts ? COMPARE_LIST : COMPARE_BAG};
    if (subject_guide(subject))
        recorder.tour = tour_new(workspace->constructor, query_main_rows(subject_guide(subject)));
    list_goals(&recorder);
    Database empty = add_empty_case(&recorder);
    /* What a seed covers is true of the query only if the same rows get through both. */
    bool claims_hold = !workspace->modelled && subject->partial.keeps_rows;
    LIST_FOREACH (seed, seeds->cases) {
        const Database *database = &seed->example.database;
        if (!claims_hold || (database_size(database) == 0 && !subject->schema->is_written) ||
            !can_go_on(&recorder) || !add_case(&recorder, database, seed->covers, seed))
            LIST_PUSH(workspace->arena, &recorder.bases, *database);
    }
    Database nearest = {0};
    Deadline deadline =
        deadline_within(workspace->deadline, deadline_seconds_left(workspace->deadline) / 2);
    if (!has_acted(&recorder) &&
        approach_result(workspace, subject, recorder.bases, deadline, &nearest))
        LIST_PUSH(workspace->arena, &recorder.bases, nearest);
    if (recorder.bases.count == 0)
        LIST_PUSH(workspace->arena, &recorder.bases, empty);
    for (int failures = 0; failures < MOST_FAILED_CASES && can_go_on(&recorder);)
        failures += !grow_case(&recorder);
    report(&recorder);
    return workspace->loss.kind == ERROR_NONE || error_copy(error, &workspace->loss);
}
