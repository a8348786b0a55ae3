/* Tables that are not joined, or joined on the wrong columns. */
#include "diagnose/rules/rule.h"

static void unite(int *components, int count, int a, int b) {
    int gone = MAX(components[a], components[b]);
    int kept = MIN(components[a], components[b]);
    for (int i = 0; i < count; i++)
        components[i] = components[i] == gone ? kept : components[i];
}

static void unite_fields(const Select *select, int *components, FieldList fields) {
    int first = -1;
    LIST_FOREACH (field, fields) {
        if ((*field)->range->select != select)
            continue;
        first = first < 0 ? (*field)->range->place : first;
        unite(components, select->ranges.count, first, (*field)->range->place);
    }
}

/* For each range, the first one that conditions connect it with. */
static int *find_components(const Review *review, const Select *select) {
    int *components = ARENA_ARRAY(review->arena, int, select->ranges.count);
    for (int i = 0; i < select->ranges.count; i++)
        components[i] = i;
    LIST_FOREACH (link, select->links)
        unite_fields(select, components, (FieldList){(Field *[]){link->from, link->to}, 2});
    LIST_FOREACH (condition, select->conditions)
        unite_fields(select, components, node_fields(review->arena, *condition));
    if (select->having)
        unite_fields(select, components, node_fields(review->arena, select->having));
    return components;
}

static bool is_crossed_on_purpose(const Review *review, const Range *range) {
    return range->opaque || range->syntax->lateral ||
           (range->join &&
            g_ascii_strncasecmp(analysis_text(review->analysis, range->join->keyword), "cross",
                                strlen("cross")) == 0);
}

static bool component_is_one_row(const Select *select, const int *components, int component,
                                 const Closure *pinned) {
    for (int i = 0; i < select->ranges.count; i++)
        if (components[i] == component && !range_list_has(pinned->ranges, select->ranges.items[i]))
            return false;
    return true;
}

static bool is_comma(const Review *review, const AstFrom *join) {
    return !join || review->analysis->source->text[join->keyword.start] == ',';
}

static void propose_join(const Review *review, Suspicion *suspicion, const Range *later,
                         LinkList links) {
    const AstFrom *join = later->join;
    const char *condition = write_links(review, links);

    if (is_comma(review, join) || join->natural || join->using.count > 0)
        add_to_where(review, &suspicion->fix, later->select, condition);
    else
        add_to_on(review, &suspicion->fix, join, condition);
    suspicion->remedy = arena_printf(review->arena, _("Join them on `%s`."), condition);
}

/* Whether it is the table that a write changes, and no condition picks its rows. */
static bool is_whole_target(const Review *review, const Range *range) {
    const Select *write = range->select;
    return write->write && range->syntax == write->write->target &&
           !LIST_ANY(test, write->conditions, node_reads(review->arena, *test, range));
}

static bool suspect_unjoined(Review *review, const Range *earlier, const Range *later) {
    RelationList relations = ranges_relations(review->schema, earlier, later);
    bool is_target = is_whole_target(review, earlier);
    if (earlier->table && earlier->table == later->table) {
        /* `UPDATE t ... FROM t AS x`, which in SQL Server names the target again */
        Link *own = ARENA_MAKE(review->arena, Link, range_key(earlier), range_key(later));
        relations = (RelationList){ARENA_MAKE(review->arena, Relation, {own, 1}, true),
                                   is_target && own->from};
    }
    if (relations.count == 0)
        return false;
    /* A grid of all pairs may be meant after a comma, or if the query goes on to combine them. */
    bool plain = relations.items[0].declared && earlier->table && later->table &&
                 (is_target || !is_comma(review, later->join));
    LIST_FOREACH (node, later->select->nodes)
        if (node_reads(review->arena, *node, earlier) && node_reads(review->arena, *node, later) &&
            (*node)->kind != AST_STAR && !node_is(*node, "and"))
            plain = false;
    Span span =
        later->join ? span_join(later->join->keyword, later->syntax->span) : later->syntax->span;
    Suspicion *suspicion = suspect(review, plain ? WEIGHT_FAULT : WEIGHT_QUESTION, span,
                                   "Nothing joins `%s` to `%s`, so each row of one is paired with "
                                   "every row of the other.",
                                   later->label, earlier->label);
    suspicion->question = _("Is that meant?");
    propose_join(review, suspicion, later, relations.items[0].links);
    suspicion->bonus = 20;
    return true;
}

