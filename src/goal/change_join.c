/* Changes to FROM: the kind of a join, and tables that come or go. */
#include "goal/change.h"

static bool is_column_of(const Sketch *sketch, const AstExpr *expr, const AstFrom *table) {
    const Range *range = expr->kind == AST_COLUMN ? sketch_resolve(sketch, expr) : NULL;
    return range && range->from == table;
}

static bool mentions(const Sketch *sketch, AstExpr *expr, const AstFrom *table) {
    AstExprList nodes = outline_nodes(sketch->arena, expr);
    LIST_FOREACH (node, nodes)
        if (is_column_of(sketch, *node, table))
            return true;
    return false;
}

/* What can stand for a column of a table that is going: one that ON equates with it, or its
 * namesake. */
static const char *stand_in(const Proposer *proposer, const Block *block, const AstFrom *join,
                            const AstFrom *table, const AstExpr *column) {
    const Sketch *sketch = proposer->sketch;
    AstExprList conditions = outline_operands(proposer->arena, join->on, "and");
    LIST_FOREACH (condition, conditions) {
        for (int side = 0; outline_is_operator(*condition, "=") && side < 2; side++) {
            const AstExpr *own = (*condition)->args.items[side];
            if (is_column_of(sketch, own, table) &&
                g_ascii_strcasecmp(own->name.text, column->name.text) == 0)
                return sketch_text(sketch, (*condition)->args.items[!side]->span);
        }
    }
    LIST_FOREACH (range, block->ranges)
        if (range->from != table && range_has(range, column->name.text))
            return sketch_column(sketch, range, column->name.text, true);
    return sketch_text(sketch, column->name.span);
}

static void drop_table(Proposer *proposer, const Block *block, const AstFrom *join,
                       const AstFrom *table) {
    Arena *arena = proposer->arena;
    Change *change = propose_change(proposer, FAULT_TABLES, table->span);
    Span tail = {(table == join->right ? join->left : join->right)->span.end, join->span.end};
    edits_replace(arena, &change->edits, tail, "");
    if (table == join->left)
        edits_replace(arena, &change->edits, (Span){table->span.start, join->right->span.start},
                      "");
    LIST_FOREACH (expr, proposer->sketch->syntax->exprs)
        if (is_column_of(proposer->sketch, *expr, table) && !span_contains(tail, (*expr)->span))
            edits_replace(arena, &change->edits, column_span(*expr),
                          stand_in(proposer, block, join, table, *expr));
}

static void move_into_join(Proposer *proposer, const Block *block, const AstFrom *join,
                           const AstExpr *condition) {
    Change *change = propose_change(proposer, FAULT_EMPTY_GROUPS, condition->span);
    change_drop_condition(proposer, change, block, condition);
    change_conjoin(proposer, change, join->on, sketch_text(proposer->sketch, condition->span),
                   outline_is_operator(condition, "or"));
    if (join->join == JOIN_INNER)
        edits_replace(proposer->arena, &change->edits, join->keyword, "LEFT JOIN");
}

/* a JOIN b ON c WHERE b.x <> v becomes a WHERE NOT EXISTS (SELECT 1 FROM b WHERE c AND b.x = v). */
static void test_for_absence(Proposer *proposer, const AstFrom *join, const AstExpr *condition) {
    const Sketch *sketch = proposer->sketch;
    Change *change =
        propose_text(proposer, FAULT_NEVER, condition->span,
                     "NOT EXISTS (SELECT 1 FROM %s WHERE %s AND %s = %s)",
                     sketch_text(sketch, join->right->span), sketch_text(sketch, join->on->span),
                     sketch_text(sketch, condition->args.items[0]->span),
                     sketch_text(sketch, condition->args.items[1]->span));
    edits_replace(proposer->arena, &change->edits, (Span){join->left->span.end, join->span.end},
                  "");
}

