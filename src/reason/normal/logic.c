/* The connectives. Negations are pushed down to the atoms. */
#include "reason/normal/form.h"

Form *form_bool(const Algebra *algebra, bool truth) {
    return truth ? algebra->yes : algebra->no;
}

FormList form_operands(Form *const *condition, FormKind kind) {
    if ((*condition)->kind == (kind == FORM_AND ? FORM_TRUE : FORM_FALSE))
        return (FormList){0};
    return (*condition)->kind == kind
               ? (FormList){(*condition)->args.items, (*condition)->args.count}
               : (FormList){(Form **)condition, 1};
}

Form *form_not(Algebra *algebra, Form *condition) {
    if (condition->negation)
        return condition->negation;
    Form *negation = NULL;
    if (condition->kind == FORM_AND || condition->kind == FORM_OR) {
        FormList negated = {0};
        LIST_FOREACH (operand, condition->args)
            LIST_PUSH(algebra->arena, &negated, form_not(algebra, *operand));
        negation = (condition->kind == FORM_AND ? form_or : form_and)(algebra, negated);
    } else {
        negation = form_intern(algebra, &(Form){FORM_NOT, .args = FORMS(condition)});
    }
    negation->negation = negation->negation ?: condition;
    return condition->negation = negation;
}

static bool is_denied(const Form *condition, int mark) {
    return condition->negation && condition->negation->mark == mark;
}

/* Sorted, and each once. False if they decide the whole, as `p OR NOT p` does. */
static bool gather_operands(Algebra *algebra, FormKind kind, FormList conditions,
                            FormList *operands) {
    FormKind decisive = kind == FORM_AND ? FORM_FALSE : FORM_TRUE;
    FormKind dual = kind == FORM_AND ? FORM_OR : FORM_AND;
    int mark = algebra_stamp(algebra);
    /* Flattening a deep chain at each of its links would go on long after the steps ran out. */
    bool flattens = algebra->steps <= algebra->most_steps;
    LIST_FOREACH (condition, conditions) {
        bool stays_whole = !flattens && (*condition)->kind == kind;
        FormList parts = stays_whole ? (FormList){condition, 1} : form_operands(condition, kind);
        LIST_FOREACH (part, parts) {
            if ((*part)->mark != mark)
                LIST_PUSH(algebra->arena, operands, *part);
            (*part)->mark = mark;
        }
    }
    forms_sort(*operands);
    return !LIST_ANY(
        operand, *operands,
        (*operand)->kind == decisive || is_denied(*operand, mark) ||
            ((*operand)->kind == dual && LIST_ALL(part, (*operand)->args, is_denied(*part, mark))));
}

static Form *connect(Algebra *algebra, FormKind kind, FormList operands) {
    if (operands.count <= 1)
        return operands.count == 1 ? operands.items[0] : form_bool(algebra, kind == FORM_AND);
    return form_intern(algebra, &(Form){kind, .args = operands});
}

Form *form_and(Algebra *algebra, FormList conditions) {
    FormList operands = {0};
    return gather_operands(algebra, FORM_AND, conditions, &operands)
               ? connect(algebra, FORM_AND, operands)
               : algebra->no;
}

static bool has_conjunct(Form *const *condition, const Form *conjunct) {
    FormList conjuncts = form_operands(condition, FORM_AND);
    return LIST_HAS(conjuncts, conjunct);
}

/* What all alternatives share is taken out, where it can define a variable. */
Form *form_or(Algebra *algebra, FormList conditions) {
    FormList operands = {0}, shared = {0}, rests = {0};
    if (!gather_operands(algebra, FORM_OR, conditions, &operands))
        return algebra->yes;
    FormList first = operands.count > 1 ? form_operands(operands.items, FORM_AND) : (FormList){0};
    LIST_FOREACH (conjunct, first)
        if (LIST_ALL(operand, operands, has_conjunct(operand, *conjunct)))
            LIST_PUSH(algebra->arena, &shared, *conjunct);
    if (shared.count == 0)
        return connect(algebra, FORM_OR, operands);
    LIST_FOREACH (operand, operands) {
        FormList rest = forms_copy(algebra, form_operands(operand, FORM_AND));
        LIST_REMOVE_IF(conjunct, &rest, LIST_HAS(shared, *conjunct));
        LIST_PUSH(algebra->arena, &rests, form_and(algebra, rest));
    }
    LIST_PUSH(algebra->arena, &shared, form_or(algebra, rests));
    return form_and(algebra, shared);
}

static bool turns_on(const Form *value, const Form *condition) {
    return value->kind == FORM_IF && value->args.items[0] == condition;
}

Form *form_if(Algebra *algebra, Form *condition, Form *then, Form *otherwise) {
    if (condition->kind == FORM_NOT || condition->kind == FORM_FALSE)
        return form_if(algebra, condition->negation, otherwise, then);
    if (condition == algebra->yes)
        return then;
    if (turns_on(then, condition))
        then = then->args.items[1];
    if (turns_on(otherwise, condition))
        otherwise = otherwise->args.items[2];
    else if (turns_on(otherwise, condition->negation))
        otherwise = otherwise->args.items[1];
    if (then == otherwise || (then == algebra->null && otherwise->nullness == condition))
        return otherwise;
    return form_intern(algebra, &(Form){FORM_IF, .args = FORMS(condition, then, otherwise)});
}
