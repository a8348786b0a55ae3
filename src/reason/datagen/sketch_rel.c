/*
 * Unfolding a plan: one row's way through it, from the scans up. Each scan adds a row of new cells,
 * and each condition constrains them. Where there is a choice, as of a UNION's side, it is drawn,
 * and drawn again if the conditions above contradict it outright.
 */
#include "reason/datagen/sketch.h"
#include "sql/plan/product.h"

enum {
    MOST_ROWS = 500,
    MOST_UNFOLDED = 6000, /* operators; groups within groups, and retries, multiply them */
    MOST_RETRIES = 8,
    RETRY_PADDING_PERCENT = 50,
    MOST_SKIPPED = 10, /* rows that are made for an OFFSET */
    MOST_ROUNDS = 2,   /* of a recursion, after its first rows */
};

bool sketch_is_large(const Sketch *sketch) {
    return sketch->rows.count > MOST_ROWS || sketch->unfolded > MOST_UNFOLDED;
}

void sketch_pad(Sketch *sketch, const Rel *rel) {
    LIST_FOREACH (source, rel->sources)
        sketch->records[(*source)->id] = NULL;
}

static Expr **unfold_record(Sketch *sketch, const Rel *rel) {
    sketch_unfold(sketch, rel);
    return sketch->records[rel->sources.items[0]->id];
}

Expr **sketch_unfold_once(Sketch *sketch, const Rel *rel) {
    const SharedRecord *known = LIST_FIND(each, sketch->shared, each->rel == rel);
    if (known)
        return known->record;
    Expr **record = unfold_record(sketch, rel);
    LIST_PUSH(sketch->arena, &sketch->shared, (SharedRecord){rel, record});
    return record;
}

static void take_back(Sketch *sketch, const Sketch *before) {
    sketch->cells.count = before->cells.count;
    sketch->rows.count = before->rows.count;
    sketch->constraints.count = before->constraints.count;
    sketch->shared.count = before->shared.count;
    sketch->contradictions = before->contradictions;
}

static void unfold_meeting(Sketch *sketch, const Rel *rel, ExprList conditions) {
    Sketch before = *sketch;
    LIST_FOREACH (condition, conditions)
        sketch_note_sizes(sketch, *condition);
    for (int retry = 0;; retry++) {
        sketch->retries = before.retries + retry;
        sketch_unfold(sketch, rel);
        int contradictions = sketch->contradictions;
        LIST_FOREACH (condition, conditions)
            sketch_require(sketch, *condition, TRUTH_TRUE);
        if (sketch->contradictions == contradictions || retry == MOST_RETRIES ||
            sketch->unfolded > MOST_UNFOLDED)
            break;
        take_back(sketch, &before);
    }
    sketch->retries = before.retries;
}

static void unfold_filter(Sketch *sketch, const Rel *filter) {
    Product product = filter_product(sketch->arena, filter);
    for (int i = 0; i < product.inputs.count; i++) {
        ExprList conditions = {0};
        LIST_FOREACH (conjunct, product.conjuncts)
            if (conjunct->reads >> i == 1 || (!conjunct->reads && i == 0))
                LIST_PUSH(sketch->arena, &conditions, conjunct->condition);
        unfold_meeting(sketch, product.inputs.items[i], conditions);
    }
}

static void unfold_join(Sketch *sketch, const Rel *join) {
    bool keeps_left =
        join->join == JOIN_LEFT || (join->join == JOIN_FULL && sketch_chance(sketch, 50));
    const Rel *padded = keeps_left ? join->right : join->input;
    int percent = sketch->retries > 0 ? RETRY_PADDING_PERCENT : sketch->bias.padding_percent;
    bool is_twisted =
        twist_lies_in(sketch->twist, padded) || twist_lies_in(sketch->twist, join->condition);
    if (join->join != JOIN_INNER && sketch_chance(sketch, percent) && !is_twisted) {
        sketch_unfold(sketch, keeps_left ? join->input : join->right);
        sketch_pad(sketch, padded);
        return;
    }
    Expr *condition = join->condition;
    sketch_unfold(sketch, join->input);
    unfold_meeting(sketch, join->right, (ExprList){&condition, condition != NULL});
}

static Expr **unfold_set(Sketch *sketch, const Rel *set) {
    bool right_is_twisted = twist_lies_in(sketch->twist, set->right);
    if (set->set == SET_UNION) {
        bool takes_right = sketch_chance(sketch, 50);
        if (twist_lies_in(sketch->twist, set) && sketch->retries < MOST_RETRIES / 2)
            takes_right = right_is_twisted;
        return unfold_record(sketch, takes_right ? set->right : set->input);
    }
    Expr **left = unfold_record(sketch, set->input);
    if (set->set == SET_INTERSECT || right_is_twisted) {
        Expr **right = unfold_record(sketch, set->right);
        for (int i = 0; i < set->columns.count; i++)
            sketch_equate(sketch, left[i], right[i]);
    }
    return left;
}

