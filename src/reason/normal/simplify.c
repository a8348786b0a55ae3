/* Simplifying terms, each under the facts that hold where it stands. This part never searches. */
#include "reason/normal/facts.h"

/* Over one term. Each takes in a level of subqueries, or eliminates variables. */
enum { MOST_PASSES = 40 };

/*
 * Where repeats do not count, a subquery that must have a row is one more part of the join. One
 * that is among `absorbed` has come back because another condition implies it.
 */
static bool absorb_subqueries(Algebra *algebra, Summand *summand, FormList *absorbed) {
    FormList conditions = {0};
    int before = absorbed->count;
    LIST_FOREACH (condition, summand->conditions) {
        if ((*condition)->kind != FORM_EXISTS || !form_reads_any(*condition, summand->variables)) {
            LIST_PUSH(algebra->arena, &conditions, *condition);
        } else if (!LIST_HAS(*absorbed, *condition)) {
            Summand inner = summand_open(algebra, (*condition)->args.items[0]);
            summand->variables = forms_joined(algebra, summand->variables, inner.variables);
            LIST_APPEND(algebra->arena, &conditions, inner.conditions);
            LIST_PUSH(algebra->arena, absorbed, *condition);
        }
    }
    summand->conditions = conditions;
    return absorbed->count > before;
}

static bool is_read_only_by(const Summand *summand, const Form *variable, const Form *reader) {
    return !LIST_ANY(output, summand->outputs, LIST_HAS((*output)->variables, variable)) &&
           !LIST_ANY(condition, summand->conditions,
                     *condition != reader && LIST_HAS((*condition)->variables, variable));
}

/* A variable that only one OR reads can go into its alternatives. So an unread outer join goes. */
static bool narrow_variables(Facts *facts, Summand *summand) {
    Algebra *algebra = facts->algebra;
    LIST_FOREACH (condition, summand->conditions) {
        FormList own =
            (*condition)->kind == FORM_OR ? forms_copy(algebra, summand->variables) : (FormList){0};
        LIST_REMOVE_IF(variable, &own,
                       !LIST_HAS((*condition)->variables, *variable) ||
                           !is_read_only_by(summand, *variable, *condition));
        if (own.count == 0)
            continue;
        FormList alternatives = {0};
        LIST_FOREACH (alternative, (*condition)->args)
            LIST_PUSH(algebra->arena, &alternatives,
                      summand_exists(algebra, &(Summand){own, {alternative, 1}}));
        *condition = facts_simplify(facts, form_or(algebra, alternatives));
        summand->variables = forms_copy(algebra, summand->variables);
        LIST_REMOVE_IF(variable, &summand->variables, LIST_HAS(own, *variable));
        return true;
    }
    return false;
}

/* That a group has a row is known to what is computed of it. */
static int compare_nesting(const void *one, const void *other) {
    const Form *a = *(Form *const *)one, *b = *(Form *const *)other;
    return ((b->kind == FORM_EXISTS) - (a->kind == FORM_EXISTS))
               ?: (a->height - b->height) ?: a->id - b->id;
}

/* Each under those before it. False if that changes none. */
static bool simplify_conditions(Facts *facts, Summand *summand) {
    Algebra *algebra = facts->algebra;
    FormList plain = forms_copy(algebra, summand->conditions), nested = forms_copy(algebra, plain);
    LIST_REMOVE_IF(condition, &plain, form_has_term(*condition));
    LIST_REMOVE_IF(condition, &nested, !form_has_term(*condition));
    LIST_SORT(nested, compare_nesting);
    bool is_changed = false;
    Form *known = form_and(algebra, plain);
    LIST_FOREACH (condition, nested) {
        facts = facts_assume(facts, known);
        known = facts_simplify(facts, *condition);
        is_changed |= known != *condition;
        *condition = known;
    }
    summand->conditions = forms_joined(algebra, plain, nested);
    return is_changed;
}

Facts *facts_settle(Facts *facts, Summand *summand, bool is_set) {
    Algebra *algebra = facts->algebra;
    Facts *within = NULL;
    summand->outputs = forms_copy(algebra, summand->outputs);
    FormList absorbed = {0};
    bool is_deep = false, is_changed = true;
    for (int pass = 0; is_changed; pass++) {
        within = facts_assume(facts, form_and(algebra, summand->conditions));
        if (within->is_absurd)
            return NULL;
        summand->conditions = facts_since(within, facts);
        LIST_FOREACH (output, summand->outputs)
            *output = facts_reduce(within, *output);
        if (!algebra_step(algebra) || pass == MOST_PASSES)
            break;
        Substitution definitions = facts_define(within, summand->variables);
        summand_substitute(algebra, summand, definitions);
        absorbed = forms_substitute(algebra, absorbed, definitions);
        is_changed = definitions.from.count > 0 ||
                     (is_set && (absorb_subqueries(algebra, summand, &absorbed) ||
                                 narrow_variables(facts, summand)));
        is_deep = !is_changed && !is_deep && simplify_conditions(facts, summand);
        is_changed |= is_deep;
    }
    LIST_FOREACH (output, summand->outputs)
        *output = facts_simplify(within, *output);
    return within;
}

