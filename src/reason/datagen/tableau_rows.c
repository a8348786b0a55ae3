/*
 * A tableau's rows under the schema. Cells that must be equal are united by union-find. As in the
 * chase, two rows whose keys are then equal become one, and a reference gets the row that it lacks.
 */
#include "reason/datagen/tableau.h"
#include "sql/evaluator/validity.h"

enum {
    DEEPEST_PARENT = 8,       /* from there on, references go to rows that exist */
    MOST_ROWS_KEPT_APART = 8, /* of a table, by a constraint for each pair */
};

/* The expression of a table's constraints, on one of its rows. */
static Expr *formula_on_row(Tableau *tableau, const TableauRow *row, Expr *expr) {
    tableau->records[row->table->row->id] = row->record;
    return tableau_formula(tableau, expr);
}

Expr **tableau_add_row(Tableau *tableau, const Table *table, const Rel *scan) {
    const Domains *domains = tableau->domains;
    TableauRow row = {table, scan, ARENA_ARRAY(tableau->arena, Expr *, table->columns.count)};
    Expr *idle = formula_constant(tableau, value_null());
    for (int i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        int family = domains->family_of[table->slot][i];
        bool not_null = table == domains->schema->parameters ? !LIST_HAS(domains->optional, i)
                                                             : column->not_null;
        row.record[i] = family < 0 || column->generated
                            ? idle
                            : formula_cell(tableau, &(Expr){.type = column->type},
                                           &domains->families.items[family], not_null);
    }
    for (int i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].generated)
            row.record[i] = formula_on_row(tableau, &row, table->columns.items[i].generated);
    LIST_PUSH(tableau->arena, &tableau->rows, row);
    return row.record;
}

int tableau_leader(Tableau *tableau, int cell) {
    TableauCell *cells = tableau->cells.items;
    while (cells[cell].leader != cell)
        cell = cells[cell].leader = cells[cells[cell].leader].leader;
    return cell;
}

/* The leader of the cell that the formula is; or NULL. */
static TableauCell *class_of(Tableau *tableau, const Expr *formula) {
    int cell = formula_as_cell(formula);
    return cell < 0 ? NULL : &tableau->cells.items[tableau_leader(tableau, cell)];
}

static bool can_share_values(const Type *a, const Type *b) {
    return a->kind == b->kind || a->kind == TYPE_ANY || b->kind == TYPE_ANY ||
           (type_is_number(a->kind) && type_is_number(b->kind));
}

