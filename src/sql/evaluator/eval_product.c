/*
 * A filter over a cross join of several inputs, whose combinations are too many to list.
 *
 * The inputs are tried one within another, in an order in which each is linked to those before,
 * and a combination is given up as soon as one of the conditions rules it out. Only conditions that
 * cannot fail do that. If there are others, the whole filter is evaluated on what is left.
 */
#include "sql/evaluator/evaluator.h"
#include "sql/plan/product.h"
#include "sql/plan/walk.h"

#include <assert.h>

typedef struct {
    const Rel *input;
    ExprList own;   /* the conditions that read no other input */
    ExprList links; /* those that read it and earlier ones */
    bool is_read;
} Loop;

struct LoopNest {
    LIST(Loop) loops;
    bool is_whole; /* they test every condition */
};

typedef struct {
    const Schema *schema;
    Arena *arena;
    bool has_subquery;
    bool can_fail;
} Risks;

static bool note_risks(Expr *expr, void *context) {
    Risks *risks = context;
    const Schema *schema = risks->schema;
    if (expr_fixed_value(risks->arena, schema->dialect, (Settings){0}, expr, &(Value){0}))
        return false;
    risks->has_subquery |= expr->rel != NULL;
    risks->can_fail |= expr_can_fail(schema->dialect, expr);
    return true;
}

static bool reads_only_scans(const Product *product, InputSet reads) {
    for (int i = 0; i < product->inputs.count; i++)
        if ((reads & input_bit(i)) && product->inputs.items[i]->kind != REL_SCAN)
            return false;
    return true;
}

/*
 * Leaves the conjuncts that may rule a combination out early. One that can fail must still meet the
 * rows that those after it rule out, unless eval_early sees to that, as it does for tables.
 */
static void keep_harmless(const Schema *schema, Arena *arena, Product *product) {
    int kept = 0;
    LIST_FOREACH (conjunct, product->conjuncts) {
        Risks risks = {schema, arena};
        walk_expr(conjunct->condition, &(Visitor){NULL, note_risks, &risks});
        if (risks.can_fail && !reads_only_scans(product, conjunct->reads))
            break;
        if (!risks.can_fail && !risks.has_subquery)
            product->conjuncts.items[kept++] = *conjunct;
    }
    product->conjuncts.count = kept;
}

static bool is_link(const Conjunct *conjunct, InputSet placed, int index) {
    return (conjunct->reads & ~placed) == input_bit(index) && (conjunct->reads & placed);
}

/* The first that a condition links to those placed, or else the first that is left. */
static int next_input(const Product *product, InputSet placed) {
    int first = -1;
    for (int i = 0; i < product->inputs.count; i++) {
        if (LIST_ANY(conjunct, product->conjuncts, is_link(conjunct, placed, i)))
            return i;
        if (first < 0 && !(placed & input_bit(i)))
            first = i;
    }
    assert(first >= 0);
    return first;
}

static LoopNest *plan_loops(const Schema *schema, Arena *arena, const Rel *filter) {
    g_autoptr(Arena) scratch = arena_new();
    Product product = filter_product(scratch, filter);
    int all = product.conjuncts.count;
    InputSet read = 0, placed = 0;
    LIST_FOREACH (conjunct, product.conjuncts)
        read |= conjunct->reads;
    keep_harmless(schema, scratch, &product);
    LoopNest *nest = ARENA_MAKE(arena, LoopNest, .is_whole = product.conjuncts.count == all);
    while (nest->loops.count < product.inputs.count) {
        int index = next_input(&product, placed);
        Loop loop = {product.inputs.items[index], .is_read = read & input_bit(index)};
        LIST_FOREACH (conjunct, product.conjuncts) {
            if (conjunct->reads == input_bit(index) || (!conjunct->reads && !placed))
                LIST_PUSH(arena, &loop.own, conjunct->condition);
            else if (is_link(conjunct, placed, index))
                LIST_PUSH(arena, &loop.links, conjunct->condition);
        }
        LIST_PUSH(arena, &nest->loops, loop);
        placed |= input_bit(index);
    }
    return nest;
}

typedef struct {
    Evaluator *evaluator;
    const Rel *filter;
    const LoopNest *nest;
    bool wants_one;
    Rows *candidates; /* by loop */
    Rows rows;
} Combining;

static bool passes(Evaluator *evaluator, const Rel *input, Row row, ExprList conditions) {
    eval_load(evaluator, input, row);
    return eval_step(evaluator) &&
           LIST_ALL(condition, conditions, eval_holds(evaluator, *condition));
}

/* False once there are enough rows. */
static bool combine(Combining *combining, int depth) {
    Evaluator *evaluator = combining->evaluator;
    if (depth == combining->nest->loops.count) {
        if (!combining->nest->is_whole && !eval_holds(evaluator, combining->filter->condition))
            return true;
        eval_add_loaded(evaluator, combining->filter, &combining->rows);
        return !combining->wants_one;
    }
    const Loop *loop = &combining->nest->loops.items[depth];
    LIST_FOREACH (row, combining->candidates[depth])
        if (passes(evaluator, loop->input, *row, loop->links) && !combine(combining, depth + 1))
            return false;
    return true;
}

bool rel_filters_product(const Rel *rel) {
    return rel->kind == REL_FILTER && rel_is_cross_join(rel->input) &&
           rel_is_cross_join(rel->input->input);
}

Rows eval_product(Evaluator *evaluator, const Rel *filter, bool wants_one) {
    LoopNest *nest = g_hash_table_lookup(evaluator->nests, filter);
    if (!nest) {
        nest = plan_loops(evaluator->schema, evaluator->lasting, filter);
        g_hash_table_insert(evaluator->nests, (void *)filter, nest);
    }
    Combining combining = {evaluator, filter, nest, wants_one,
                           ARENA_ARRAY(evaluator->arena, Rows, nest->loops.count)};
    bool has_empty_input = false;
    for (int i = 0; i < nest->loops.count; i++) {
        const Loop *loop = &nest->loops.items[i];
        Rows all = eval_rel(evaluator, loop->input);
        Rows *kept = &combining.candidates[i];
        *kept = loop->own.count == 0 ? all : (Rows){0};
        for (int r = 0; loop->own.count > 0 && r < all.count; r++)
            if (passes(evaluator, loop->input, all.items[r], loop->own))
                LIST_PUSH(evaluator->arena, kept, all.items[r]);
        if (wants_one && !loop->is_read)
            kept->count = MIN(kept->count, 1);
        has_empty_input |= kept->count == 0;
    }
    if (!has_empty_input)
        combine(&combining, 0);
    return combining.rows;
}
