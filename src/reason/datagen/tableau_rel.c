/*
 * Unfolding a plan: one row's way through it, from the scans up. Each scan adds a row of new cells,
 * and each condition constrains them. Where there is a choice, as of a UNION's side, it is drawn,
 * and drawn again if the conditions above contradict it outright.
 */
#include "reason/datagen/tableau.h"
#include "sql/plan/product.h"

enum {
    MOST_ROWS = 500,
    MOST_UNFOLDED = 6000, /* operators; groups within groups, and retries, multiply them */
    MOST_RETRIES = 8,
    RETRY_PADDING_PERCENT = 50,
    MOST_SKIPPED = 10, /* rows that are made for an OFFSET */
    MOST_ROUNDS = 2,   /* of a recursion, after its first rows */
};

bool tableau_is_large(const Tableau *tableau) {
    return tableau->rows.count > MOST_ROWS || tableau->unfolded > MOST_UNFOLDED;
}

void tableau_pad(Tableau *tableau, const Rel *rel) {
    LIST_FOREACH (source, rel->sources)
        tableau->records[(*source)->id] = NULL;
}

static Expr **unfold_record(Tableau *tableau, const Rel *rel) {
    tableau_unfold(tableau, rel);
    return tableau->records[rel->sources.items[0]->id];
}

Expr **tableau_unfold_once(Tableau *tableau, const Rel *rel) {
    const SharedRecord *known = LIST_FIND(each, tableau->shared, each->rel == rel);
    if (known)
        return known->record;
    Expr **record = unfold_record(tableau, rel);
    LIST_PUSH(tableau->arena, &tableau->shared, (SharedRecord){rel, record});
    return record;
}

static void take_back(Tableau *tableau, const Tableau *before) {
    tableau->cells.count = before->cells.count;
    tableau->rows.count = before->rows.count;
    tableau->constraints.count = before->constraints.count;
    tableau->shared.count = before->shared.count;
    tableau->contradictions = before->contradictions;
}

static void unfold_meeting(Tableau *tableau, const Rel *rel, ExprList conditions) {
    Tableau before = *tableau;
    LIST_FOREACH (condition, conditions)
        tableau_note_sizes(tableau, *condition);
    for (int retry = 0;; retry++) {
        tableau->retries = before.retries + retry;
        tableau_unfold(tableau, rel);
        int contradictions = tableau->contradictions;
        LIST_FOREACH (condition, conditions)
            tableau_require(tableau, *condition, TRUTH_TRUE);
        if (tableau->contradictions == contradictions || retry == MOST_RETRIES ||
            tableau->unfolded > MOST_UNFOLDED)
            break;
        take_back(tableau, &before);
    }
    tableau->retries = before.retries;
}

static void unfold_filter(Tableau *tableau, const Rel *filter) {
    Product product = filter_product(tableau->arena, filter);
    for (int i = 0; i < product.inputs.count; i++) {
        ExprList conditions = {0};
        LIST_FOREACH (conjunct, product.conjuncts)
            if (conjunct->reads >> i == 1 || (!conjunct->reads && i == 0))
                LIST_PUSH(tableau->arena, &conditions, conjunct->condition);
        unfold_meeting(tableau, product.inputs.items[i], conditions);
    }
}

static void unfold_join(Tableau *tableau, const Rel *join) {
    bool keeps_left =
        join->join == JOIN_LEFT || (join->join == JOIN_FULL && tableau_chance(tableau, 50));
    const Rel *padded = keeps_left ? join->right : join->input;
    int percent = tableau->retries > 0 ? RETRY_PADDING_PERCENT : tableau->bias.padding_percent;
    bool is_twisted =
        twist_lies_in(tableau->twist, padded) || twist_lies_in(tableau->twist, join->condition);
    if (join->join != JOIN_INNER && tableau_chance(tableau, percent) && !is_twisted) {
        tableau_unfold(tableau, keeps_left ? join->input : join->right);
        tableau_pad(tableau, padded);
        return;
    }
    Expr *condition = join->condition;
    tableau_unfold(tableau, join->input);
    unfold_meeting(tableau, join->right, (ExprList){&condition, condition != NULL});
}

static Expr **unfold_set(Tableau *tableau, const Rel *set) {
    bool right_is_twisted = twist_lies_in(tableau->twist, set->right);
    if (set->set == SET_UNION) {
        bool takes_right = tableau_chance(tableau, 50);
        if (twist_lies_in(tableau->twist, set) && tableau->retries < MOST_RETRIES / 2)
            takes_right = right_is_twisted;
        return unfold_record(tableau, takes_right ? set->right : set->input);
    }
    Expr **left = unfold_record(tableau, set->input);
    if (set->set == SET_INTERSECT || right_is_twisted) {
        Expr **right = unfold_record(tableau, set->right);
        for (int i = 0; i < set->columns.count; i++)
            tableau_equate(tableau, left[i], right[i]);
    }
    return left;
}

