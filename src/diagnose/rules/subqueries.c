/* Subqueries that have too many rows, or are tied to their query in the wrong way. */
#include "base/spelling.h"
#include "diagnose/rules/rule.h"

static bool has_one_row(const Review *review, const Select *select) {
    Closure pinned = {select};
    if (select->query->limit || select->order.count > 0 || closure_grow(review->arena, &pinned))
        return true;
    return LIST_ALL(term, select->group_by, closure_covers(review->arena, &pinned, *term)) &&
           (select->grouped || (!node_has_aggregate(select->items.items[0]) &&
                                closure_covers(review->arena, &pinned, select->items.items[0])));
}

/* The subquery with MIN or MAX over its one column. */
static const char *write_extreme(const Review *review, const Node *subquery, const char *function) {
    const Select *select = subquery->subquery.items[0];

    const Node *item = select->items.items[0];
    function = write_keywords(review, function);
    EditList edits = {0};
    if (!select->grouped && !item->syntax->window) {
        edits_replace(review->arena, &edits, item->span,
                      write_sql(review, "%s(%s)", function, text_of(review, item)));
        return write_edited(review, subquery->span, edits);
    }
    Name alias = select->syntax->items.items[0].alias;
    if (!alias.text)
        edits_insert(review->arena, &edits, item->span.end, write_sql(review, " AS v"));
    return write_sql(review, "(SELECT %s(%s) FROM %s AS found)", function,
                     alias.text ? write_name(review, alias.text) : "v",
                     write_edited(review, subquery->span, edits));
}

static void scalar_has_many_rows(Review *review, Node *node) {
    if (node->kind != AST_SUBQUERY || node->subquery.count != 1)
        return;
    const Select *select = node->subquery.items[0];
    if (select->items.count != 1 || select->items.items[0]->kind == AST_STAR ||
        has_one_row(review, select))
        return;
    const Node *test = node->parent && node->parent->right == node ? node->parent : NULL;
    Span span = {test ? test->syntax->keyword.start : node->span.start, node->span.end};
    Suspicion *suspicion =
        suspect(review, WEIGHT_DOUBT, span,
                dialect_has(review->dialect, SCALAR_TAKES_FIRST)
                    ? N_("This subquery can have several rows, and only the first "
                         "is used. Should all of them count?")
                    : N_("This subquery can have several rows, and the query then "
                         "fails. Should all of them count?"));
    for (int i = 0; i < 2; i++)
        edits_replace(review->arena, &suspicion->readings[i], node->span,
                      write_extreme(review, node, i ? "MAX" : "MIN"));
    if (test && node_is(test, "= <>"))
        propose(review, suspicion, (Span){test->left->span.end, node->span.start},
                node_is(test, "=") ? " IN " : " NOT IN ");
    else
        propose(review, suspicion, node->span, "%s",
                write_extreme(review, node, node_is(test, "< <=") ? "MIN" : "MAX"));
    suspicion->bonus = 25;
}

/* The subquery's own column that an outer one was probably written for. */
static const Field *inner_counterpart(const Review *review, const Select *select,
                                      const Field *outer) {
    Spelling spelling = {.written = outer->name};
    const Field *similar = NULL;
    LIST_FOREACH (range, select->ranges) {
        const Field *partner =
            relations_partner(ranges_relations(review->schema, *range, outer->range), outer);
        if (partner)
            return partner;
        LIST_FOREACH (field, (*range)->fields) {
            spelling_offer(&spelling, (*field)->name);
            if (strcasestr((*field)->name, outer->name) ||
                strcasestr(outer->name, (*field)->name) || (*range)->fields.count == 1)
                similar = *field;
        }
    }
    return spelling.best ? select_find(select, spelling.best) : similar;
}

static void captured_column(Review *review, Select *select) {
    const Node *item = select->items.items[0];
    if (!select->host || select->host->kind != AST_QUANTIFIED || select->ranges.count == 0 ||
        !item->field || item->field->range->select == select)
        return;
    bool itself = select->host->left->field == item->field && !item->syntax->table.text;
    Suspicion *suspicion =
        suspect(review, itself ? WEIGHT_FAULT : WEIGHT_QUESTION, item->span,
                "`%s` is not a column of the subquery's tables: it is `%s` of the outer query.",
                quote_of(review, item), write_field(review, item->field));
    suspicion->question = _("Is that meant?");
    const Field *meant = inner_counterpart(review, select, item->field);
    if (meant)
        propose(review, suspicion, item->span, "%s",
                select->ranges.count > 1 ? write_field(review, meant)
                                         : write_name(review, meant->name));
    suspicion->evident = true;
}

/* In `WHERE berth_id = id`, an unqualified name that the outer query has too. */
static bool suspect_shadowed(Review *review, const Select *select) {
    LIST_FOREACH (link, select->links) {
        if (!link->test || link->from->range != link->to->range)
            continue;
        if (link->from == link->to)
            return true;
        for (int i = 1; i >= 0; i--) {
            const Node *side = link->test->args.items[i];
            const Field *outer = select_find(select->outer, side->field->name);
            if (side->syntax->table.text || !outer || !outer->range->label)
                continue;
            Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, link->test->span,
                                           "`%s` is the subquery's own column, so nothing ties it "
                                           "to the outer row. Did you mean `%s`?",
                                           quote_of(review, side), write_field(review, outer));
            propose(review, suspicion, side->span, "%s", write_field(review, outer));
            suspicion->bonus = 10;
            return true;
        }
    }
    return false;
}