static void missing_join(Review *review, Select *select) {
    RangeList ranges = select->ranges;
    LIST_FOREACH (range, ranges)
        if (ranges.count < 2 || (*range)->opaque || select_inserts(select))
            return;
    /* A join condition with a slip in it has its own rule. */
    LIST_FOREACH (link, select->links)
        if (link->from == link->to)
            return;
    int *components = find_components(review, select);
    Closure pinned = {select};
    closure_grow(review->arena, &pinned);
    for (int b = 1; b < ranges.count; b++) {
        const Range *later = ranges.items[b];
        for (int a = 0; a < b && later->label && !is_crossed_on_purpose(review, later); a++)
            if (components[a] != components[b] && ranges.items[a]->label &&
                !(component_is_one_row(select, components, components[a], &pinned) &&
                  !ranges.items[a]->table) &&
                !(component_is_one_row(select, components, components[b], &pinned) &&
                  !later->table) &&
                suspect_unjoined(review, ranges.items[a], later))
                unite(components, ranges.count, a, b);
    }
    for (int b = 1; b < ranges.count; b++) {
        const Range *later = ranges.items[b];
        if (components[b] == b && later->table && !is_crossed_on_purpose(review, later) &&
            !component_is_one_row(select, components, b, &pinned) &&
            !component_is_one_row(select, components, 0, &pinned))
            suspect(review, WEIGHT_QUESTION, later->syntax->span,
                    "Nothing joins `%s` to the tables before it, so all their rows are paired with "
                    "all of its own. Is that meant?",
                    later->label)
                ->evident = true;
    }
}

static bool is_linked(const Select *select, const Link *wanted) {
    return LIST_ANY(link, select->links,
                    (link->from == wanted->from && link->to == wanted->to) ||
                        (link->from == wanted->to && link->to == wanted->from));
}

static LinkList links_between(const Review *review, const Range *a, const Range *b) {
    LinkList links = {0};
    LIST_FOREACH (link, a->select->links)
        if ((link->from->range == a && link->to->range == b) ||
            (link->from->range == b && link->to->range == a))
            LIST_PUSH(review->arena, &links, *link);
    return links;
}

static void suspect_partial(Review *review, const Link *written, LinkList missing) {
    const char *rest = write_links(review, missing);
    Suspicion *suspicion =
        suspect(review, WEIGHT_QUESTION, written->test->span,
                "This joins on only a part of the foreign key. Should `%s` hold too?", rest);
    propose(review, suspicion, span_at(written->test->span.end), " AND %s", rest);
}

static void suspect_natural(Review *review, const Range *later, LinkList written, LinkList meant) {
    TextList names = {0};
    LIST_FOREACH (link, written)
        LIST_PUSH(review->arena, &names, link->to->name);
    const AstFrom *join = later->join;
    const char *condition = write_links(review, meant);
    Span clause = {later->syntax->span.end, join->span.end};
    Suspicion *suspicion = suspect(review, WEIGHT_QUESTION, span_join(join->keyword, clause),
                                   "This joins on `%s`. Did you mean `%s`?",
                                   write_list(review, names, "`, `"), condition);
    if (join->natural) {
        suspicion->id = "SQL-081";
        suspicion->cause =
            _("NATURAL JOIN compares every column that has the same name in both tables.");
        propose_removal(review, suspicion,
                        (Span){join->keyword.start, join->keyword.start + (int)strlen("NATURAL")});
    }
    propose(review, suspicion, clause, " ON %s", condition);
    suspicion->remedy = _("Name the columns with ON.");
}

static const char *parent_of(const Review *review, const Field *field) {
    LIST_FOREACH (key, field->table->definition->constraints)
        if (key->kind == CONSTRAINT_FOREIGN_KEY && key->parts.count == 1 &&
            key->parts.items[0].column.text &&
            catalog_same_name(review->schema->catalog, key->parts.items[0].column.text,
                              field->column->name))
            return key->parent.text;
    return NULL;
}

static bool refer_to_one_table(const Review *review, const Link *link) {
    const char *a = parent_of(review, link->from);
    const char *b = parent_of(review, link->to);
    return a && b && catalog_same_name(review->schema->catalog, a, b);
}