void propose_for_joins(Proposer *proposer, const Block *block) {
    static const char *const KINDS[] = {[JOIN_INNER] = "JOIN",
                                        [JOIN_LEFT] = "LEFT JOIN",
                                        [JOIN_RIGHT] = "RIGHT JOIN",
                                        [JOIN_FULL] = "FULL JOIN"};
    AstExprList conditions = outline_operands(proposer->arena, block->select->where, "and");
    LIST_FOREACH (at, block->joins) {
        const AstFrom *join = *at;
        for (JoinKind kind = JOIN_INNER; kind <= JOIN_FULL; kind++)
            if (kind != join->join && (join->on || join->using.count > 0 || join->natural))
                propose_text(proposer, FAULT_JOIN_KIND, join->keyword, "%s%s",
                             join->natural ? "NATURAL " : "", KINDS[kind])
                    ->habit = KINDS[kind];
        drop_table(proposer, block, join, join->right);
        if (join->left->kind != FROM_JOIN)
            drop_table(proposer, block, join, join->left);
        LIST_FOREACH (condition, conditions) {
            if (!join->on || !mentions(proposer->sketch, *condition, join->right))
                continue;
            move_into_join(proposer, block, join, *condition);
            if (outline_is_operator(*condition, "<>"))
                test_for_absence(proposer, join, *condition);
        }
    }
}

/* Tables from the reference */

static int count_uses(const Block *block, const Table *table) {
    int count = 0;
    LIST_FOREACH (range, block->ranges)
        count += range->table == table;
    return count;
}

/* Whether the condition compares the new table with those that the target has, and no others. */
static bool links(const Pairing *wider, AstExpr *condition, const Range *added) {
    bool reaches_target = false;
    AstExprList nodes = outline_nodes(wider->to->arena, condition);
    LIST_FOREACH (node, nodes) {
        const Range *range =
            (*node)->kind == AST_COLUMN ? sketch_resolve(wider->from, *node) : NULL;
        if (range && count_uses(wider->target, range->table) == 0)
            return false;
        reaches_target = reaches_target || (range && range != added);
    }
    return reaches_target && mentions(wider->from, condition, added->from);
}

static void qualify_namesakes(const Proposer *proposer, Change *change, const Block *block,
                              const Range *added) {
    LIST_FOREACH (expr, proposer->sketch->syntax->exprs) {
        if ((*expr)->kind != AST_COLUMN || (*expr)->table.text ||
            !range_has(added, (*expr)->name.text))
            continue;
        LIST_FOREACH (range, block->ranges)
            if (range->written && is_column_of(proposer->sketch, *expr, range->from))
                edits_insert(proposer->arena, &change->edits, (*expr)->name.span.start,
                             arena_printf(proposer->arena, "%s.", range->written));
    }
}

static void add_table(Proposer *proposer, const Pairing *pairing, const Range *added) {
    Arena *arena = proposer->arena;
    const Block *block = pairing->target;
    Block wider = {block->query, block->select, .qualifies = true};
    LIST_FOREACH (range, block->ranges)
        LIST_PUSH(arena, &wider.ranges, *range);
    Range own = *added;
    own.written = sketch_text(pairing->from, added->from->table.span);
    LIST_PUSH(arena, &wider.ranges, own);
    Pairing widened = *pairing;
    widened.target = &wider;

    const char *on = NULL;
    AstExprList conditions = block_conditions(arena, pairing->source);
    LIST_FOREACH (condition, conditions)
        if (links(&widened, *condition, added))
            on = arena_printf(arena, "%s%s%s", on ? on : "", on ? " AND " : "",
                              translate_span(&widened, (*condition)->span));
    if (!on)
        return;
    Change *change = propose_change(proposer, FAULT_TABLES, block->outline.clauses[CLAUSE_FROM]);
    int end = block->select->from->span.end;
    edits_insert(arena, &change->edits, end,
                 arena_printf(arena, "%sJOIN %s ON %s",
                              edit_clause_break(arena, proposer->sketch->source, end), own.written,
                              on));
    qualify_namesakes(proposer, change, block, added);
}

void propose_borrowed_tables(Proposer *proposer, const Pairing *pairing) {
    LIST_FOREACH (range, pairing->source->ranges) {
        if (!range->table || !pairing->target->select->from ||
            count_uses(pairing->target, range->table) > 0)
            continue;
        add_table(proposer, pairing, range);
        LIST_FOREACH (own, pairing->target->ranges)
            if (own->table)
                propose_text(proposer, FAULT_TABLES, own->from->table.span, "%s",
                             sketch_text(pairing->from, range->from->table.span));
    }
}
