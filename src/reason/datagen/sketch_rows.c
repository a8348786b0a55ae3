/*
 * A sketch's rows under the schema. Cells that must be equal are united by union-find. As in the
 * chase, two rows whose keys are then equal become one, and a reference gets the row that it lacks.
 */
#include "reason/datagen/sketch.h"
#include "sql/evaluator/validity.h"

enum {
    DEEPEST_PARENT = 8,       /* from there on, references go to rows that exist */
    MOST_ROWS_KEPT_APART = 8, /* of a table, by a constraint for each pair */
};

/* The expression of a table's constraints, on one of its rows. */
static Expr *formula_on_row(Sketch *sketch, const SketchRow *row, Expr *expr) {
    sketch->records[row->table->row->id] = row->record;
    return sketch_formula(sketch, expr);
}

Expr **sketch_add_row(Sketch *sketch, const Table *table, const Rel *scan) {
    const Domains *domains = sketch->domains;
    SketchRow row = {table, scan, ARENA_ARRAY(sketch->arena, Expr *, table->columns.count)};
    Expr *idle = formula_constant(sketch, value_null());
    for (int i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        int family = domains->family_of[table->slot][i];
        bool not_null = table == domains->schema->parameters ? !LIST_HAS(domains->optional, i)
                                                             : column->not_null;
        row.record[i] = family < 0 || column->generated
                            ? idle
                            : formula_cell(sketch, &(Expr){.type = column->type},
                                           &domains->families.items[family], not_null);
    }
    for (int i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].generated)
            row.record[i] = formula_on_row(sketch, &row, table->columns.items[i].generated);
    LIST_PUSH(sketch->arena, &sketch->rows, row);
    return row.record;
}

int sketch_leader(Sketch *sketch, int cell) {
    SketchCell *cells = sketch->cells.items;
    while (cells[cell].leader != cell)
        cell = cells[cell].leader = cells[cells[cell].leader].leader;
    return cell;
}

/* The leader of the cell that the formula is; or NULL. */
static SketchCell *class_of(Sketch *sketch, const Expr *formula) {
    int cell = formula_as_cell(formula);
    return cell < 0 ? NULL : &sketch->cells.items[sketch_leader(sketch, cell)];
}

static bool can_share_values(const Type *a, const Type *b) {
    return a->kind == b->kind || a->kind == TYPE_ANY || b->kind == TYPE_ANY ||
           (type_is_number(a->kind) && type_is_number(b->kind));
}

static void unite(Sketch *sketch, const Expr *a, const Expr *b) {
    SketchCell *x = class_of(sketch, a), *y = class_of(sketch, b);
    if (x && y && x != y && can_share_values(x->type, y->type)) {
        y->leader = x->leader;
        x->family = x->family ?: y->family;
        x->fixed = x->fixed ?: y->fixed;
        x->not_null |= y->not_null;
        x->is_key |= y->is_key;
        x->is_bound = true;
    } else if (x && !x->fixed && b->kind == EXPR_CONSTANT) {
        x->fixed = &b->value;
    } else if (y && !y->fixed && a->kind == EXPR_CONSTANT) {
        y->fixed = &a->value;
    }
}

bool constraint_equates(const Constraint *constraint) {
    TruthClaim claim = constraint->claim;
    if (constraint->kind != FORM_CLAIM || claim.expr->kind != EXPR_COMPARE ||
        compare_orders(claim.expr->op))
        return false;
    return (claim.truths & ~TRUTH_NULL) ==
           (claim.expr->op == COMPARE_UNEQUAL ? TRUTH_FALSE : TRUTH_TRUE);
}

static void note_constraints(Sketch *sketch, int from) {
    for (int i = from; i < sketch->constraints.count; i++) {
        const Constraint *constraint = sketch->constraints.items[i];
        LIST_FOREACH (cell, constraint->cells)
            sketch->cells.items[sketch_leader(sketch, *cell)].is_bound = true;
        if (constraint_equates(constraint))
            unite(sketch, constraint->claim.expr->args.items[0],
                  constraint->claim.expr->args.items[1]);
    }
}

static bool is_null(const SketchCell *class) {
    return class && class->fixed && value_is_null(*class->fixed);
}

static bool must_match(Sketch *sketch, const Expr *a, const Expr *b) {
    const SketchCell *x = class_of(sketch, a), *y = class_of(sketch, b);
    return x && y && !is_null(x) &&
           (x == y ||
            (x->fixed && y->fixed && value_compare(*x->fixed, *y->fixed, COLLATION_BINARY) == 0));
}

static bool columns_match(Sketch *sketch, const SketchRow *a, IntList in_a, const SketchRow *b,
                          IntList in_b) {
    for (int i = 0; i < in_a.count; i++)
        if (!must_match(sketch, a->record[in_a.items[i]], b->record[in_b.items[i]]))
            return false;
    return in_a.count > 0;
}

/* False if no row shared a key with an earlier one. */
static bool merge_rows(Sketch *sketch) {
    bool merged = false;
    LIST_FOREACH (row, sketch->rows) {
        for (SketchRow *earlier = sketch->rows.items; earlier < row && !row->is_merged; earlier++) {
            if (earlier->table != row->table || earlier->is_merged ||
                !LIST_ANY(key, row->table->keys,
                          columns_match(sketch, row, key->columns, earlier, key->columns)))
                continue;
            for (int i = 0; i < row->table->columns.count; i++)
                if (!row->table->columns.items[i].generated)
                    unite(sketch, earlier->record[i], row->record[i]);
            merged = row->is_merged = true;
        }
    }
    return merged;
}

