#include "reason/datagen/alphabet.h"

#include "sql/plan/walk.h"

/* Each is held in memory for every column. */
enum { MOST_NUMBERS = 100000 };

typedef struct {
    Arena *arena;
    ValueList literals;
    bool tells_texts_apart; /* by more than whether they are equal */
} Uses;

static bool may_be_text(const Expr *expr) {
    return expr->kind != EXPR_CONSTANT &&
           (expr->type.kind == TYPE_TEXT || expr->type.kind == TYPE_ANY);
}

static bool any_may_be_text(ExprList exprs) {
    return LIST_ANY(expr, exprs, may_be_text(*expr));
}

static void add_new(Arena *arena, ValueList *values, Value value) {
    if (!LIST_ANY(known, *values, value_compare(*known, value, COLLATION_BINARY) == 0))
        LIST_PUSH(arena, values, value);
}

static bool uses_expr(Expr *expr, void *context) {
    Uses *uses = context;
    if (expr->value.kind == VALUE_TEXT && expr->source)
        add_new(uses->arena, &uses->literals, expr->value);
    bool orders =
        expr->kind == EXPR_COMPARE && expr->op >= COMPARE_LESS && expr->op <= COMPARE_AT_LEAST;
    /* No affinity changes a word. */
    bool computes = expr->kind == EXPR_CALL &&
                    expr->function->operation != OPERATION_NUMERIC_AFFINITY &&
                    expr->function->operation != OPERATION_TEXT_AFFINITY;
    uses->tells_texts_apart |= (orders || computes) && any_may_be_text(expr->args);
    return true;
}

static bool uses_rel(Rel *rel, void *context) {
    Uses *uses = context;
    LIST_FOREACH (key, rel->order)
        uses->tells_texts_apart |= may_be_text(key->expr);
    LIST_FOREACH (aggregate, rel->aggregates) {
        bool looks_inside =
            aggregate->kind != AGGREGATE_COUNT && aggregate->kind < AGGREGATE_GROUPING;
        uses->tells_texts_apart |= looks_inside && any_may_be_text(aggregate->args);
        LIST_FOREACH (key, aggregate->order)
            uses->tells_texts_apart |= may_be_text(key->expr);
    }
    return true;
}

static void note_constraints(const Table *table, Uses *uses) {
    Visitor visitor = {uses_rel, uses_expr, uses};
    LIST_FOREACH (check, table->checks)
        walk_expr(*check, &visitor);
    LIST_FOREACH (column, table->columns) {
        if (column->generated)
            walk_expr(column->generated, &visitor);
        LIST_FOREACH (label, column->type.labels)
            add_new(uses->arena, &uses->literals, value_text(*label));
    }
    LIST_FOREACH (key, table->keys) {
        LIST_FOREACH (part, key->parts)
            walk_expr(*part, &visitor);
        if (key->condition)
            walk_expr(key->condition, &visitor);
    }
}

/* The texts of a CHECK such as `status IN ('open', 'paid')`, which no anonymous text could meet. */
static void add_listed(Arena *arena, const Expr *condition, int column, ValueList *values) {
    if (condition->kind == EXPR_AND || condition->kind == EXPR_OR) {
        LIST_FOREACH (operand, condition->args)
            add_listed(arena, *operand, column, values);
    } else if (condition->kind == EXPR_COMPARE && condition->op == COMPARE_EQUAL) {
        const Expr *left = condition->args.items[0];
        const Expr *right = condition->args.items[1];
        if (left->kind == EXPR_COLUMN && left->column == column && right->value.kind == VALUE_TEXT)
            add_new(arena, values, right->value);
    }
}

/* Those of the column's own CHECKs, and of the columns that it refers to. */
static void add_required(Arena *arena, const Table *table, int column, int depth,
                         ValueList *values) {
    enum { DEEPEST = 8 };
    LIST_FOREACH (check, table->checks)
        add_listed(arena, *check, column, values);
    LIST_FOREACH (key, table->foreign_keys)
        for (int i = 0; i < key->columns.count && depth < DEEPEST; i++)
            if (key->columns.items[i] == column)
                add_required(arena, key->parent, key->parent_columns.items[i], depth + 1, values);
}

