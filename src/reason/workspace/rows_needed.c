#include "reason/workspace/rows_needed.h"

#include "reason/classes/classes.h"
#include "sql/plan/walk.h"

#include <math.h>

/* Keeps a huge constant within an int. No bound that is tried comes near it. */
enum { MOST_ROWS = 1000000 };

static int rows_for(double count) {
    return (int)floor(CLAMP(count, 0, MOST_ROWS)) + 1;
}

static double constant_count(const Expr *expr) {
    return expr && value_is_number(expr->value) ? MAX(0, value_to_double(expr->value)) : 0;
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

/* The most rows at which a count, perhaps less or over a constant, is still at most `level`. */
static double rows_to_pass(Arena *arena, const Expr *expr, double level) {
    Operation operation =
        expr->function && expr->args.count == 2 ? expr->function->operation : OPERATION_OTHER;
    double constant = operation == OPERATION_OTHER ? 0 : constant_count(expr->args.items[1]);
    if (operation == OPERATION_SUBTRACT)
        return rows_to_pass(arena, expr->args.items[0], level + constant);
    if (operation == OPERATION_DIVIDE || operation == OPERATION_QUOTIENT)
        return rows_to_pass(arena, expr->args.items[0], (level + 1) * constant - 1);
    return expr_counts_rows(arena, expr) ? level : 0;
}

int rows_needed_by_numbers(Arena *arena, Rel *plan) {
    int rows = 1;
    RelList operators = rel_operators(arena, plan);
    LIST_FOREACH (rel, operators) {
        rows = MAX(rows, rows_for(constant_count((*rel)->limit) + constant_count((*rel)->offset)));
        if ((*rel)->kind == REL_JOIN)
            rows = MAX(rows, most_scans_of_one_table(*rel));
        if ((*rel)->kind == REL_WINDOW)
            rows = MAX(rows, rows_needed_by_window(*rel));
    }
    ExprList exprs = rel_all_expressions(arena, plan);
    LIST_FOREACH (expr, exprs) {
        Operation operation = (*expr)->function ? (*expr)->function->operation : OPERATION_OTHER;
        bool has_threshold = (*expr)->kind == EXPR_COMPARE || operation == OPERATION_LEAST ||
                             operation == OPERATION_GREATEST || operation == OPERATION_REMAINDER;
        for (int side = 0; has_threshold && (*expr)->args.count == 2 && side < 2; side++)
            rows = MAX(rows, rows_for(rows_to_pass(arena, (*expr)->args.items[side],
                                                   constant_count((*expr)->args.items[!side]))));
    }
    return rows;
}

int rows_needed_by_solving(Workspace *workspace, const Query *query, int rows, Deadline deadline) {
    /* The steps widen, since each question costs much more than the one before. */
    static const int SIZES[] = {3, 4, 5, 6, 8, 10, 12, 16, 24, 32};
    g_autoptr(Arena) scratch = arena_new();
    ClassList classes = classes_of(workspace->schema, query);
    LIST_FOREACH (class, classes) {
        for (size_t i = 0; class->may_need_rows && i < G_N_ELEMENTS(SIZES); i++) {
            if (SIZES[i] < rows)
                continue;
            Question question = {SEEK_ROW, SIZES[i], class->probe};
            SolveStatus status = workspace_ask(workspace, scratch, &question, deadline).status;
            if (status == SOLVE_FOUND)
                rows = SIZES[i];
            if (status != SOLVE_IMPOSSIBLE)
                break;
        }
    }
    return rows;
}