static bool is_free(Sketch *sketch, const Expr *formula) {
    const SketchCell *class = class_of(sketch, formula);
    return class && !class->is_bound;
}

static bool is_in_a_key(const Table *table, IntList columns) {
    return LIST_ANY(key, table->keys, LIST_ANY(column, columns, LIST_HAS(key->columns, *column)));
}

/* Leaves a reference NULL if nothing asks for more. False if something does. */
static bool leave_null(Sketch *sketch, const SketchRow *row, const ForeignKey *key) {
    static const Value NO_VALUE = {0};
    bool is_null_now = false;
    bool even_if_read = row->depth > 0 || sketch_chance(sketch, sketch->bias.padding_percent);
    LIST_FOREACH (index, key->columns) {
        const Column *column = &row->table->columns.items[*index];
        SketchCell *class = class_of(sketch, row->record[*index]);
        if (class && !class->is_bound && !column->not_null && (!column->queried || even_if_read))
            class->fixed = &NO_VALUE;
        is_null_now |= is_null(class);
    }
    return is_null_now;
}

static void give_parent(Sketch *sketch, SketchRow row, const ForeignKey *key) {
    if (leave_null(sketch, &row, key) ||
        LIST_ANY(parent, sketch->rows,
                 parent->table == key->parent &&
                     columns_match(sketch, &row, key->columns, parent, key->parent_columns)))
        return;
    bool takes_any = LIST_ALL(column, key->columns,
                              is_free(sketch, row.record[*column]) &&
                                  (row.depth > 0 || !row.table->columns.items[*column].queried)) &&
                     !is_in_a_key(row.table, key->columns);
    const SketchRow *parent = takes_any || row.depth >= DEEPEST_PARENT || sketch_is_large(sketch)
                                  ? LIST_FIND(each, sketch->rows, each->table == key->parent)
                                  : NULL;
    Expr **record = parent ? parent->record : sketch_add_row(sketch, key->parent, NULL);
    if (!parent)
        sketch->rows.items[sketch->rows.count - 1].depth = row.depth + 1;
    for (int i = 0; i < key->columns.count; i++)
        unite(sketch, row.record[key->columns.items[i]], record[key->parent_columns.items[i]]);
}

static void apply_rules(Sketch *sketch, SketchRow row) {
    int known = sketch->constraints.count;
    LIST_FOREACH (check, row.table->checks)
        sketch_constrain(sketch, formula_on_row(sketch, &row, *check), TRUTH_TRUE | TRUTH_NULL);
    note_constraints(sketch, known);
    LIST_FOREACH (key, row.table->keys) {
        LIST_FOREACH (column, key->columns) {
            SketchCell *class = class_of(sketch, row.record[*column]);
            if (class)
                class->is_key = true;
        }
    }
    LIST_FOREACH (key, row.table->foreign_keys)
        give_parent(sketch, row, key);
}

static void keep_apart(Sketch *sketch, const SketchRow *a, const SketchRow *b, const Key *key) {
    ExprList alike = {0};
    LIST_FOREACH (part, key->parts)
        LIST_PUSH(sketch->arena, &alike,
                  formula_compare(sketch, key->nulls_collide ? COMPARE_SAME : COMPARE_EQUAL,
                                  formula_on_row(sketch, a, *part),
                                  formula_on_row(sketch, b, *part), expr_collation(*part)));
    for (int i = 0; key->condition && i < 2; i++)
        LIST_PUSH(sketch->arena, &alike, formula_on_row(sketch, i == 0 ? a : b, key->condition));
    sketch_constrain(sketch, formula_apply(sketch, &(Expr){EXPR_AND}, alike),
                     TRUTH_FALSE | TRUTH_NULL);
}

/* A row that is only referred to needs none of this: if it collides, the other takes its place. */
static void keep_keys_apart(Sketch *sketch, const Table *table) {
    LIST(const SketchRow *) rows = {0};
    LIST_FOREACH (row, sketch->rows)
        if (row->table == table && row->scan && !row->is_merged)
            LIST_PUSH(sketch->arena, &rows, row);
    for (int a = 0; a < MIN(rows.count, MOST_ROWS_KEPT_APART); a++)
        for (int b = 0; b < a; b++)
            LIST_FOREACH (key, table->keys)
                keep_apart(sketch, rows.items[a], rows.items[b], key);
}

void sketch_apply_schema(Sketch *sketch) {
    note_constraints(sketch, 0);
    while (merge_rows(sketch))
        continue;
    for (int i = 0; i < sketch->rows.count; i++)
        if (!sketch->rows.items[i].is_merged)
            apply_rules(sketch, sketch->rows.items[i]);
    while (merge_rows(sketch))
        continue;
    LIST_FOREACH (table, sketch->domains->schema->used)
        keep_keys_apart(sketch, *table);
}

bool sketch_fill(Sketch *sketch, Arena *arena) {
    Database *database = &sketch->database;
    LIST_FOREACH (row, sketch->rows) {
        const Table *table = row->table;
        if (row->is_merged)
            continue;
        int index = database_rows(database, table).count;
        Value *values = database_add_row(arena, database, table);
        for (int i = 0; i < table->columns.count; i++)
            if (row->record[i]->kind == EXPR_COLUMN)
                values[i] = value_copy(arena, sketch->values[row->record[i]->column]);
        if (!row_complete(sketch->evaluator, arena, database, table, values))
            return false;
        if (row_collides(sketch->evaluator, arena, database, table, values, index))
            database_remove_row(database, table, index);
    }
    return database_complete(sketch->evaluator, arena, database);
}
