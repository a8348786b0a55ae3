/* Sharing forms, and what each knows of its parts. */
#include "reason/normal/form.h"

#include "base/memory.h"

enum {
    STEPS_A_CHECK = 2048, /* of the clock and of memory */
    MOST_BYTES = 100 << 20,
    FEW_ARGUMENTS = 8, /* so many fit on the stack */
};

static unsigned mix(unsigned hash, size_t part) {
    return (unsigned)(((hash + part) * UINT64_C(0x9e3779b97f4a7c15)) >> 32) + hash * 31;
}

static guint hash_of(gconstpointer form) {
    return ((const Form *)form)->hash;
}

static gboolean are_built_alike(gconstpointer one, gconstpointer other) {
    const Form *a = one, *b = other;
    if (a->kind != b->kind || a->number != b->number || a->detail != b->detail ||
        !variables_are_alike(a, b) || a->key != b->key || a->applies != b->applies ||
        a->args.count != b->args.count)
        return false;
    for (int i = 0; i < a->args.count; i++)
        if (a->args.items[i] != b->args.items[i])
            return false;
    return a->kind != FORM_CONSTANT || value_identical(a->value, b->value);
}

Algebra *algebra_new(Arena *arena, const Schema *schema, Premises *premises, int64_t most_steps,
                     Deadline deadline) {
    Algebra *algebra = ARENA_MAKE(
        arena, Algebra, arena, schema, premises, ARENA_ARRAY(arena, FormList, schema->used.count),
        arena_new_table(arena, hash_of, are_built_alike),
        arena_new_table(arena, g_str_hash, g_str_equal), arena_new_table(arena, NULL, NULL),
        arena_new_table(arena, NULL, NULL), .most_steps = most_steps, .deadline = deadline);
    algebra->no = form_intern(algebra, &(Form){FORM_FALSE});
    algebra->yes = form_intern(algebra, &(Form){FORM_TRUE});
    algebra->no->negation = algebra->yes;
    algebra->yes->negation = algebra->no;
    algebra->null = form_constant(algebra, value_null());
    algebra->zero = form_integer(algebra, 0);
    algebra->one = form_integer(algebra, 1);
    return algebra;
}

bool algebra_step(Algebra *algebra) {
    if (++algebra->steps >= algebra->next_check) {
        algebra->next_check = algebra->steps + STEPS_A_CHECK;
        if (deadline_passed(algebra->deadline) || arena_size(algebra->arena) > MOST_BYTES ||
            memory_is_short())
            algebra->most_steps = 0;
    }
    return algebra->steps <= algebra->most_steps;
}

const FormOperator *algebra_operator(Algebra *algebra, FormOperator model) {
    FormOperator *known = g_hash_table_lookup(algebra->operators, model.name);
    if (!known) {
        known = arena_copy(algebra->arena, &model, sizeof model);
        g_hash_table_insert(algebra->operators, (char *)known->name, known);
    }
    return known;
}

Features feature_of(unsigned hash) {
    return (Features)1 << mix(hash, 0) % 128;
}

int features_distance(Features a, Features b) {
    Features unlike = a ^ b;
    return __builtin_popcountll((uint64_t)unlike) + __builtin_popcountll((uint64_t)(unlike >> 64));
}

/* Of all but the arguments, and never of an address: a proof must take the same way in each run. */
static unsigned hash_head(const Form *form) {
    bool is_variable = form->kind == FORM_VARIABLE || form->kind == FORM_BOUND;
    unsigned hash = mix(is_variable ? FORM_VARIABLE : form->kind,
                        form->table ? (size_t)form->table->slot + 1 : 0);
    if (form->applies)
        return mix(hash, g_str_hash(form->applies->name));
    if (form->kind == FORM_CONSTANT)
        return mix(hash, value_has_bytes(form->value) ? g_str_hash(form->value.bytes)
                                                      : (size_t)form->value.integer);
    return is_variable || form->kind == FORM_TERM ? hash : mix(hash, (size_t)form->number);
}

/* Shares the list of either if that has them all. */
static FormList united(Arena *arena, FormList a, FormList b) {
    if (a.items == b.items || b.count == 0)
        return a;
    if (a.count == 0)
        return b;
    FormList both = {ARENA_ARRAY(arena, Form *, a.count + b.count)};
    for (int i = 0, j = 0; i < a.count || j < b.count;) {
        bool is_from_a = j == b.count || (i < a.count && a.items[i]->id <= b.items[j]->id);
        Form *next = is_from_a ? a.items[i++] : b.items[j++];
        if (both.count == 0 || both.items[both.count - 1] != next)
            both.items[both.count++] = next;
    }
    return both.count == a.count ? a : both.count == b.count ? b : both;
}

static FormList variables_among(Algebra *algebra, FormList forms) {
    if (forms.count <= 1)
        return forms.count == 1 ? forms.items[0]->variables : (FormList){0};
    int half = forms.count / 2;
    return united(algebra->arena, variables_among(algebra, (FormList){forms.items, half}),
                  variables_among(algebra, (FormList){forms.items + half, forms.count - half}));
}

