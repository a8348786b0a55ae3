/*
 * Proving two relations the same. Two terms are, if their variables can be paired so that their
 * conditions imply each other and their outputs agree. Two bags are, if their terms can be paired.
 * Two sets are, if each row of one is a row of the other.
 */
#include "reason/normal/facts.h"

/* Each doubles the terms. */
enum { MOST_SPLIT_JOINS = 3 };

typedef struct {
    Facts *facts;
    const Summand *a;
    const Summand *b;
} TermPair;

typedef struct {
    Form *variable;
    int distance;
} Candidate;

static FormList outputs_agree(Algebra *algebra, FormList a, FormList b) {
    FormList tests = {0};
    for (int i = 0; i < a.count; i++)
        LIST_PUSH(algebra->arena, &tests, form_same(algebra, a.items[i], b.items[i]));
    return tests;
}

typedef struct {
    FormList variables;
    Features *uses; /* for each */
    int mark;
} UseCount;

static void add_use(UseCount *count, const Form *reader, Features feature) {
    LIST_FOREACH (variable, reader->variables) {
        Form **own = LIST_FIND(each, count->variables, *each == *variable);
        if (own)
            count->uses[own - count->variables.items] |= feature;
    }
}

static void add_uses(UseCount *count, Form *form) {
    if (form->mark == count->mark || form->variables.count == 0)
        return;
    form->mark = count->mark;
    if (!form_has_term(form) && (form->kind < FORM_NOT || form->kind == FORM_COLUMN))
        add_use(count, form, feature_of(form->shape));
    LIST_FOREACH (arg, form->args)
        add_uses(count, *arg);
}

/* For each variable, the shapes of the atoms that read it, and the places of such outputs. */
static Features *uses_of(Algebra *algebra, const Summand *summand) {
    UseCount count = {summand->variables,
                      ARENA_ARRAY(algebra->arena, Features, summand->variables.count),
                      algebra_stamp(algebra)};
    LIST_FOREACH (condition, summand->conditions)
        add_uses(&count, *condition);
    for (int place = 0; place < summand->outputs.count; place++)
        add_use(&count, summand->outputs.items[place], feature_of((unsigned)place));
    return count.uses;
}

static int compare_candidates(const void *one, const void *other) {
    const Candidate *a = one, *b = other;
    return (a->distance - b->distance) ?: a->variable->id - b->variable->id;
}

/* For each variable of `b`, those of `a` that are of its sort, the most alike first. */
static FormList *partners_of(Algebra *algebra, const Summand *a, const Summand *b) {
    FormList *partners = ARENA_ARRAY(algebra->arena, FormList, b->variables.count);
    const Features *own = uses_of(algebra, b), *theirs = uses_of(algebra, a);
    for (int i = 0; i < b->variables.count; i++) {
        LIST(Candidate) candidates = {0};
        for (int j = 0; j < a->variables.count; j++)
            if (variables_are_alike(a->variables.items[j], b->variables.items[i]))
                LIST_PUSH(algebra->arena, &candidates,
                          (Candidate){a->variables.items[j],
                                      2 * features_distance(own[i], theirs[j]) + (i != j)});
        LIST_SORT(candidates, compare_candidates);
        LIST_FOREACH (candidate, candidates)
            LIST_PUSH(algebra->arena, &partners[i], candidate->variable);
    }
    return partners;
}

static bool converse_holds(Substitution pairing, void *context) {
    const TermPair *pair = context;
    Algebra *algebra = pair->facts->algebra;
    Form *known = form_substitute(algebra, form_and(algebra, pair->b->conditions), pairing);
    return facts_prove(facts_assume(pair->facts, known), form_and(algebra, pair->a->conditions));
}

static bool variables_pair_up(Facts *facts, const Summand *a, const Summand *b) {
    Algebra *algebra = facts->algebra;
    Summand goals = {b->variables, forms_joined(algebra, b->conditions,
                                                outputs_agree(algebra, a->outputs, b->outputs))};
    return witness_find(&(WitnessSearch){facts_assume(facts, form_and(algebra, a->conditions)),
                                         goals, partners_of(algebra, a, b), true, converse_holds,
                                         &(TermPair){facts, a, b}});
}

static int count_of_sort(const Summand *summand, const Table *table) {
    int count = 0;
    LIST_FOREACH (variable, summand->variables)
        count += (*variable)->table == table;
    return count;
}

