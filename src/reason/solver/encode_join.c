/*
 * Filters and joins.
 *
 * Pairing every row with every other makes a formula that grows with the product of the tables.
 * But where a key allows each row one partner at most, the row can instead pick its partner, and
 * the number of rows stays as it is. So inner joins are taken apart and put together again in the
 * order that picks most often.
 */
#include "reason/solver/encoder.h"
#include "sql/plan/dependency.h"
#include "sql/plan/walk.h"

typedef struct {
    const Rel *leaf;
    ExprList pairing; /* equalities between the leaf and the rows before it */
    ExprList filters;
    bool picks;
} Step;

typedef struct {
    LIST(Step) steps;
    int pairings; /* how many steps multiply the rows */
} JoinOrder;

typedef struct {
    Arena *arena;
    LIST(const Rel *) leaves;
    ExprList conditions;
    IntList *needs; /* for each condition, the leaves that it reads */
} Region;

static bool is_plain_join(const Rel *rel) {
    return rel->kind == REL_FILTER ||
           (rel->kind == REL_JOIN && rel->join == JOIN_INNER && !rel->lateral);
}

static void take_apart(Region *region, const Rel *rel) {
    if (!is_plain_join(rel)) {
        LIST_PUSH(region->arena, &region->leaves, rel);
        return;
    }
    take_apart(region, rel->input);
    if (rel->right)
        take_apart(region, rel->right);
    expr_conjuncts(region->arena, rel->condition, &region->conditions);
}

static IntList leaves_read(const Region *region, Expr *condition) {
    IntList read = {0};
    ExprList columns = expr_free_columns(region->arena, condition);
    for (int leaf = 0; leaf < region->leaves.count; leaf++)
        LIST_FOREACH (column, columns)
            if (rel_has_source(region->leaves.items[leaf], (*column)->origin))
                int_list_add(region->arena, &read, leaf);
    return read;
}

/* The step that would join `leaf` to those that are `joined`. */
static Step plan_step(const Region *region, IntList joined, int leaf) {
    Step step = {region->leaves.items[leaf]};
    for (int i = 0; i < region->conditions.count; i++) {
        Expr *condition = region->conditions.items[i];
        IntList needs = region->needs[i];
        bool ready = LIST_HAS(needs, leaf) || (needs.count == 0 && joined.count == 0);
        LIST_FOREACH (needed, needs)
            ready = ready && (*needed == leaf || LIST_HAS(joined, *needed));
        bool is_equality = condition->kind == EXPR_COMPARE && condition->op == COMPARE_EQUAL;
        if (ready)
            LIST_PUSH(region->arena, is_equality ? &step.pairing : &step.filters, condition);
    }
    step.picks = rel_matches_once(region->arena, step.leaf, step.pairing);
    return step;
}

/* Two queries over the same tables should choose alike, whatever order they name them in. */
static int precedence(const Rel *leaf) {
    return leaf->kind == REL_SCAN ? leaf->table->slot : G_MAXINT;
}

static int step_score(const Step *step) {
    return step->picks * 2 + (step->pairing.count + step->filters.count > 0);
}

static JoinOrder plan_from(const Region *region, int first) {
    JoinOrder order = {0};
    IntList joined = {0};
    while (joined.count < region->leaves.count) {
        Step best = {0};
        int best_leaf = -1;
        for (int leaf = 0; leaf < region->leaves.count; leaf++) {
            if (joined.count == 0 ? leaf != first : LIST_HAS(joined, leaf))
                continue;
            Step step = plan_step(region, joined, leaf);
            if (best_leaf < 0 || step_score(&step) > step_score(&best)) {
                best = step;
                best_leaf = leaf;
            }
        }
        LIST_PUSH(region->arena, &joined, best_leaf);
        LIST_PUSH(region->arena, &order.steps, best);
        order.pairings += !best.picks;
    }
    return order;
}

static const JoinOrder *plan_join(Encoder *encoder, const Rel *rel) {
    enum { MOST_STARTS = 12 };
    JoinOrder *best = g_hash_table_lookup(encoder->join_orders, rel);
    if (best)
        return best;
    Region region = {encoder->arena};
    take_apart(&region, rel);
    region.needs = ARENA_ARRAY(encoder->arena, IntList, region.conditions.count);
    for (int i = 0; i < region.conditions.count; i++)
        region.needs[i] = leaves_read(&region, region.conditions.items[i]);
    best = ARENA_NEW(encoder->arena, JoinOrder);
    *best = plan_from(&region, 0);
    for (int first = 1; first < MIN(region.leaves.count, MOST_STARTS); first++) {
        JoinOrder order = plan_from(&region, first);
        if (order.pairings < best->pairings ||
            (order.pairings == best->pairings &&
             precedence(order.steps.items[0].leaf) < precedence(best->steps.items[0].leaf)))
            *best = order;
    }
    g_hash_table_insert(encoder->join_orders, (void *)rel, best);
    return best;
}

static Term encode_all(Encoder *encoder, ExprList conditions) {
    Term holds = encoder->terms->yes;
    for (int i = 0; i < conditions.count && holds != encoder->terms->no; i++)
        holds = term_and(encoder->terms, holds, encode_holds(encoder, conditions.items[i]));
    return holds;
}

