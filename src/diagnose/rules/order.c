/* Lists of terms, sorting, and LIMIT. */
#include "diagnose/rules/rule.h"
#include "sql/syntax/parse.h"

static void and_for_comma(Review *review, Node *node) {
    const AstWindow *window = node->parent ? node->parent->syntax->window : NULL;
    bool is_term = node->parent ? window && span_contains(window->span, node->span)
                                : node->place == IN_ORDER_BY || node->place == IN_GROUP_BY ||
                                      node->place == IN_SELECT;
    if (!node_is(node, "and") || !is_term || node_is_bracketed(node))
        return;
    NodeList terms = node_flatten(review->arena, node, "and");
    bool has_text = false;
    LIST_FOREACH (term, terms) {
        if (node_is_condition(*term) || (*term)->type == TYPE_BOOLEAN)
            return;
        has_text = has_text || type_is_text((*term)->type);
    }
    /* Integers may be flags. */
    Suspicion *suspicion = suspect(review, has_text ? WEIGHT_FAULT : WEIGHT_QUESTION, node->span,
                                   "`%s` is one value, 0 or 1, not a list of %d.",
                                   quote_of(review, node), terms.count);
    suspicion->question = _("Did you mean a list?");
    for (int i = 1; i < terms.count; i++) {
        int end = terms.items[i - 1]->span.end;
        Span and = token_before(review, terms.items[i]->span.start)->span;
        bool adjacent =
            strspn(review->analysis->source->text + end, " ") == (size_t)(and.start - end);
        propose(review, suspicion, (Span){adjacent ? end : and.start, and.end}, ",");
    }
    suspicion->remedy = _("Part the terms with commas.");
    suspicion->about_order = node->place == IN_ORDER_BY;
    suspicion->about_choice = true;
    suspicion->bonus = 25;
}

static int column_count(const Select *select) {
    int count = 0;
    LIST_FOREACH (item, select->items)
        count += (*item)->kind == AST_STAR ? (*item)->starred.count : 1;
    return count;
}

void read_both_ways(const Review *review, Suspicion *suspicion, const Select *select,
                    TextList terms) {
    AstOrder order = select->query->order;
    int at = outline_of(review->analysis->tokens, select->query).clauses[CLAUSE_ORDER_BY].end;
    for (int way = 0; way < 2; way++) {
        TextList all = {0};
        LIST_APPEND(review->arena, &all, terms);
        for (int i = 1; i <= column_count(select); i++)
            LIST_PUSH(review->arena, &all, arena_printf(review->arena, way ? "%d DESC" : "%d", i));
        edits_insert(review->arena, &suspicion->readings[way], at,
                     write_sql(review, order.count > 0 ? ", %s" : " ORDER BY %s",
                               write_list(review, all, ", ")));
    }
}

/* From LIMIT to the end of its numbers; empty for FETCH FIRST and where there is no limit. */
static Span limit_clause(const Review *review, const AstQuery *query) {
    if (!query->limit)
        return (Span){0};
    Span span =
        query->offset ? span_join(query->limit->span, query->offset->span) : query->limit->span;
    return token_is(token_before(review, span.start), "LIMIT") ? with_keywords(review, span, 1)
                                                               : (Span){0};
}

static bool limit_matters(const Review *review, const Select *select) {
    Closure pinned = {select};
    return !span_is_empty(limit_clause(review, select->query)) &&
           !(select->host && select->host->kind == AST_EXISTS) &&
           !(select->grouped && select->group_by.count == 0) &&
           !closure_grow(review->arena, &pinned);
}

static void limit_without_order(Review *review, Select *select) {
    if (select->order.count > 0 || !limit_matters(review, select))
        return;
    /* An application that looks one row up by a value takes that for a key. */
    bool is_lookup = g_strcmp0(select->query->limit->text, "1") == 0 &&
                     LIST_ANY(test, select->conditions,
                              node_is(*test, "=") && (*test)->right->kind == AST_PARAMETER);
    Span limit = limit_clause(review, select->query);
    Suspicion *suspicion =
        suspect(review, is_lookup ? WEIGHT_SLIGHT : WEIGHT_DOUBT, limit,
                "With no ORDER BY, `%s` keeps whichever rows come first. Which do you want?",
                analysis_quote(review->analysis, limit));
    read_both_ways(review, suspicion, select, (TextList){0});
    const Field *key =
        select->grouped || select->syntax->distinct ? NULL : range_key(select->ranges.items[0]);
    propose(review, suspicion, span_at(limit.start), "ORDER BY %s%s",
            key ? write_field(review, key) : "1",
            edit_clause_break(review->arena, review->analysis->source, limit.start));
}

/* In place of the LIMIT, a condition that keeps every row whose sort key makes the cut. */
static void propose_ties(const Review *review, Suspicion *suspicion, const Select *select,
                         Span limit) {
    Arena *arena = review->arena;
    const AstQuery *query = select->query;
    Node *term = select->order.items[0];
    const char *key = expansion_of(review, term);
    EditList edits = {0};
    LIST_FOREACH (node, select->nodes)
        if ((*node)->alias)
            edits_replace(arena, &edits, (*node)->span, operand_of(review, (*node)->alias));
    const char *rest =
        write_edited(review, (Span){select->syntax->from->span.start, limit.end}, edits);
    bool one = query->limit->kind == AST_NUMBER && strcmp(query->limit->text, "1") == 0;
    const char *condition = write_sql(
        review, one ? "%s = (SELECT %s FROM %s)" : "%s IN (SELECT %s FROM %s)", key, key, rest);
    (select->grouped ? add_to_having : add_to_where)(review, &suspicion->fix, select, condition);
    propose_removal(review, suspicion, limit);
    suspicion->remedy = _("Keep all that tie, as here, or add a sort key that settles the tie.");
}