static void unite(Tableau *tableau, const Expr *a, const Expr *b) {
    TableauCell *x = class_of(tableau, a), *y = class_of(tableau, b);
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

static void note_constraints(Tableau *tableau, int from) {
    for (int i = from; i < tableau->constraints.count; i++) {
        const Constraint *constraint = tableau->constraints.items[i];
        LIST_FOREACH (cell, constraint->cells)
            tableau->cells.items[tableau_leader(tableau, *cell)].is_bound = true;
        if (constraint_equates(constraint))
            unite(tableau, constraint->claim.expr->args.items[0],
                  constraint->claim.expr->args.items[1]);
    }
}

static bool is_null(const TableauCell *class) {
    return class && class->fixed && value_is_null(*class->fixed);
}

static bool must_match(Tableau *tableau, const Expr *a, const Expr *b) {
    const TableauCell *x = class_of(tableau, a), *y = class_of(tableau, b);
    return x && y && !is_null(x) &&
           (x == y ||
            (x->fixed && y->fixed && value_compare(*x->fixed, *y->fixed, COLLATION_BINARY) == 0));
}

static bool columns_match(Tableau *tableau, const TableauRow *a, IntList in_a, const TableauRow *b,
                          IntList in_b) {
    for (int i = 0; i < in_a.count; i++)
        if (!must_match(tableau, a->record[in_a.items[i]], b->record[in_b.items[i]]))
            return false;
    return in_a.count > 0;
}

/* False if no row shared a key with an earlier one. */
static bool merge_rows(Tableau *tableau) {
    bool merged = false;
    LIST_FOREACH (row, tableau->rows) {
        for (TableauRow *earlier = tableau->rows.items; earlier < row && !row->is_merged;
             earlier++) {
            if (earlier->table != row->table || earlier->is_merged ||
                !LIST_ANY(key, row->table->keys,
                          columns_match(tableau, row, key->columns, earlier, key->columns)))
                continue;
            for (int i = 0; i < row->table->columns.count; i++)
                if (!row->table->columns.items[i].generated)
                    unite(tableau, earlier->record[i], row->record[i]);
            merged = row->is_merged = true;
        }
    }
    return merged;
}

static bool is_free(Tableau *tableau, const Expr *formula) {
    const TableauCell *class = class_of(tableau, formula);
    return class && !class->is_bound;
}

static bool is_in_a_key(const Table *table, IntList columns) {
    return LIST_ANY(key, table->keys, LIST_ANY(column, columns, LIST_HAS(key->columns, *column)));
}

/* Leaves a reference NULL if nothing asks for more. False if something does. */
static bool leave_null(Tableau *tableau, const TableauRow *row, const ForeignKey *key) {
    static const Value NO_VALUE = {0};
    bool is_null_now = false;
    bool even_if_read = row->depth > 0 || tableau_chance(tableau, tableau->bias.padding_percent);
    LIST_FOREACH (index, key->columns) {
        const Column *column = &row->table->columns.items[*index];
        TableauCell *class = class_of(tableau, row->record[*index]);
        if (class && !class->is_bound && !column->not_null && (!column->queried || even_if_read))
            class->fixed = &NO_VALUE;
        is_null_now |= is_null(class);
    }
    return is_null_now;
}

static void give_parent(Tableau *tableau, TableauRow row, const ForeignKey *key) {
    if (leave_null(tableau, &row, key) ||
        LIST_ANY(parent, tableau->rows,
                 parent->table == key->parent &&
                     columns_match(tableau, &row, key->columns, parent, key->parent_columns)))
        return;
    bool takes_any = LIST_ALL(column, key->columns,
                              is_free(tableau, row.record[*column]) &&
                                  (row.depth > 0 || !row.table->columns.items[*column].queried)) &&
                     !is_in_a_key(row.table, key->columns);
    const TableauRow *parent = takes_any || row.depth >= DEEPEST_PARENT || tableau_is_large(tableau)
                                   ? LIST_FIND(each, tableau->rows, each->table == key->parent)
                                   : NULL;
    Expr **record = parent ? parent->record : tableau_add_row(tableau, key->parent, NULL);
    if (!parent)
        tableau->rows.items[tableau->rows.count - 1].depth = row.depth + 1;
    for (int i = 0; i < key->columns.count; i++)
        unite(tableau, row.record[key->columns.items[i]], record[key->parent_columns.items[i]]);
}

static void apply_rules(Tableau *tableau, TableauRow row) {
    int known = tableau->constraints.count;
    LIST_FOREACH (check, row.table->checks)
        tableau_constrain(tableau, formula_on_row(tableau, &row, *check), TRUTH_TRUE | TRUTH_NULL);
    note_constraints(tableau, known);
    LIST_FOREACH (key, row.table->keys) {
        LIST_FOREACH (column, key->columns) {
            TableauCell *class = class_of(tableau, row.record[*column]);
            if (class)
                class->is_key = true;
        }
    }
    LIST_FOREACH (key, row.table->foreign_keys)
        give_parent(tableau, row, key);
}

static void keep_apart(Tableau *tableau, const TableauRow *a, const TableauRow *b, const Key *key) {
    ExprList alike = {0};
    LIST_FOREACH (part, key->parts)
        LIST_PUSH(tableau->arena, &alike,
                  formula_compare(tableau, key->nulls_collide ? COMPARE_SAME : COMPARE_EQUAL,
                                  formula_on_row(tableau, a, *part),
                                  formula_on_row(tableau, b, *part), expr_collation(*part)));
    for (int i = 0; key->condition && i < 2; i++)
        LIST_PUSH(tableau->arena, &alike, formula_on_row(tableau, i == 0 ? a : b, key->condition));
    tableau_constrain(tableau, formula_apply(tableau, &(Expr){EXPR_AND}, alike),
                      TRUTH_FALSE | TRUTH_NULL);
}

/* A row that is only referred to needs none of this: if it collides, the other takes its place. */
static void keep_keys_apart(Tableau *tableau, const Table *table) {
    LIST(const TableauRow *) rows = {0};
    LIST_FOREACH (row, tableau->rows)
        if (row->table == table && row->scan && !row->is_merged)
            LIST_PUSH(tableau->arena, &rows, row);
    for (int a = 0; a < MIN(rows.count, MOST_ROWS_KEPT_APART); a++)
        for (int b = 0; b < a; b++)
            LIST_FOREACH (key, table->keys)
                keep_apart(tableau, rows.items[a], rows.items[b], key);
}

void tableau_apply_schema(Tableau *tableau) {
    note_constraints(tableau, 0);
    while (merge_rows(tableau))
        continue;
    for (int i = 0; i < tableau->rows.count; i++)
        if (!tableau->rows.items[i].is_merged)
            apply_rules(tableau, tableau->rows.items[i]);
    while (merge_rows(tableau))
        continue;
    LIST_FOREACH (table, tableau->domains->schema->used)
        keep_keys_apart(tableau, *table);
}

bool tableau_fill(Tableau *tableau, Arena *arena) {
    Database *database = &tableau->database;
    LIST_FOREACH (row, tableau->rows) {
        const Table *table = row->table;
        if (row->is_merged)
            continue;
        int index = database_rows(database, table).count;
        Value *values = database_add_row(arena, database, table);
        for (int i = 0; i < table->columns.count; i++)
            if (row->record[i]->kind == EXPR_COLUMN)
                values[i] = value_copy(arena, tableau->values[row->record[i]->column]);
        if (!row_complete(tableau->evaluator, arena, database, table, values))
            return false;
        if (row_collides(tableau->evaluator, arena, database, table, values, index))
            database_remove_row(database, table, index);
    }
    return database_complete(tableau->evaluator, arena, database);
}
