/* Changes that take one expression, condition or clause from the reference. */
#include "diagnose/reference/change.h"

#include "sql/syntax/parse.h"

/* The expressions of the block itself, and not of its subqueries. */
static AstExprList own_exprs(Arena *arena, const ParsedQuery *parsed, const Block *block) {
    AstExprList exprs = {0};
    LIST_FOREACH (expr, parsed->syntax->exprs)
        if (parsed_block_at(parsed, (*expr)->span) == block)
            LIST_PUSH(arena, &exprs, *expr);
    return exprs;
}

static bool is_computed(const AstExpr *expr) {
    return expr->kind > AST_STAR && expr->kind < AST_ROW && !syntax_tests(expr);
}

static bool is_plain_condition(const AstExpr *expr) {
    return syntax_tests(expr) && !syntax_connects(expr);
}

Fault fault_of_value(const Pairing *pairing, const AstExpr *own, const AstExpr *theirs) {
    if (own->kind == AST_STAR || theirs->kind == AST_STAR)
        return FAULT_COLUMNS;
    if (own->kind == AST_COLUMN && theirs->kind == AST_COLUMN)
        return FAULT_COLUMN;
    return outline_is_aggregate(pairing->to->schema->dialect, own) && theirs->kind == AST_CALL
               ? FAULT_AGGREGATE
               : FAULT_VALUE;
}

/* Each condition in place of each condition, and each computed value in place of each. */
static void borrow_exprs(Proposer *proposer, const Pairing *pairing) {
    AstExprList own = own_exprs(proposer->arena, pairing->to, pairing->target);
    AstExprList theirs = own_exprs(proposer->arena, pairing->from, pairing->source);
    LIST_FOREACH (other, theirs) {
        bool tests = is_plain_condition(*other);
        const char *text =
            tests || is_computed(*other) ? translate_span(pairing, (*other)->span) : NULL;
        for (int i = 0; text && i < own.count && proposer->changes.count < MOST_CHANGES; i++) {
            const AstExpr *expr = own.items[i];
            if (tests ? is_plain_condition(expr) : is_computed(expr))
                propose_text(proposer,
                             tests ? FAULT_CONDITION : fault_of_value(pairing, expr, *other),
                             expr->span, "%s", text);
        }
    }
}

static void borrow_conditions(Proposer *proposer, const Pairing *pairing) {
    const Block *block = pairing->target;
    AstExprList conditions = block_conditions(proposer->arena, pairing->source);
    const AstExpr *where = pairing->source->select->where;
    AstExprList alternatives = outline_operands(proposer->arena, (AstExpr *)where, "or");
    LIST_FOREACH (condition, conditions) {
        const char *text = translate_span(pairing, (*condition)->span);
        bool loose = outline_is_loose(*condition);
        propose_condition(proposer, block, CLAUSE_WHERE, text, loose && block->select->where)
            ->group = text;
        if (block->select->group_by.count > 0)
            propose_condition(proposer, block, CLAUSE_HAVING, text, loose && block->select->having);
        LIST_FOREACH (join, block->joins)
            if ((*join)->on)
                change_conjoin(proposer,
                               propose_change(proposer, FAULT_MISSING_CONDITION, (*join)->on->span),
                               (*join)->on, text, loose);
    }
    for (int i = 0; block->select->where && alternatives.count > 1 && i < alternatives.count; i++) {
        QueryChange *change =
            propose_change(proposer, FAULT_MISSING_CONDITION, block->outline.clauses[CLAUSE_WHERE]);
        edits_insert(proposer->arena, &change->edits, block->select->where->span.end,
                     arena_printf(proposer->arena, " OR %s",
                                  translate_span(pairing, alternatives.items[i]->span)));
    }
    LIST_FOREACH (join, block->joins)
        LIST_FOREACH (other, pairing->source->joins)
            if ((*join)->on && (*other)->on)
                propose_text(proposer, FAULT_CONDITION, (*join)->on->span, "%s",
                             translate_span(pairing, (*other)->on->span));
}

static const char *listed(Arena *arena, const char *list, const char *element) {
    return list ? arena_printf(arena, "%s, %s", list, element) : element;
}

/* The item keeps the alias of the user's that has this text, or else of the one in its place. */
static const char *own_item(const Pairing *pairing, const char *text, int place) {
    const AstSelect *own = pairing->target->select;
    LIST_FOREACH (item, own->items)
        if (g_ascii_strcasecmp(parsed_text(pairing->to, item->expr->span), text) == 0)
            return parsed_text(pairing->to, ast_item_span(item));
    if (own->items.count != pairing->source->select->items.count)
        return text;
    const AstItem *item = &own->items.items[place];
    return arena_printf(
        pairing->to->arena, "%s%s", text,
        parsed_text(pairing->to, (Span){item->expr->span.end, ast_item_span(item).end}));
}

