#include "reason/workspace/rows_needed.h"

#include "sql/plan/walk.h"

/* Keeps a huge constant within an int. No bound that is tried comes near it. */
enum { MOST_ROWS = 1000000 };

/* Two counts that are compared can be so far apart within the usual bound. */
enum { SMALL_OFFSET = 2 };

static int rows_for(double count) {
    return (int)floor(CLAMP(count, 0, MOST_ROWS)) + 1;
}

static double constant_count(const Expr *expr) {
    return expr && value_is_number(expr->value) ? fmax(0, value_to_double(expr->value)) : 0;
}

static int most_scans_of_one_table(const Rel *join) {
    int most = 0;
    LIST_FOREACH (source, join->sources) {
        int scans = 0;
        LIST_FOREACH (other, join->sources)
            scans += (*source)->kind == REL_SCAN && (*other)->table == (*source)->table;
        most = MAX(most, scans);
    }
    return most;
}

static int rows_needed_by_window(const Rel *window) {
    const Aggregate *call = &window->aggregates.items[0];
    bool has_distance =
        call->kind == WINDOW_LAG || call->kind == WINDOW_LEAD || call->kind == WINDOW_NTH_VALUE;
    double distance = has_distance && call->args.count > 1 ? constant_count(call->args.items[1])
                      : call->kind == WINDOW_NTILE         ? constant_count(call->args.items[0])
                                                           : 0;
    const FrameEdge edges[] = {window->frame.from, window->frame.to};
    for (int i = 0; i < 2 && window->frame.unit != FRAME_RANGE; i++)
        if (!value_is_null(edges[i].offset))
            distance = MAX(distance, value_to_double(edges[i].offset) + 1);
    return rows_for(distance);
}

/* What a value grows with. */
typedef enum { GROWS_NOT, GROWS_WITH_ROWS, GROWS_WITH_RANK, GROWS_WITH_DEPTH } Growth;

static bool is_made_of_constants(const Expr *expr) {
    if (expr->kind != EXPR_CASE)
        return expr->kind == EXPR_CONSTANT || expr->type.kind == TYPE_BOOLEAN ||
               (expr->kind == EXPR_CALL &&
                LIST_ALL(argument, expr->args, is_made_of_constants(*argument)));
    for (int i = 1; i <= expr->args.count; i += 2)
        if (!is_made_of_constants(expr->args.items[MIN(i, expr->args.count - 1)]))
            return false;
    return true;
}

static Growth growth_of_aggregate(const Aggregate *aggregate) {
    AggregateKind kind = aggregate->kind;
    if (kind >= WINDOW_ROW_NUMBER && kind <= WINDOW_DENSE_RANK)
        return GROWS_WITH_RANK;
    bool counts = kind == AGGREGATE_COUNT || ((kind == AGGREGATE_SUM || kind == AGGREGATE_TOTAL) &&
                                              is_made_of_constants(aggregate->args.items[0]));
    return counts ? GROWS_WITH_ROWS : GROWS_NOT;
}

/* `budget` counts nodes, since derived columns can share their parts many times over. */
static Growth growth_within(Arena *arena, const Expr *expr, int *budget) {
    if (--*budget < 0 || (expr->type.kind == TYPE_BOOLEAN && expr->kind != EXPR_COLUMN))
        return GROWS_NOT;
    ExprList parts = expr->args;
    if (expr->kind == EXPR_COLUMN) {
        const Aggregate *aggregate = column_aggregate(expr);
        if (aggregate && growth_of_aggregate(aggregate))
            return growth_of_aggregate(aggregate);
        if (expr->origin->kind == REL_WORK || expr->origin->kind == REL_RECURSION)
            return type_is_number(expr->type.kind) ? GROWS_WITH_DEPTH : GROWS_NOT;
        parts = column_definitions(arena, expr);
    }
    Growth growth = GROWS_NOT;
    LIST_FOREACH (part, parts)
        growth = growth ?: growth_within(arena, *part, budget);
    return growth;
}

static Growth growth_of(Arena *arena, const Expr *expr) {
    return growth_within(arena, expr, &(int){200});
}

