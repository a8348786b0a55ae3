/* Writing the SQL of fixes, in the user's own style, and fitting it into the user's text. */
#include "diagnose/rules/rule.h"
#include "engine/staging/stage_text.h"

const char *text_of(const Review *review, const Node *node) {
    return analysis_text(review->analysis, node->span);
}

const char *quote_of(const Review *review, const Node *node) {
    return analysis_quote(review->analysis, node->span);
}

const char *write_keywords(const Review *review, const char *sql) {
    return edit_keywords(review->arena, review->analysis->source, sql);
}

const char *write_edited(const Review *review, Span span, EditList edits) {
    return edits_apply_within(review->arena, review->analysis->source, span, edits);
}

static const char *bracket_if(const Review *review, bool needed, const char *text) {
    return needed ? arena_printf(review->arena, "(%s)", text) : text;
}

static bool is_loose(const Node *node) {
    return node->kind >= AST_UNARY && node->kind <= AST_PATTERN && !node_is_bracketed(node);
}

const char *operand_of(const Review *review, const Node *node) {
    return bracket_if(review, is_loose(node), text_of(review, node));
}

static void expand(const Review *review, const Node *node, EditList *edits) {
    if (node->alias)
        edits_replace(review->arena, edits, node->span, operand_of(review, node->alias));
    LIST_FOREACH (part, node->parts)
        expand(review, *part, edits);
}

const char *expansion_of(const Review *review, Node *node) {
    EditList edits = {0};
    expand(review, node, &edits);
    return write_edited(review, node->span, edits);
}

G_GNUC_PRINTF(2, 0)
static const char *write_sql_va(const Review *review, const char *format, va_list arguments) {
    const char *styled = write_keywords(review, format);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    g_autofree char *text = g_strdup_vprintf(styled, arguments);
#pragma GCC diagnostic pop
    return arena_strdup(review->arena, text);
}

const char *write_sql(const Review *review, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = write_sql_va(review, format, arguments);
    va_end(arguments);
    return text;
}

void propose(const Review *review, Suspicion *suspicion, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    edits_replace(review->arena, &suspicion->fix, span, write_sql_va(review, format, arguments));
    va_end(arguments);
}

void propose_removal(const Review *review, Suspicion *suspicion, Span span) {
    edits_remove(review->arena, &suspicion->fix, review->analysis->source, span);
}

const char *write_name(const Review *review, const char *name) {
    return respell_name(review->arena, review->dialect, name);
}

const char *write_string(const Review *review, const char *text) {
    return edit_literal(review->arena, review->dialect, value_text(text));
}

const char *write_field(const Review *review, const Field *field) {
    const char *name = write_name(review, field->name);
    return field->range->label ? write_sql(review, "%s.%s", field->range->label, name) : name;
}

const char *write_table(const Review *review, const Table *table) {
    const char *name = write_name(review, table->name);
    return table->definition->qualifier && dialect_has(review->dialect, HAS_SCHEMAS)
               ? write_sql(review, "%s.%s", write_name(review, table->definition->qualifier), name)
               : name;
}

const char *write_list(const Review *review, TextList items, const char *separator) {
    return text_list_join(review->arena, items, write_keywords(review, separator));
}

const char *write_links(const Review *review, LinkList links) {
    TextList tests = {0};
    LIST_FOREACH (link, links)
        LIST_PUSH(review->arena, &tests,
                  write_sql(review, "%s = %s", write_field(review, link->from),
                            write_field(review, link->to)));
    return write_list(review, tests, " AND ");
}

const char *write_conjuncts(const Review *review, NodeList conjuncts) {
    TextList tests = {0};
    LIST_FOREACH (conjunct, conjuncts) {
        bool loose = outline_is_loose((*conjunct)->syntax);
        LIST_PUSH(review->arena, &tests,
                  bracket_if(review, loose, expansion_of(review, *conjunct)));
    }
    return write_list(review, tests, " AND ");
}

static void add_conjunct(const Review *review, EditList *edits, const AstExpr *clause,
                         const char *condition) {
    edits_conjoin(review->arena, edits, clause, write_sql(review, " AND %s", condition));
}

