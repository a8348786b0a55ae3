/*
 * Facts as rules that rewrite. Forms are shared, so equal operands give equal results by
 * themselves. A new fact may change what an older one rewrites; that one is then stated anew.
 */
#include "reason/normal/facts.h"

/* Restating facts ends by itself, but for rare cycles among the rules of the constructors. */
enum { MOST_ROUNDS = 12 };

/* Passing over so many takes as long as making one form. */
enum { FACTS_A_STEP = 16 };

typedef struct {
    Facts *facts;
    int oldest_touched; /* no form is affected whose newest variable is older than this */
} Extension;

Facts *facts_none(Algebra *algebra) {
    return ARENA_MAKE(algebra->arena, Facts, algebra, .stamp = algebra_stamp(algebra));
}

static void bind(Algebra *algebra, const Fact *fact) {
    fact->from->binding_stamp = algebra->bound_under;
    fact->from->binding = fact->to;
}

/* The forms hold the bindings of one set of facts at a time. */
static Form *binding_of(const Facts *facts, const Form *form) {
    Algebra *algebra = facts->algebra;
    if (algebra->binder != facts) {
        algebra->binder = facts;
        algebra->bound_under = algebra_stamp(algebra);
        LIST_FOREACH (fact, facts->list)
            bind(algebra, fact);
    }
    return form->binding_stamp == algebra->bound_under ? form->binding : NULL;
}

static Form *reduce(Form *form, void *facts) {
    return facts_reduce(facts, form);
}

static Form *rewrite_top(Facts *facts, Form *form) {
    Form *bound = binding_of(facts, form);
    if (!bound && form->kind == FORM_AND && form->negation && binding_of(facts, form->negation))
        return facts->algebra->no;
    if (!bound)
        return facts_infer(facts, form);
    for (Form *further = bound; further; further = binding_of(facts, bound))
        bound = further;
    return bound;
}

Form *facts_reduce(Facts *facts, Form *form) {
    if (form->reduced_stamp == facts->stamp)
        return form->reduced;
    if (form->kind == FORM_CONSTANT || form->kind == FORM_BOUND || facts->list.count == 0 ||
        !algebra_step(facts->algebra))
        return form;
    form->reduced_stamp = facts->stamp;
    form->reduced = form;
    Form *rebuilt = form_map(facts->algebra, form, reduce, facts);
    Form *reduced = rebuilt != form    ? facts_reduce(facts, rebuilt)
                    : form->reach == 0 ? rewrite_top(facts, form)
                                       : form;
    form->reduced_stamp = facts->stamp;
    return form->reduced = reduced;
}

bool facts_know_value(Facts *facts, Form *value) {
    return facts_reduce(facts, form_is_null(facts->algebra, value)) == facts->algebra->no;
}

static void assume(Extension *extension, Form *condition);

static Fact record(Extension *extension, Form *from, Form *to) {
    Facts *facts = extension->facts;
    Algebra *algebra = facts->algebra;
    Fact fact = {from, to, algebra_stamp(algebra)};
    LIST_PUSH(algebra->arena, &facts->list, fact);
    if (algebra->binder == facts)
        bind(algebra, &fact);
    facts->stamp = algebra_stamp(algebra);
    facts->has_order |= from->kind == FORM_LESS;
    extension->oldest_touched = MIN(extension->oldest_touched, form_newest(from));
    return fact;
}

/* A total order, in which each form comes after its parts. What is outside a term comes first. */
static bool is_simpler(const Form *a, const Form *b) {
    if (form_is_fixed(a) != form_is_fixed(b))
        return form_is_fixed(a);
    if (form_newest(a) != form_newest(b))
        return form_newest(a) < form_newest(b);
    return a->height != b->height ? a->height < b->height : a->id < b->id;
}

/* Assumes first that these are not NULL. If that is news, the condition is assumed afresh. */
static bool assume_values_first(Extension *extension, FormList values, Form *condition) {
    Facts *facts = extension->facts;
    int before = facts->list.count;
    LIST_FOREACH (value, values)
        assume(extension, form_not_null(facts->algebra, *value));
    if (facts->list.count == before)
        return facts->is_absurd;
    assume(extension, condition);
    return true;
}