/* Puts variables for the values of a key in the place of a row. False if it may have none. */
static bool replace_by_key(Facts *facts, Summand *summand, Form *row, const RowKey *key) {
    Algebra *algebra = facts->algebra;
    Facts *within = facts_assume(facts, form_and(algebra, summand->conditions));
    FormList parts = row_key_values(algebra, key, row->table, key->columns, row);
    if (!LIST_ALL(part, parts, facts_know_value(within, *part)))
        return false;
    FormList values = {0};
    LIST_FOREACH (part, parts)
        LIST_PUSH(algebra->arena, &values, form_variable(algebra, (*part)->range.is_whole));
    summand_substitute(algebra, summand,
                       (Substitution){FORMS(row), FORMS(form_lookup(algebra, key, values))});
    summand->variables = forms_joined(algebra, summand->variables, values);
    premises_use(algebra->premises, key->premise);
    return facts_settle(facts, summand, false) != NULL;
}

static bool summands_match(Facts *facts, const Summand *a, const Summand *b);

/* One side may range over the rows of a table, where the other has groups by its key. */
static bool match_by_key(Facts *facts, const Summand *a, const Summand *b, Form *row) {
    LIST_FOREACH (key, facts->algebra->premises->tables[row->table->slot].keys) {
        Summand keyed = *a;
        if (replace_by_key(facts, &keyed, row, key) && summands_match(facts, &keyed, b))
            return true;
    }
    return false;
}

static Form *surplus_row(const Summand *a, const Summand *b) {
    Form **row = LIST_FIND(variable, a->variables,
                           (*variable)->table && count_of_sort(a, (*variable)->table) >
                                                     count_of_sort(b, (*variable)->table));
    return row ? *row : NULL;
}

static bool summands_match(Facts *facts, const Summand *a, const Summand *b) {
    if (a->outputs.count != b->outputs.count || !algebra_step(facts->algebra))
        return false;
    if (surplus_row(a, b))
        return match_by_key(facts, a, b, surplus_row(a, b));
    if (surplus_row(b, a))
        return match_by_key(facts, b, a, surplus_row(b, a));
    return a->variables.count == b->variables.count && variables_pair_up(facts, a, b);
}

static bool terms_match(Facts *facts, Form *a, Form *b) {
    if (a == b || !algebra_step(facts->algebra))
        return a == b;
    Summand left = summand_open(facts->algebra, a), right = summand_open(facts->algebra, b);
    return summands_match(facts, &left, &right);
}

static int compare_likeness(gconstpointer one, gconstpointer other, gpointer term) {
    const Form *a = *(Form *const *)one, *b = *(Form *const *)other, *model = term;
    return ((b == model) - (a == model))
               ?: features_distance(a->features, model->features) -
                      features_distance(b->features, model->features);
}

static void cancel_matching(Facts *facts, FormList *left, FormList *right) {
    FormList unmatched = {0};
    LIST_FOREACH (term, *left) {
        facts->algebra->steps += right->count;
        if (algebra_step(facts->algebra))
            LIST_SORT_WITH(*right, compare_likeness, *term);
        Form **partner = LIST_FIND(other, *right, terms_match(facts, *term, *other));
        if (partner)
            *partner = right->items[--right->count];
        else
            LIST_PUSH(facts->algebra->arena, &unmatched, *term);
    }
    *left = unmatched;
}

/* One term for two over the same sorts that share no row; or NULL. */
static Form *merge_terms(Facts *facts, Form *first, Form *second) {
    Algebra *algebra = facts->algebra;
    if (!algebra_step(algebra))
        return NULL;
    Summand a = summand_open(algebra, first), b = summand_open(algebra, second);
    FormList *partners = partners_of(algebra, &a, &b), shared = {0};
    for (int i = 0; i < b.variables.count; i++) {
        Form **partner = LIST_FIND(each, partners[i], !LIST_HAS(shared, *each));
        if (partner)
            LIST_PUSH(algebra->arena, &shared, *partner);
    }
    if (shared.count != a.variables.count || shared.count != b.variables.count)
        return NULL;
    b = summand_open_at(algebra, second, shared);
    Form *in_a = form_and(algebra, a.conditions), *in_b = form_and(algebra, b.conditions);
    if (!facts_prove(facts_assume(facts, in_a), form_not(algebra, in_b)))
        return NULL;
    Summand both = {a.variables, FORMS(form_or(algebra, FORMS(in_a, in_b)))};
    for (int i = 0; i < a.outputs.count; i++)
        LIST_PUSH(algebra->arena, &both.outputs,
                  form_if(algebra, in_a, a.outputs.items[i], b.outputs.items[i]));
    return facts_settle(facts, &both, false) ? summand_close(algebra, &both) : NULL;
}

/* The alternative of an outer join in which a variable is padding; or NULL. */
static Form *padded_case(Algebra *algebra, const Summand *summand) {
    LIST_FOREACH (condition, summand->conditions) {
        for (int i = 0; (*condition)->kind == FORM_OR && i < (*condition)->args.count; i++) {
            Form *alternative = (*condition)->args.items[i];
            if (alternative->kind == FORM_AND &&
                LIST_ANY(variable, summand->variables,
                         LIST_HAS(alternative->args, form_is_null(algebra, *variable))))
                return alternative;
        }
    }
    return NULL;
}