static void borrow_items(Proposer *proposer, const Pairing *pairing) {
    Arena *arena = proposer->arena;
    const AstSelect *own = pairing->target->select;
    Span clause = pairing->target->outline.clauses[CLAUSE_SELECT];
    const char *all = NULL;
    for (int i = 0; i < pairing->source->select->items.count; i++) {
        const char *text =
            translate_span(pairing, pairing->source->select->items.items[i].expr->span);
        all = listed(arena, all, own_item(pairing, text, i));
        LIST_FOREACH (item, own->items)
            propose_text(proposer, item->expr->kind == AST_COLUMN ? FAULT_COLUMNS : FAULT_VALUE,
                         item->expr->span, "%s", text);
        bool inside = i < own->items.count;
        edits_insert(arena, &propose_change(proposer, FAULT_MISSING_COLUMN, clause)->edits,
                     inside ? own->items.items[i].expr->span.start : clause.end,
                     arena_printf(arena, inside ? "%s, " : ", %s", text));
    }
    propose_text(proposer, FAULT_COLUMNS, (Span){own->items.items[0].expr->span.start, clause.end},
                 "%s", all);
}

static void borrow_clauses(Proposer *proposer, const Pairing *pairing) {
    static const struct {
        Fault fault;
        Clause first, last;
    } RUNS[] = {
        {FAULT_CONDITION, CLAUSE_WHERE, CLAUSE_WHERE},
        {FAULT_GROUPING, CLAUSE_GROUP_BY, CLAUSE_GROUP_BY},
        {FAULT_CONDITION, CLAUSE_HAVING, CLAUSE_HAVING},
        {FAULT_GROUPING, CLAUSE_GROUP_BY, CLAUSE_HAVING},
        {FAULT_SORT, CLAUSE_ORDER_BY, CLAUSE_ORDER_BY},
        {FAULT_LIMIT, CLAUSE_LIMIT, CLAUSE_LIMIT},
        {FAULT_SORT, CLAUSE_ORDER_BY, CLAUSE_LIMIT},
    };
    const Outline *outline = &pairing->target->outline;
    for (size_t i = 0; i < G_N_ELEMENTS(RUNS); i++) {
        QueryChange *change =
            propose_change(proposer, RUNS[i].fault, blame_clause(outline, RUNS[i].first));
        for (Clause clause = RUNS[i].first; clause <= RUNS[i].last; clause++)
            change_clause(proposer, change, outline, clause, translate_clause(pairing, clause));
    }
}

void propose_borrowed(Proposer *proposer, const Pairing *pairing) {
    borrow_conditions(proposer, pairing);
    borrow_exprs(proposer, pairing);
    borrow_items(proposer, pairing);
    borrow_clauses(proposer, pairing);
}

/* By the number of the column, which means the same in both queries however they are built. */
static const char *order_by_place(const ParsedQuery *reference, const AstQuery *query) {
    const AstQuery *first = outline_first(query);
    const char *list = NULL;
    LIST_FOREACH (term, query->order) {
        const char *key = parsed_text(reference, term->expr->span);
        for (int i = 0; i < first->select.items.count; i++) {
            const AstItem *item = &first->select.items.items[i];
            if (names_equal(parsed_text(reference, item->expr->span), key) ||
                names_equal(item->alias.text, key))
                key = arena_printf(reference->arena, "%d", i + 1);
        }
        list = listed(reference->arena, list,
                      arena_printf(reference->arena, "%s%s", key, term->descending ? " DESC" : ""));
    }
    return list;
}

void propose_borrowed_ending(Proposer *proposer) {
    const ParsedQuery *reference = proposer->reference;
    const AstQuery *theirs = reference->syntax->query;
    Outline outline = outline_of(proposer->parsed->tokens, proposer->parsed->syntax->query);
    if (theirs->order.count > 0)
        change_clause(proposer,
                      propose_change(proposer, FAULT_SORT, blame_clause(&outline, CLAUSE_ORDER_BY)),
                      &outline, CLAUSE_ORDER_BY, order_by_place(reference, theirs));
    int end = outline.clauses[CLAUSE_WINDOW].end;
    for (; theirs->kind == QUERY_SET; theirs = theirs->left)
        edits_insert(
            proposer->arena,
            &propose_change(proposer, FAULT_COMPOUND, blame_clause(&outline, CLAUSE_WINDOW))->edits,
            end,
            arena_printf(
                proposer->arena, "%s%s",
                edit_clause_break(proposer->arena, proposer->parsed->source, end),
                parsed_text(reference, (Span){theirs->keyword.start, theirs->right->span.end})));
}
