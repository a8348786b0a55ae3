#include "sql/plan/dependency.h"

#include "sql/plan/walk.h"

static bool knows_source(const Agreement *agreement, const Rel *source) {
    return LIST_HAS(agreement->sources, source);
}

static bool knows_column(const Agreement *agreement, const Rel *source, int index) {
    return knows_source(agreement, source) ||
           LIST_ANY(known, agreement->columns,
                    (*known)->origin == source && (*known)->column == index);
}

/* Values that are equal but not identical, as 1 and 1.0 or 'a' and 'A', say too little. */
static bool compares_exactly(const Expr *expr) {
    return expr_collation(expr) == COLLATION_BINARY;
}

static void add_column(Agreement *agreement, Expr *expr) {
    if (expr->kind == EXPR_COLUMN && !knows_column(agreement, expr->origin, expr->column))
        LIST_PUSH(agreement->arena, &agreement->columns, expr);
}

void agreement_add(Agreement *agreement, Expr *expr) {
    if (compares_exactly(expr))
        add_column(agreement, expr);
}

bool agreement_covers(const Agreement *agreement, const Rel *rel, Expr *expr) {
    ExprList columns = expr_free_columns(agreement->arena, expr);
    return !LIST_ANY(column, columns,
                     rel_has_source(rel, (*column)->origin) &&
                         !knows_column(agreement, (*column)->origin, (*column)->column));
}

/* Both rows meet the condition, so they agree on one side of an equality if on the other. */
static void use_equalities(Agreement *agreement, const Rel *rel, Expr *condition,
                           const Rel *target) {
    ExprList conjuncts = {0};
    expr_conjuncts(agreement->arena, condition, &conjuncts);
    LIST_FOREACH (conjunct, conjuncts) {
        const Expr *test = *conjunct;
        if (test->kind != EXPR_COMPARE || (test->op != COMPARE_EQUAL && test->op != COMPARE_SAME) ||
            test->compares_by != COLLATION_BINARY)
            continue;
        for (int side = 0; side < 2; side++) {
            Expr *column = test->args.items[side];
            if (column->kind == EXPR_COLUMN && rel_has_source(target, column->origin) &&
                agreement_covers(agreement, rel, test->args.items[!side]))
                add_column(agreement, column);
        }
    }
}

static bool has_known_key(const Agreement *agreement, const Rel *scan) {
    LIST_FOREACH (key, scan->table->keys)
        if (key->columns.count > 0 && LIST_ALL(index, key->columns,
                                               scan->table->columns.items[*index].not_null &&
                                                   knows_column(agreement, scan, *index)))
            return true;
    return false;
}

static bool knows_all(const Agreement *agreement, ExprList columns) {
    return LIST_ALL(column, columns, knows_column(agreement, (*column)->origin, (*column)->column));
}

/* For an operator whose first columns are computed by its `exprs`. */
static bool extend_through(Agreement *agreement, const Rel *rel) {
    for (int i = 0; i < rel->exprs.count; i++)
        if (knows_column(agreement, rel, i))
            add_column(agreement, rel->exprs.items[i]);
    bool same_input = agreement_extend(agreement, rel->input);
    for (int i = 0; i < rel->exprs.count; i++)
        if (agreement_covers(agreement, rel->input, rel->exprs.items[i]))
            add_column(agreement, rel->columns.items[i]);
    return same_input;
}

static bool extend_over_join(Agreement *agreement, const Rel *join) {
    if (join->join == JOIN_FULL || join->lateral)
        return false;
    if (join->join == JOIN_INNER) {
        use_equalities(agreement, join, join->condition, join);
        bool same_left = agreement_extend(agreement, join->input);
        return agreement_extend(agreement, join->right) && same_left;
    }
    /* Padding spoils the other side's facts, unless both rows have the same partners to choose
     * from. */
    const Rel *kept = join->join == JOIN_LEFT ? join->input : join->right;
    const Rel *padded = join->join == JOIN_LEFT ? join->right : join->input;
    bool same_kept = agreement_extend(agreement, kept);
    if (join->condition && !agreement_covers(agreement, kept, join->condition))
        return false;
    use_equalities(agreement, join, join->condition, padded);
    return agreement_extend(agreement, padded) && same_kept;
}

static bool is_at_most_one(const Expr *limit) {
    return limit && limit->kind == EXPR_CONSTANT && limit->value.integer == 1;
}

static bool extend_once(Agreement *agreement, const Rel *rel) {
    switch (rel->kind) {
    case REL_SCAN:
        return has_known_key(agreement, rel);
    case REL_VALUES:
        return rel->rows.count == 1;
    case REL_FILTER:
        use_equalities(agreement, rel, rel->condition, rel);
        return agreement_extend(agreement, rel->input);
    case REL_JOIN:
        return extend_over_join(agreement, rel);
    case REL_AGGREGATE:
        if (rel->sets.count != 1)
            return false;
        return extend_through(agreement, rel) ||
               knows_all(agreement, (ExprList){rel->columns.items, rel->exprs.count});
    case REL_WINDOW:
        return agreement_extend(agreement, rel->input);
    case REL_PROJECT:
        return extend_through(agreement, rel);
    case REL_ORDER:
        return extend_through(agreement, rel) || (is_at_most_one(rel->limit) && !rel->with_ties);
    case REL_DISTINCT:
        return agreement_extend(agreement, rel->input) || knows_all(agreement, rel->exprs);
    case REL_SET:
    case REL_RECURSION:
        return !rel->all && knows_all(agreement, rel->columns);
    case REL_SERIES:
    case REL_WORK:
    case REL_SHARED:
        return false;
    }
    g_assert_not_reached();
}

bool agreement_extend(Agreement *agreement, const Rel *rel) {
    for (;;) {
        int facts = agreement->columns.count + agreement->sources.count;
        if (LIST_ALL(source, rel->sources, knows_source(agreement, *source)))
            return true;
        if (extend_once(agreement, rel)) {
            LIST_FOREACH (source, rel->sources)
                if (!knows_source(agreement, *source))
                    LIST_PUSH(agreement->arena, &agreement->sources, *source);
            return true;
        }
        if (facts == agreement->columns.count + agreement->sources.count)
            return false;
    }
}

bool rel_is_unique_on(Arena *arena, const Rel *rel, ExprList exprs) {
    Agreement agreement = {arena};
    LIST_FOREACH (expr, exprs)
        agreement_add(&agreement, *expr);
    return agreement_extend(&agreement, rel);
}

bool rel_matches_once(Arena *arena, const Rel *rel, ExprList conditions) {
    Expr all = {EXPR_AND, type_plain(TYPE_BOOLEAN), .args = conditions};
    Rel filter = {REL_FILTER, .input = (Rel *)rel, .sources = rel->sources, .condition = &all};
    return agreement_extend(&(Agreement){arena}, &filter);
}
