/*
 * The laws of aggregates. A total is linear, so a total of totals is one total, and partial
 * aggregation vanishes. A value that is picked from a set is evident if all of its rows have it.
 */
#include "reason/normal/facts.h"

static Form *total_of(Facts *facts, Summand summand);

static Summand with_output(Algebra *algebra, Summand summand, Form *condition, Form *output) {
    return (Summand){summand.variables, forms_joined(algebra, summand.conditions, FORMS(condition)),
                     forms_copy(algebra, FORMS(output))};
}

static Summand joined(Algebra *algebra, Summand outer, Summand inner) {
    return (Summand){forms_joined(algebra, outer.variables, inner.variables),
                     forms_joined(algebra, outer.conditions, inner.conditions), inner.outputs};
}

static bool adds_nothing(const Algebra *algebra, const Form *value) {
    return value == algebra->zero || value == algebra->null;
}

static bool is_worth_splitting(const Algebra *algebra, const Form *choice) {
    return ARRAY_ANY(branch, choice->args.items + 1, 2,
                     adds_nothing(algebra, *branch) || form_has_term(*branch));
}

/* Only a whole factor is sure to be finite, and so to distribute. */
static Form *total_of_product(Facts *facts, Facts *within, Summand summand, FormList factors) {
    Algebra *algebra = facts->algebra;
    LIST_FOREACH (each, factors) {
        Form *factor = *each;
        FormList others =
            forms_joined(algebra, (FormList){factors.items, (int)(each - factors.items)},
                         (FormList){each + 1, (int)(factors.items + factors.count - each) - 1});
        Form *rest = form_product(algebra, others);
        bool is_number = factor->kind == FORM_CONSTANT && factor->value.kind != VALUE_REAL &&
                         factor != algebra->zero && factor != algebra->one;
        if (is_number ||
            (rest->range.is_whole && factor->range.is_whole && factor->kind != FORM_CONSTANT &&
             !form_reads_any(factor, summand.variables) && facts_know_value(facts, factor)))
            return form_product(
                algebra,
                FORMS(factor, total_of(facts, with_output(algebra, summand, algebra->yes, rest))));
        if (factor->kind == FORM_TOTAL && facts_know_value(within, rest) &&
            (others.count == 0 || form_is_count(factor)
                 ? rest->range.is_whole
                 : rest->range.is_whole && factor->range.is_whole)) {
            Summand all = joined(algebra, summand, summand_open(algebra, factor->args.items[0]));
            return total_of(facts,
                            with_output(algebra, all, algebra->yes,
                                        form_product(algebra, FORMS(rest, all.outputs.items[0]))));
        }
    }
    return summand_total(algebra, &summand);
}

static Form *total_of(Facts *facts, Summand summand) {
    Algebra *algebra = facts->algebra;
    Facts *within = facts_settle(facts, &summand, false);
    if (!within || adds_nothing(algebra, summand.outputs.items[0]))
        return algebra->zero;
    Form *output = summand.outputs.items[0], **arg = output->args.items;
    FormList parts = {0};
    if (summand.variables.count == 0 || !algebra_step(algebra))
        return summand_total(algebra, &summand);
    if (output->kind == FORM_IF && is_worth_splitting(algebra, output)) {
        for (int i = 1; i <= 2; i++)
            if (!adds_nothing(algebra, arg[i]))
                LIST_PUSH(algebra->arena, &parts,
                          total_of(facts, with_output(algebra, summand,
                                                      i == 1 ? arg[0] : form_not(algebra, arg[0]),
                                                      arg[i])));
    } else if (output->kind == FORM_SUM) {
        LIST_FOREACH (addend, output->args)
            LIST_PUSH(algebra->arena, &parts,
                      total_of(facts, with_output(algebra, summand, algebra->yes, *addend)));
    } else {
        return total_of_product(facts, within, summand,
                                output->kind == FORM_PRODUCT ? output->args : FORMS(output));
    }
    return form_sum(algebra, parts);
}

Form *simplify_total(Facts *facts, Form *total) {
    return total_of(facts, summand_open(facts->algebra, total->args.items[0]));
}

typedef LIST(Summand) SummandList;