static void limit_cuts_ties(Review *review, Select *select) {
    if (select->order.count == 0 || !limit_matters(review, select))
        return;
    Closure sorted = {select};
    LIST_FOREACH (term, select->order) {
        Node *key = node_meant(*term);
        if (key->field)
            LIST_PUSH(review->arena, &sorted.fields, key->field);
        LIST_PUSH(review->arena, &sorted.exprs, key);
    }
    closure_grow(review->arena, &sorted);
    bool settled = true;
    LIST_FOREACH (item, select->items)
        settled = settled && closure_covers(review->arena, &sorted, *item);
    if (settled)
        return;
    Span limit = limit_clause(review, select->query);
    bool is_page = select->query->offset || select->query->limit->kind != AST_NUMBER;
    /* Who asks for the newest few seldom minds which of two from one instant. */
    bool is_feed = !select->query->offset && select->order.items[0]->type == TYPE_DATETIME &&
                   g_strcmp0(select->query->limit->text, "1") != 0;
    Suspicion *suspicion =
        suspect(review, is_feed ? WEIGHT_SLIGHT : WEIGHT_DOUBT, limit,
                "`%s` cuts through rows that tie on `%s`. Which of them do you want?",
                analysis_quote(review->analysis, limit),
                quote_of(review, node_meant(select->order.items[0])));
    read_both_ways(review, suspicion, select, (TextList){0});
    const Field *key =
        select->grouped || select->syntax->distinct ? NULL : range_key(select->ranges.items[0]);
    AstOrder order = select->query->order;
    if (is_page && key)
        propose(review, suspicion, span_at(order.items[order.count - 1].span.end), ", %s",
                write_field(review, key));
    else if (!is_page && order.count == 1 && !select->host)
        propose_ties(review, suspicion, select, limit);
    suspicion->bonus = -5;
}

/* With a default, a column is seldom NULL, whatever it allows. */
static bool is_often_null(Node *key) {
    key = node_meant(key);
    const Column *column = key->field ? key->field->column : NULL;
    if (column && !key->field->range->padding)
        return span_is_empty(column->definition->syntax.default_value);
    return key->field || (node_is_aggregate(key) && key->left && is_often_null(key->left));
}

static void suspect_null_first(Review *review, const AstOrderTerm *term, Node *key) {
    if (term->nulls != NULLS_DEFAULT ||
        term->descending == dialect_has(review->dialect, NULLS_SORT_FIRST) ||
        !node_is_nullable(key))
        return;
    /* Whoever asks for the greatest does not expect NULL to be that. */
    Suspicion *suspicion =
        suspect(review, term->descending && is_often_null(key) ? WEIGHT_DOUBT : WEIGHT_SLIGHT,
                term->descending ? term->span : with_keywords(review, term->span, 2),
                "The rows where `%s` is NULL come first, and take the places of others. Should "
                "they come last?",
                quote_of(review, node_meant(key)));
    if (term->descending)
        suspicion->id = "SQL-107";
    suspicion->about_choice = true;
    if (!dialect_has(review->dialect, HAS_NULLS_LAST))
        propose(review, suspicion, span_at(key->span.start), "%s IS NULL, ",
                expansion_of(review, key));
    else
        propose(review, suspicion, span_at(term->span.end), " NULLS LAST");
    suspicion->bonus = 25;
}

static void null_sorts_first(Review *review, Select *select) {
    /* DISTINCT ON keeps the first row of each group. */
    int place = select->syntax->distinct_on.count;
    if (place < select->order.count && (select->query->limit || place > 0))
        suspect_null_first(review, &select->query->order.items[place], select->order.items[place]);
}

static void null_ranks_first(Review *review, Node *node) {
    const AstWindow *window = node_calls(node->parent, "row_number rank dense_rank first_value")
                                  ? node->parent->syntax->window
                                  : NULL;
    if (window && window->order.count > 0 && window->order.items[0].expr == node->syntax)
        suspect_null_first(review, window->order.items, node);
}

static const char NULL_IS_SORTED[] =
    N_("NULL is sorted as well, and in this direction before every value.");

const Rule ORDER_RULES[] = {
    {"SQL-023", SQLITE | MYSQL, .node = and_for_comma,
     .cause = N_("AND joins conditions into one truth value; a list takes commas.")},
    {"SQL-048", ANY_DIALECT, .select = limit_without_order,
     .cause = N_("A table has no order, and the engine may read it in any.")},
    {"SQL-048", ANY_DIALECT, .select = limit_cuts_ties,
     .cause = N_("The engine may put rows with equal sort keys in any order."),
     .cues = "tie|ties|tied|all|并列"},
    {"SQL-078", ANY_DIALECT, .select = null_sorts_first, .cause = NULL_IS_SORTED},
    {"SQL-078", ANY_DIALECT, .node = null_ranks_first, .cause = NULL_IS_SORTED},
    {0},
};
