#include "reason/diff/diff.h"

#include "reason/diff/differ.h"
#include "sql/plan/walk.h"

#include <assert.h>

/* Where the widths differ, the verdict is known, and the search only looks for a row to show. */
enum { TRIES_FOR_A_ROW = 3000 };

static void prepare(Workspace *workspace, const DiffOptions *options) {
    for (int i = 0; options->comparison == COMPARE_LIST && i < MOST_SUBJECTS; i++)
        if (workspace->subjects[i].query)
            query_show_order(workspace->subjects[i].schema, workspace->subjects[i].query);
}

/* What the queries do that a proof must make assumptions about. */
typedef struct {
    bool computes;
    bool divides;
    bool may_fail;
    bool compares_text;
    bool has_equal_spellings;
} Assumptions;

static bool note_expr(Expr *expr, void *context) {
    Assumptions *needs = context;
    Operation operation = expr->function ? expr->function->operation : OPERATION_OTHER;
    needs->computes |= operation != OPERATION_OTHER && operation != OPERATION_PATTERN &&
                       operation != OPERATION_TEXT_AFFINITY &&
                       operation != OPERATION_NUMERIC_AFFINITY;
    needs->divides |= operation == OPERATION_DIVIDE;
    needs->may_fail |= expr->kind == EXPR_SCALAR || expr->kind == EXPR_CALL;
    needs->compares_text |= expr->type.kind == TYPE_TEXT;
    needs->has_equal_spellings |=
        expr_collation(expr) != COLLATION_BINARY && expr->kind == EXPR_COLUMN;
    return true;
}

static bool note_rel(Rel *rel, void *context) {
    Assumptions *needs = context;
    LIST_FOREACH (aggregate, rel->aggregates) {
        needs->computes |= aggregate->kind >= AGGREGATE_SUM && aggregate->kind <= AGGREGATE_AVG;
        needs->divides |= aggregate->kind == AGGREGATE_AVG;
    }
    return true;
}

static TextList list_assumptions(const Differ *differ) {
    const Workspace *workspace = differ->workspace;
    Arena *arena = workspace->arena;
    const Schema *schema = workspace->schema;
    Assumptions needs = {0};
    for (int i = 0; i < MOST_SUBJECTS; i++)
        walk_rel(workspace->subjects[i].query->root, &(Visitor){note_rel, note_expr, &needs});
    TextList list = {0};
    LIST_PUSH(
        arena, &list,
        "valid data: each column holds values of its declared type, and the constraints hold");
    if (needs.computes)
        LIST_PUSH(arena, &list, "exact arithmetic with no overflow");
    if (needs.may_fail && dialect_has(schema->dialect, EXPRESSIONS_OFTEN_FAIL))
        LIST_PUSH(arena, &list, "neither query raises an error");
    if (needs.compares_text && dialect_has(schema->dialect, COLLATION_IS_A_SETTING))
        LIST_PUSH(arena, &list, "text sorts by code point, as under the C collation");
    if (needs.divides && dialect_has(schema->dialect, DECIMALS_HAVE_FIXED_PLACES))
        LIST_PUSH(
            arena, &list,
            "quotients and averages are not rounded, though MySQL keeps only four more places");
    if (differ->needs_one_spelling)
        LIST_PUSH(arena, &list,
                  "no GROUP BY, DISTINCT or set operation meets one text in two spellings, such as "
                  "'a' and 'A'");
    else if (needs.has_equal_spellings)
        LIST_PUSH(arena, &list,
                  "of texts that their collation makes equal, such as 'a' and 'A', both queries "
                  "show the same one");
    if (schema->parameters)
        LIST_FOREACH (parameter, schema->parameters->columns)
            LIST_PUSH(arena, &list,
                      arena_printf(arena, "%s is the same in both queries, and of type %s",
                                   parameter->name, type_name(parameter->type.kind)));
    return list;
}

static bool either_sorts(const Workspace *workspace) {
    return workspace->subjects[0].query->root->order.count +
               workspace->subjects[1].query->root->order.count >
           0;
}

static const Error *first_problem(const Workspace *workspace) {
    return &workspace->subjects[workspace->subjects[0].query != NULL].problem;
}