static void assume_same(Extension *extension, Form *same) {
    Form *a = same->args.items[0], *b = same->args.items[1];
    bool are_values =
        facts_know_value(extension->facts, a) || facts_know_value(extension->facts, b);
    if (are_values && assume_values_first(extension, same->args, same))
        return;
    Fact fact = record(extension, is_simpler(a, b) ? b : a, is_simpler(a, b) ? a : b);
    assume(extension, facts_infer_equality(extension->facts, &fact));
}

static void assume_atom(Extension *extension, Form *atom, bool holds) {
    Algebra *algebra = extension->facts->algebra;
    Form *operand = atom->args.items[0];
    Form *condition = holds ? atom : form_not(algebra, atom);
    if (holds && atom->kind == FORM_IS_NULL) {
        record(extension, operand, algebra->null);
        return;
    }
    FormList values = {0};
    if (atom->kind == FORM_IS_NULL && form_is_strict(operand))
        values = operand->args;
    else if (holds && (atom->kind == FORM_LESS || atom->kind == FORM_UP_TO))
        values = atom->args;
    if (assume_values_first(extension, values, condition))
        return;
    Fact fact = record(extension, atom, form_bool(algebra, holds));
    if (atom->kind == FORM_LESS)
        assume(extension, facts_infer_equality(extension->facts, &fact));
}

/* What makes other conditions simpler comes first. */
static int urgency(const Form *condition) {
    const Form *atom = condition->kind == FORM_NOT ? condition->args.items[0] : condition;
    return (atom->kind == FORM_IS_NULL     ? 0
            : condition->kind == FORM_SAME ? 1
            : condition->kind != FORM_OR   ? 2
                                           : 3) +
           4 * form_has_term(condition);
}

static int compare_urgency(const void *one, const void *other) {
    const Form *a = *(Form *const *)one, *b = *(Form *const *)other;
    return (urgency(a) - urgency(b)) ?: (a->height - b->height) ?: a->id - b->id;
}

static void assume(Extension *extension, Form *condition) {
    Facts *facts = extension->facts;
    Algebra *algebra = facts->algebra;
    if (facts->is_absurd)
        return;
    if (condition->kind != FORM_AND)
        condition = facts_reduce(facts, condition);
    if (condition->kind == FORM_AND) {
        FormList conjuncts = forms_copy(algebra, condition->args);
        LIST_SORT(conjuncts, compare_urgency);
        LIST_FOREACH (conjunct, conjuncts)
            assume(extension, *conjunct);
    } else if (condition->kind <= FORM_TRUE) {
        facts->is_absurd = condition == algebra->no;
    } else if (condition->kind == FORM_OR || !algebra_step(algebra)) {
        record(extension, condition, algebra->yes);
    } else if (condition->kind == FORM_SAME) {
        assume_same(extension, condition);
    } else {
        bool holds = condition->kind != FORM_NOT;
        assume_atom(extension, holds ? condition : condition->args.items[0], holds);
    }
}

static Form *condition_of(Algebra *algebra, const Fact *fact) {
    if (!form_is_condition(fact->from))
        return form_same(algebra, fact->from, fact->to);
    return fact->to == algebra->yes ? fact->from : form_not(algebra, fact->from);
}

static bool is_outdated(Facts *facts, const Fact *fact) {
    Form *from = fact->from;
    Form *lookup = from->kind == FORM_IS_NULL ? from->args.items[0] : from;
    return LIST_ANY(arg, from->args, facts_reduce(facts, *arg) != *arg) ||
           facts_reduce(facts, fact->to) != fact->to ||
           (lookup->kind == FORM_LOOKUP && fact->to == facts->algebra->null &&
            facts_infer(facts, form_is_null(facts->algebra, lookup)) == facts->algebra->no);
}

static void restate(Extension *extension, int index) {
    Facts *facts = extension->facts;
    Algebra *algebra = facts->algebra;
    Fact fact = facts->list.items[index];
    LIST_REMOVE_IF(each, &facts->list, each->stamp == fact.stamp);
    if (algebra->binder == facts)
        fact.from->binding_stamp = 0;
    facts->stamp = algebra_stamp(algebra);
    int count = facts->list.count;
    assume(extension, condition_of(algebra, &fact));
    for (int i = count; fact.is_expanded && i < facts->list.count; i++)
        facts->list.items[i].is_expanded = facts->list.items[i].from->kind == fact.from->kind;
}

