/* What facts imply beyond rewriting: through the order of values, and through keys. */
#include "reason/normal/facts.h"

/* So many facts about order are followed for one question. */
enum { MOST_LINKS = 64 };

/* One value and `gap` make at most another, or less than it. */
typedef struct {
    Wide gap;
    bool is_strict;
} Distance;

/* `low` lies so far below `high`. */
typedef struct {
    Form *low;
    Form *high;
    Distance distance;
} Link;

typedef struct {
    Facts *facts;
    Link links[MOST_LINKS];
    int count;
    uint64_t followed;
    Link goal;
} Path;

static Link link_below(Form *low, Form *high) {
    bool are_whole = low->range.is_whole && high->range.is_whole;
    return (Link){low, high, {are_whole, !are_whole}};
}

static Distance distances_added(Distance a, Distance b) {
    return (Distance){a.gap + b.gap, a.is_strict || b.is_strict};
}

/* What two values tell by themselves. */
static bool evident_distance(Algebra *algebra, Form *low, Form *high, Distance *distance) {
    Wide from = 0, to = 0;
    *distance = (Distance){0};
    if (low == high)
        return true;
    if (low->range.is_whole && high->range.is_whole &&
        form_split_offset(algebra, low, &from) == form_split_offset(algebra, high, &to)) {
        distance->gap = to - from;
        return true;
    }
    if (low->range.is_bounded && high->range.is_bounded && low->range.high <= high->range.low) {
        distance->gap = high->range.low - low->range.high;
        return true;
    }
    unsigned lies = forms_order(algebra, low, high);
    distance->is_strict = lies == LIES_BELOW;
    return !(lies & LIES_ABOVE);
}

/* The goal's low value lies `so_far` below `value`. */
static bool reaches_goal(Path *path, Form *value, Distance so_far) {
    Algebra *algebra = path->facts->algebra;
    Distance step = {0}, wanted = path->goal.distance;
    if (evident_distance(algebra, value, path->goal.high, &step)) {
        Distance whole = distances_added(so_far, step);
        if (whole.gap > wanted.gap ||
            (whole.gap == wanted.gap && whole.is_strict >= wanted.is_strict))
            return true;
    }
    for (int i = 0; i < path->count; i++) {
        const Link *link = &path->links[i];
        if ((path->followed >> i & 1) || !evident_distance(algebra, value, link->low, &step))
            continue;
        /* Each link is followed once after each first one, which keeps the search short. */
        uint64_t before = path->followed;
        path->followed |= UINT64_C(1) << i;
        if (algebra_step(algebra) &&
            reaches_goal(path, link->high,
                         distances_added(distances_added(so_far, step), link->distance)))
            return true;
        if (value == path->goal.low)
            path->followed = before | UINT64_C(1) << i;
    }
    return false;
}

/* Whether the goal holds, given that neither of its values is NULL. */
static bool order_follows(Facts *facts, Link goal) {
    Path path = {facts, .goal = goal};
    const Form *constant = form_is_fixed(goal.low) ? goal.low : goal.high;
    const Form *other = constant == goal.low ? goal.high : goal.low;
    Wide offset = 0;
    const Form *base = form_split_offset(facts->algebra, (Form *)other, &offset);
    /* Nothing bounds a value that no fact is about. */
    if (!LIST_ANY(fact, facts->list,
                  fact->from->kind == FORM_LESS &&
                      LIST_ANY(arg, fact->from->args,
                               form_split_offset(facts->algebra, *arg, &offset) == base)))
        return reaches_goal(&path, goal.low, (Distance){0});
    for (int i = 0; i < facts->list.count && path.count < MOST_LINKS; i++) {
        const Fact *fact = &facts->list.items[i];
        if (fact->from->kind != FORM_LESS)
            continue;
        Form **arg = fact->from->args.items;
        if (fact->to == facts->algebra->yes)
            path.links[path.count++] = link_below(arg[0], arg[1]);
        else if (LIST_ALL(each, fact->from->args,
                          *each == goal.low || *each == goal.high ||
                              facts_know_value(facts, *each)))
            path.links[path.count++] = (Link){arg[1], arg[0]};
    }
    return reaches_goal(&path, goal.low, (Distance){0});
}

static bool is_below(Facts *facts, Form *low, Form *high) {
    return order_follows(facts, (Link){low, high, {.is_strict = true}});
}

static Form *infer_less(Facts *facts, Form *less) {
    Algebra *algebra = facts->algebra;
    Form *a = less->args.items[0], *b = less->args.items[1];
    Link denial = link_below(a, b);
    /* Of whole numbers, b < a + 1 is enough. */
    if (order_follows(facts, (Link){b, a, {-denial.distance.gap, !denial.distance.is_strict}}))
        return algebra->no;
    if (!is_below(facts, a, b))
        return less;
    return facts_reduce(
        facts, form_and(algebra, FORMS(form_not_null(algebra, a), form_not_null(algebra, b))));
}

