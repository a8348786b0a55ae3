/* Joins that repeat the rows which an aggregate adds up. */
#include "diagnose/rules/rule.h"

/* An aggregate over the rows of `range`, each of which comes once for every row of `multiplier`. */
typedef struct {
    Node *call;
    Range *range;
    Range *multiplier;
} Repeat;

/* A row repeats if it and the group's keys do not settle the row of some other range. */
static Repeat find_repeat(const Review *review, Node *call) {
    Repeat repeat = {call};
    if (!node_calls(call, "sum avg total count group_concat string_agg") ||
        !node_is_aggregate(call) || !call->left || call->select->ranges.count < 2)
        return repeat;
    FieldList fields = node_fields(review->arena, call->left);
    for (int i = 0; i < fields.count && !repeat.range; i++) {
        Range *range = fields.items[i]->range;
        if (range->select != call->select || !range->label)
            continue;
        Closure closure = closure_of_group(review->arena, call->select, range);
        if (!closure_covers(review->arena, &closure, call->left))
            continue;
        repeat.range = range;
        LIST_FOREACH (other, call->select->ranges)
            if (!range_list_has(closure.ranges, *other) && (*other)->label)
                repeat.multiplier = *other;
    }
    return repeat;
}

bool aggregate_is_multiplied(const Review *review, Node *aggregate) {
    return find_repeat(review, aggregate).multiplier != NULL;
}

static const char *write_call(const Review *review, const Node *call, EditList edits) {
    if (call->syntax->distinct)
        edits_remove(review->arena, &edits, review->analysis->source, call->syntax->keyword);
    return write_edited(review, call->span, edits);
}

/* If the multiplier is joined last and only filters, EXISTS can take the place of its join. */
static bool propose_semi_join(const Review *review, Suspicion *suspicion, const Range *multiplier) {
    const Select *select = multiplier->select;
    const AstFrom *join = multiplier->join;
    if (!join || join != select->syntax->from || !join->on || join->join != JOIN_INNER)
        return false;
    NodeList tests = {0};
    NodeList filters = {0};
    LIST_FOREACH (node, select->nodes)
        if (!(*node)->parent && (*node)->place != IN_WHERE && (*node)->join != join &&
            node_reads(review->arena, *node, multiplier))
            return false;
    LIST_FOREACH (condition, select->conditions) {
        bool filters_it =
            (*condition)->place == IN_WHERE && node_reads(review->arena, *condition, multiplier);
        if (filters_it || (*condition)->join == join)
            LIST_PUSH(review->arena, &tests, *condition);
        if (filters_it)
            LIST_PUSH(review->arena, &filters, *condition);
    }
    const char *exists = write_sql(review, "EXISTS (SELECT 1 FROM %s WHERE %s)",
                                   analysis_text(review->analysis, multiplier->syntax->span),
                                   write_conjuncts(review, tests));
    Span joining = {join->keyword.start, join->span.end};
    if (!select->where)
        propose(review, suspicion, joining, "WHERE %s", exists);
    else
        propose_removal(review, suspicion, joining);
    if (filters.count > 0)
        propose(review, suspicion, filters.items[0]->span, "%s", exists);
    else if (select->where)
        add_to_where(review, &suspicion->fix, select, exists);
    if (filters.count > 1)
        remove_conjuncts(review, &suspicion->fix, (NodeList){filters.items + 1, filters.count - 1});
    LIST_FOREACH (node, select->nodes)
        if (node_calls(*node, "sum avg") && (*node)->syntax->distinct)
            propose(review, suspicion, (*node)->span, "%s",
                    write_call(review, *node, (EditList){0}));
    suspicion->remedy = arena_printf(
        review->arena, _("Test `%s` with EXISTS instead of joining it."), multiplier->label);
    return true;
}

/* The aggregate over its table alone, if nothing but the group's own columns picks its rows. */
static const char *write_over_own_table(const Review *review, const Repeat *repeat) {
    const Select *select = repeat->call->select;
    Closure group = closure_of_group(review->arena, select, NULL);
    LIST_PUSH(review->arena, &group.ranges, repeat->range);
    NodeList tests = {0};
    LIST_FOREACH (condition, select->conditions) {
        bool is_own = (*condition)->join && (*condition)->join == repeat->range->join;
        if (!is_own && !node_reads(review->arena, *condition, repeat->range))
            continue;
        if (!closure_covers(review->arena, &group, *condition))
            return NULL;
        LIST_PUSH(review->arena, &tests, *condition);
    }
    LIST_FOREACH (term, select->group_by)
        if (node_reads(review->arena, *term, repeat->range))
            return NULL;
    if (!repeat->range->join || !repeat->range->join->on || select->group_by.count == 0)
        return NULL;
    return write_sql(review, "(SELECT %s FROM %s WHERE %s)",
                     write_call(review, repeat->call, (EditList){0}),
                     analysis_text(review->analysis, repeat->range->syntax->span),
                     write_conjuncts(review, tests));
}

static const char *copy_of(const Review *review, const Range *range) {
    return write_name(review, arena_printf(review->arena, "%s_2", range->name));
}