static void search_without_plans(Differ *differ) {
    Workspace *workspace = differ->workspace;
    const Error *problem = first_problem(workspace);
    Position at = source_position(problem->source, problem->span.start);
    const char *why = arena_printf(workspace->arena, "%s:%d:%d: %s", problem->source->name, at.line,
                                   at.column, problem->message);
    if (differ_search(differ, differ->widths_differ ? TRIES_FOR_A_ROW : G_MAXINT))
        LIST_PUSH(workspace->arena, &differ->diff->warnings,
                  arena_printf(workspace->arena, "%s, so only SQLite ran the queries", why));
    else
        differ->diff->reason =
            arena_printf(workspace->arena, "%s, and no difference showed in %d databases on SQLite",
                         why, differ->turn);
}

static void search_only(Differ *differ, int databases) {
    if (differ_search(differ, databases))
        return;
    differ->diff->reason = arena_printf(
        differ->workspace->arena, "no difference showed in %d random databases", differ->turn);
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

bool diff_run(Workspace *workspace, const DiffOptions *options, Diff *diff, Error *error) {
    g_autoptr(Arena) scratch = arena_new();
    *diff = (Diff){VERDICT_UNKNOWN, options->comparison, .warnings = workspace->schema->warnings};
    Differ differ = {.workspace = workspace,
                     .comparison = options->comparison,
                     .widths_differ = workspace->subjects[0].width != workspace->subjects[1].width,
                     .diff = diff,
                     .error = error,
                     .scratch = scratch};
    prepare(workspace, options);
    if (options->databases > 0)
        search_only(&differ, options->databases);
    else if (!workspace->modelled)
        search_without_plans(&differ);
    else if (workspace_has_one_schema(workspace))
        differ_prove(&differ, options->rows);
    else
        search_only(&differ, G_MAXINT);

    if (differ.widths_differ && diff->verdict != VERDICT_DIFFER)
        differ_by_width(&differ);
    /* The proof rests on the evaluator's reading of SQL, which the engine has just contradicted. */
    if (differ.rejected > 0 && diff->verdict != VERDICT_DIFFER) {
        diff->verdict = VERDICT_UNKNOWN;
        diff->bound = 0;
        diff->reason = arena_printf(workspace->arena,
                                    "the evaluator finds a difference that does not replay: %s",
                                    differ.rejection);
    }
    if (diff->verdict == VERDICT_OPEN)
        differ_show_open(&differ);
    if (diff->verdict == VERDICT_DIFFER)
        diff->bound = 0;
    if (diff->verdict == VERDICT_SAME && options->comparison != COMPARE_LIST &&
        either_sorts(workspace))
        LIST_PUSH(workspace->arena, &diff->warnings,
                  "the order of the rows was not compared; --compare list does that");
    if (diff->bound > 0)
        diff->assumptions = list_assumptions(&differ);
    if (diff->verdict == VERDICT_UNKNOWN &&
        (!diff->reason || deadline_cancelled(workspace->deadline)))
        diff->reason = "interrupted";
    return error->kind == ERROR_NONE;
}

const char *diff_to_smt(Workspace *workspace, const DiffOptions *options, Error *error) {
    assert(workspace_has_one_schema(workspace));
    if (!workspace->modelled || !workspace_solver(workspace)) {
        *error = workspace->modelled ? workspace->solver_problem : *first_problem(workspace);
        return NULL;
    }
    const char *reason = "the queries have different numbers of columns";
    const char *script = NULL;
    prepare(workspace, options);
    int rows = options->rows > 0 ? options->rows : differ_rows_by_numbers(workspace, USUAL_BOUND);
    Question question = {.seek = SEEK_ANY_DIFFERENCE,
                         .rows = rows,
                         .left = workspace->subjects[0].query,
                         .right = workspace->subjects[1].query,
                         .comparison = options->comparison};
    if (workspace->subjects[0].width == workspace->subjects[1].width)
        script = solver_to_smt(workspace->solver, workspace->arena, &question, workspace->deadline,
                               &reason);
    if (!script)
        error_set(error, ERROR_UNMODELLED, "there are no constraints to write: %s", reason);
    return script;
}

const char *comparison_name(Comparison comparison) {
    static const char *const NAMES[] = {
        [COMPARE_BAG] = "bag", [COMPARE_SET] = "set", [COMPARE_LIST] = "list"};
    return NAMES[comparison];
}

bool comparison_parse(const char *name, Comparison *comparison) {
    for (Comparison each = COMPARE_BAG; each <= COMPARE_LIST; each++) {
        if (!name || strcmp(name, comparison_name(each)) == 0) {
            *comparison = each;
            return true;
        }
    }
    return false;
}
