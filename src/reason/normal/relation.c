/* Forms over whole terms. These rules need not open a term; simplify.c has those that do. */
#include "reason/normal/form.h"

static bool is_empty(const Algebra *algebra, const Form *term) {
    return form_condition(term) == algebra->no;
}

Form *form_exists(Algebra *algebra, Form *relation) {
    if (relation->kind != FORM_TERM) {
        FormList each = {0};
        LIST_FOREACH (term, relation->args)
            LIST_PUSH(algebra->arena, &each, form_exists(algebra, *term));
        return form_or(algebra, each);
    }
    Form *condition = form_condition(relation);
    if (condition->reach == 0)
        return condition;
    FormList variables = {relation->args.items + relation->args.count - relation->number,
                          relation->number};
    Form *term =
        form_rebuild(algebra, relation, forms_joined(algebra, FORMS(condition), variables));
    return form_intern(algebra, &(Form){FORM_EXISTS, .args = FORMS(term)});
}

Form *form_total(Algebra *algebra, Form *term) {
    Form *output = form_outputs(term).items[0];
    if (is_empty(algebra, term) || output == algebra->zero || output == algebra->null)
        return algebra->zero;
    return form_intern(algebra, &(Form){FORM_TOTAL, .args = FORMS(term)});
}

Form *form_relation(Algebra *algebra, FormKind kind, FormList terms) {
    FormList kept = {0};
    LIST_FOREACH (term, terms)
        if (!is_empty(algebra, *term) && (kind == FORM_BAG || !LIST_HAS(kept, *term)))
            LIST_PUSH(algebra->arena, &kept, *term);
    forms_sort(kept);
    return form_intern(algebra, &(Form){kind, .args = kept});
}

Form *form_pick(Algebra *algebra, PickKind kind, int detail, FormList args) {
    if (kind == PICK_SPELLING ? args.items[1] == algebra->null : args.items[0]->args.count == 0)
        return algebra->null;
    return form_intern(algebra, &(Form){FORM_PICK, kind, detail, .args = args});
}