/* Edits that point the node's columns at copies of the select's ranges, or at those themselves. */
static void requalify(const Review *review, const Select *select, const Node *node, bool copy,
                      EditList *edits) {
    const Range *range = node->field ? node->field->range : NULL;
    if (range && range->select == select)
        edits_replace(review->arena, edits, node->span,
                      write_sql(review, "%s.%s", copy ? copy_of(review, range) : range->label,
                                analysis_text(review->analysis, node->syntax->name.span)));
    LIST_FOREACH (part, node->parts)
        requalify(review, select, *part, copy, edits);
    LIST_FOREACH (inner, node->subquery)
        LIST_FOREACH (top, (*inner)->nodes)
            if (!(*top)->parent)
                requalify(review, select, *top, copy, edits);
}

static const char *write_requalified(const Review *review, const Node *node, bool copy) {
    EditList edits = {0};
    requalify(review, node->select, node, copy, &edits);
    return write_edited(review, node->span, edits);
}

static const char *null_safe_equality(const Dialect *dialect) {
    switch (dialect->id) {
    case SQLITE:
        return "IS";
    case MYSQL:
        return "<=>";
    case POSTGRES:
        return "IS NOT DISTINCT FROM";
    }
    g_assert_not_reached();
}

/* The select's FROM and WHERE over copies of its ranges, kept to the group at hand. */
static const char *write_copy_rows(const Review *review, const Select *select) {
    Arena *arena = review->arena;
    EditList edits = {0};
    LIST_FOREACH (listed, select->ranges) {
        const AstFrom *from = (*listed)->syntax;
        if (!(*listed)->name)
            return NULL;
        if (from->alias.text)
            edits_replace(arena, &edits, from->alias.span, copy_of(review, *listed));
        else
            edits_insert(arena, &edits, from->span.end,
                         write_sql(review, " AS %s", copy_of(review, *listed)));
    }
    LIST_FOREACH (node, select->nodes)
        if (!(*node)->parent && (*node)->place == IN_ON)
            requalify(review, select, *node, true, &edits);
    TextList tests = {0};
    if (select->where)
        LIST_PUSH(arena, &tests,
                  write_sql(review, node_is(select->where, "or") ? "(%s)" : "%s",
                            write_requalified(review, select->where, true)));

    LIST_FOREACH (term, select->group_by) {
        const Node *key = node_meant(*term);
        const char *same = node_is_nullable(key) ? null_safe_equality(review->dialect) : "=";
        LIST_PUSH(arena, &tests,
                  write_sql(review, key->field ? "%s %s %s" : "(%s) %s (%s)",
                            write_requalified(review, key, true), same,
                            write_requalified(review, key, false)));
    }
    const char *from = write_edited(review, select->syntax->from->span, edits);
    return write_sql(review, tests.count > 0 ? "%s WHERE %s" : "%s%s", from,
                     write_list(review, tests, " AND "));
}

/* The aggregate over those rows of its table whose keys are in the group. It fits any query. */
static const char *write_over_keys(const Review *review, const Repeat *repeat) {
    const Range *range = repeat->range;
    const Select *select = range->select;
    const Field *key = range_key(range);
    const char *rows = write_copy_rows(review, select);
    if (!rows || !range->table || (!key && !dialect_has(review->dialect, HAS_ROWID)) ||
        node_range(review->arena, repeat->call->left) != range)
        return NULL;
    const char *name = key ? write_name(review, key->name) : "rowid";
    const char *subquery =
        write_sql(review, "(SELECT %s FROM %s WHERE %s.%s IN (SELECT %s.%s FROM %s))",
                  write_call(review, repeat->call, (EditList){0}),
                  analysis_text(review->analysis, range->syntax->span), range->label, name,
                  copy_of(review, range), name, rows);
    /* With no GROUP BY, it takes an aggregate to keep the query at one row. */
    bool has_other = LIST_ANY(node, select->nodes,
                              node_is_aggregate(*node) && !aggregate_is_multiplied(review, *node));
    return select->group_by.count > 0 || has_other ? subquery
                                                   : write_sql(review, "MAX(%s)", subquery);
}

static const char *write_unrepeated(const Review *review, const Repeat *repeat) {
    const Node *call = repeat->call;
    const Field *key = range_key(repeat->range);
    const Field *counted =
        node_calls(call, "count") && !call->syntax->filter ? call->left->field : NULL;
    if (key && counted && !counted->nullable)
        return write_sql(review, "COUNT(DISTINCT %s)", write_field(review, key));
    Closure group = closure_of_group(review->arena, call->select, NULL);
    if (node_calls(call, "sum avg") && !call->syntax->filter &&
        range_list_has(group.ranges, repeat->range))
        return write_sql(review, "MAX(%s)", text_of(review, call->left));
    const char *simple = write_over_own_table(review, repeat);
    return simple ? simple : write_over_keys(review, repeat);
}