/* a, b, ... z, aa, ab, without those that some literal equals under any collation. */
static ValueList anonymous_texts(Arena *arena, int count, ValueList literals) {
    enum { LETTERS = 26 };
    ValueList texts = {0};
    for (int n = 0; texts.count < count; n++) {
        g_autoptr(GString) word = g_string_new(NULL);
        for (int rest = n; rest >= 0; rest = rest / LETTERS - 1)
            g_string_prepend_c(word, (char)('a' + rest % LETTERS));
        bool taken = LIST_ANY(literal, literals,
                              value_compare(*literal, value_text(word->str),
                                            COLLATION_GENERAL | COLLATION_PADS) == 0);
        if (!taken)
            LIST_PUSH(arena, &texts, value_text(arena_strdup(arena, word->str)));
    }
    return texts;
}

static ValueList named_values(Arena *arena, const Table *table, int index,
                              const EnumerationScope *scope, ValueList literals) {
    const Column *column = &table->columns.items[index];
    const Type *type = &column->type;
    ValueList values = {0};
    if (!column->not_null || column->generated)
        LIST_PUSH(arena, &values, value_null());
    if (column->generated)
        return values;
    Value value = {0};
    bool is_boolean = type->kind == TYPE_BOOLEAN;
    int64_t lowest = is_boolean ? 0 : scope->lowest;
    for (int64_t n = 0; (type_is_number(type->kind) || type->kind == TYPE_ANY) &&
                        n <= (is_boolean ? 1 : scope->highest - lowest);
         n++)
        if (type_adopt(arena, type, value_integer(lowest + n), &value))
            LIST_PUSH(arena, &values, value);
    if (type_is_number(type->kind))
        return values;
    LIST_FOREACH (literal, literals)
        if (type_admits(type, *literal))
            add_new(arena, &values, *literal);
    add_required(arena, table, index, 0, &values);
    bool has_own_samples = type->kind != TYPE_TEXT && type->kind != TYPE_ANY;
    for (int n = 0; n < (has_own_samples ? scope->texts : type->labels.count) &&
                    type_sample(arena, type, n, &value);
         n++)
        add_new(arena, &values, value);
    return values;
}

Alphabet **alphabets_of(Arena *arena, const Schema *schema, const Query *query,
                        const EnumerationScope *scope, Error *error) {
    if ((uint64_t)scope->highest - (uint64_t)scope->lowest >= MOST_NUMBERS) {
        error_set(error, ERROR_INPUT, "a scope can have at most %d numbers", MOST_NUMBERS);
        return NULL;
    }
    Uses uses = {arena};
    walk_rel(query->root, &(Visitor){uses_rel, uses_expr, &uses});
    ValueList literals = uses.literals;
    uses.literals.capacity = 0;
    LIST_FOREACH (table, schema->used)
        note_constraints(*table, &uses);
    ValueList anonymous = anonymous_texts(arena, scope->texts, uses.literals);
    /* A column too narrow for some of them tells them apart too. */
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (column, (*table)->columns)
            uses.tells_texts_apart |=
                column->type.kind == TYPE_TEXT && column->type.labels.count == 0 &&
                anonymous.count > 0 &&
                !type_admits(&column->type, anonymous.items[anonymous.count - 1]);

    Alphabet **alphabets = ARENA_ARRAY(arena, Alphabet *, schema->used.count);
    LIST_FOREACH (table, schema->used) {
        Alphabet *alphabet = alphabets[(*table)->slot] =
            ARENA_ARRAY(arena, Alphabet, (*table)->columns.count);
        for (int i = 0; i < (*table)->columns.count; i++, alphabet++) {
            const Column *column = &(*table)->columns.items[i];
            bool takes_any_text =
                (column->type.kind == TYPE_TEXT || column->type.kind == TYPE_ANY) &&
                column->type.labels.count == 0 && !column->generated;
            alphabet->values = named_values(arena, *table, i, scope, literals);
            alphabet->first_anonymous = uses.tells_texts_apart ? G_MAXINT : alphabet->values.count;
            for (int n = 0; takes_any_text && n < anonymous.count; n++)
                LIST_PUSH(arena, &alphabet->values, anonymous.items[n]);
        }
    }
    return alphabets;
}
