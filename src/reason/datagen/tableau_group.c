/*
 * A group or a partition in a tableau: its input is unfolded once for each member, and their keys
 * are made equal. Rows that are made for other purposes may fall into the group too, which the
 * formulas do not know. The evaluator finds out, and another tableau is tried.
 */
#include "reason/datagen/tableau.h"
#include "sql/plan/walk.h"

enum {
    LARGEST_GROUP = 130, /* a hundred and some; larger ones are left to the tall search */
    USUAL_PERCENT = 75,  /* of the groups have the size of the bias, and the others one or two */
    RETRY_SIZES = 4,     /* after a contradiction, from none to three */
    /* Unless a condition asks for more, a group stops growing once it or the tableau has so many
     * rows. Groups within groups would otherwise make a database that takes long to evaluate. */
    ROWS_OF_A_GROUP = 20,
    ROWS_OF_A_TABLEAU = 60,
};

/* The operator whose count or rank the expression passes on; or NULL. */
static const Rel *counting_rel(Arena *arena, const Expr *expr) {
    if (!expr_counts_rows(arena, expr))
        return NULL;
    while (expr->kind == EXPR_SCALAR || !column_aggregate(expr))
        expr = (expr->kind == EXPR_SCALAR ? expr->args : column_definitions(arena, expr)).items[0];
    return expr->origin;
}

static void note_size(Tableau *tableau, const Rel *rel, double size) {
    if (size >= 0 && size <= LARGEST_GROUP)
        LIST_PUSH(tableau->arena, &tableau->sizes, (WantedSize){rel, (int)size});
}

/* An upper bound is met by one row; only a twist has a reason to go near it. */
static void note_compared(Tableau *tableau, const Expr *comparison, int side) {
    Value bound = comparison->args.items[!side]->value;
    const Rel *rel =
        value_is_number(bound) ? counting_rel(tableau->arena, comparison->args.items[side]) : NULL;
    if (!rel)
        return;
    bool is_twisted = twist_lies_in(tableau->twist, comparison);
    CompareOp op = is_twisted ? tableau->twist->op : comparison->op;
    int above = side == 0 ? 1 : -1;
    double size = floor(value_to_double(bound));
    if (compare_holds(op, -above) && size > 1)
        note_size(tableau, rel, 1);
    else
        note_size(tableau, rel,
                  compare_holds(op, 0)       ? size
                  : compare_holds(op, above) ? size + 1
                                             : 0);
}

void tableau_note_sizes(Tableau *tableau, const Expr *condition) {
    for (int side = 0; condition->kind == EXPR_COMPARE && side < 2; side++)
        note_compared(tableau, condition, side);
    LIST_FOREACH (operand, condition->args)
        tableau_note_sizes(tableau, *operand);
}

/* The largest that a condition asks for; or -1. */
static int wanted_size(const Tableau *tableau, const Rel *rel) {
    int wanted = -1;
    LIST_FOREACH (each, tableau->sizes)
        if (each->rel == rel)
            wanted = MAX(wanted, each->size);
    return wanted;
}

static int choose_size(Tableau *tableau, int wanted) {
    if (tableau->retries > 0)
        return wanted >= 0 && tableau_chance(tableau, 50) ? wanted - 1 + tableau_below(tableau, 3)
                                                          : tableau_below(tableau, RETRY_SIZES);
    int usual = tableau->bias.group_size;
    if (!tableau_chance(tableau, USUAL_PERCENT))
        usual = 1 + tableau_below(tableau, MIN(usual, 2));
    return wanted < 0 || (wanted > 0 && tableau_chance(tableau, 50)) ? MAX(wanted, usual) : wanted;
}

/* The key column of the row on which a constraint between two positions joins; or -1. */
static int joined_key(const Tableau *tableau, const TableauRow *row, int from, int to) {
    LIST_FOREACH (key, row->table->keys) {
        int cell =
            key->columns.count == 1 ? formula_as_cell(row->record[key->columns.items[0]]) : -1;
        if (ARRAY_ANY(constraint, tableau->constraints.items + from, to - from,
                      constraint_equates(*constraint) && LIST_HAS((*constraint)->cells, cell)))
            return key->columns.items[0];
    }
    return -1;
}

/* Where the first member's rows and constraints lie. */
typedef struct {
    int row;
    int row_count;
    int constraint;
    int constraint_end;
} FirstMember;