static Weight weigh(const Repeat *repeat, bool mutual) {
    const Table *table = repeat->multiplier->table;
    if (node_calls(repeat->call, "count") && !mutual)
        return WEIGHT_SLIGHT;
    /* With no key in the schema, any join might repeat rows. */
    bool keyed = table && table->keys.count > 0 && range_key(repeat->range);
    return !keyed ? WEIGHT_DOUBT : mutual ? WEIGHT_LATENT : WEIGHT_QUESTION;
}

static void fan_out(Review *review, Select *select) {
    LIST(Repeat) repeats = {0};
    LIST_FOREACH (node, select->nodes) {
        Repeat repeat = find_repeat(review, *node);
        bool counts_matches = repeat.range && repeat.range->padding && node_calls(*node, "count") &&
                              select_counts_rows(select);
        if (repeat.multiplier && !counts_matches &&
            (!(*node)->syntax->distinct || node_calls(*node, "sum avg")))
            LIST_PUSH(review->arena, &repeats, repeat);
    }
    if (repeats.count == 0)
        return;
    const Repeat *first = repeats.items;
    bool mutual = false;
    LIST_FOREACH (repeat, repeats) {
        mutual = mutual || (repeat->range == repeats.items[0].multiplier &&
                            repeat->multiplier == repeats.items[0].range);
        first =
            node_calls(first->call, "count") && !node_calls(repeat->call, "count") ? repeat : first;
    }
    bool distinct = first->call->syntax->distinct;
    Weight weight = distinct ? WEIGHT_QUESTION : weigh(first, mutual);
    Suspicion *suspicion = suspect(
        review, weight, first->call->span,
        distinct ? N_("`%s` undoes the repeats of `%s` that `%s` causes, but also drops different "
                      "rows with equal values.")
                 : N_("`%s` takes each row of `%s` once for every row of `%s` that joins it."),
        quote_of(review, first->call), first->range->label, first->multiplier->label);
    if (distinct)
        suspicion->id = "SQL-101";
    suspicion->question = _("Should each row count once?");
    suspicion->bonus = 10;
    if (!mutual && propose_semi_join(review, suspicion, first->multiplier))
        return;
    LIST_FOREACH (repeat, repeats) {
        const char *fixed = write_unrepeated(review, repeat);
        if (fixed)
            propose(review, suspicion, repeat->call->span, "%s", fixed);
    }
    suspicion->remedy = _("Aggregate each table's rows apart from the join.");
}

/* The range of a derived table's own SELECT that repeats the row which the field comes from. */
static const Range *inner_multiplier(const Review *review, const Field *field) {
    Range *source = field->origin->range;
    const Select *inner = source->select;
    if (inner->grouped || inner->syntax->distinct || inner->syntax->distinct_on.count > 0 ||
        inner->query->limit)
        return NULL;
    Closure outer = closure_of_group(review->arena, field->range->select, NULL);
    Closure known = closure_of_group(review->arena, inner, source);
    LIST_FOREACH (each, field->range->fields)
        if ((*each)->origin && field_list_has(outer.fields, *each))
            LIST_PUSH(review->arena, &known.fields, (*each)->origin);
    closure_grow(review->arena, &known);
    Range **other =
        LIST_FIND(each, inner->ranges, (*each)->table && !range_list_has(known.ranges, *each));
    return other ? *other : NULL;
}

/* `SUM(total)` over a derived table, a common table expression or a view that does the join */
static void fan_out_below(Review *review, Node *node) {
    const Field *field = node_calls(node, "sum avg") && node_is_aggregate(node) &&
                                 !node->syntax->distinct && node->left
                             ? node->left->field
                             : NULL;
    const Field *key = field && field->origin && field->range->select == node->select &&
                               field->range->inner.count == 1
                           ? range_key(field->origin->range)
                           : NULL;
    const Range *multiplier = key ? inner_multiplier(review, field) : NULL;
    if (!multiplier)
        return;
    /* A filter above the join may leave one row for each, which only the key there can show. */
    Field **shown = LIST_FIND(each, field->range->fields, (*each)->origin == key);
    if (!shown && (field->range->view || node->select->where))
        return;
    const char *name = write_field(review, shown ? *shown : key);
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, node->span,
                "`%s` takes each row of `%s` once for every row of `%s` that joins it.",
                quote_of(review, node), key->table->name, multiplier->table->name);
    suspicion->question = _("Should each row count once?");
    suspicion->witness =
        write_sql(review, "SELECT %s, COUNT(*) AS repeats FROM %s GROUP BY %s HAVING COUNT(*) > 1",
                  name, write_rows(review, shown ? node->select : key->range->select, NULL), name);
    suspicion->witness_title = _("Rows with several matches");
    suspicion->remedy = _("Aggregate each table's rows apart from the join.");
}

static const char JOIN_FIRST[] =
    N_("The join comes first, and repeats a row for each of its partners. The aggregate "
       "then sees every copy.");

const Rule FAN_OUT_RULES[] = {
    {"SQL-030", ANY_DIALECT, .select = fan_out, .cause = JOIN_FIRST},
    {"SQL-030", ANY_DIALECT, .node = fan_out_below, .cause = JOIN_FIRST},
    {0},
};
