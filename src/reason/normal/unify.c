/*
 * Finding the subqueries that are the same. One that both sides share is one form already, and
 * costs nothing here; for each other one, a few that read the same columns are tried.
 */
#include "reason/normal/facts.h"

enum { MOST_PARTNERS = 3 };

typedef struct {
    Form *form;
    int sides;       /* as a set: the operands of the goal that have it, and the facts */
    bool is_matched; /* it needs no partner, but may be one */
    bool is_replaced;
    int tries;
} Subquery;

typedef LIST(Subquery) SubqueryList;

typedef struct {
    int index;
    int partner;
    int distance;
} Pairing;

enum { IN_FACTS = 1 << 0, ON_LEFT = 1 << 1, ON_RIGHT = 1 << 2 };

typedef struct {
    Algebra *algebra;
    bool with_exists;
    SubqueryList found;
    int side;
    int mark;
} Collector;

static void collect(Collector *collector, Form *form) {
    if (!form_has_term(form) || form->mark == collector->mark)
        return;
    form->mark = collector->mark;
    if (form->kind != FORM_EXISTS && form->kind != FORM_TOTAL && form->kind < FORM_BAG) {
        LIST_FOREACH (arg, form->args)
            collect(collector, *arg);
        return;
    }
    Subquery *known = LIST_FIND(each, collector->found, each->form == form);
    if (known)
        known->sides |= collector->side;
    else if (form->kind != FORM_EXISTS || collector->with_exists)
        LIST_PUSH(collector->algebra->arena, &collector->found, (Subquery){form, collector->side});
}

static void collect_side(Collector *collector, int side, FormList forms) {
    collector->side = side;
    collector->mark = algebra_stamp(collector->algebra);
    LIST_FOREACH (form, forms)
        collect(collector, *form);
}

static Features features_of_outputs(const Form *subquery) {
    Features features = 0;
    LIST_FOREACH (term, subquery->args) {
        FormList outputs = form_outputs(*term);
        LIST_FOREACH (output, outputs)
            features |= (*output)->features;
    }
    return features;
}

/* Aggregates of one group differ in nothing but their outputs. */
static int distance_between(const Subquery *a, const Subquery *b) {
    return (a->form->shape != b->form->shape) + (a->sides == b->sides) * 2 +
           features_distance(a->form->features, b->form->features) +
           2 * features_distance(features_of_outputs(a->form), features_of_outputs(b->form));
}

static int compare_pairings(const void *one, const void *other) {
    const Pairing *a = one, *b = other;
    return (a->distance - b->distance) ?: (a->index - b->index) ?: a->partner - b->partner;
}

static SubqueryList subqueries_of(Facts *facts, FormList forms, bool with_exists) {
    Collector collector = {facts->algebra, with_exists};
    bool has_sides = forms.count == 1 && forms.items[0]->kind == FORM_SAME;
    FormList known = {0};
    LIST_FOREACH (fact, facts->list) {
        if ((form_has_term(fact->from) || form_has_term(fact->to)) &&
            !LIST_HAS(forms, fact->from)) {
            LIST_PUSH(facts->algebra->arena, &known, fact->from);
            LIST_PUSH(facts->algebra->arena, &known, fact->to);
        }
    }
    collect_side(&collector, IN_FACTS, known);
    if (has_sides)
        collect_side(&collector, ON_LEFT, FORMS(forms.items[0]->args.items[0]));
    collect_side(&collector, ON_RIGHT, has_sides ? FORMS(forms.items[0]->args.items[1]) : forms);
    LIST_FOREACH (each, collector.found)
        each->is_matched = each->sides != ON_LEFT && each->sides != ON_RIGHT;
    return collector.found;
}

Substitution facts_unify(Facts *facts, FormList forms, bool with_exists) {
    Arena *arena = facts->algebra->arena;
    SubqueryList all = subqueries_of(facts, forms, with_exists);
    LIST(Pairing) pairings = {0};
    for (int i = 0; i < all.count; i++)
        for (int j = 0; j < all.count && !all.items[i].is_matched; j++)
            if ((j < i || all.items[j].is_matched) &&
                all.items[i].form->kind == all.items[j].form->kind)
                LIST_PUSH(arena, &pairings,
                          (Pairing){i, j, distance_between(&all.items[i], &all.items[j])});
    LIST_SORT(pairings, compare_pairings);
    Substitution matches = {0};
    LIST_FOREACH (pairing, pairings) {
        Subquery *own = &all.items[pairing->index], *partner = &all.items[pairing->partner];
        if (own->is_matched && !partner->is_matched) {
            own = partner;
            partner = &all.items[pairing->index];
        }
        if (own->is_matched || partner->is_replaced || own->tries++ >= MOST_PARTNERS ||
            !facts_match(facts, own->form, partner->form))
            continue;
        own->is_matched = own->is_replaced = partner->is_matched = true;
        LIST_PUSH(arena, &matches.from, own->form);
        LIST_PUSH(arena, &matches.to, partner->form);
    }
    return matches;
}
