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

static int compare_costs(const void *one, const void *other) {
    const Form *a = *(Form *const *)one, *b = *(Form *const *)other;
    return (form_has_term(a) - form_has_term(b)) ?: (a->height - b->height) ?: a->id - b->id;
}

typedef struct {
    const Summand *summand;
    IntList *readers; /* for each variable, the conditions that read it */
    int *waiting;     /* for each condition, how many of its variables have no value yet */
    int *ties;        /* for each variable, its conditions that have some; -1 once it has its own */
} Schedule;

static int place_of(const Summand *summand, const Form *variable) {
    Form **own = LIST_FIND(each, summand->variables, *each == variable);
    return own ? (int)(own - summand->variables.items) : -1;
}

static int next_variable(const WitnessSearch *search, const int *ties) {
    int best = 0;
    for (int i = 0; i < search->summand.variables.count; i++) {
        if (ties[i] >= 0 && search->candidates[i].count == 1)
            return i;
        best = ties[i] > ties[best] ? i : best;
    }
    return best;
}

static void give_value(Schedule *schedule, Arena *arena, int variable, FormList *due) {
    schedule->ties[variable] = -1;
    LIST_FOREACH (index, schedule->readers[variable]) {
        Form *condition = schedule->summand->conditions.items[*index];
        if (--schedule->waiting[*index] == 0)
            LIST_PUSH(arena, due, condition);
        LIST_FOREACH (other, condition->variables) {
            int place = place_of(schedule->summand, *other);
            if (place >= 0 && schedule->ties[place] >= 0)
                schedule->ties[place]++;
        }
    }
    LIST_SORT(*due, compare_costs);
}

static Progress progress_at_start(const WitnessSearch *search) {
    Arena *arena = search->facts->algebra->arena;
    const Summand *summand = &search->summand;
    int count = summand->variables.count;
    Progress progress = {search, .due = ARENA_ARRAY(arena, FormList, count + 1)};
    Schedule schedule = {summand, ARENA_ARRAY(arena, IntList, count),
                         ARENA_ARRAY(arena, int, summand->conditions.count),
                         ARENA_ARRAY(arena, int, count)};
    for (int i = 0; i < summand->conditions.count; i++) {
        LIST_FOREACH (variable, summand->conditions.items[i]->variables) {
            int place = place_of(summand, *variable);
            if (place >= 0)
                LIST_PUSH(arena, &schedule.readers[place], i);
            schedule.waiting[i] += place >= 0;
        }
        if (schedule.waiting[i] == 0)
            LIST_PUSH(arena, &progress.due[0], summand->conditions.items[i]);
    }
    LIST_SORT(progress.due[0], compare_costs);
    for (int given = 1; given <= count; given++) {
        int next = next_variable(search, schedule.ties);
        give_value(&schedule, arena, next, &progress.due[given]);
        LIST_PUSH(arena, &progress.order, next);
    }
    return progress;
}

static bool due_conditions_hold(Progress *progress) {
    Facts *facts = progress->search->facts;
    FormList due = forms_substitute(facts->algebra, progress->due[progress->values.from.count],
                                    progress->values);
    LIST_FOREACH (condition, due) {
        if (!facts_prove(facts, *condition)) {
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
