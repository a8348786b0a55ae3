/*
 * Proof by cases. The goal is denied, and the facts are split until each case contradicts itself.
 * Only what bears on the goal is split, so a proof costs no more in a large query than in a small
 * one, and the first case that holds up ends the attempt.
 */
#include "reason/normal/facts.h"

enum {
    MOST_DEPTH = 100,    /* of proofs within proofs; a subquery takes two or three */
    MOST_EXPANSIONS = 6, /* rounds; each may bring the subqueries of a subquery */
    MOST_CASES = 200,    /* within each other */
};

typedef struct {
    int since; /* the facts that came after this stamp follow from the denial of the goal */
    int variable_count; /* by then */
    bool is_shallow;    /* it opens no subquery */
    int cases;          /* that have been split on the way here */
    int unified;        /* the number of cases when subqueries were last matched */
    bool has_extremes;
    bool has_instances;
} Refutation;

static void add_checks(Algebra *algebra, Form *row, FormList *conditions) {
    FormList checks = algebra->checks[row->table->slot];
    for (int i = 0; i < checks.count; i++) {
        if (!premises_use(algebra->premises, (Premise){PREMISE_CHECK, row->table, i}))
            continue;
        Summand check = summand_open_at(algebra, checks.items[i], FORMS(row));
        LIST_PUSH(algebra->arena, conditions,
                  form_or(algebra,
                          FORMS(form_is_null(algebra, row), form_and(algebra, check.conditions))));
    }
}

static Facts *expand_once(Facts *facts) {
    Algebra *algebra = facts->algebra;
    FormList conditions = {0};
    int since = facts->stamp;
    LIST_FOREACH (fact, facts->list) {
        if (fact->is_expanded)
            continue;
        since = MIN(since, fact->stamp - 1);
        if (fact->from->kind == FORM_EXISTS && fact->to == algebra->yes) {
            Summand row = summand_open(algebra, fact->from->args.items[0]);
            LIST_APPEND(algebra->arena, &conditions, row.conditions);
        }
    }
    FormList rows = algebra->has_checks ? facts_mention(facts, since, form_is_row) : (FormList){0};
    LIST_FOREACH (row, rows)
        add_checks(algebra, *row, &conditions);
    Facts *more = facts_assume(facts, form_and(algebra, conditions));
    if (more != facts)
        LIST_FOREACH (fact, more->list)
            fact->is_expanded |= fact->stamp < facts->stamp;
    return more;
}

Facts *facts_expanded(Facts *facts) {
    if (facts->expanded)
        return facts->expanded;
    Facts *all = facts;
    for (int round = 0; round < MOST_EXPANSIONS && !all->is_absurd; round++) {
        Facts *more = expand_once(all);
        if (more == all)
            break;
        all = more;
    }
    return facts->expanded = all->expanded = all;
}

/* One with no subquery, if it has any. */
static Form *first_literal(Form *condition) {
    if (condition->kind != FORM_AND && condition->kind != FORM_OR)
        return condition;
    Form **plain = LIST_FIND(operand, condition->args, !form_has_term(*operand));
    return first_literal(plain ? *plain : condition->args.items[0]);
}

static bool has_cases(const Form *form) {
    return form->kind == FORM_OR || form->kind == FORM_IF;
}

/* From the newest fact that has one, which is the nearest to the last case. */
static Form *case_of_goal(const Facts *facts, int since) {
    FormList forms = facts_mention(facts, since, has_cases);
    if (forms.count == 0)
        return NULL;
    return first_literal(forms.items[0]->kind == FORM_IF ? forms.items[0]->args.items[0]
                                                         : forms.items[0]);
}

/* Two columns of one row have nothing to do with each other. */
static FormList parts_of(const Form *form) {
    return form->kind == FORM_TERM     ? form->variables
           : form->kind == FORM_COLUMN ? (FormList){0}
                                       : form->args;
}