static Expr **unfold_recursion(Sketch *sketch, const Rel *rel) {
    bool goes_on = sketch_chance(sketch, 50) ||
                   (sketch->recursion == 0 && twist_lies_in(sketch->twist, rel->right));
    goes_on = goes_on && sketch->recursion < MOST_ROUNDS && !sketch_is_large(sketch);
    sketch->recursion++;
    Expr **record = unfold_record(sketch, goes_on ? rel->right : rel->input);
    sketch->recursion--;
    return record;
}

/* The round before uses the very operators that this one is in the middle of. */
static Expr **unfold_work(Sketch *sketch, const Rel *work) {
    Expr ***records = sketch->records;
    sketch->records = arena_copy(sketch->arena, (void *)records,
                                 sizeof *records * (size_t)sketch->domains->schema->rel_count);
    Expr **record = unfold_recursion(sketch, work->recursion);
    sketch->records = records;
    return record;
}

/* Keeps the row within a LIMIT or an OFFSET that a parameter gives. */
static void bound_count(Sketch *sketch, Expr *count, CompareOp op) {
    if (count && count->kind != EXPR_CONSTANT)
        sketch_constrain(sketch,
                         formula_compare(sketch, op, sketch_formula(sketch, count),
                                         formula_constant(sketch, value_integer(0)),
                                         COLLATION_BINARY),
                         TRUTH_TRUE | TRUTH_NULL);
}

static Expr **unfold_projection(Sketch *sketch, const Rel *rel) {
    int64_t skipped = rel->offset ? MIN(rel->offset->value.integer, MOST_SKIPPED) : 0;
    for (int i = 0; i < skipped && !sketch_is_large(sketch); i++)
        sketch_unfold(sketch, rel->input);
    bound_count(sketch, rel->offset, COMPARE_EQUAL);
    bound_count(sketch, rel->limit, COMPARE_GREATER);
    sketch_unfold(sketch, rel->input);
    return sketch_formulas(sketch, rel->exprs).items;
}

/* `known` of its columns are those of `base`, and nothing is known of the others. */
static Expr **with_free_cells(Sketch *sketch, const Rel *rel, Expr **base, int known) {
    Expr **record = ARENA_ARRAY(sketch->arena, Expr *, rel->columns.count);
    for (int i = 0; i < rel->columns.count; i++)
        record[i] = i >= known ? formula_cell(sketch, rel->columns.items[i], NULL, true)
                    : base     ? base[i]
                               : formula_constant(sketch, value_null());
    return record;
}

/* A row of a series is there if the first is, and that one is made. */
static Expr **unfold_series(Sketch *sketch, const Rel *series) {
    Expr *first = formula_constant(sketch, value_integer(1));
    Expr *length = sketch_formula(sketch, series->exprs.items[0]);
    sketch_constrain(sketch,
                     formula_compare(sketch, COMPARE_AT_LEAST, length, first, COLLATION_BINARY),
                     TRUTH_TRUE);
    return with_free_cells(sketch, series, &first, 1);
}

static Expr **record_of(Sketch *sketch, const Rel *rel) {
    switch (rel->kind) {
    case REL_SCAN:
        return sketch_add_row(sketch, rel->table, rel);
    case REL_VALUES:
        if (rel->rows.count > 0)
            return sketch_formulas(sketch, rel->rows.items[sketch_below(sketch, rel->rows.count)])
                .items;
        sketch->contradictions++;
        return with_free_cells(sketch, rel, NULL, 0);
    case REL_SERIES:
        return unfold_series(sketch, rel);
    case REL_AGGREGATE:
    case REL_WINDOW:
        return sketch_group(sketch, rel);
    case REL_SET:
        return unfold_set(sketch, rel);
    case REL_RECURSION:
        return unfold_recursion(sketch, rel);
    case REL_WORK:
        return unfold_work(sketch, rel);
    case REL_SHARED:
        return with_free_cells(sketch, rel, sketch_unfold_once(sketch, rel->input),
                               rel->columns.count - 1);
    default:
        return unfold_projection(sketch, rel);
    }
}

void sketch_unfold(Sketch *sketch, const Rel *rel) {
    sketch->unfolded++;
    if (rel->kind == REL_FILTER) {
        unfold_filter(sketch, rel);
    } else if (rel->kind == REL_JOIN) {
        unfold_join(sketch, rel);
    } else if (rel->kind == REL_DISTINCT) {
        sketch_unfold(sketch, rel->input);
    } else {
        Expr **record = record_of(sketch, rel);
        sketch->records[rel->id] = record;
    }
}