/* Moves the conditions that hang together with `part` through their variables into it. */
static void gather_connected(Algebra *algebra, Summand *rest, Summand *part) {
    for (int i = 0; i < part->variables.count; i++) {
        const Form *variable = part->variables.items[i];
        int before = part->conditions.count;
        LIST_FOREACH (condition, rest->conditions)
            if (LIST_HAS((*condition)->variables, variable))
                LIST_PUSH(algebra->arena, &part->conditions, *condition);
        LIST_REMOVE_IF(condition, &rest->conditions, LIST_HAS((*condition)->variables, variable));
        for (int j = before; j < part->conditions.count; j++)
            LIST_FOREACH (other, part->conditions.items[j]->variables)
                if (LIST_HAS(rest->variables, *other) && !LIST_HAS(part->variables, *other))
                    LIST_PUSH(algebra->arena, &part->variables, *other);
    }
    LIST_REMOVE_IF(variable, &rest->variables, LIST_HAS(part->variables, *variable));
}

/* What does not read the variables goes outside, where it may define another one. */
Form *settled_exists(Algebra *algebra, const Summand *summand) {
    Summand rest = {forms_copy(algebra, summand->variables),
                    forms_copy(algebra, summand->conditions)};
    FormList parts = {0};
    while (rest.variables.count > 0) {
        Summand part = {forms_copy(algebra, FORMS(rest.variables.items[0]))};
        gather_connected(algebra, &rest, &part);
        LIST_PUSH(algebra->arena, &parts, summand_exists(algebra, &part));
    }
    return form_and(algebra, forms_joined(algebra, parts, rest.conditions));
}

static Form *simplify_exists(Facts *facts, const Form *exists) {
    Summand summand = summand_open(facts->algebra, exists->args.items[0]);
    return facts_settle(facts, &summand, true) ? settled_exists(facts->algebra, &summand)
                                               : facts->algebra->no;
}

static Form *simplify_relation(Facts *facts, const Form *relation) {
    Algebra *algebra = facts->algebra;
    FormList terms = {0};
    LIST_FOREACH (term, relation->args) {
        Summand summand = summand_open(algebra, *term);
        if (facts_settle(facts, &summand, relation->kind == FORM_SET))
            LIST_PUSH(algebra->arena, &terms, summand_close(algebra, &summand));
    }
    return form_relation(algebra, relation->kind, terms);
}

static Form *simplify(Form *form, void *facts) {
    return facts_simplify(facts, form);
}

static Form *simplify_reduced(Facts *facts, Form *form) {
    switch (form->kind) {
    case FORM_EXISTS:
        return simplify_exists(facts, form);
    case FORM_TOTAL:
        return simplify_total(facts, form);
    case FORM_PICK:
        return simplify_pick(facts, form);
    case FORM_BAG:
    case FORM_SET:
        return simplify_relation(facts, form);
    default:
        return form_map(facts->algebra, form, simplify, facts);
    }
}

static Form *simplify_once(Facts *facts, Form *subquery) {
    Algebra *algebra = facts->algebra;
    Summand question = facts_question(facts, FORMS(subquery));
    Form *key = summand_close(algebra, &question);
    Form *known = g_hash_table_lookup(algebra->simplified, key);
    if (known)
        return summand_open_at(algebra, known, summand_places(algebra, question.variables))
            .outputs.items[0];
    Facts *own = facts_assume(facts_none(algebra), form_and(algebra, question.conditions));
    Form *answer = own->is_absurd ? subquery : simplify_reduced(own, subquery);
    question.outputs = FORMS(answer);
    known = summand_close(algebra, &question);
    g_hash_table_insert(algebra->simplified, key, known);
    g_hash_table_insert(algebra->simplified, known, known);
    return answer;
}

/* A fact that holds the subquery could be restated within it, and so on without end. */
static bool needs_own_facts(const Facts *facts, const Form *form) {
    bool is_subquery = form->kind == FORM_EXISTS || form->kind >= FORM_TOTAL;
    return is_subquery && facts->list.count + form->variables.count > 0 &&
           (form->nesting > 1 ||
            LIST_ANY(fact, facts->list, form_has_term(fact->from) || form_has_term(fact->to)));
}

Form *facts_simplify(Facts *facts, Form *form) {
    Algebra *algebra = facts->algebra;
    form = facts_reduce(facts, form);
    if (!form_has_term(form) || !algebra_step(algebra))
        return form;
    if (form->simplified_stamp != facts->stamp) {
        Form *simplified = facts_reduce(
            facts, (needs_own_facts(facts, form) ? simplify_once : simplify_reduced)(facts, form));
        form->simplified_stamp = simplified->simplified_stamp = facts->stamp;
        form->simplified = simplified->simplified = simplified;
    }
    return form->simplified;
}