/* The most rows at which a count, perhaps less or over a constant, is still at most `level`. */
static double rows_to_pass(Arena *arena, const Expr *expr, double level) {
    Operation operation =
        expr->function && expr->args.count == 2 ? expr->function->operation : OPERATION_OTHER;
    double constant = operation == OPERATION_OTHER ? 0 : constant_count(expr->args.items[1]);
    if (operation == OPERATION_SUBTRACT)
        return rows_to_pass(arena, expr->args.items[0], level + constant);
    if (operation == OPERATION_DIVIDE || operation == OPERATION_QUOTIENT)
        return rows_to_pass(arena, expr->args.items[0], (level + 1) * constant - 1);
    return operation != OPERATION_MULTIPLY && growth_of(arena, expr) ? level : 0;
}

/* Each condition on another aggregate or subquery may need a row of its own. */
static int rows_needed_by_conditions(Arena *arena, Expr *condition) {
    ExprList conjuncts = {0};
    expr_conjuncts(arena, condition, &conjuncts);
    int rows = 0;
    LIST_FOREACH (conjunct, conjuncts) {
        ExprList columns = expr_free_columns(arena, *conjunct);
        rows += (*conjunct)->kind == EXPR_EXISTS || (*conjunct)->kind == EXPR_ANY ||
                LIST_ANY(column, columns, column_aggregate(*column) != NULL);
    }
    return rows;
}

static bool is_share(const Aggregate *aggregate) {
    AggregateKind kind = aggregate->kind;
    return kind == AGGREGATE_AVG || (kind >= WINDOW_PERCENT_RANK && kind <= WINDOW_NTILE);
}

/* A depth grows with no number of copies of a row, so only these can be stretched. */
static bool is_count(Arena *arena, const Expr *expr) {
    Growth growth = growth_of(arena, expr);
    return growth == GROWS_WITH_ROWS || growth == GROWS_WITH_RANK;
}

/* A column or a CASE may be kept from being small. A parameter on its own cannot. */
static bool may_hide_threshold(const Expr *bound) {
    return bound && bound->kind != EXPR_CONSTANT && bound->kind != EXPR_PARAMETER;
}

/* Adding a small constant only moves a threshold, which rows_to_pass follows. */
static bool computes_with_count(Arena *arena, const Expr *call) {
    Operation operation = call->function->operation;
    bool only_moves = (operation == OPERATION_ADD || operation == OPERATION_SUBTRACT) &&
                      value_is_number(call->args.items[1]->value) &&
                      fabs(value_to_double(call->args.items[1]->value)) <= SMALL_OFFSET;
    bool keeps_count = type_is_number(call->type.kind) && call->type.length == 0 &&
                       (call->type.kind != TYPE_INTEGER || call->type.bits >= 32);
    bool only_picks = operation >= OPERATION_LEAST && operation <= OPERATION_NUMERIC_AFFINITY &&
                      (operation != OPERATION_CAST || keeps_count);
    return !only_moves && !only_picks && LIST_ANY(argument, call->args, is_count(arena, *argument));
}

/* The rows that each kind of growth needs to pass the query's constants. */
typedef struct {
    int rows[GROWS_WITH_DEPTH + 1];
    bool computes;
} Thresholds;

static void note_threshold(Arena *arena, const Expr *expr, Thresholds *found) {
    Operation operation = expr->function ? expr->function->operation : OPERATION_OTHER;
    bool has_threshold = expr->kind == EXPR_COMPARE || operation == OPERATION_LEAST ||
                         operation == OPERATION_GREATEST || operation == OPERATION_REMAINDER;
    for (int side = 0; has_threshold && expr->args.count == 2 && side < 2; side++) {
        const Expr *value = expr->args.items[side], *bound = expr->args.items[!side];
        int *rows = &found->rows[growth_of(arena, value)];
        *rows = MAX(*rows, rows_for(rows_to_pass(arena, value, constant_count(bound))));
        found->computes = found->computes || (may_hide_threshold(bound) && is_count(arena, value) &&
                                              !is_count(arena, bound));
    }
    found->computes = found->computes || (expr->function && computes_with_count(arena, expr));
}

