/*
 * Values for a tableau's cells, by local search. Each class starts at a value of its own, so that
 * rows match only where they must. Then a broken constraint is picked, and one of its classes gets
 * the value that lowers the cost of all its constraints most. If none does, the constraint weighs
 * more from then on (the breakout method), until it is worth breaking another for it.
 */
#include "reason/datagen/tableau.h"

#include <assert.h>

enum {
    MOST_STALLS = 24, /* moves that mend nothing; by then the constraints probably conflict */
    MOVES_A_CONSTRAINT = 4,
    MOST_WORK = 500000, /* a count, so that a seed gives the same rows on every machine */
    CLASSES_A_MOVE = 4,
    WIDEST_STRIDE = 3, /* between the samples that the classes of a family start at */
};

/* A broken claim costs from this, if its sides nearly meet, to 1. */
static const double LEAST_COST = 0.5;

typedef struct {
    Tableau *tableau;
    IntList *members;     /* by leader */
    IntList *constraints; /* by leader: those that read the class */
    double *costs;        /* by constraint */
    int *weights;
} ValueSearch;

static double cost_of(Tableau *tableau, const Constraint *constraint) {
    if (constraint->kind == FORM_CLAIM) {
        Value value = {0};
        double gap = 0;
        if (formula_value(tableau, constraint->claim.expr, &value) &&
            (truth_of(value) & constraint->claim.truths))
            return 0;
        return formula_gap(tableau, constraint->claim.expr, &gap)
                   ? 1 - (1 - LEAST_COST) / (1 + log1p(fabs(gap)))
                   : 1;
    }
    bool is_all = constraint->kind == FORM_ALL;
    double cost = is_all ? 0 : INFINITY;
    for (int i = 0; i < constraint->parts.count && (is_all || cost > 0); i++) {
        double part = cost_of(tableau, constraint->parts.items[i]);
        cost = is_all ? cost + part : MIN(cost, part);
    }
    return cost;
}

/* A broken claim within a broken constraint. Of alternatives, one of the nearest is mended. */
static const Constraint *blame(Tableau *tableau, const Constraint *constraint) {
    while (constraint->kind != FORM_CLAIM) {
        const Constraint *picked = NULL;
        double least = INFINITY;
        int ties = 0;
        LIST_FOREACH (part, constraint->parts) {
            double cost = ceil(cost_of(tableau, *part));
            cost = constraint->kind == FORM_ALL ? cost == 0 : cost;
            ties = cost < least ? 0 : ties;
            least = MIN(least, cost);
            if (cost == least && tableau_below(tableau, ++ties) == 0)
                picked = *part;
        }
        assert(picked);
        constraint = picked;
    }
    return constraint;
}

typedef struct {
    int leader;
    Value value;
    double gain;
    bool is_perfect; /* it leaves none of the class's constraints broken */
} Move;

/* A step towards an alternative that is not the nearest gains nothing yet, but is still taken. */
static void weigh_moves(ValueSearch *search, const Constraint *claim, int leader, Move *best) {
    Tableau *tableau = search->tableau;
    IntList members = search->members[leader];
    Value now = tableau->values[leader];
    double claim_cost = cost_of(tableau, claim), total = 0;
    LIST_FOREACH (index, search->constraints[leader])
        total += search->weights[*index] * search->costs[*index];
    ValueList values = tableau_moves(tableau, claim->claim.expr, leader, members);
    for (int i = 0; i < values.count && !best->is_perfect; i++) {
        if (!tableau_assign(tableau, members, values.items[i]))
            continue;
        double left = cost_of(tableau, claim);
        if (left >= claim_cost)
            continue;
        double cost = 0;
        LIST_FOREACH (index, search->constraints[leader])
            if (total - cost > best->gain)
                cost +=
                    search->weights[*index] * cost_of(tableau, tableau->constraints.items[*index]);
        if (total - cost > best->gain)
            *best = (Move){leader, values.items[i], total - cost, cost == 0};
    }
    tableau_assign(tableau, members, now);
}

/* False if no move helps. */
static bool mend(ValueSearch *search, int broken) {
    Tableau *tableau = search->tableau;
    const Constraint *claim = blame(tableau, tableau->constraints.items[broken]);
    Move best = {-1, .gain = -DBL_EPSILON};
    IntList cells = claim->cells;
    LIST_KEEP(tableau->arena, &cells);
    for (int tried = 0; cells.count > 0 && tried < CLASSES_A_MOVE && !best.is_perfect; tried++) {
        int *cell = &cells.items[tableau_below(tableau, cells.count)];
        weigh_moves(search, claim, tableau_leader(tableau, *cell), &best);
        *cell = cells.items[--cells.count];
    }
    if (best.leader < 0)
        return false;
    tableau_assign(tableau, search->members[best.leader], best.value);
    LIST_FOREACH (index, search->constraints[best.leader])
        search->costs[*index] = cost_of(tableau, tableau->constraints.items[*index]);
    return true;
}