static void mark_values(Form *form, int mark) {
    if (form->mark == mark || form_is_fixed(form))
        return;
    form->mark = mark;
    FormList parts = parts_of(form);
    LIST_FOREACH (part, parts)
        mark_values(*part, mark);
}

static bool has_marked_value(const Form *form, int mark) {
    FormList parts = parts_of(form);
    return form->mark == mark || (form->kind == FORM_TERM && parts.count == 0) ||
           LIST_ANY(part, parts, has_marked_value(*part, mark));
}

/* From an older fact about a value that the goal's facts are about. */
static Form *related_case(const Facts *facts, int since) {
    int mark = algebra_stamp(facts->algebra);
    LIST_FOREACH (fact, facts->list) {
        if (fact->stamp > since) {
            mark_values(fact->from, mark);
            if (!form_is_condition(fact->to))
                mark_values(fact->to, mark);
        }
    }
    const Fact *clause = LIST_FIND(
        fact, facts->list, fact->from->kind == FORM_OR && has_marked_value(fact->from, mark));
    return clause ? first_literal(clause->from) : NULL;
}

/*
 * The subqueries that are said to have no row. While a row is sought for one, the older ones count
 * only if there are new rows to try; else each would be tried within each other.
 */
static FormList denied_terms(const Facts *facts, const Refutation *refutation) {
    Algebra *algebra = facts->algebra;
    bool takes_older =
        algebra->denied.count == 0 ||
        (algebra->denied.count == 1 &&
         LIST_ANY(fact, facts->list, form_newest(fact->from) > refutation->variable_count));
    FormList terms = {0};
    for (int i = facts->list.count - 1; i >= 0; i--) {
        const Fact *fact = &facts->list.items[i];
        if (fact->from->kind == FORM_EXISTS && fact->to == algebra->no &&
            (fact->stamp > refutation->since || takes_older) &&
            !LIST_HAS(algebra->denied, fact->from->args.items[0]))
            LIST_PUSH(algebra->arena, &terms, fact->from->args.items[0]);
    }
    return terms;
}

static bool has_denied_row(Facts *facts, const Refutation *refutation) {
    Algebra *algebra = facts->algebra;
    FormList terms = denied_terms(facts, refutation);
    bool is_found = false;
    for (int i = 0; i < terms.count && !is_found; i++) {
        LIST_PUSH(algebra->arena, &algebra->denied, terms.items[i]);
        is_found = facts_witness(facts, terms.items[i]);
        algebra->denied.count--;
    }
    return is_found;
}

static Facts *with_instances(Facts *facts, const Refutation *refutation) {
    FormList instances = denied_terms(facts, refutation);
    LIST_FOREACH (term, instances)
        *term = facts_instances_denied(facts, *term);
    return facts_assume(facts, form_and(facts->algebra, instances));
}

/* Two subqueries may be the same in just this case. */
static Facts *with_matches(Facts *facts, int since) {
    Algebra *algebra = facts->algebra;
    FormList forms = {0};
    LIST_FOREACH (fact, facts->list)
        if (fact->stamp > since)
            forms = forms_joined(algebra, forms, FORMS(fact->from, fact->to));
    Substitution matches = facts_unify(facts, forms, false);
    for (int i = 0; i < matches.from.count; i++)
        facts = facts_assume(facts, form_same(algebra, matches.from.items[i], matches.to.items[i]));
    return facts;
}

static bool is_extreme(const Form *form) {
    return form->kind == FORM_PICK && form->number <= PICK_GREATEST;
}

