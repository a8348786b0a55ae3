/*
 * Variables. Within a term they are known by their places, so terms that differ only in the names
 * of their variables are one form, and a substitution can never capture a variable.
 */
#include <assert.h>

#include "reason/normal/form.h"

typedef enum { REPLACING, CLOSING, OPENING } Change;

typedef struct {
    Algebra *algebra;
    Change change;
    int stamp; /* the forms that are replaced have it, and an image for any depth */
    bool only_variables;
    int depth;
    FormList values; /* for the variables of the term that is opened */
} Rewrite;

enum { ANY_DEPTH = -1 };

static bool is_replaced(const Rewrite *rewrite, const Form *form) {
    return form->image_stamp == rewrite->stamp && form->image_depth == ANY_DEPTH;
}

static Form *bound_variable(Algebra *algebra, int number, int depth, const Form *variable) {
    return form_intern(algebra,
                       &(Form){FORM_BOUND, number, depth, variable->table, variable->is_integer});
}

static Form *rewritten(Form *form, void *context) {
    Rewrite *rewrite = context;
    if (is_replaced(rewrite, form))
        return rewrite->change == CLOSING
                   ? bound_variable(rewrite->algebra, form->image->number, rewrite->depth, form)
                   : form->image;
    if (rewrite->change == OPENING
            ? form->reach <= rewrite->depth
            : rewrite->only_variables &&
                  !LIST_ANY(variable, form->variables, is_replaced(rewrite, *variable)))
        return form;
    if (form->kind == FORM_BOUND)
        return rewrite->change == OPENING ? rewrite->values.items[form->number] : form;
    if (form->image_stamp == rewrite->stamp && form->image_depth == rewrite->depth)
        return form->image;
    int deeper = form->kind == FORM_TERM && rewrite->change != REPLACING;
    rewrite->depth += deeper;
    Form *image = form_map(rewrite->algebra, form, rewritten, rewrite);
    rewrite->depth -= deeper;
    form->image_stamp = rewrite->stamp;
    form->image_depth = rewrite->depth;
    return form->image = image;
}

static Rewrite rewrite_of(Algebra *algebra, Change change, Substitution substitution) {
    Rewrite rewrite = {algebra, change, algebra_stamp(algebra), .only_variables = true};
    assert(substitution.from.count <= substitution.to.count);
    for (int i = 0; i < substitution.from.count; i++) {
        Form *form = substitution.from.items[i];
        form->image_stamp = rewrite.stamp;
        form->image_depth = ANY_DEPTH;
        form->image = substitution.to.items[i];
        rewrite.only_variables &= form->kind == FORM_VARIABLE;
    }
    return rewrite;
}

static FormList all_rewritten(Rewrite *rewrite, FormList forms) {
    FormList images = forms_copy(rewrite->algebra, forms);
    LIST_FOREACH (image, images)
        *image = rewritten(*image, rewrite);
    return images;
}

Form *form_substitute(Algebra *algebra, Form *form, Substitution substitution) {
    Rewrite rewrite = rewrite_of(algebra, REPLACING, substitution);
    return rewritten(form, &rewrite);
}

FormList forms_substitute(Algebra *algebra, FormList forms, Substitution substitution) {
    Rewrite rewrite = rewrite_of(algebra, REPLACING, substitution);
    return all_rewritten(&rewrite, forms);
}

static FormList fresh_variables(Algebra *algebra, FormList likes) {
    FormList fresh = {0};
    LIST_FOREACH (like, likes)
        LIST_PUSH(algebra->arena, &fresh, form_variable_like(algebra, *like));
    return fresh;
}

Substitution substitution_renaming(Algebra *algebra, FormList variables) {
    return (Substitution){variables, fresh_variables(algebra, variables)};
}

/* Values first, then rows by their tables, so that the order of a join seldom shows. */
static int compare_sorts(const void *one, const void *other) {
    const Form *a = *(Form *const *)one, *b = *(Form *const *)other;
    return ((a->table ? a->table->slot : -1) - (b->table ? b->table->slot : -1)) ?: a->id - b->id;
}

FormList summand_places(Algebra *algebra, FormList variables) {
    FormList sorted = forms_copy(algebra, variables);
    LIST_SORT(sorted, compare_sorts);
    return sorted;
}

Form *summand_close(Algebra *algebra, const Summand *summand) {
    Substitution binding = {summand_places(algebra, summand->variables)};
    LIST_FOREACH (variable, binding.from)
        LIST_PUSH(algebra->arena, &binding.to,
                  bound_variable(algebra, binding.to.count, 0, *variable));
    FormList parts =
        forms_joined(algebra, FORMS(form_and(algebra, summand->conditions)), summand->outputs);
    Rewrite rewrite = rewrite_of(algebra, CLOSING, binding);
    FormList args = forms_joined(algebra, all_rewritten(&rewrite, parts), binding.to);
    return form_intern(algebra, &(Form){FORM_TERM, binding.to.count, .args = args});
}

Summand summand_open_at(Algebra *algebra, Form *term, FormList values) {
    Rewrite rewrite = {algebra, OPENING, algebra_stamp(algebra), .values = values};
    Form *condition = rewritten(form_condition(term), &rewrite);
    return (Summand){values, forms_copy(algebra, form_operands(&condition, FORM_AND)),
                     all_rewritten(&rewrite, form_outputs(term))};
}

Summand summand_open(Algebra *algebra, Form *term) {
    FormList bound = {term->args.items + term->args.count - term->number, term->number};
    return summand_open_at(algebra, term, fresh_variables(algebra, bound));
}

void summand_substitute(Algebra *algebra, Summand *summand, Substitution substitution) {
    Rewrite rewrite = rewrite_of(algebra, REPLACING, substitution);
    summand->variables = forms_copy(algebra, summand->variables);
    LIST_REMOVE_IF(variable, &summand->variables, is_replaced(&rewrite, *variable));
    summand->conditions = all_rewritten(&rewrite, summand->conditions);
    summand->outputs = all_rewritten(&rewrite, summand->outputs);
}

Form *summand_exists(Algebra *algebra, const Summand *summand) {
    return form_exists(algebra,
                       summand_close(algebra, &(Summand){summand->variables, summand->conditions}));
}

Form *summand_total(Algebra *algebra, const Summand *summand) {
    if (summand->variables.count == 0)
        return form_if(algebra, form_and(algebra, summand->conditions), summand->outputs.items[0],
                       algebra->zero);
    return form_total(algebra, summand_close(algebra, summand));
}