/* Settles the rows of a term. The least of several least values is that of all their rows. */
static void add_rows(Facts *facts, const Form *pick, Summand summand, SummandList *rows) {
    Algebra *algebra = facts->algebra;
    if (!facts_settle(facts, &summand, pick->number != PICK_ONLY))
        return;
    const Form *output = summand.outputs.items[0];
    if (pick->number > PICK_SPELLING || output->kind != FORM_PICK ||
        output->number != pick->number || output->detail != pick->detail ||
        !form_reads_any(output, summand.variables) || !algebra_step(algebra)) {
        LIST_PUSH(algebra->arena, rows, summand);
        return;
    }
    LIST_FOREACH (term, output->args.items[0]->args)
        add_rows(facts, pick, joined(algebra, summand, summand_open(algebra, *term)), rows);
}

/* The same pick from these rows. A choice is taken to be among outputs that agree. */
static Form *pick_from(Facts *facts, const Form *pick, SummandList rows) {
    Algebra *algebra = facts->algebra;
    FormList terms = {0};
    LIST_FOREACH (row, rows)
        LIST_PUSH(algebra->arena, &terms, summand_close(algebra, row));
    Form *relation = form_relation(algebra, pick->args.items[0]->kind, terms);
    if (pick->number == PICK_SPELLING)
        return form_pick(algebra, PICK_SPELLING, pick->detail,
                         FORMS(relation, facts_simplify(facts, pick->args.items[1])));
    return form_pick(algebra, pick->number, pick->number == PICK_CHOICE ? 0 : pick->detail,
                     FORMS(relation));
}

static bool has_one_output(const Summand *summand) {
    return !form_reads_any(summand->outputs.items[0], summand->variables);
}

/* Whether there are two rows with different outputs. */
static Form *outputs_vary(Facts *facts, SummandList rows) {
    Algebra *algebra = facts->algebra;
    FormList cases = {0};
    LIST_FOREACH (a, rows) {
        for (const Summand *b = rows.items; b < a + !has_one_output(a); b++) {
            Summand other = summand_open(algebra, summand_close(algebra, b));
            Summand both = joined(algebra, *a, other);
            Form *same = form_same(algebra, a->outputs.items[0], other.outputs.items[0]);
            LIST_PUSH(algebra->arena, &both.conditions, form_not(algebra, same));
            LIST_PUSH(algebra->arena, &cases, summand_exists(algebra, &both));
        }
    }
    return facts_simplify(facts, form_or(algebra, cases));
}

/* The output of the first summand that has a row. */
static Form *first_output(Facts *facts, const Form *pick, SummandList rows) {
    Form *value = pick_from(facts, pick, (SummandList){0});
    for (int i = rows.count - 1; i >= 0; i--)
        value = form_if(facts->algebra, settled_exists(facts->algebra, &rows.items[i]),
                        rows.items[i].outputs.items[0], value);
    return value;
}

/* A choice among unlike values is an unknown of its own, so nothing that needs it is proved. */
static Form *simplify_choice(Facts *facts, const Form *pick, SummandList rows) {
    Algebra *algebra = facts->algebra;
    Form *any = pick_from(facts, pick, rows);
    Form *agreed = LIST_ALL(row, rows, has_one_output(row)) ? first_output(facts, pick, rows) : any;
    Form *chosen = form_choice(algebra, pick->detail, any, pick->args.items[1]);
    return form_if(algebra, outputs_vary(facts, rows), chosen, agreed);
}

Form *simplify_pick(Facts *facts, Form *pick) {
    SummandList rows = {0};
    LIST_FOREACH (term, pick->args.items[0]->args)
        add_rows(facts, pick, summand_open(facts->algebra, *term), &rows);
    if (pick->number == PICK_CHOICE && pick->detail != 0)
        return simplify_choice(facts, pick, rows);
    bool is_evident = pick->number == PICK_ONLY
                          ? rows.count == 1 && rows.items[0].variables.count == 0
                          : LIST_ALL(row, rows,
                                     has_one_output(row) &&
                                         row->outputs.items[0] == rows.items[0].outputs.items[0]);
    return is_evident ? first_output(facts, pick, rows) : pick_from(facts, pick, rows);
}
