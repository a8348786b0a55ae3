#include "diagnose/reference/change.h"

#include "sql/syntax/parse.h"

QueryChange *propose_change(Proposer *proposer, Fault fault, Span blamed) {
    LIST_PUSH(proposer->arena, &proposer->changes, (QueryChange){fault, blamed});
    return &proposer->changes.items[proposer->changes.count - 1];
}

QueryChange *propose_text(Proposer *proposer, Fault fault, Span span, const char *format, ...) {
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    /* In `a>1` or `SELECT(a)`, words need room that the symbols did not. */
    const char *source = proposer->parsed->source->text;
    bool word_before = *text && span.start > 0 && g_ascii_isalnum(source[span.start - 1]) &&
                       g_ascii_isalnum(*text);
    bool word_after =
        *text && g_ascii_isalnum(source[span.end]) && g_ascii_isalnum(text[strlen(text) - 1]);
    QueryChange *change = propose_change(proposer, fault, span);
    edits_replace(proposer->arena, &change->edits, span,
                  arena_printf(proposer->arena, "%s%s%s", word_before ? " " : "", text,
                               word_after ? " " : ""));
    return change;
}

Span blame_clause(const Outline *outline, Clause clause) {
    while (span_is_empty(outline->clauses[clause]))
        clause--;
    return outline->clauses[clause];
}

void change_clause(const Proposer *proposer, QueryChange *change, const Outline *outline,
                   Clause clause, const char *body) {
    Arena *arena = proposer->arena;
    const Source *source = proposer->parsed->source;
    Span span = outline->clauses[clause];
    change->clause = change->clause ? change->clause : clause_keyword(clause);
    if (body)
        edits_replace(
            arena, &change->edits, span,
            arena_printf(arena, "%s%s %s",
                         span_is_empty(span) ? edit_clause_break(arena, source, span.start) : "",
                         clause_keyword(clause), body));
    else if (!span_is_empty(span))
        edits_replace(arena, &change->edits, (Span){outline->clauses[clause - 1].end, span.end},
                      "");
}

void change_bracket(const Proposer *proposer, QueryChange *change, Span span) {
    edits_insert(proposer->arena, &change->edits, span.start, "(");
    edits_insert(proposer->arena, &change->edits, span.end, ")");
}

void change_conjoin(const Proposer *proposer, QueryChange *change, const AstExpr *condition,
                    const char *operand, bool loose) {
    Arena *arena = proposer->arena;
    edits_conjoin(arena, &change->edits, condition,
                  arena_printf(arena, loose ? " AND (%s)" : " AND %s", operand));
}

QueryChange *propose_condition(Proposer *proposer, const Block *block, Clause clause,
                               const char *operand, bool loose) {
    const AstExpr *condition =
        clause == CLAUSE_WHERE ? block->select->where : block->select->having;
    QueryChange *change =
        propose_change(proposer, FAULT_MISSING_CONDITION, blame_clause(&block->outline, clause));
    if (condition)
        change_conjoin(proposer, change, condition, operand, loose);
    else
        change_clause(proposer, change, &block->outline, clause, operand);
    return change;
}

void change_drop_condition(const Proposer *proposer, QueryChange *change, const Block *block,
                           const AstExpr *condition) {
    if (condition == block->select->where)
        change_clause(proposer, change, &block->outline, CLAUSE_WHERE, NULL);
    AstExprList nodes = outline_nodes(proposer->arena, block->select->where);
    LIST_FOREACH (node, nodes) {
        AstExpr *const *sides = (*node)->args.items;
        if (outline_is_operator(*node, "and") && sides[0] == condition)
            edits_replace(proposer->arena, &change->edits,
                          (Span){condition->span.start, sides[1]->span.start}, "");
        else if (outline_is_operator(*node, "and") && sides[1] == condition)
            edits_replace(proposer->arena, &change->edits,
                          (Span){sides[0]->span.end, condition->span.end}, "");
    }
}

/* With a reference, a stored column is worth trying only if it bears on either query. */
static bool is_worth_trying(const Proposer *proposer, const FromItem *range, int place) {
    if (!proposer->reference || !range->table)
        return *range->names.items[place];
    const Table *table =
        schema_find_table(proposer->parsed->schema, range->table->qualifier, range->table->name);
    return column_matters(&table->columns.items[place]);
}

TextList proposer_columns(const Proposer *proposer, const Block *block) {
    TextList columns = {0};
    LIST_FOREACH (range, block->ranges) {
        for (int i = 0; i < (*range)->names.count; i++) {
            const char *name = (*range)->names.items[i];
            if (is_worth_trying(proposer, *range, i))
                LIST_PUSH(
                    proposer->arena, &columns,
                    parsed_column(proposer->parsed, *range, name, block_qualifies(block, name)));
        }
    }
    return columns;
}

