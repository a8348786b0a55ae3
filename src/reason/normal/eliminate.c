/*
 * Finding the variables that others determine. A value is determined by an equality, and a row
 * also by equalities for all columns of a key. So a join on a key adds no variable to a term, and a
 * star of any size has one.
 */
#include "reason/normal/facts.h"

/* One value from each list would determine a variable. */
typedef struct {
    const RowKey *key; /* by which they look it up; NULL if it is the one value */
    FormList *choices;
    int count;
} Way;

typedef struct {
    Form *variable;
    LIST(Way) ways;
    bool is_settled; /* it is defined, or it stays */
} Unknown;

typedef struct {
    Facts *facts;
    LIST(Unknown) unknowns;
    int mark; /* of the variables that are not settled */
} Elimination;

static void add_way(Facts *facts, Unknown *unknown, const RowKey *key, FormList values) {
    Arena *arena = facts->algebra->arena;
    Way way = {key, ARENA_ARRAY(arena, FormList, values.count), values.count};
    for (int i = 0; i < values.count; i++) {
        Form *value = facts_reduce(facts, values.items[i]);
        way.choices[i] = facts_equals(facts, value);
        LIST_REMOVE_IF(equal, &way.choices[i],
                       LIST_HAS((*equal)->variables, unknown->variable) ||
                           !variable_admits(unknown->variable, *equal));
        if (way.choices[i].count == 0 || (key && !facts_know_value(facts, value)))
            return;
    }
    LIST_PUSH(arena, &unknown->ways, way);
}

static Unknown unknown_of(Facts *facts, Form *variable) {
    Algebra *algebra = facts->algebra;
    Unknown unknown = {variable};
    add_way(facts, &unknown, NULL, FORMS(variable));
    if (variable->table)
        LIST_FOREACH (key, algebra->premises->tables[variable->table->slot].keys)
            add_way(facts, &unknown, key,
                    row_key_values(algebra, key, variable->table, key->columns, variable));
    unknown.is_settled = unknown.ways.count == 0;
    return unknown;
}

static void set_settled(const Elimination *elimination, Unknown *unknown, bool is_settled) {
    unknown->is_settled = is_settled;
    unknown->variable->mark = is_settled ? 0 : elimination->mark;
}

static Form *settled_choice(const Elimination *elimination, FormList choices) {
    Form **found =
        LIST_FIND(choice, choices,
                  LIST_ALL(variable, (*choice)->variables, (*variable)->mark != elimination->mark));
    return found ? *found : NULL;
}

static const Way *open_way(const Elimination *elimination, const Unknown *unknown) {
    return LIST_FIND(
        way, unknown->ways,
        !ARRAY_ANY(choices, way->choices, way->count, !settled_choice(elimination, *choices)));
}

static void define(const Elimination *elimination, const Unknown *unknown, const Way *way,
                   Substitution *definitions) {
    Algebra *algebra = elimination->facts->algebra;
    FormList values = {0};
    for (int i = 0; i < way->count; i++)
        LIST_PUSH(algebra->arena, &values, settled_choice(elimination, way->choices[i]));
    values = forms_substitute(algebra, values, *definitions);
    if (way->key)
        premises_use(algebra->premises, way->key->premise);
    LIST_PUSH(algebra->arena, &definitions->from, unknown->variable);
    LIST_PUSH(algebra->arena, &definitions->to,
              way->key ? form_lookup(algebra, way->key, values) : values.items[0]);
}

/* Settles all that the settled ones determine, and gives them. `definitions` may be NULL. */
static IntList propagate(Elimination *elimination, Substitution *definitions) {
    IntList settled = {0};
    for (int before = -1; before < settled.count;) {
        before = settled.count;
        for (int i = 0; i < elimination->unknowns.count; i++) {
            Unknown *unknown = &elimination->unknowns.items[i];
            const Way *way = unknown->is_settled ? NULL : open_way(elimination, unknown);
            if (!way)
                continue;
            if (definitions)
                define(elimination, unknown, way, definitions);
            set_settled(elimination, unknown, true);
            LIST_PUSH(elimination->facts->algebra->arena, &settled, i);
        }
    }
    return settled;
}

/* Of those that determine each other, the one that stays: a row, and one that determines most. */
static Unknown *best_to_keep(Elimination *elimination) {
    int left = 0, most = -1;
    LIST_FOREACH (unknown, elimination->unknowns)
        left += !unknown->is_settled;
    Unknown *best = NULL;
    LIST_FOREACH (unknown, elimination->unknowns) {
        if (unknown->is_settled || (best && (most == left - 1 || !unknown->variable->table)))
            continue;
        set_settled(elimination, unknown, true);
        IntList settled = propagate(elimination, NULL);
        LIST_FOREACH (index, settled)
            set_settled(elimination, &elimination->unknowns.items[*index], false);
        set_settled(elimination, unknown, false);
        if (settled.count > most) {
            best = unknown;
            most = settled.count;
        }
    }
    return best;
}

/* Rows before values, and by their tables, so that the order of a join does not decide. */
static int compare_unknowns(const void *one, const void *other) {
    const Form *a = ((const Unknown *)one)->variable, *b = ((const Unknown *)other)->variable;
    return ((b->table ? b->table->slot : -1) - (a->table ? a->table->slot : -1)) ?: a->id - b->id;
}

Substitution facts_define(Facts *facts, FormList variables) {
    Elimination elimination = {facts};
    LIST_FOREACH (variable, variables)
        LIST_PUSH(facts->algebra->arena, &elimination.unknowns, unknown_of(facts, *variable));
    LIST_SORT(elimination.unknowns, compare_unknowns);
    elimination.mark = algebra_stamp(facts->algebra);
    LIST_FOREACH (unknown, elimination.unknowns)
        set_settled(&elimination, unknown, unknown->is_settled);
    Substitution definitions = {0};
    propagate(&elimination, &definitions);
    for (Unknown *kept; (kept = best_to_keep(&elimination));) {
        set_settled(&elimination, kept, true);
        propagate(&elimination, &definitions);
    }
    return definitions;
}