typedef struct {
    const Rel *right;
    ExprList conditions;
    bool picks;
    bool lateral;
    bool keeps_left;
    bool keeps_right;
} Pairing;

/* For the left row that is loaded: whether each right row is there and meets the conditions. */
static TermList find_matches(Encoder *encoder, const SymbolicRelation *right, ExprList conditions) {
    Term outer = encoder->guard;
    TermList matches = {0};
    LIST_FOREACH (row, right->rows) {
        relation_load(encoder, right, row, outer);
        LIST_PUSH(encoder->arena, &matches,
                  term_and(encoder->terms, row->present, encode_all(encoder, conditions)));
    }
    return matches;
}

static Record **pick_partner(Encoder *encoder, const SymbolicRelation *right, TermList matches,
                             bool pad) {
    Record **picked = relation_pick(encoder, right, matches.items, pad);
    for (int i = 0; i < right->sources.count; i++) {
        Record *record = picked[i] =
            record_view(encoder, picked[i], right->sources.items[i]->columns.count);
        for (int j = 0; j < matches.count; j++)
            LIST_PUSH(encoder->arena, &record->partners,
                      (Partner){matches.items[j], right->rows.items[j].records[i]});
        if (pad)
            LIST_PUSH(encoder->arena, &record->partners,
                      (Partner){term_not(encoder->terms, term_any(encoder->terms, matches))});
    }
    return picked;
}

static SymbolicRelation pair_up(Encoder *encoder, const SymbolicRelation *left, Pairing how) {
    Terms *terms = encoder->terms;
    Term outer = encoder->guard;
    SymbolicRelation right =
        how.lateral ? (SymbolicRelation){how.right->sources} : encode_rel(encoder, how.right);
    SymbolicRelation output = {0};
    TermList *right_matches = ARENA_ARRAY(encoder->arena, TermList, right.rows.count);
    for (int i = 0; i < left->rows.count && encoder_goes_on(encoder); i++) {
        const MaybeRow *row = &left->rows.items[i];
        relation_load(encoder, left, row, outer);
        if (how.lateral)
            right = encode_rel(encoder, how.right);
        TermList matches = find_matches(encoder, &right, how.conditions);
        Term matched = term_any(terms, matches);
        if (how.picks) {
            Record **partner = pick_partner(encoder, &right, matches, how.keeps_left);
            relation_add(encoder, &output,
                         term_and(terms, row->present, how.keeps_left ? terms->yes : matched),
                         records_paired(encoder, left, row->records, &right, partner));
        }
        for (int j = 0; j < matches.count; j++) {
            Term both = term_and(terms, row->present, matches.items[j]);
            if (!how.picks)
                relation_add(encoder, &output, both,
                             records_paired(encoder, left, row->records, &right,
                                            right.rows.items[j].records));
            if (how.keeps_right)
                LIST_PUSH(encoder->arena, &right_matches[j], both);
        }
        if (how.keeps_left && !how.picks)
            relation_add(encoder, &output, term_and(terms, row->present, term_not(terms, matched)),
                         records_paired(encoder, left, row->records, &right, NULL));
    }
    for (int j = 0; how.keeps_right && j < right.rows.count; j++)
        relation_add(encoder, &output,
                     term_and(terms, right.rows.items[j].present,
                              term_not(terms, term_any(terms, right_matches[j]))),
                     records_paired(encoder, left, NULL, &right, right.rows.items[j].records));
    output.sources = sources_extended(encoder, left->sources, right.sources);
    encoder->guard = outer;
    return output;
}

static SymbolicRelation filtered(Encoder *encoder, const SymbolicRelation *input,
                                 ExprList conditions) {
    Term outer = encoder->guard;
    SymbolicRelation output = {input->sources};
    for (int i = 0; i < input->rows.count && encoder_goes_on(encoder); i++) {
        const MaybeRow *row = &input->rows.items[i];
        relation_load(encoder, input, row, outer);
        relation_add(encoder, &output,
                     term_and(encoder->terms, row->present, encode_all(encoder, conditions)),
                     row->records);
    }
    encoder->guard = outer;
    return output;
}

static SymbolicRelation encode_outer_join(Encoder *encoder, const Rel *rel) {
    bool swapped = rel->join == JOIN_RIGHT;
    Pairing how = {swapped ? rel->input : rel->right, .lateral = rel->lateral,
                   .keeps_left = rel->join != JOIN_INNER, .keeps_right = rel->join == JOIN_FULL};
    expr_conjuncts(encoder->arena, rel->condition, &how.conditions);
    how.picks = rel_matches_once(encoder->arena, how.right, how.conditions);
    SymbolicRelation left = encode_rel(encoder, swapped ? rel->right : rel->input);
    return pair_up(encoder, &left, how);
}

SymbolicRelation encode_join(Encoder *encoder, const Rel *rel) {
    if (!is_plain_join(rel))
        return encode_outer_join(encoder, rel);
    SymbolicRelation joined = {0};
    relation_add(encoder, &joined, encoder->terms->yes, NULL);
    const JoinOrder *order = plan_join(encoder, rel);
    LIST_FOREACH (step, order->steps) {
        joined = pair_up(encoder, &joined, (Pairing){step->leaf, step->pairing, step->picks});
        joined = filtered(encoder, &joined, step->filters);
    }
    return joined;
}