/* -1 if none is broken. */
static int pick_broken(ValueSearch *search) {
    int picked = -1, count = 0;
    for (int i = 0; i < search->tableau->constraints.count; i++)
        if (search->costs[i] > 0 && tableau_below(search->tableau, ++count) == 0)
            picked = i;
    return picked;
}

static bool assign_candidate(Tableau *tableau, IntList members, const Family *family) {
    Tier tier = tableau_chance(tableau, 50) ? TIER_APT : tableau_below(tableau, TIER_EXTREME);
    ValueList values = family->tiers[tier];
    return values.count > 0 &&
           tableau_assign(tableau, members, values.items[tableau_below(tableau, values.count)]);
}

/* The sample of that number, or an earlier one if the type has too few. */
static void assign_sample(Tableau *tableau, IntList members, int number) {
    for (Value sample = {0};; number = tableau_below(tableau, number)) {
        LIST_FOREACH (member, members)
            if (type_sample(tableau->arena, tableau->cells.items[*member].type, number, &sample) &&
                tableau_assign(tableau, members, sample))
                return;
        if (number == 0)
            return;
    }
}

/* Where the samples of a family have got to. */
typedef struct {
    int next;
    bool is_narrow;
} Counter;

static void start_class(Tableau *tableau, const TableauCell *class, IntList members,
                        Counter *counter) {
    bool is_free = class->family && !class->is_key;
    if ((class->fixed && tableau_assign(tableau, members, *class->fixed)) ||
        (is_free && tableau_chance(tableau, tableau->bias.candidate_percent) &&
         assign_candidate(tableau, members, class->family)))
        return;
    if (is_free && counter->is_narrow) {
        assign_sample(tableau, members, 0);
        return;
    }
    counter->next += 1 + tableau_below(tableau, WIDEST_STRIDE);
    assign_sample(tableau, members, counter->next - 1);
}

/* In a random order, so that either of two cells may be the larger. */
static void start_classes(ValueSearch *search) {
    Tableau *tableau = search->tableau;
    const Domains *domains = tableau->domains;
    Counter *counters = ARENA_ARRAY(tableau->arena, Counter, domains->families.count + 1);
    for (int i = 0; i < domains->families.count; i++)
        counters[i].is_narrow = tableau_chance(tableau, tableau->bias.narrow_percent);
    IntList leaders = {0};
    for (int i = 0; i < tableau->cells.count; i++)
        if (search->members[i].count > 0)
            LIST_PUSH(tableau->arena, &leaders, i);
    while (leaders.count > 0) {
        int *leader = &leaders.items[tableau_below(tableau, leaders.count)];
        const TableauCell *class = &tableau->cells.items[*leader];
        start_class(tableau, class, search->members[*leader],
                    &counters[class->family ? class->family - domains->families.items
                                            : domains->families.count]);
        *leader = leaders.items[--leaders.count];
    }
}

static ValueSearch start_search(Tableau *tableau) {
    Arena *arena = tableau->arena;
    int cells = tableau->cells.count, constraints = tableau->constraints.count;
    ValueSearch search = {
        tableau, ARENA_ARRAY(arena, IntList, cells), ARENA_ARRAY(arena, IntList, cells),
        ARENA_ARRAY(arena, double, constraints), ARENA_ARRAY(arena, int, constraints)};
    tableau->values = ARENA_ARRAY(arena, Value, cells);
    for (int i = 0; i < cells; i++)
        LIST_PUSH(arena, &search.members[tableau_leader(tableau, i)], i);
    start_classes(&search);
    for (int i = 0; i < constraints; i++) {
        LIST_FOREACH (cell, tableau->constraints.items[i]->cells) {
            IntList *readers = &search.constraints[tableau_leader(tableau, *cell)];
            if (readers->count == 0 || readers->items[readers->count - 1] != i)
                LIST_PUSH(arena, readers, i);
        }
        search.costs[i] = cost_of(tableau, tableau->constraints.items[i]);
        search.weights[i] = 1;
    }
    return search;
}

bool tableau_search(Tableau *tableau) {
    ValueSearch search = start_search(tableau);
    int stalls = 0;
    for (int moves = MOST_STALLS + MOVES_A_CONSTRAINT * tableau->constraints.count;
         moves > 0 && stalls < MOST_STALLS && tableau->work < MOST_WORK; moves--) {
        int broken = pick_broken(&search);
        if (broken < 0)
            return tableau->contradictions == 0;
        if (!mend(&search, broken)) {
            search.weights[broken]++;
            stalls++;
        }
    }
    return false;
}