static Expr **unfold_recursion(Tableau *tableau, const Rel *rel) {
    bool goes_on = tableau_chance(tableau, 50) ||
                   (tableau->recursion == 0 && twist_lies_in(tableau->twist, rel->right));
    goes_on = goes_on && tableau->recursion < MOST_ROUNDS && !tableau_is_large(tableau);
    tableau->recursion++;
    Expr **record = unfold_record(tableau, goes_on ? rel->right : rel->input);
    tableau->recursion--;
    return record;
}

/* The round before uses the very operators that this one is in the middle of. */
static Expr **unfold_work(Tableau *tableau, const Rel *work) {
    Expr ***records = tableau->records;
    tableau->records = arena_copy(tableau->arena, (void *)records,
                                  sizeof *records * (size_t)tableau->domains->schema->rel_count);
    Expr **record = unfold_recursion(tableau, work->recursion);
    tableau->records = records;
    return record;
}

/* Keeps the row within a LIMIT or an OFFSET that a parameter gives. */
static void bound_count(Tableau *tableau, Expr *count, CompareOp op) {
    if (count && count->kind != EXPR_CONSTANT)
        tableau_constrain(tableau,
                          formula_compare(tableau, op, tableau_formula(tableau, count),
                                          formula_constant(tableau, value_integer(0)),
                                          COLLATION_BINARY),
                          TRUTH_TRUE | TRUTH_NULL);
}

static Expr **unfold_projection(Tableau *tableau, const Rel *rel) {
    int64_t skipped = rel->offset ? MIN(rel->offset->value.integer, MOST_SKIPPED) : 0;
    for (int i = 0; i < skipped && !tableau_is_large(tableau); i++)
        tableau_unfold(tableau, rel->input);
    bound_count(tableau, rel->offset, COMPARE_EQUAL);
    bound_count(tableau, rel->limit, COMPARE_GREATER);
    tableau_unfold(tableau, rel->input);
    return tableau_formulas(tableau, rel->exprs).items;
}

/* `known` of its columns are those of `base`, and nothing is known of the others. */
static Expr **with_free_cells(Tableau *tableau, const Rel *rel, Expr **base, int known) {
    Expr **record = ARENA_ARRAY(tableau->arena, Expr *, rel->columns.count);
    for (int i = 0; i < rel->columns.count; i++)
        record[i] = i >= known ? formula_cell(tableau, rel->columns.items[i], NULL, true)
                    : base     ? base[i]
                               : formula_constant(tableau, value_null());
    return record;
}

/* A row of a series is there if the first is, and that one is made. */
static Expr **unfold_series(Tableau *tableau, const Rel *series) {
    Expr *first = formula_constant(tableau, value_integer(1));
    Expr *length = tableau_formula(tableau, series->exprs.items[0]);
    tableau_constrain(tableau,
                      formula_compare(tableau, COMPARE_AT_LEAST, length, first, COLLATION_BINARY),
                      TRUTH_TRUE);
    return with_free_cells(tableau, series, &first, 1);
}

static Expr **record_of(Tableau *tableau, const Rel *rel) {
    switch (rel->kind) {
    case REL_SCAN:
        return tableau_add_row(tableau, rel->table, rel);
    case REL_VALUES:
        if (rel->rows.count > 0)
            return tableau_formulas(tableau,
                                    rel->rows.items[tableau_below(tableau, rel->rows.count)])
                .items;
        tableau->contradictions++;
        return with_free_cells(tableau, rel, NULL, 0);
    case REL_SERIES:
        return unfold_series(tableau, rel);
    case REL_AGGREGATE:
    case REL_WINDOW:
        return tableau_group(tableau, rel);
    case REL_SET:
        return unfold_set(tableau, rel);
    case REL_RECURSION:
        return unfold_recursion(tableau, rel);
    case REL_WORK:
        return unfold_work(tableau, rel);
    case REL_SHARED:
        return with_free_cells(tableau, rel, tableau_unfold_once(tableau, rel->input),
                               rel->columns.count - 1);
    default:
        return unfold_projection(tableau, rel);
    }
}

void tableau_unfold(Tableau *tableau, const Rel *rel) {
    tableau->unfolded++;
    if (rel->kind == REL_FILTER) {
        unfold_filter(tableau, rel);
    } else if (rel->kind == REL_JOIN) {
        unfold_join(tableau, rel);
    } else if (rel->kind == REL_DISTINCT) {
        tableau_unfold(tableau, rel->input);
    } else {
        Expr **record = record_of(tableau, rel);
        tableau->records[rel->id] = record;
    }
}