/* A row that is looked up by its key can serve all members, if some other row tells them apart. */
static void share_rows(Tableau *tableau, FirstMember first) {
    int own = tableau->rows.count - first.row_count;
    int *keys = ARENA_ARRAY(tableau->arena, int, first.row_count);
    for (int i = 0; i < first.row_count; i++) {
        const TableauRow *row = &tableau->rows.items[first.row + i];
        if (own < first.row + first.row_count || row->scan != tableau->rows.items[own + i].scan)
            return;
        keys[i] = joined_key(tableau, row, first.constraint, first.constraint_end);
    }
    if (!ARRAY_ANY(key, keys, first.row_count, *key < 0))
        return;
    for (int i = 0; i < first.row_count; i++)
        if (keys[i] >= 0)
            tableau_equate(tableau, tableau->rows.items[first.row + i].record[keys[i]],
                           tableau->rows.items[own + i].record[keys[i]]);
}

static bool has_room(const Tableau *tableau, FirstMember first, bool size_matters) {
    return !tableau_is_large(tableau) &&
           (size_matters || (tableau->rows.count - first.row < ROWS_OF_A_GROUP &&
                             tableau->rows.count < ROWS_OF_A_TABLEAU));
}

/* The keys that its members agree on. */
static IntList choose_set(Tableau *tableau, const Rel *rel) {
    if (rel->kind == REL_AGGREGATE) {
        int index = tableau_chance(tableau, 50) ? 0 : tableau_below(tableau, rel->sets.count);
        return rel->sets.items[index];
    }
    IntList all = {0};
    for (int i = 0; i < rel->exprs.count; i++)
        LIST_PUSH(tableau->arena, &all, i);
    return all;
}

typedef struct {
    const Rel *rel;
    IntList set;
    Expr **keys;         /* by the operator's index of each */
    ExprList **operands; /* by aggregate and member */
    int count;
} TableauGroup;

static void add_member(Tableau *tableau, TableauGroup *group) {
    const Rel *rel = group->rel;
    tableau_unfold(tableau, rel->input);
    LIST_FOREACH (index, group->set) {
        Expr *key = tableau_formula(tableau, rel->exprs.items[*index]);
        group->keys[*index] = group->keys[*index] ?: key;
        tableau_equate(tableau, group->keys[*index], key);
    }
    for (int i = 0; i < rel->aggregates.count; i++)
        group->operands[i][group->count] =
            tableau_formulas(tableau, fold_operands(tableau->arena, rel, i));
    group->count++;
}

static Expr **group_record(Tableau *tableau, const TableauGroup *group) {
    const Rel *rel = group->rel;
    ExprList record = {0};
    for (int i = 0; rel->kind == REL_AGGREGATE && i < rel->exprs.count; i++)
        LIST_PUSH(tableau->arena, &record,
                  group->keys[i] ?: formula_constant(tableau, value_null()));
    for (int i = 0; i < rel->aggregates.count; i++) {
        const Aggregate *call = &rel->aggregates.items[i];
        LIST_PUSH(tableau->arena, &record,
                  call->kind == AGGREGATE_GROUPING
                      ? formula_constant(tableau, aggregate_grouping_bits(call, group->set))
                      : formula_fold(tableau, rel, i, group->operands[i], group->count));
    }
    return record.items;
}

Expr **tableau_group(Tableau *tableau, const Rel *rel) {
    Arena *arena = tableau->arena;
    TableauGroup group = {rel, choose_set(tableau, rel),
                          ARENA_ARRAY(arena, Expr *, rel->exprs.count),
                          ARENA_ARRAY(arena, ExprList *, rel->aggregates.count)};
    int least =
        rel->kind == REL_WINDOW || group.set.count > 0 || twist_lies_in(tableau->twist, rel);
    int wanted = wanted_size(tableau, rel), size = choose_size(tableau, wanted);
    size = MAX(size, least);
    for (int i = 0; i < rel->aggregates.count; i++)
        group.operands[i] = ARENA_ARRAY(arena, ExprList, size);
    /* A contradiction above is more likely this group's fault than that of one within. */
    int retries = tableau->retries;
    tableau->retries = tableau_chance(tableau, 50) ? retries : 0;
    FirstMember first = {tableau->rows.count, .constraint = tableau->constraints.count};
    if (size == 0)
        tableau_pad(tableau, rel->input);
    while (group.count < size && (group.count == 0 || has_room(tableau, first, wanted > 0))) {
        add_member(tableau, &group);
        if (group.count == 1) {
            first.row_count = tableau->rows.count - first.row;
            first.constraint_end = tableau->constraints.count;
        } else if (tableau->bias.shares_rows) {
            share_rows(tableau, first);
        }
    }
    tableau->retries = retries;
    return group_record(tableau, &group);
}
