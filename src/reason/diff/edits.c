/* Walking two plans in step, to find where they differ. */
#include "reason/diff/edits.h"

#include "sql/plan/walk.h"
#include "sql/value/structure.h"

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    PlanEdits *found;
    bool is_strict; /* it allows no edit */
} Alignment;

static bool rels_align(Alignment *alignment, const Rel *left, const Rel *right);

static bool types_are_one(const Type *a, const Type *b) {
    return a->kind == b->kind && a->collation == b->collation && a->bits == b->bits &&
           a->length == b->length && a->scale == b->scale && a->sign == b->sign &&
           a->numeral == b->numeral && a->padded == b->padded && a->zoned == b->zoned &&
           types_are_akin(a, b);
}

/* Equal numbers of other types may be spelt differently, which what reads them can tell. */
static bool has_one_spelling(const Dialect *dialect, const Type *type) {
    return type->kind == TYPE_BOOLEAN || type_is_text(type->kind) ||
           (type->kind == TYPE_INTEGER && !dialect_has(dialect, OVERFLOW_MAKES_REAL));
}

static bool exprs_align(Alignment *alignment, Expr *left, Expr *right);

static bool lists_align(Alignment *alignment, ExprList left, ExprList right) {
    bool aligns = left.count == right.count;
    for (int i = 0; aligns && i < left.count; i++)
        aligns = exprs_align(alignment, left.items[i], right.items[i]);
    return aligns;
}

static bool parts_align(Alignment *alignment, const Expr *left, const Expr *right) {
    Expr heads[] = {*left, *right};
    for (int side = 0; side < 2; side++) {
        heads[side].args = (ExprList){0};
        heads[side].rel = NULL;
    }
    heads[1].origin = right->origin ? alignment->found->counterparts[right->origin->id] : NULL;
    return expr_equal(&heads[0], &heads[1]) && types_are_one(&left->type, &right->type) &&
           rels_align(alignment, left->rel, right->rel) &&
           lists_align(alignment, left->args, right->args);
}

static bool are_identical(const Alignment *alignment, Expr *left, Expr *right) {
    return exprs_align(&(Alignment){alignment->arena, alignment->dialect, alignment->found, true},
                       left, right);
}

static ExprList list_of_one(Arena *arena, Expr *expr) {
    return (ExprList){arena_copy(arena, (void *)&expr, sizeof(Expr *)), 1};
}

/* An edit is as large as it can be: `a + 1 > 5` is `a + 2 > 6`, though no part is the same. */
static bool exprs_align(Alignment *alignment, Expr *left, Expr *right) {
    if (!left || !right)
        return left == right;
    if (alignment->is_strict || !has_one_spelling(alignment->dialect, &left->type) ||
        !types_are_one(&left->type, &right->type) || expr_has_subquery(left) ||
        expr_has_subquery(right))
        return parts_align(alignment, left, right);
    Arena *arena = alignment->arena;
    if (!are_identical(alignment, left, right))
        LIST_PUSH(arena, &alignment->found->edits,
                  (PlanEdit){{list_of_one(arena, left), list_of_one(arena, right)}});
    return true;
}

/* Those with subqueries must align in their order; of the others, the same ones cancel. */
static bool conditions_align(Alignment *alignment, const Rel *input, ExprList sides[2]) {
    Arena *arena = alignment->arena;
    PlanEdit edit = {.are_conditions = true, .input = input};
    ExprList nested[2] = {0};
    for (int side = 0; side < 2; side++)
        LIST_FOREACH (condition, sides[side]) {
            ExprList *list = expr_has_subquery(*condition) ? &nested[side] : &edit.sides[side];
            LIST_PUSH(arena, list, *condition);
        }
    LIST_FOREACH (condition, edit.sides[0]) {
        Expr **twin = LIST_FIND(other, edit.sides[1], are_identical(alignment, *condition, *other));
        if (twin) {
            LIST_PUSH(arena, &edit.shared, *condition);
            *twin = edit.sides[1].items[--edit.sides[1].count];
        }
    }
    LIST_REMOVE_IF(condition, &edit.sides[0], LIST_HAS(edit.shared, *condition));
    if (edit.sides[0].count + edit.sides[1].count > 0) {
        if (alignment->is_strict)
            return false;
        LIST_PUSH(arena, &alignment->found->edits, edit);
    }
    return lists_align(alignment, nested[0], nested[1]);
}