static void check_pair(Review *review, const Range *earlier, const Range *later) {
    LinkList written = links_between(review, earlier, later);
    if (written.count == 0 || !earlier->table || !later->table)
        return;
    RelationList relations = ranges_relations(review->schema, earlier, later);
    LinkList missing = {0};
    LIST_FOREACH (relation, relations) {
        LinkList absent = {0};
        LIST_FOREACH (link, relation->links)
            if (!is_linked(later->select, link))
                LIST_PUSH(review->arena, &absent, *link);
        bool natural = later->join && later->join->natural;
        if (absent.count == 0 && !(natural && written.count > relation->links.count))
            return;
        if (absent.count < relation->links.count)
            missing = absent;
    }
    const Link *link = &written.items[0];
    if (relations.count == 0 || refer_to_one_table(review, link) ||
        (earlier->table == later->table && link->from->column == link->to->column &&
         link->from != range_key(link->from->range)))
        return;
    LinkList meant = relations.items[0].links;
    if (!link->test && later->join) {
        suspect_natural(review, later, written, meant);
    } else if (link->test && missing.count > 0) {
        suspect_partial(review, link, missing);
    } else if (link->test) {
        bool uses_key =
            link->from == range_key(link->from->range) || link->to == range_key(link->to->range);
        const char *condition = write_links(review, meant);
        Suspicion *suspicion = suspect(
            review, uses_key && relations.items[0].declared ? WEIGHT_QUESTION : WEIGHT_DOUBT,
            link->test->span,
            relations.items[0].declared
                ? N_("A foreign key relates these tables by `%s`. Did you mean to join on that?")
                : N_("Their names relate these tables by `%s`. Did you mean to join on that?"),
            condition);
        propose(review, suspicion, link->test->span, "%s", condition);
        suspicion->bonus = 10;
    }
}

static void wrong_columns(Review *review, Select *select) {
    for (int b = 1; b < select->ranges.count && !select_inserts(select); b++)
        for (int a = 0; a < b; a++)
            check_pair(review, select->ranges.items[a], select->ranges.items[b]);
}

/* What a field was probably to be compared with: its partner in a key, or else its namesake. */
static Field *find_partner(const Review *review, const Node *test, const Field *field) {
    Field *namesake = NULL;
    for (const Select *select = test->select; select && !namesake; select = select->outer) {
        LIST_FOREACH (other, select->ranges) {
            bool visible = !test->join || select != test->select ||
                           span_contains(test->join->span, (*other)->syntax->span);
            if (*other == field->range || !visible || !(*other)->label)
                continue;
            Field *partner =
                relations_partner(ranges_relations(review->schema, field->range, *other), field);
            if (partner && !(field->table && field->table == (*other)->table))
                return partner;
            Field *same = range_find(*other, field->name);
            namesake = same ? same : namesake;
        }
    }
    return namesake;
}

static void compared_with_itself(Review *review, Node *node) {
    if (!node_is_comparison(node) || !node->left->field || node->left->field != node->right->field)
        return;
    const Field *field = node->left->field;
    const Field *partner = find_partner(review, node, field);
    Suspicion *suspicion =
        suspect(review,
                partner || (node->select->write && node->place == IN_WHERE && !field->nullable)
                    ? WEIGHT_FAULT
                    : WEIGHT_QUESTION,
                node->span, "Both sides are the same column, `%s`.", write_field(review, field));
    suspicion->question = _("Which other did you mean?");
    suspicion->evident = true;
    if (!partner)
        return;
    const Node *side = !node->left->syntax->table.text && node->right->syntax->table.text
                           ? node->left
                           : node->right;
    propose(review, suspicion, side->span, "%s", write_field(review, partner));
    if (partner->range->select != node->select) {
        suspicion->id = "SQL-047";
        suspicion->cause = _(
            "A name means the innermost table that has such a column, so here the subquery's own.");
    }
}

const Rule JOIN_RULES[] = {
    {"SQL-012", ANY_DIALECT, .select = missing_join, .write = missing_join,
     .cause = N_("Listing two tables does not join them, not even if a foreign key relates them.")},
    {"SQL-026", ANY_DIALECT, .select = wrong_columns, .write = wrong_columns,
     .cause =
         N_("A join pairs the rows whose values happen to be equal, whatever they stand for.")},
    {"SQL-045", ANY_DIALECT, .node = compared_with_itself,
     .cause =
         N_("A value compares with itself in the same way in every row where it is not NULL.")},
    {0},
};
