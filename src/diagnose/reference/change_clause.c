/* Changes to the clauses of a SELECT and to the lists in them. */
#include "diagnose/reference/change.h"

#include "sql/syntax/parse.h"

enum { WIDEST_SWAPPED = 8 }; /* columns: every pair of them is a change to try */

/* Takes out each element of a list with commas in turn, unless it is the only one. */
static void try_without_each(Proposer *proposer, Fault fault, SpanList list) {
    for (int i = 0; list.count > 1 && i < list.count; i++) {
        QueryChange *change = propose_change(proposer, fault, list.items[i]);
        edits_replace(proposer->arena, &change->edits,
                      i > 0 ? (Span){list.items[i - 1].end, list.items[i].end}
                            : (Span){list.items[0].start, list.items[1].start},
                      "");
        change->group = arena_printf(proposer->arena, "without %d %d", fault, i);
    }
}

void propose_without_clause(Proposer *proposer, Fault fault, const Outline *outline,
                            Clause clause) {
    if (!span_is_empty(outline->clauses[clause]))
        change_clause(proposer, propose_change(proposer, fault, outline->clauses[clause]), outline,
                      clause, NULL);
}

/* A key that is the number of a column must follow that column. */
static void renumber(const Proposer *proposer, QueryChange *change, const AstSelect *select,
                     const AstExpr *key, int a, int b) {
    const AstItem *item = select_item_at(select, key);
    int place = item ? (int)(item - select->items.items) : -1;
    if (place == a || place == b)
        edits_replace(proposer->arena, &change->edits, key->span,
                      arena_printf(proposer->arena, "%d", (place == a ? b : a) + 1));
}

static void try_swap(Proposer *proposer, const Block *block, SpanList items, int a, int b) {
    Span both = span_join(items.items[a], items.items[b]);
    QueryChange *change = propose_text(
        proposer, FAULT_COLUMN_ORDER, both, "%s%s%s", parsed_text(proposer->parsed, items.items[b]),
        parsed_text(proposer->parsed, (Span){items.items[a].end, items.items[b].start}),
        parsed_text(proposer->parsed, items.items[a]));
    change->group = arena_printf(proposer->arena, "swap %d %d", a, b);
    LIST_FOREACH (key, block->select->group_by)
        renumber(proposer, change, block->select, *key, a, b);
    LIST_FOREACH (term, block->query->order)
        renumber(proposer, change, block->select, term->expr, a, b);
}

static void for_items(Proposer *proposer, const Block *block, TextList columns) {
    SpanList items = {0};
    LIST_FOREACH (item, block->select->items)
        LIST_PUSH(proposer->arena, &items, ast_item_span(item));
    try_without_each(proposer, FAULT_EXTRA_COLUMN, items);
    for (int b = 1; b < MIN(items.count, WIDEST_SWAPPED); b++)
        for (int a = 0; a < b; a++)
            try_swap(proposer, block, items, a, b);
    /* With a reference, the missing column is borrowed from it. */
    for (int i = 0; !proposer->reference && items.count > 0 && i < columns.count; i++) {
        for (int at = 0; at <= items.count; at++) {
            QueryChange *change = propose_change(proposer, FAULT_MISSING_COLUMN,
                                                 block->outline.clauses[CLAUSE_SELECT]);
            edits_insert(proposer->arena, &change->edits,
                         at > 0 ? items.items[at - 1].end : items.items[0].start,
                         arena_printf(proposer->arena, at > 0 ? ", %s" : "%s, ", columns.items[i]));
        }
    }
}

static void for_groups(Proposer *proposer, const Block *block, TextList columns) {
    SpanList keys = {0};
    LIST_FOREACH (key, block->select->group_by)
        LIST_PUSH(proposer->arena, &keys, (*key)->span);
    try_without_each(proposer, FAULT_GROUPING, keys);
    propose_without_clause(proposer, FAULT_GROUPING, &block->outline, CLAUSE_GROUP_BY);
    LIST_FOREACH (column, columns) {
        QueryChange *change = propose_change(proposer, FAULT_GROUPING,
                                             blame_clause(&block->outline, CLAUSE_GROUP_BY));
        if (keys.count == 0)
            change_clause(proposer, change, &block->outline, CLAUSE_GROUP_BY, *column);
        else
            edits_insert(proposer->arena, &change->edits, keys.items[keys.count - 1].end,
                         arena_printf(proposer->arena, ", %s", *column));
    }
}