static void not_correlated(Review *review, Select *select) {
    const Node *host = select->host;
    if (!host || host->subquery.count != 1 || select_inserts(host->select))
        return;
    FieldList outer_fields =
        node_fields(review->arena, &(Node){.select = host->select, .subquery = host->subquery});
    if (outer_fields.count > 0 || suspect_shadowed(review, select))
        return;
    bool exists = host->kind == AST_EXISTS;
    if (!exists && !(host->kind == AST_SUBQUERY && host->place <= IN_SET && !host->parent))
        return;
    LIST_FOREACH (inner, select->ranges) {
        LIST_FOREACH (outer, host->select->ranges) {
            RelationList relations = ranges_relations(review->schema, *inner, *outer);
            if (relations.count == 0 || !(*outer)->name ||
                ((*inner)->name &&
                 catalog_same_name(review->schema->catalog, (*inner)->name, (*outer)->name)))
                continue;
            const char *condition = write_links(review, relations.items[0].links);
            Suspicion *suspicion =
                suspect(review, exists ? WEIGHT_QUESTION : WEIGHT_DOUBT, host->span,
                        "This subquery never looks at the outer row, so its answer is the same for "
                        "all. Should it keep to `%s`?",
                        condition);
            add_to_where(review, &suspicion->fix, select, condition);
            suspicion->remedy = _("Tie it to the outer row.");
            return;
        }
    }
}

static const char *write_opposite(const Review *review, const Node *test) {
    const char *op = node_is(test, "<>") ? "=" : test->kind == AST_IN_LIST ? "IN" : "LIKE";
    return edit_apply_one(review->arena, review->analysis->source, test->span,
                          (Edit){test->syntax->keyword, write_keywords(review, op)});
}

/* Drops the last join, if the result shows nothing of it, for a NOT EXISTS over its table. */
static void propose_not_exists(const Review *review, Suspicion *suspicion, Node *test,
                               const Range *child) {
    const AstFrom *join = child->join;
    propose_removal(review, suspicion, (Span){join->keyword.start, join->span.end});
    propose(review, suspicion, test->span, "NOT EXISTS (SELECT 1 FROM %s WHERE %s AND %s)",
            analysis_text(review->analysis, child->syntax->span),
            analysis_text(review->analysis, join->on->span), write_opposite(review, test));
}

static void never_has(Review *review, Node *node) {
    const Field *field =
        node->place == IN_WHERE && node_is_conjunct(node) ? node_tested_field(node) : NULL;
    bool negative =
        node_is(node, "<>") ||
        ((node->kind == AST_IN_LIST || node->kind == AST_PATTERN) && node->syntax->negated);
    const Select *select = node->select;
    if (!field || !negative || field->range->select != select || select->write)
        return;
    Closure shown = {select};
    LIST_FOREACH (item, select->items)
        if ((*item)->field)
            LIST_PUSH(review->arena, &shown.fields, (*item)->field);
    const Node *first = select->items.items[0];
    if (!first->field || first->field->range->select != select ||
        field_list_has(shown.fields, field))
        return;
    const Range *child = field->range;
    bool joined = child != first->field->range;
    if (joined)
        LIST_PUSH(review->arena, &shown.ranges, first->field->range);
    closure_grow(review->arena, &shown);
    if (range_list_has(shown.ranges, child) ||
        (!joined && !select->syntax->distinct && !select->grouped))
        return;
    Suspicion *suspicion = suspect(review, WEIGHT_GOAL, node->span,
                                   "One row with `%s` is enough to be listed, even beside rows "
                                   "without. Did you mean that there is none with `%s`?",
                                   quote_of(review, node), write_opposite(review, node));
    if (joined && child->join == select->syntax->from && child->join->on)
        propose_not_exists(review, suspicion, node, child);
    else
        propose(review, suspicion, node->span, "%s NOT IN (SELECT %s FROM %s WHERE %s)",
                text_of(review, first), text_of(review, first),
                analysis_text(review->analysis, select->syntax->from->span),
                write_opposite(review, node));
    suspicion->remedy =
        _("Look for the rows that must not be there, and exclude those who have one.");
    suspicion->bonus = 15;
}

const Rule SUBQUERY_RULES[] = {
    {"SQL-046", ANY_DIALECT, .node = scalar_has_many_rows,
     .cause = N_("In this place a subquery stands for one value.")},
    {"SQL-047", ANY_DIALECT, .select = captured_column,
     .cause = N_("A name means the column of the innermost query that has one.")},
    {"SQL-047", ANY_DIALECT, .select = not_correlated,
     .cause =
         N_("A subquery depends on the outer row only through the outer columns that it names.")},
    {"SQL-037", ANY_DIALECT, .node = never_has,
     .cause = N_("WHERE tests one row at a time, and knows nothing of the others."),
     .cues = "never|no|not|none|without|haven't|hasn't|didn't|don't|从未|没有"},
    {0},
};