static void restate_outdated(Extension *extension) {
    Facts *facts = extension->facts;
    int oldest = extension->oldest_touched, start = facts->stamp;
    extension->oldest_touched = G_MAXINT;
    for (int i = 0; i < facts->list.count && !facts->is_absurd;) {
        const Fact *fact = &facts->list.items[i];
        bool may_be = fact->stamp < start &&
                      (form_newest(fact->from) >= oldest || fact->from->kind == FORM_LOOKUP);
        if (may_be && is_outdated(facts, fact))
            restate(extension, i);
        else
            i++;
    }
}

Facts *facts_assume(Facts *facts, Form *condition) {
    Algebra *algebra = facts->algebra;
    if (condition == algebra->yes || facts->is_absurd)
        return facts;
    Facts *more = arena_copy(algebra->arena, facts, sizeof *facts);
    LIST_KEEP(algebra->arena, &more->list);
    algebra->steps += facts->list.count / FACTS_A_STEP;
    more->expanded = NULL;
    if (algebra->binder == facts)
        algebra->binder = more;
    Extension extension = {more, G_MAXINT};
    assume(&extension, condition);
    for (int round = 0; round < MOST_ROUNDS && extension.oldest_touched < G_MAXINT; round++)
        restate_outdated(&extension);
    return more->stamp == facts->stamp && !more->is_absurd ? facts : more;
}

FormList facts_since(const Facts *facts, const Facts *earlier) {
    FormList conditions = {0};
    LIST_FOREACH (fact, facts->list)
        if (fact->stamp > earlier->stamp)
            LIST_PUSH(facts->algebra->arena, &conditions, condition_of(facts->algebra, fact));
    Form *all = form_and(facts->algebra, conditions);
    return forms_copy(facts->algebra, form_operands(&all, FORM_AND));
}

Summand facts_question(const Facts *facts, FormList forms) {
    const Form *all = form_tuple(facts->algebra, 0, forms);
    FormList variables = all->variables, conditions = {0};
    LIST_FOREACH (fact, facts->list)
        if (MAX(fact->from->nesting, fact->to->nesting) < all->nesting &&
            LIST_ALL(variable, fact->from->variables, LIST_HAS(variables, *variable)) &&
            LIST_ALL(variable, fact->to->variables, LIST_HAS(variables, *variable)))
            LIST_PUSH(facts->algebra->arena, &conditions, condition_of(facts->algebra, fact));
    return (Summand){variables, conditions, forms_copy(facts->algebra, forms)};
}

FormList facts_equals(const Facts *facts, Form *value) {
    FormList equals = {0};
    facts->algebra->steps += facts->list.count / FACTS_A_STEP;
    LIST_PUSH(facts->algebra->arena, &equals, value);
    LIST_FOREACH (fact, facts->list)
        if (fact->to == value)
            LIST_PUSH(facts->algebra->arena, &equals, fact->from);
    return equals;
}

typedef struct {
    Arena *arena;
    bool (*is_wanted)(const Form *part);
    int mark;
    FormList parts;
} Mentioned;

static void add_mentioned(Mentioned *mentioned, Form *form) {
    if (form->mark == mentioned->mark || form->kind == FORM_TERM)
        return;
    form->mark = mentioned->mark;
    if (mentioned->is_wanted(form))
        LIST_PUSH(mentioned->arena, &mentioned->parts, form);
    LIST_FOREACH (arg, form->args)
        add_mentioned(mentioned, *arg);
}

FormList facts_mention(const Facts *facts, int since, bool (*is_wanted)(const Form *part)) {
    Mentioned mentioned = {facts->algebra->arena, is_wanted, algebra_stamp(facts->algebra)};
    for (int i = facts->list.count - 1; i >= 0 && facts->list.items[i].stamp > since; i--) {
        add_mentioned(&mentioned, facts->list.items[i].from);
        add_mentioned(&mentioned, facts->list.items[i].to);
    }
    return mentioned.parts;
}