/* COUNT(*) ... WHERE c becomes COUNT(CASE WHEN c THEN 1 END), which keeps every group. */
static void count_inside(Proposer *proposer, const Block *block, const AstExpr *condition) {
    QueryChange *change = propose_change(proposer, FAULT_EMPTY_GROUPS, condition->span);
    change_drop_condition(proposer, change, block, condition);
    LIST_FOREACH (item, block->select->items) {
        AstExprList nodes = outline_nodes(proposer->arena, item->expr);
        LIST_FOREACH (node, nodes) {
            const AstExpr *call = *node;
            if (!outline_is_aggregate(proposer->parsed->schema->dialect, call) ||
                call->args.count > 1)
                continue;
            Span value =
                call->star ? outline_token_at(proposer->parsed->tokens, call->name.span.end)[1].span
                           : call->args.items[0]->span;
            edits_replace(proposer->arena, &change->edits, value,
                          arena_printf(proposer->arena, "CASE WHEN %s THEN %s END",
                                       parsed_text(proposer->parsed, condition->span),
                                       call->star ? "1" : parsed_text(proposer->parsed, value)));
        }
    }
}

void propose_distinct(Proposer *proposer, const Block *block) {
    const AstSelect *select = block->select;
    if (select->distinct_on.count == 0)
        propose_text(proposer, select->distinct ? FAULT_REPEATS_LOST : FAULT_REPEATS_KEPT,
                     select->keyword, select->distinct ? "SELECT" : "SELECT DISTINCT");
}

void propose_for_block(Proposer *proposer, const Block *block) {
    const AstSelect *select = block->select;
    TextList columns = proposer_columns(proposer, block);
    propose_distinct(proposer, block);
    for_items(proposer, block, columns);
    for_groups(proposer, block, columns);
    propose_without_clause(proposer, FAULT_EXTRA_CONDITION, &block->outline, CLAUSE_WHERE);
    propose_without_clause(proposer, FAULT_EXTRA_CONDITION, &block->outline, CLAUSE_HAVING);
    LIST_FOREACH (column, columns) {
        const char *test = arena_printf(proposer->arena, "%s IS NOT NULL", *column);
        propose_condition(proposer, block, CLAUSE_WHERE, test, false)->group = test;
    }
    AstExprList conditions =
        outline_operands(proposer->arena, select->group_by.count ? select->where : NULL, "and");
    LIST_FOREACH (condition, conditions)
        count_inside(proposer, block, *condition);
}

void propose_for_query(Proposer *proposer, const AstQuery *query) {
    static const char *const SET_OPERATORS[] = {"UNION", "UNION ALL", "INTERSECT", "EXCEPT"};
    for (size_t i = 0; query->kind == QUERY_SET && i < G_N_ELEMENTS(SET_OPERATORS); i++)
        propose_text(proposer, FAULT_COMPOUND, query->keyword, "%s", SET_OPERATORS[i])->group =
            SET_OPERATORS[i];
    Outline outline = outline_of(proposer->parsed->tokens, query);
    propose_without_clause(proposer, FAULT_LIMIT, &outline, CLAUSE_LIMIT);
    SpanList terms = {0};
    LIST_FOREACH (term, query->order) {
        LIST_PUSH(proposer->arena, &terms, term->span);
        propose_text(proposer, FAULT_SORT, (Span){term->expr->span.end, term->span.end}, "%s",
                     term->descending ? "" : " DESC")
            ->span = term->span;
    }
    try_without_each(proposer, FAULT_SORT, terms);
}

/* The result's own columns first. A compound can only be sorted by those. */
static TextList sort_keys_of(const Proposer *proposer, const AstQuery *query) {
    const Block *block = parsed_block_of(proposer->parsed, query);
    TextList keys = {0};
    LIST_FOREACH (item, outline_first(query)->select.items)
        if (item->expr->kind != AST_STAR)
            LIST_PUSH(proposer->arena, &keys,
                      parsed_text(proposer->parsed,
                                  item->alias.text ? item->alias.span : item->expr->span));
    TextList columns = block ? proposer_columns(proposer, block) : (TextList){0};
    LIST_APPEND(proposer->arena, &keys, columns);
    return keys;
}

void propose_sort_keys(Proposer *proposer) {
    const AstQuery *query = proposer->parsed->syntax->query;
    Outline outline = outline_of(proposer->parsed->tokens, query);
    Span clause = blame_clause(&outline, CLAUSE_ORDER_BY);
    TextList keys = sort_keys_of(proposer, query);
    for (int i = 0; i < 2 * keys.count; i++) {
        const char *term =
            arena_printf(proposer->arena, "%s%s", keys.items[i / 2], i % 2 ? " DESC" : "");
        change_clause(proposer, propose_change(proposer, FAULT_SORT, clause), &outline,
                      CLAUSE_ORDER_BY, term);
        if (query->order.count > 0)
            edits_insert(proposer->arena, &propose_change(proposer, FAULT_SORT, clause)->edits,
                         clause.end, arena_printf(proposer->arena, ", %s", term));
    }
}
