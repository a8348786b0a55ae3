#include "reason/diff/diff.h"

#include "base/language.h"
#include "base/source.h"
#include "reason/diff/differ.h"

#include <assert.h>

/* Where the widths differ, the verdict is known, and the search only looks for a row to show. */
enum { TRIES_FOR_A_ROW = 3000 };

/* With no plans, most differences show before the solver has even been loaded. */
enum { TRIES_BEFORE_SOLVER = 100 };

/* Of the time, for the model alone, where a server may have to take over. */
static const double MODEL_SHARE = 0.4;

/* Gives the comparison that is meant. */
static Comparison prepare(Workspace *workspace, const DiffOptions *options) {
    workspace->shows_lapses = true;
    Comparison comparison = options->comparison;
    if (comparison == COMPARE_AUTO)
        comparison = workspace->subjects[options->model].sorts ? COMPARE_LIST : COMPARE_BAG;
    for (int i = 0; comparison == COMPARE_LIST && workspace->modelled && i < MOST_SUBJECTS; i++)
        query_show_order(workspace->subjects[i].schema, workspace->subjects[i].query);
    return comparison;
}

static const Error *first_problem(const Workspace *workspace) {
    return &workspace->subjects[workspace->subjects[0].query != NULL].problem;
}

static void search_without_plans(Differ *differ) {
    Workspace *workspace = differ->workspace;
    Arena *arena = workspace->arena;
    const Error *problem = first_problem(workspace);
    const char *why =
        arena_printf(arena, "%s: %s", source_place(arena, problem->source, problem->span.start),
                     problem->message);
    const char *engine =
        workspace->whole ? engine_traits(whole_engine(workspace->whole))->name : "SQLite";
    if (ARRAY_ANY(subject, workspace->subjects, MOST_SUBJECTS,
                  subject->mentions.clock == CLOCK_UNSTOPPABLE))
        differ->diff->reason =
            arena_printf(arena, _("%s, and the clock is read in a way that cannot be set"), why);
    else if (differ_search(differ, TRIES_BEFORE_SOLVER) || differ_search_guided(differ) ||
             differ_search(differ, differ->widths_differ ? TRIES_FOR_A_ROW : G_MAXINT))
        LIST_PUSH(arena, &differ->diff->warnings,
                  arena_printf(arena, _("%s, so only %s ran the queries"), why, engine));
    else
        differ->diff->reason =
            arena_printf(arena, _("%s, and no difference showed in %d databases on %s"), why,
                         differ->turn, engine);
}

static void search_only(Differ *differ, int databases) {
    if (differ_search(differ, databases))
        return;
    differ->diff->reason = arena_printf(
        differ->workspace->arena, _("no difference showed in %d random databases"), differ->turn);
    if (differ->open.schema)
        differ->diff->verdict = VERDICT_OPEN;
}

/* Nothing can be proved, so each kind of database has one turn, rather than all the time. */
static void search_two_schemas(Differ *differ) {
    enum { FIRST = 1500, LATER = 30000, EXTREME = 3000, TALL = 400, COST_ON_ENGINES = 15 };
    Workspace *workspace = differ->workspace;
    int cost = workspace->modelled ? 1 : COST_ON_ENGINES;
    if (differ_search(differ, FIRST / cost) || differ_search_guided(differ) ||
        differ_search(differ, LATER / cost / 2) ||
        (workspace->modelled && differ_search_tall(differ, TALL)) ||
        differ_search(differ, LATER / cost / 2))
        return;
    if (differ_search_extremes(differ, EXTREME / cost) && differ_adopt(differ, &differ->extreme)) {
        differ->diff->only_when = workspace->modelled ? differ_describe_extreme(differ) : NULL;
        return;
    }
    differ->diff->reason = arena_printf(
        workspace->arena, _("no difference showed in %s, and across %s nothing is proved"),
        count_of(workspace->arena, differ->turn, "%s database", "%s databases"),
        workspace->setup.migration ? _("a migration") : _("two schemas or dialects"));
    if (workspace->failed_migrations > 0)
        LIST_PUSH(workspace->arena, &differ->diff->warnings,
                  _("the migration fails on some valid rows, which it shows if it is given no "
                    "statements"));
    if (differ->open.schema)
        differ->diff->verdict = VERDICT_OPEN;
}

/* With no database that gives either query a row, their widths alone tell them apart. */
static void differ_by_width(Differ *differ) {
    Workspace *workspace = differ->workspace;
    Database empty = generator_empty(workspace->generator, workspace->arena);
    Diff *diff = differ->diff;
    diff->verdict = VERDICT_DIFFER;
    diff->example = workspace_example(workspace, workspace->arena, &empty);
    for (int i = 0; i < MOST_SUBJECTS; i++)
        diff->results[i] = (Result){workspace->subjects[i].width, workspace->subjects[i].names};
    differ_compare(differ, workspace->arena, &diff->example.database, diff->results);
}

/* A proof says nothing of a server that accepts one of the queries and refuses the other. */
static void require_same_servers(const Workspace *workspace, Diff *diff) {
    Error why = {0};
    if (!workspace->modelled ||
        acceptance_is_shared(&workspace->subjects[0].query->acceptance,
                             &workspace->subjects[1].query->acceptance, &why))
        return;
    diff->verdict = VERDICT_UNKNOWN;
    diff->bound = 0;
    diff->unbounded = false;
    diff->reason = arena_printf(
        workspace->arena, _("the queries are the same where both run, but %s (%s)%s%s"),
        why.message, source_place(workspace->arena, why.source, why.span.start),
        why.hint[0] ? "; " : "", why.hint);
}