static void add_clause(const Review *review, EditList *edits, int at, const char *clause) {
    const char *gap = edit_clause_break(review->arena, review->analysis->source, at);
    edits_insert(review->arena, edits, at, write_sql(review, "%s%s", gap, clause));
}

const char *write_rows(const Review *review, const Select *select, const char *condition) {
    const Analysis *analysis = review->analysis;
    const AstFrom *from = select->write ? select->write->target : select->syntax->from;
    const AstFrom *others = select->write ? select->write->others : NULL;
    TextList tests = {0};
    LIST_FOREACH (test, select->conditions)
        if (!(*test)->join)
            LIST_PUSH(review->arena, &tests, write_conjuncts(review, (NodeList){test, 1}));
    if (condition)
        LIST_PUSH(review->arena, &tests, condition);
    return write_sql(review, "%s%s%s%s%s", from ? analysis_text(analysis, from->span) : "",
                     others ? ", " : "", others ? analysis_text(analysis, others->span) : "",
                     tests.count > 0 ? write_keywords(review, " WHERE ") : "",
                     write_list(review, tests, " AND "));
}

int end_of_rows(const Select *select) {
    const AstSelect *syntax = select->syntax;
    const AstWrite *write = select->write;
    if (write && !syntax->where)
        return write->others ? write->others->span.end
               : select->assigned.count > 0
                   ? select->assigned.items[select->assigned.count - 1].span.end
                   : write->target->span.end;
    if (syntax->where || syntax->from)
        return syntax->where ? syntax->where->span.end : syntax->from->span.end;
    const AstItem *last = &syntax->items.items[syntax->items.count - 1];
    return ast_item_span(last).end;
}

void add_to_where(const Review *review, EditList *edits, const Select *select,
                  const char *condition) {
    if (select->where)
        add_conjunct(review, edits, select->syntax->where, condition);
    else
        add_clause(review, edits, end_of_rows(select), write_sql(review, "WHERE %s", condition));
}

void add_to_on(const Review *review, EditList *edits, const AstFrom *join, const char *condition) {
    if (join->on)
        add_conjunct(review, edits, join->on, condition);
    else
        edits_insert(review->arena, edits, join->right->span.end,
                     write_sql(review, " ON %s", condition));
}

void add_to_having(const Review *review, EditList *edits, const Select *select,
                   const char *condition) {
    NodeList terms = select->group_by;
    int at = terms.count > 0 ? terms.items[terms.count - 1]->span.end : end_of_rows(select);
    if (select->having)
        add_conjunct(review, edits, select->syntax->having, condition);
    else
        add_clause(review, edits, at, write_sql(review, "HAVING %s", condition));
}

const Token *token_before(const Review *review, int offset) {
    TokenList tokens = review->analysis->tokens;
    return &tokens.items[MAX(outline_token_after(tokens, offset) - 1, 0)];
}

Span with_keywords(const Review *review, Span span, int keywords) {
    while (keywords-- > 0)
        span.start = token_before(review, span.start)->span.start;
    return span;
}

static bool is_gone(const Node *node, NodeList conjuncts) {
    return LIST_HAS(conjuncts, node) || (node_is(node, "and") && is_gone(node->left, conjuncts) &&
                                         is_gone(node->right, conjuncts));
}

static void prune(const Review *review, EditList *edits, const Node *node, NodeList conjuncts) {
    if (!node_is(node, "and"))
        return;
    LIST_FOREACH (side, node->args) {
        if (is_gone(*side, conjuncts))
            edits_remove(review->arena, edits, review->analysis->source,
                         span_join((*side)->span, node->syntax->keyword));
        else
            prune(review, edits, *side, conjuncts);
    }
}

void remove_conjuncts(const Review *review, EditList *edits, NodeList conjuncts) {
    const Node *clause = conjuncts.items[0];
    while (clause->parent)
        clause = clause->parent;
    if (is_gone(clause, conjuncts))
        edits_remove(review->arena, edits, review->analysis->source,
                     with_keywords(review, clause->span, 1));
    else
        prune(review, edits, clause, conjuncts);
}