/* Adds the term, with the matches and the padded rows of so many outer joins apart. */
static void add_split(Facts *facts, Form *term, int joins, FormList *terms) {
    Algebra *algebra = facts->algebra;
    Summand whole = summand_open(algebra, term);
    Form *is_padded = joins > 0 ? padded_case(algebra, &whole) : NULL;
    if (!is_padded) {
        LIST_PUSH(algebra->arena, terms, term);
        return;
    }
    for (int half = 0; half < 2; half++) {
        Summand part = whole;
        part.conditions = forms_joined(algebra, part.conditions,
                                       FORMS(half ? is_padded : form_not(algebra, is_padded)));
        if (facts_settle(facts, &part, false))
            add_split(facts, summand_close(algebra, &part), joins - 1, terms);
    }
}

/* The same rows in other terms: none that is empty, no outer join, and no two that could be one. */
static FormList regrouped(Facts *facts, FormList terms) {
    Algebra *algebra = facts->algebra;
    FormList parts = {0}, merged = {0};
    LIST_FOREACH (term, terms)
        add_split(facts, *term, MOST_SPLIT_JOINS, &parts);
    LIST_FOREACH (part, parts) {
        if (facts_prove(facts, form_not(algebra, form_exists(algebra, *part))))
            continue;
        Form *both = NULL;
        Form **host = LIST_FIND(each, merged, (both = merge_terms(facts, *each, *part)));
        if (host)
            *host = both;
        else
            LIST_PUSH(algebra->arena, &merged, *part);
    }
    return merged;
}

static bool are_same_terms(FormList a, FormList b) {
    return a.count == b.count && LIST_ALL(term, a, LIST_HAS(b, *term));
}

static bool bags_match(Facts *facts, const Form *a, const Form *b) {
    FormList left = forms_copy(facts->algebra, a->args);
    FormList right = forms_copy(facts->algebra, b->args);
    cancel_matching(facts, &left, &right);
    FormList new_left = regrouped(facts, left), new_right = regrouped(facts, right);
    if (!are_same_terms(left, new_left) || !are_same_terms(right, new_right))
        cancel_matching(facts, &new_left, &new_right);
    return new_left.count == 0 && new_right.count == 0;
}

static bool set_contains(Facts *facts, const Form *set, Form *term) {
    Algebra *algebra = facts->algebra;
    if (LIST_HAS(set->args, term))
        return true;
    Summand row = summand_open(algebra, term);
    FormList places = {0};
    LIST_FOREACH (other, set->args) {
        Summand place = summand_open(algebra, *other);
        if (place.outputs.count != row.outputs.count)
            return false;
        place.conditions = forms_joined(algebra, place.conditions,
                                        outputs_agree(algebra, row.outputs, place.outputs));
        LIST_PUSH(algebra->arena, &places, summand_exists(algebra, &place));
    }
    return facts_prove(facts_assume(facts, form_and(algebra, row.conditions)),
                       form_or(algebra, places));
}

static bool subqueries_match(Facts *facts, Form *a, Form *b) {
    if (facts->is_absurd)
        return true;
    if (a->kind == FORM_TOTAL)
        return terms_match(facts, a->args.items[0], b->args.items[0]);
    if (a->kind == FORM_BAG)
        return bags_match(facts, a, b);
    if (a->nesting > 1 && a->args.count == 1 && b->args.count == 1 &&
        terms_match(facts, a->args.items[0], b->args.items[0]))
        return true;
    return LIST_ALL(term, a->args, set_contains(facts, b, *term)) &&
           LIST_ALL(term, b->args, set_contains(facts, a, *term));
}

static bool match_once(Facts *facts, Form *a, Form *b) {
    Algebra *algebra = facts->algebra;
    Summand question = facts_question(facts, a->shape <= b->shape ? FORMS(a, b) : FORMS(b, a));
    Form *key = summand_close(algebra, &question);
    Form *answer = g_hash_table_lookup(algebra->matched, key);
    if (!answer) {
        Facts *own = facts_assume(facts_none(algebra), form_and(algebra, question.conditions));
        g_hash_table_insert(algebra->matched, key, algebra->no);
        answer = form_bool(algebra, subqueries_match(own, a, b));
        g_hash_table_insert(algebra->matched, key, answer);
    }
    return answer == algebra->yes;
}

bool facts_match(Facts *facts, Form *a, Form *b) {
    if (a == b)
        return true;
    if (MAX(a->nesting, b->nesting) == 1 || facts->list.count == 0)
        return subqueries_match(facts, a, b);
    return match_once(facts, a, b) || (facts->algebra->depth <= 1 && subqueries_match(facts, a, b));
}