static void learn_from_parts(Algebra *algebra, Form *form) {
    unsigned shapes = 0;
    LIST_FOREACH (each, form->args) {
        const Form *arg = *each;
        shapes += arg->shape;
        form->features |= arg->features;
        form->height = MAX(form->height, arg->height + 1);
        form->reach = MAX(form->reach, arg->reach - (form->kind == FORM_TERM));
        form->can_fail |= arg->can_fail;
        form->draws |= arg->draws && !form_is_condition(arg);
        form->nesting = MAX(form->nesting, arg->nesting);
    }
    if (form->kind == FORM_COLUMN || form->kind == FORM_CONSTANT || form->applies)
        form->features |= feature_of(form->shape);
    form->shape = mix(form->shape, shapes);
    form->variables = variables_among(algebra, form->args);
    form->range = range_of_form(form);
    form->can_fail |= (form->applies && form->applies->can_fail) ||
                      (form->kind == FORM_PICK && form->number == PICK_ONLY);
    form->draws |= form->applies && form->applies->draws;
    form->nesting += form->kind == FORM_TERM;
    if (form->kind == FORM_BOUND)
        form->reach = form->detail + 1;
    if (form->kind == FORM_VARIABLE)
        form->variables = forms_copy(algebra, FORMS(form));
}

Form *form_intern(Algebra *algebra, const Form *model) {
    algebra_step(algebra);
    Form probe = *model;
    probe.shape = hash_head(model);
    probe.hash = mix(mix(probe.shape, (size_t)model->number), (size_t)model->detail);
    LIST_FOREACH (arg, model->args)
        probe.hash = mix(probe.hash, (size_t)(*arg)->id);
    Form *form = g_hash_table_lookup(algebra->forms, &probe);
    if (form)
        return form;
    form = arena_copy(algebra->arena, &probe, sizeof probe);
    form->id = (int)g_hash_table_size(algebra->forms);
    LIST_KEEP(algebra->arena, &form->args);
    learn_from_parts(algebra, form);
    g_hash_table_add(algebra->forms, form);
    return form;
}

Form *form_variable_like(Algebra *algebra, const Form *variable) {
    return form_intern(algebra, &(Form){FORM_VARIABLE, ++algebra->variable_count,
                                        .table = variable->table, variable->is_integer});
}

Form *form_row_variable(Algebra *algebra, const Table *table) {
    return form_variable_like(algebra, &(Form){.table = table});
}

Form *form_variable(Algebra *algebra, bool is_integer) {
    return form_variable_like(algebra, &(Form){.is_integer = is_integer});
}

bool variable_admits(const Form *variable, const Form *form) {
    return !variable->is_integer || form->range.is_whole ||
           (form->kind == FORM_CONSTANT && value_is_null(form->value));
}

Form *form_rebuild(Algebra *algebra, const Form *form, FormList args) {
    Form **arg = args.items;
    switch (form->kind) {
    case FORM_IS_NULL:
        return form_is_null(algebra, arg[0]);
    case FORM_SAME:
        return form_same(algebra, arg[0], arg[1]);
    case FORM_LESS:
        return form_less(algebra, arg[0], arg[1]);
    case FORM_COMPARE:
        return form_compare(algebra, form->number, arg[0], arg[1]);
    case FORM_UP_TO:
        return form_up_to(algebra, arg[0], arg[1]);
    case FORM_EXISTS:
        return form_exists(algebra, arg[0]);
    case FORM_NOT:
        return form_not(algebra, arg[0]);
    case FORM_AND:
        return form_and(algebra, args);
    case FORM_OR:
        return form_or(algebra, args);
    case FORM_COLUMN:
        return form_column(algebra, form->table, form->number, arg[0]);
    case FORM_LOOKUP:
        return form_lookup(algebra, form->key, args);
    case FORM_IF:
        return form_if(algebra, arg[0], arg[1], arg[2]);
    case FORM_SUM:
        return form_sum(algebra, args);
    case FORM_PRODUCT:
        return form_product(algebra, args);
    case FORM_CHECKED:
        return form_checked(algebra, form->applies->range, arg[0]);
    case FORM_KEY:
        return form_key(algebra, (Collation)form->detail, arg[0]);
    case FORM_APPLY:
        return form_apply(algebra, form->applies, args);
    case FORM_TOTAL:
        return form_total(algebra, arg[0]);
    case FORM_PICK:
        return form_pick(algebra, form->number, form->detail, args);
    case FORM_BAG:
    case FORM_SET:
        return form_relation(algebra, form->kind, args);
    default:
        return form_intern(algebra, &(Form){form->kind, form->number, .args = args});
    }
}

Form *form_map(Algebra *algebra, Form *form, Form *(*change)(Form *arg, void *context),
               void *context) {
    int count = form->args.count;
    Form *few[FEW_ARGUMENTS] = {0};
    Form **args = count <= FEW_ARGUMENTS ? few : ARENA_ARRAY(algebra->arena, Form *, count);
    bool is_changed = false;
    for (int i = 0; i < count; i++) {
        args[i] = change(form->args.items[i], context);
        is_changed |= args[i] != form->args.items[i];
    }
    return is_changed ? form_rebuild(algebra, form, (FormList){args, count}) : form;
}

FormList forms_joined(Algebra *algebra, FormList first, FormList second) {
    int count = first.count + second.count;
    FormList both = {ARENA_ARRAY(algebra->arena, Form *, count), count, count};
    for (int i = 0; i < count; i++)
        both.items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
    return both;
}

static int compare_ids(const void *a, const void *b) {
    return (*(Form *const *)a)->id - (*(Form *const *)b)->id;
}

void forms_sort(FormList forms) {
    LIST_SORT(forms, compare_ids);
}

bool form_reads_any(const Form *form, FormList variables) {
    return LIST_ANY(variable, form->variables, LIST_HAS(variables, *variable));
}