static void refuse_bound(Arena *arena, Diff *diff) {
    diff->verdict = VERDICT_UNKNOWN;
    diff->reason =
        arena_printf(arena, _("no difference up to %s a table, but no proof for all sizes"),
                     count_of(arena, diff->bound, "%s row", "%s rows"));
}

static bool decide(Workspace *workspace, const DiffOptions *options, Diff *diff, Error *error) {
    int left = workspace->subjects[0].width, right = workspace->subjects[1].width;
    g_autoptr(Arena) scratch = arena_new();
    *diff = (Diff){VERDICT_UNKNOWN, prepare(workspace, options),
                   .warnings = workspace->schema->warnings};
    Differ differ = {.workspace = workspace,
                     .comparison = diff->comparison,
                     .model = options->model,
                     .widths_differ =
                         left != right && (workspace->modelled || (left > 0 && right > 0)),
                     .diff = diff,
                     .error = error,
                     .scratch = scratch};
    if (options->databases > 0)
        search_only(&differ, options->databases);
    else if (!workspace_has_one_schema(workspace))
        search_two_schemas(&differ);
    else if (workspace->modelled)
        differ_prove(&differ, MAX(options->rows, 0));
    else if (!differ_prove_identity(&differ))
        search_without_plans(&differ);

    if (differ.widths_differ && diff->verdict != VERDICT_DIFFER)
        differ_by_width(&differ);
    /* The proof rests on the evaluator's reading of SQL, which the engine has just contradicted. */
    if (differ.rejected > 0 && diff->verdict != VERDICT_DIFFER) {
        diff->verdict = VERDICT_UNKNOWN;
        diff->bound = 0;
        diff->reason = arena_printf(workspace->arena,
                                    _("the evaluator finds a difference that does not replay: %s"),
                                    differ.rejection);
    }
    diff->added_columns = workspace->subjects[1].added_columns;
    if (workspace->subjects[1].added_can_fail && diff->verdict != VERDICT_DIFFER)
        LIST_PUSH(workspace->arena, &diff->warnings, _("a new column can raise an error"));
    if (diff->unbounded)
        diff->bound = MAX(options->rows, USUAL_BOUND);
    else if (diff->verdict == VERDICT_SAME && options->rows == ALL_ROWS)
        refuse_bound(workspace->arena, diff);
    if (diff->verdict == VERDICT_SAME && !workspace->schema->lenient)
        require_same_servers(workspace, diff);
    if (diff->verdict == VERDICT_OPEN)
        differ_show_open(&differ);
    if (diff->verdict == VERDICT_DIFFER)
        diff->bound = 0;
    if (diff->bound > 0)
        diff->assumptions = differ_list_assumptions(&differ);
    if (diff->verdict == VERDICT_UNKNOWN &&
        (!diff->reason || deadline_cancelled(workspace->deadline)))
        diff->reason = "interrupted";
    return error->kind == ERROR_NONE;
}

bool diff_run(Workspace *workspace, const DiffOptions *options, Diff *diff, Error *error) {
    if (!workspace_wants_server(workspace))
        return decide(workspace, options, diff, error);
    Deadline whole = workspace->deadline;
    workspace->deadline = deadline_within(whole, deadline_seconds_left(whole) * MODEL_SHARE);
    bool is_done = decide(workspace, options, diff, error);
    workspace->deadline = whole;
    if (!is_done || diff->verdict == VERDICT_SAME || diff->verdict == VERDICT_DIFFER ||
        deadline_passed(whole))
        return is_done;
    if (!workspace_call_server(workspace, error) || !decide(workspace, options, diff, error))
        return false;
    if (diff->verdict == VERDICT_UNKNOWN && workspace->server_problem.message[0])
        LIST_PUSH(workspace->arena, &diff->warnings,
                  arena_printf(workspace->arena, _("a server could try more rows, but %s"),
                               workspace->server_problem.message));
    return true;
}

const char *diff_to_smt(Workspace *workspace, const DiffOptions *options, Error *error) {
    assert(workspace_has_one_schema(workspace));
    if (!workspace->modelled || !workspace_solver(workspace)) {
        *error = workspace->modelled ? workspace->solver_problem : *first_problem(workspace);
        return NULL;
    }
    const char *reason = "the queries have different numbers of columns";
    const char *script = NULL;
    int rows = options->rows > 0 ? options->rows : differ_rows_by_numbers(workspace, USUAL_BOUND);
    Question question = {.seek = SEEK_ANY_DIFFERENCE,
                         .rows = rows,
                         .left = workspace->subjects[options->model].query,
                         .right = workspace->subjects[!options->model].query,
                         .comparison = prepare(workspace, options),
                         .strict = !workspace->schema->lenient};
    schema_hold(workspace->schema, RULE_TRUSTED);
    if (workspace->schema->distrust)
        reason = workspace->schema->distrust;
    else if (workspace->subjects[0].width == workspace->subjects[1].width)
        script = solver_to_smt(workspace->solver, workspace->arena, &question, workspace->deadline,
                               &reason);
    if (!script)
        error_set(error, ERROR_UNMODELLED, "there are no constraints to write: %s", reason);
    return script;
}

const char *comparison_name(Comparison comparison) {
    static const char *const NAMES[] = {[COMPARE_BAG] = "bag",
                                        [COMPARE_SET] = "set",
                                        [COMPARE_LIST] = "list",
                                        [COMPARE_AUTO] = "auto"};
    return NAMES[comparison];
}

bool comparison_parse(const char *name, Comparison *comparison) {
    for (Comparison each = COMPARE_BAG; each <= COMPARE_AUTO; each++) {
        if (strcmp(name ?: "auto", comparison_name(each)) == 0) {
            *comparison = each;
            return true;
        }
    }
    return false;
}