bool syntax_compares(const AstExpr *expr) {
    return expr->kind == AST_BINARY && strspn(expr->text, "<=>") == strlen(expr->text) &&
           !g_str_equal(expr->text, "<<") && !g_str_equal(expr->text, ">>");
}

bool syntax_connects(const AstExpr *expr) {
    return outline_is_operator(expr, "and") || outline_is_operator(expr, "or");
}

bool syntax_tests(const AstExpr *expr) {
    return syntax_compares(expr) || (expr->kind >= AST_TRUTH && expr->kind <= AST_EXISTS) ||
           outline_is_operator(expr, "is") || syntax_connects(expr) ||
           (expr->kind == AST_UNARY && g_str_equal(expr->text, "not"));
}

/* People make the same mistake in each branch and each column. */
static void propose_groups(Proposer *proposer) {
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    QueryChangeList combined = {0};
    LIST_FOREACH (change, proposer->changes) {
        if (!change->group)
            continue;
        int place = GPOINTER_TO_INT(g_hash_table_lookup(places, change->group));
        if (place == 0) {
            LIST_PUSH(proposer->arena, &combined,
                      (QueryChange){change->fault, change->span, change->clause,
                                    .borrowed = change->borrowed});
            place = combined.count;
            g_hash_table_insert(places, (char *)change->group, GINT_TO_POINTER(place));
        } else {
            combined.items[place - 1].group = change->group;
        }
        LIST_APPEND(proposer->arena, &combined.items[place - 1].edits, change->edits);
    }
    LIST_FOREACH (whole, combined)
        if (whole->group)
            LIST_PUSH(proposer->arena, &proposer->changes, *whole);
}

static bool repeats_a_table(const Block *block) {
    return LIST_ANY(range, block->ranges, block_count_uses(block, (*range)->table) > 1);
}

static void borrow_for(Proposer *proposer, const Block *block) {
    LIST_FOREACH (source, proposer->reference->blocks) {
        for (int crossed = 0;
             crossed <= repeats_a_table(block) && proposer->changes.count < MOST_CHANGES;
             crossed++) {
            Pairing pairing = {proposer->reference, source, proposer->parsed, block, crossed};
            propose_borrowed(proposer, &pairing);
            propose_borrowed_tables(proposer, &pairing);
        }
    }
}

void propose_all(Proposer *proposer) {
    const ParsedQuery *parsed = proposer->parsed;
    LIST_FOREACH (block, parsed->blocks) {
        propose_for_block(proposer, block);
        propose_for_joins(proposer, block);
    }
    LIST_FOREACH (query, parsed->syntax->queries)
        propose_for_query(proposer, *query);
    LIST_FOREACH (expr, parsed->syntax->exprs)
        if (proposer->changes.count < MOST_CHANGES)
            propose_for_expr(proposer, *expr);
    if (proposer->rows) {
        if (proposer->rows->comparison == COMPARE_LIST)
            propose_sort_keys(proposer);
        LIST_FOREACH (block, parsed->blocks)
            propose_conditions_of_data(proposer, block);
    }
    int own = proposer->changes.count;
    if (proposer->reference) {
        LIST_FOREACH (block, parsed->blocks)
            borrow_for(proposer, block);
        propose_borrowed_ending(proposer);
    }
    for (int i = own; i < proposer->changes.count; i++)
        proposer->changes.items[i].borrowed = true;
    propose_groups(proposer);
}

void propose_removals(Proposer *proposer) {
    LIST_FOREACH (block, proposer->parsed->blocks) {
        if (block->select->distinct)
            propose_distinct(proposer, block);
        LIST_FOREACH (join, block->joins)
            if ((*join)->join != JOIN_INNER)
                propose_join_kind(proposer, *join, JOIN_INNER);
        propose_without_clause(proposer, FAULT_EXTRA_CONDITION, &block->outline, CLAUSE_WHERE);
        propose_without_clause(proposer, FAULT_EXTRA_CONDITION, &block->outline, CLAUSE_HAVING);
    }
    LIST_FOREACH (expr, proposer->parsed->syntax->exprs)
        if (syntax_connects(*expr))
            propose_without_operands(proposer, *expr);
}

void propose_tables(Proposer *proposer) {
    const ParsedQuery *own = proposer->parsed;
    const ParsedQuery *theirs = proposer->reference;
    Pairing pairing = {theirs, parsed_block_of(theirs, theirs->syntax->query), own,
                       parsed_block_of(own, own->syntax->query)};
    propose_for_joins(proposer, pairing.target);
    propose_borrowed_tables(proposer, &pairing);
}