/* The least value of a set is that of a row, if it has any, and no row has a lesser one. */
static Form *law_of_extreme(Algebra *algebra, Form *extreme) {
    Form *set = extreme->args.items[0];
    Form *key = form_key(algebra, (Collation)extreme->detail, extreme);
    FormList holders = {0}, laws = {0};
    LIST_PUSH(algebra->arena, &holders, form_is_null(algebra, extreme));
    LIST_FOREACH (term, set->args) {
        Summand holder = summand_open(algebra, *term), rival = holder;
        Form *output = holder.outputs.items[0];
        Form *other = form_key(algebra, (Collation)extreme->detail, output);
        holder.conditions =
            forms_joined(algebra, holder.conditions, FORMS(form_same(algebra, output, extreme)));
        rival.conditions =
            forms_joined(algebra, rival.conditions,
                         FORMS(extreme->number == PICK_LEAST ? form_less(algebra, other, key)
                                                             : form_less(algebra, key, other)));
        LIST_PUSH(algebra->arena, &holders, summand_exists(algebra, &holder));
        LIST_PUSH(algebra->arena, &laws, form_not(algebra, summand_exists(algebra, &rival)));
    }
    LIST_PUSH(algebra->arena, &laws, form_or(algebra, holders));
    return form_and(algebra, laws);
}

static Facts *with_extremes(Facts *facts) {
    FormList laws = facts_mention(facts, 0, is_extreme);
    LIST_FOREACH (law, laws)
        *law = law_of_extreme(facts->algebra, *law);
    return facts_assume(facts, form_and(facts->algebra, laws));
}

static bool refute(Facts *facts, Refutation refutation) {
    Algebra *algebra = facts->algebra;
    if (!refutation.is_shallow)
        facts = facts_expanded(facts);
    if (facts->is_absurd || !algebra_step(algebra) || refutation.cases > MOST_CASES)
        return facts->is_absurd;
    Form *split = case_of_goal(facts, refutation.since) ?: related_case(facts, refutation.since);
    if (!split && refutation.is_shallow)
        return false;
    if ((!split || refutation.cases == 0) && !refutation.is_shallow &&
        has_denied_row(facts, &refutation))
        return true;
    if (split) {
        refutation.cases++;
        return refute(facts_assume(facts, split), refutation) &&
               refute(facts_assume(facts, form_not(algebra, split)), refutation);
    }
    Facts *more =
        refutation.unified < refutation.cases ? with_matches(facts, refutation.since) : facts;
    refutation.unified = ++refutation.cases;
    if (more == facts && !refutation.has_extremes && algebra->depth == 1) {
        refutation.has_extremes = true;
        more = with_extremes(facts);
    }
    if (more == facts && !refutation.has_instances) {
        refutation.has_instances = true;
        more = with_instances(facts, &refutation);
    }
    return more != facts && refute(more, refutation);
}

static bool is_refuted(Facts *facts, Form *goal, bool is_shallow) {
    Algebra *algebra = facts->algebra;
    return refute(facts_assume(facts, form_not(algebra, goal)),
                  (Refutation){facts->stamp, algebra->variable_count, is_shallow});
}

/* A flat subquery that must have a row is best shown one. Else what the facts have stays shut. */
static bool prove_reduced(Facts *facts, Form *goal) {
    Algebra *algebra = facts->algebra;
    const Form *atom = goal->kind == FORM_NOT ? goal->args.items[0] : goal;
    if (goal->nesting > (atom->kind == FORM_EXISTS)) {
        Substitution matches = facts_unify(facts, FORMS(goal), true);
        goal = facts_reduce(facts, form_substitute(algebra, goal, matches));
    }
    if (goal == algebra->yes)
        return true;
    bool is_nested = LIST_ANY(fact, facts->list, !fact->is_expanded && fact->from->nesting > 1);
    return (is_nested && is_refuted(facts, goal, true)) ||
           is_refuted(facts_expanded(facts), goal, false);
}

bool facts_prove(Facts *facts, Form *goal) {
    Algebra *algebra = facts->algebra;
    goal = facts_reduce(facts, goal);
    if (facts->is_absurd || goal == algebra->yes)
        return true;
    if (algebra->depth == MOST_DEPTH || !algebra_step(algebra))
        return false;
    FormList parts = form_operands(&goal, FORM_AND);
    algebra->depth++;
    bool is_proved = LIST_ALL(part, parts, prove_reduced(facts, *part));
    algebra->depth--;
    return is_proved;
}
