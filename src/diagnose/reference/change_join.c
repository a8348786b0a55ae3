/* Changes to FROM: the kind of a join, and tables that come or go. */
#include "diagnose/reference/change.h"

static bool is_column_of(const ParsedQuery *parsed, const AstExpr *expr, const AstFrom *table) {
    const FromItem *range = parsed_resolve(parsed, expr);
    return range && range->from == table;
}

static bool mentions(const ParsedQuery *parsed, AstExpr *expr, const AstFrom *table) {
    AstExprList nodes = outline_nodes(parsed->arena, expr);
    return LIST_ANY(node, nodes, is_column_of(parsed, *node, table));
}

/* What can replace a column of a table that goes: one that ON equates with it, or a namesake. */
static const char *replacement(const Proposer *proposer, const Block *block, const AstFrom *join,
                               const AstFrom *table, const AstExpr *column) {
    const ParsedQuery *parsed = proposer->parsed;
    AstExprList conditions = outline_operands(proposer->arena, join->on, "and");
    LIST_FOREACH (condition, conditions) {
        for (int side = 0; outline_is_operator(*condition, "=") && side < 2; side++) {
            const AstExpr *own = (*condition)->args.items[side];
            if (is_column_of(parsed, own, table) && names_equal(own->name.text, column->name.text))
                return parsed_text(parsed, (*condition)->args.items[!side]->span);
        }
    }
    LIST_FOREACH (range, block->ranges)
        if ((*range)->from != table && from_item_find(*range, column->name.text))
            return parsed_column(parsed, *range, column->name.text, true);
    return parsed_text(parsed, column->name.span);
}

static void drop_table(Proposer *proposer, const Block *block, const AstFrom *join,
                       const AstFrom *table) {
    Arena *arena = proposer->arena;
    QueryChange *change = propose_change(proposer, FAULT_TABLES, table->span);
    Span tail = {(table == join->right ? join->left : join->right)->span.end, join->span.end};
    edits_replace(arena, &change->edits, tail, "");
    if (table == join->left)
        edits_replace(arena, &change->edits, (Span){table->span.start, join->right->span.start},
                      "");
    change->told = change->edits.count;
    LIST_FOREACH (expr, proposer->parsed->syntax->exprs)
        if (is_column_of(proposer->parsed, *expr, table) && !span_contains(tail, (*expr)->span))
            edits_replace(arena, &change->edits, outline_column_span(*expr),
                          replacement(proposer, block, join, table, *expr));
}

static void move_into_join(Proposer *proposer, const Block *block, const AstFrom *join,
                           const AstExpr *condition) {
    QueryChange *change = propose_change(proposer, FAULT_EMPTY_GROUPS, condition->span);
    change_drop_condition(proposer, change, block, condition);
    change_conjoin(proposer, change, join->on, parsed_text(proposer->parsed, condition->span),
                   outline_is_operator(condition, "or"));
    if (join->join == JOIN_INNER)
        edits_replace(proposer->arena, &change->edits, join->keyword, "LEFT JOIN");
}

/* a JOIN b ON c WHERE b.x <> v becomes a WHERE NOT EXISTS (SELECT 1 FROM b WHERE c AND b.x = v). */
static void test_for_absence(Proposer *proposer, const AstFrom *join, const AstExpr *condition) {
    const ParsedQuery *parsed = proposer->parsed;
    QueryChange *change =
        propose_text(proposer, FAULT_NEVER, condition->span,
                     "NOT EXISTS (SELECT 1 FROM %s WHERE %s AND %s = %s)",
                     parsed_text(parsed, join->right->span), parsed_text(parsed, join->on->span),
                     parsed_text(parsed, condition->args.items[0]->span),
                     parsed_text(parsed, condition->args.items[1]->span));
    edits_replace(proposer->arena, &change->edits, (Span){join->left->span.end, join->span.end},
                  "");
}