static bool orders_align(Alignment *alignment, SortKeyList left, SortKeyList right) {
    bool aligns = left.count == right.count;
    for (int i = 0; aligns && i < left.count; i++)
        aligns = left.items[i].descending == right.items[i].descending &&
                 left.items[i].nulls_first == right.items[i].nulls_first &&
                 exprs_align(alignment, left.items[i].expr, right.items[i].expr);
    return aligns;
}

static bool indexes_are_equal(IntList a, IntList b) {
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.items, b.items, sizeof(int) * (size_t)a.count) == 0);
}

static bool aggregates_align(Alignment *alignment, const Aggregate *left, const Aggregate *right) {
    return left->kind == right->kind && left->distinct == right->distinct &&
           value_identical(left->separator, right->separator) &&
           indexes_are_equal(left->keys, right->keys) &&
           lists_align(alignment, left->args, right->args) &&
           exprs_align(alignment, left->filter, right->filter) &&
           orders_align(alignment, left->order, right->order);
}

static bool edges_are_equal(FrameEdge a, FrameEdge b) {
    return a.kind == b.kind && value_identical(a.offset, b.offset);
}

static bool heads_are_equal(const Rel *a, const Rel *b) {
    return a->kind == b->kind && a->table == b->table && a->join == b->join && a->set == b->set &&
           a->all == b->all && a->with_ties == b->with_ties && a->stored == b->stored &&
           a->deciding == b->deciding && a->columns.count == b->columns.count &&
           a->rows.count == b->rows.count && a->aggregates.count == b->aggregates.count &&
           a->sets.count == b->sets.count && a->frame.unit == b->frame.unit &&
           a->frame.exclusion == b->frame.exclusion &&
           edges_are_equal(a->frame.from, b->frame.from) &&
           edges_are_equal(a->frame.to, b->frame.to);
}

static bool contents_align(Alignment *alignment, const Rel *left, const Rel *right) {
    bool aligns = true;
    for (int i = 0; aligns && i < left->columns.count; i++)
        aligns = types_are_one(&left->columns.items[i]->type, &right->columns.items[i]->type);
    for (int i = 0; aligns && i < left->rows.count; i++)
        aligns = lists_align(alignment, left->rows.items[i], right->rows.items[i]);
    for (int i = 0; aligns && i < left->sets.count; i++)
        aligns = indexes_are_equal(left->sets.items[i], right->sets.items[i]);
    for (int i = 0; aligns && i < left->aggregates.count; i++)
        aligns =
            aggregates_align(alignment, &left->aggregates.items[i], &right->aggregates.items[i]);
    return aligns && lists_align(alignment, left->exprs, right->exprs) &&
           orders_align(alignment, left->order, right->order) &&
           exprs_align(alignment, left->limit, right->limit) &&
           exprs_align(alignment, left->offset, right->offset);
}

/* A filter counts as part of the operator below it, since one side may have none. */
static bool rels_align(Alignment *alignment, const Rel *left, const Rel *right) {
    if (!left || !right)
        return left == right;
    const Rel *rels[] = {left, right};
    ExprList filters[2] = {0}, joins[2] = {0};
    for (int side = 0; side < 2; side++) {
        for (; rels[side]->kind == REL_FILTER; rels[side] = rels[side]->input)
            expr_conjuncts(alignment->arena, rels[side]->condition, &filters[side]);
        expr_conjuncts(alignment->arena, rels[side]->condition, &joins[side]);
    }
    left = rels[0];
    right = rels[1];
    const Rel **counterparts = alignment->found->counterparts;
    counterparts[left->id] = counterparts[right->id] = left;
    return heads_are_equal(left, right) &&
           (!left->recursion || counterparts[right->recursion->id] == left->recursion) &&
           rels_align(alignment, left->input, right->input) &&
           rels_align(alignment, left->right, right->right) &&
           contents_align(alignment, left, right) && conditions_align(alignment, left, joins) &&
           conditions_align(alignment, left, filters);
}

bool plans_align(Schema *schema, const Query *left, const Query *right, PlanEdits *edits) {
    *edits =
        (PlanEdits){.counterparts = ARENA_ARRAY(schema->arena, const Rel *, schema->rel_count)};
    return !left->write && !right->write && left->width == right->width &&
           rels_align(&(Alignment){schema->arena, schema->dialect, edits}, left->root, right->root);
}