static Form *infer_same(Facts *facts, Form *same) {
    Algebra *algebra = facts->algebra;
    Form *a = same->args.items[0], *b = same->args.items[1];
    if (!facts->has_order || a->kind >= FORM_TERM ||
        (!is_below(facts, a, b) && !is_below(facts, b, a)))
        return same;
    return facts_reduce(
        facts, form_and(algebra, FORMS(form_is_null(algebra, a), form_is_null(algebra, b))));
}

static Form *infer_squeezed(Facts *facts, const Fact *fact) {
    Algebra *algebra = facts->algebra;
    Form *a = fact->from->args.items[0], *b = fact->from->args.items[1];
    if (fact->to == algebra->no)
        return facts_know_value(facts, a) && facts_know_value(facts, b) &&
                       order_follows(facts, (Link){a, b})
                   ? form_same(algebra, a, b)
                   : algebra->yes;
    return a->range.is_whole && b->range.is_whole && order_follows(facts, (Link){b, a, {-1}})
               ? form_same(algebra, b, form_sum(algebra, FORMS(a, algebra->one)))
               : algebra->yes;
}

/* Whether the row's columns are the values by which another is looked up, and none is NULL. */
static bool row_has(Facts *facts, const Form *column, IntList columns, const Form *lookup) {
    if (!LIST_HAS(columns, column->number))
        return false;
    FormList values =
        row_key_values(facts->algebra, lookup->key, column->table, columns, column->args.items[0]);
    for (int i = 0; i < values.count; i++)
        if (facts_reduce(facts, values.items[i]) != lookup->args.items[i] ||
            !facts_know_value(facts, lookup->args.items[i]))
            return false;
    return true;
}

/* A row that is known to be the one looked up, other than `besides`; or NULL. */
static Form *find_row(Facts *facts, const Form *lookup, const Form *besides) {
    FormList equals = facts_equals(facts, lookup->args.items[0]);
    LIST_FOREACH (equal, equals) {
        const Form *column = row_key_column(*equal);
        if (column && column->table == lookup->table && column->args.items[0] != besides &&
            row_has(facts, column, lookup->key->columns, lookup))
            return facts_reduce(facts, column->args.items[0]);
    }
    return NULL;
}

/* Two rows with the same values for a key are one. */
static Form *infer_same_row(Facts *facts, const Fact *fact) {
    Algebra *algebra = facts->algebra;
    const Form *column = row_key_column(fact->from);
    if (!column)
        return algebra->yes;
    Form *row = column->args.items[0];
    LIST_FOREACH (key, algebra->premises->tables[column->table->slot].keys) {
        if (!LIST_HAS(key->columns, column->number))
            continue;
        FormList values = row_key_values(algebra, key, column->table, key->columns, row);
        LIST_FOREACH (value, values)
            *value = facts_reduce(facts, *value);
        Form *lookup = form_lookup(algebra, key, values);
        Form *other = lookup->kind == FORM_LOOKUP ? find_row(facts, lookup, row) : NULL;
        if (other && premises_use(algebra->premises, key->premise))
            return form_same(algebra, row, other);
    }
    return algebra->yes;
}

Form *facts_infer_equality(Facts *facts, const Fact *fact) {
    return (fact->from->kind == FORM_LESS ? infer_squeezed : infer_same_row)(facts, fact);
}

static bool is_referred_to(Facts *facts, const Form *lookup) {
    Premises *premises = facts->algebra->premises;
    FormList equals = facts_equals(facts, lookup->args.items[0]);
    LIST_FOREACH (equal, equals) {
        const Form *column = row_key_column(*equal);
        if (column && LIST_ANY(reference, premises->tables[column->table->slot].references,
                               reference->key == lookup->key &&
                                   row_has(facts, column, reference->columns, lookup) &&
                                   premises_use(premises, reference->premise)))
            return true;
    }
    return false;
}

Form *facts_infer(Facts *facts, Form *form) {
    Algebra *algebra = facts->algebra;
    Form **arg = form->args.items;
    switch (form->kind) {
    case FORM_LESS:
        return infer_less(facts, form);
    case FORM_SAME:
        return infer_same(facts, form);
    case FORM_LOOKUP:
        return find_row(facts, form, NULL) ?: form;
    case FORM_IS_NULL:
        return arg[0]->kind == FORM_LOOKUP && is_referred_to(facts, arg[0]) ? algebra->no : form;
    case FORM_TOTAL:
        return facts_reduce(facts, form_exists(algebra, arg[0])) == algebra->no ? algebra->zero
                                                                                : form;
    default:
        return form;
    }
}