void propose_join_kind(Proposer *proposer, const AstFrom *join, JoinKind kind) {
    static const char *const KINDS[] = {[JOIN_INNER] = "JOIN",
                                        [JOIN_LEFT] = "LEFT JOIN",
                                        [JOIN_RIGHT] = "RIGHT JOIN",
                                        [JOIN_FULL] = "FULL JOIN"};
    propose_text(proposer, FAULT_JOIN_KIND, join->keyword, "%s%s", join->natural ? "NATURAL " : "",
                 KINDS[kind])
        ->group = KINDS[kind];
}

void propose_for_joins(Proposer *proposer, const Block *block) {
    AstExprList conditions = outline_operands(proposer->arena, block->select->where, "and");
    LIST_FOREACH (at, block->joins) {
        const AstFrom *join = *at;
        for (JoinKind kind = JOIN_INNER; kind <= JOIN_FULL; kind++)
            if (kind != join->join && (join->on || join->using.count > 0 || join->natural))
                propose_join_kind(proposer, join, kind);
        drop_table(proposer, block, join, join->right);
        if (join->left->kind != FROM_JOIN)
            drop_table(proposer, block, join, join->left);
        LIST_FOREACH (condition, conditions) {
            if (!join->on || !mentions(proposer->parsed, *condition, join->right))
                continue;
            move_into_join(proposer, block, join, *condition);
            if (outline_is_operator(*condition, "<>"))
                test_for_absence(proposer, join, *condition);
        }
    }
}

/* Tables from the reference */

/* Whether the condition compares the new table with those that the target has, and no others. */
static bool links(const Pairing *wider, AstExpr *condition, const FromItem *added) {
    bool reaches_target = false;
    AstExprList nodes = outline_nodes(wider->to->arena, condition);
    LIST_FOREACH (node, nodes) {
        const FromItem *range = parsed_resolve(wider->from, *node);
        if (range && block_count_uses(wider->target, range->table) == 0)
            return false;
        reaches_target = reaches_target || (range && range != added);
    }
    return reaches_target && mentions(wider->from, condition, added->from);
}

static void qualify_namesakes(const Proposer *proposer, QueryChange *change, const Block *block,
                              const FromItem *added) {
    LIST_FOREACH (expr, proposer->parsed->syntax->exprs) {
        if ((*expr)->kind != AST_COLUMN || (*expr)->table.text ||
            !from_item_find(added, (*expr)->name.text))
            continue;
        LIST_FOREACH (range, block->ranges)
            if ((*range)->label && is_column_of(proposer->parsed, *expr, (*range)->from))
                edits_insert(proposer->arena, &change->edits, (*expr)->name.span.start,
                             arena_printf(proposer->arena, "%s.", (*range)->label));
    }
}

static void add_table(Proposer *proposer, const Pairing *pairing, const FromItem *added) {
    Arena *arena = proposer->arena;
    const Block *block = pairing->target;
    Block wider = {block->query, block->select, .qualifies = true};
    LIST_APPEND(arena, &wider.ranges, block->ranges);
    FromItem own = *added;
    own.label = parsed_text(pairing->from, added->from->table.span);
    LIST_PUSH(arena, &wider.ranges, &own);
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
    QueryChange *change =
        propose_change(proposer, FAULT_TABLES, block->outline.clauses[CLAUSE_FROM]);
    int end = block->select->from->span.end;
    edits_insert(arena, &change->edits, end,
                 arena_printf(arena, "%sJOIN %s ON %s",
                              edit_clause_break(arena, proposer->parsed->source, end), own.label,
                              on));
    change->told = change->edits.count;
    qualify_namesakes(proposer, change, block, added);
}

void propose_borrowed_tables(Proposer *proposer, const Pairing *pairing) {
    LIST_FOREACH (listed, pairing->source->ranges) {
        const FromItem *range = *listed;
        if (!range->table || !pairing->target->select->from ||
            block_count_uses(pairing->target, range->table) > 0)
            continue;
        add_table(proposer, pairing, range);
        LIST_FOREACH (own, pairing->target->ranges)
            if ((*own)->table)
                propose_text(proposer, FAULT_TABLES, (*own)->from->table.span, "%s",
                             parsed_text(pairing->from, range->from->table.span));
    }
}