/* rows[GROWS_NOT] is the query's reach. */
static Thresholds thresholds_of(Arena *arena, Rel *plan) {
    Thresholds found = {{1, 1, 1, 1}};
    int *reach = &found.rows[GROWS_NOT], *rank = &found.rows[GROWS_WITH_RANK];
    RelList operators = rel_operators(arena, plan);
    LIST_FOREACH (each, operators) {
        const Rel *rel = *each;
        *rank = MAX(*rank, rows_for(constant_count(rel->limit) + constant_count(rel->offset)));
        *reach = MAX(*reach, rows_needed_by_conditions(arena, rel->condition));
        if (rel->kind == REL_JOIN)
            *reach = MAX(*reach, most_scans_of_one_table(rel));
        if (rel->kind == REL_WINDOW)
            *reach = MAX(*reach, rows_needed_by_window(rel));
        found.computes = found.computes || may_hide_threshold(rel->limit) ||
                         may_hide_threshold(rel->offset) ||
                         LIST_ANY(aggregate, rel->aggregates, is_share(aggregate));
    }
    ExprList exprs = rel_all_expressions(arena, plan);
    LIST_FOREACH (expr, exprs)
        note_threshold(arena, *expr, &found);
    return found;
}

int rows_needed_by_numbers(Arena *arena, Rel *plan) {
    Thresholds found = thresholds_of(arena, plan);
    return MAX(found.rows[GROWS_NOT],
               MAX(found.rows[GROWS_WITH_ROWS], found.rows[GROWS_WITH_RANK]));
}

static bool reads_a_table(Arena *arena, Rel *plan) {
    RelList operators = rel_operators(arena, plan);
    return LIST_ANY(rel, operators, (*rel)->kind == REL_SCAN);
}

/* To count groups that each need several rows takes so many for each. */
static int rows_per_counted_row(Arena *arena, RelList operators) {
    int rows = 1;
    LIST_FOREACH (rel, operators)
        if ((*rel)->kind == REL_AGGREGATE)
            rows = MAX(rows, thresholds_of(arena, (*rel)->input).rows[GROWS_WITH_ROWS]);
    return rows;
}

SizeNeeds size_needs(Arena *arena, Rel *plan) {
    Thresholds found = thresholds_of(arena, plan);
    int depth = found.rows[GROWS_WITH_DEPTH];
    RelList operators = rel_operators(arena, plan);
    bool walks_tables = LIST_ANY(
        rel, operators, (*rel)->kind == REL_RECURSION && reads_a_table(arena, (*rel)->right));
    double threshold = (double)found.rows[GROWS_WITH_ROWS] * found.rows[GROWS_WITH_RANK] *
                       rows_per_counted_row(arena, operators);
    return (SizeNeeds){MAX(found.rows[GROWS_NOT], walks_tables ? depth + 1 : 0),
                       (int)MIN(threshold, MOST_ROWS), found.computes, walks_tables};
}

static SolveStatus ask_probe(Workspace *workspace, const Rel *probe, int rows, Deadline deadline) {
    g_autoptr(Arena) scratch = arena_new();
    return workspace_ask(workspace, scratch, &(Question){SEEK_ROW, rows, probe}, deadline).status;
}

/* The steps widen, since each question costs much more than the one before. */
static int next_size(int rows) {
    return rows + (rows < 6 ? 1 : rows < 12 ? 2 : rows < 16 ? 4 : 8);
}

SumNeeds rows_needed_by_solving(Workspace *workspace, ClassList classes, int least, int most,
                                Deadline deadline) {
    SumNeeds needs = {least};
    LIST_FOREACH (class, classes) {
        if (!class->may_need_rows)
            continue;
        int rows = needs.rows;
        SolveStatus status = ask_probe(workspace, class->probe, rows, deadline);
        bool needs_more = status == SOLVE_IMPOSSIBLE;
        while (status == SOLVE_IMPOSSIBLE && (rows = next_size(rows)) <= most)
            status = ask_probe(workspace, class->probe, rows, deadline);
        if (status == SOLVE_FOUND)
            needs.rows = rows;
        else if (needs_more)
            needs.falls_short = true;
    }
    return needs;
}

bool sums_fall_short(Workspace *workspace, RelList probes, int rows, Deadline deadline) {
    return LIST_ANY(probe, probes,
                    ask_probe(workspace, *probe, rows, deadline) == SOLVE_IMPOSSIBLE);
}
