/*
 * Searching for values of variables. Each condition is proved as soon as its variables have values,
 * and the next variable is one that is tied to those, so a wrong value seldom gets far.
 */
#include "reason/normal/facts.h"

enum {
    MOST_REJECTIONS = 24, /* of whole sets of values, each of which may cost a long proof */
    MOST_INSTANCES = 9,   /* two variables with three rows each */
};

typedef struct {
    const WitnessSearch *search;
    IntList order;       /* of the variables */
    FormList *due;       /* for each number of variables with values: the conditions to prove */
    Substitution values; /* so far */
    int rejections;
} Progress;

static int count_marked(const Form *condition, int mark) {
    int count = 0;
    LIST_FOREACH (variable, condition->variables)
        count += (*variable)->mark == mark;
    return count;
}

/* Of those that are marked: the one with no alternative, or that completes most conditions. */
static int next_variable(const WitnessSearch *search, int mark) {
    FormList variables = search->summand.variables;
    int best = -1, most = -1;
    for (int i = 0; i < variables.count; i++) {
        if (variables.items[i]->mark != mark)
            continue;
        if (search->candidates[i].count <= 1)
            return i;
        int completed = 0;
        LIST_FOREACH (condition, search->summand.conditions)
            completed += LIST_HAS((*condition)->variables, variables.items[i]) &&
                         count_marked(*condition, mark) == 1;
        if (completed > most) {
            best = i;
            most = completed;
        }
    }
    return best;
}

static int compare_costs(const void *one, const void *other) {
    const Form *a = *(Form *const *)one, *b = *(Form *const *)other;
    return (form_has_term(a) - form_has_term(b)) ?: (a->height - b->height) ?: a->id - b->id;
}

static Progress progress_at_start(const WitnessSearch *search) {
    Algebra *algebra = search->facts->algebra;
    FormList variables = search->summand.variables;
    FormList waiting = forms_joined(algebra, search->summand.conditions, (FormList){0});
    LIST_SORT(waiting, compare_costs);
    Progress progress = {search, .due = ARENA_ARRAY(algebra->arena, FormList, variables.count + 1)};
    int mark = algebra_stamp(algebra);
    LIST_FOREACH (variable, variables)
        (*variable)->mark = mark;
    for (int given = 0; given <= variables.count; given++) {
        LIST_FOREACH (condition, waiting)
            if (count_marked(*condition, mark) == 0)
                LIST_PUSH(algebra->arena, &progress.due[given], *condition);
        LIST_REMOVE_IF(condition, &waiting, count_marked(*condition, mark) == 0);
        if (given == variables.count)
            break;
        int next = next_variable(search, mark);
        variables.items[next]->mark = 0;
        LIST_PUSH(algebra->arena, &progress.order, next);
    }
    return progress;
}

static bool due_conditions_hold(Progress *progress) {
    Facts *facts = progress->search->facts;
    LIST_FOREACH (condition, progress->due[progress->values.from.count]) {
        if (!facts_prove(facts, form_substitute(facts->algebra, *condition, progress->values))) {
            progress->rejections += form_has_term(*condition);
            return false;
        }
    }
    return true;
}

static bool extend(Progress *progress) {
    const WitnessSearch *search = progress->search;
    Algebra *algebra = search->facts->algebra;
    Substitution *values = &progress->values;
    if (progress->rejections > MOST_REJECTIONS || !algebra_step(algebra) ||
        !due_conditions_hold(progress))
        return false;
    if (values->from.count == progress->order.count) {
        progress->rejections++;
        return !search->accept || search->accept(*values, search->context);
    }
    int index = progress->order.items[values->from.count];
    LIST_FOREACH (candidate, search->candidates[index]) {
        if (search->is_one_to_one && LIST_HAS(values->to, *candidate))
            continue;
        LIST_PUSH(algebra->arena, &values->from, search->summand.variables.items[index]);
        LIST_PUSH(algebra->arena, &values->to, *candidate);
        if (extend(progress))
            return true;
        values->from.count--;
        values->to.count--;
    }
    return false;
}

bool witness_find(const WitnessSearch *search) {
    if (ARRAY_ANY(candidates, search->candidates, search->summand.variables.count,
                  candidates->count == 0))
        return false;
    Progress progress = progress_at_start(search);
    return extend(&progress);
}

static bool is_plain_value(const Form *form) {
    return form->kind == FORM_COLUMN || (form->kind == FORM_VARIABLE && !form->table);
}

/* What the facts tell of that the variable could be. */
static FormList known_values(Facts *facts, const Form *variable) {
    FormList values = facts_mention(facts, 0, variable->table ? form_is_row : is_plain_value);
    LIST_REMOVE_IF(value, &values,
                   (variable->table && (*value)->table != variable->table) ||
                       !variable_admits(variable, *value) || facts_reduce(facts, *value) != *value);
    return values;
}

static WitnessSearch search_among_known(Facts *facts, Form *term) {
    Summand summand = summand_open(facts->algebra, term);
    FormList *candidates = ARENA_ARRAY(facts->algebra->arena, FormList, summand.variables.count);
    for (int i = 0; i < summand.variables.count; i++)
        candidates[i] = known_values(facts, summand.variables.items[i]);
    return (WitnessSearch){facts, summand, candidates};
}

bool facts_witness(Facts *facts, Form *term) {
    WitnessSearch search = search_among_known(facts, term);
    return witness_find(&search);
}

Form *facts_instances_denied(Facts *facts, Form *term) {
    Algebra *algebra = facts->algebra;
    WitnessSearch search = search_among_known(facts, term);
    FormList variables = search.summand.variables, denials = {0};
    int count = 1;
    for (int i = 0; i < variables.count && count <= MOST_INSTANCES; i++)
        count *= search.candidates[i].count;
    Form *denial = form_not(algebra, form_and(algebra, search.summand.conditions));
    for (int instance = 0; count <= MOST_INSTANCES && instance < count; instance++) {
        Substitution values = {variables};
        for (int i = 0, rest = instance; i < variables.count; rest /= search.candidates[i++].count)
            LIST_PUSH(algebra->arena, &values.to,
                      search.candidates[i].items[rest % search.candidates[i].count]);
        LIST_PUSH(algebra->arena, &denials, form_substitute(algebra, denial, values));
    }
    return form_and(algebra, denials);
}
