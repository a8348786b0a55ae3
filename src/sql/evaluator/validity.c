#include "sql/evaluator/validity.h"

static bool value_fits(const Column *column, Value value) {
    if (value_is_null(value))
        return !column->not_null;
    /* MySQL reads a zero in such a column as a request for the next number. */
    if (column->definition->syntax.numbers_itself && value.integer == 0)
        return false;
    return type_admits(&column->type, value);
}

static bool meets_checks(Evaluator *evaluator, Arena *arena, const Database *database,
                         const Table *table, const Value *row) {
    LIST_FOREACH (check, table->checks) {
        Value verdict = {0};
        if (eval_on_row(evaluator, arena, database, table, row, *check, &verdict) != EVAL_DONE ||
            !(value_is_null(verdict) || value_is_true(verdict)))
            return false;
    }
    return true;
}

bool row_complete(Evaluator *evaluator, Arena *arena, const Database *database, const Table *table,
                  Value *row) {
    for (int i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (column->generated && eval_on_row(evaluator, arena, database, table, row,
                                             column->generated, &row[i]) != EVAL_DONE)
            return false;
        if (column_matters(column) && !value_fits(column, row[i]))
            return false;
        /* Not every client can send these. */
        if (table == database->schema->parameters && value_is_outsize(row[i]))
            return false;
    }
    /* A literal in a CHECK was read in the time zone in which the schema was made. */
    Database as_made = *database;
    as_made.settings.time_zone = settings_usual(database->schema->settings).time_zone;
    return meets_checks(evaluator, arena, database, table, row) &&
           (as_made.settings.time_zone == database->settings.time_zone ||
            meets_checks(evaluator, arena, &as_made, table, row));
}

/* A key that cannot be computed counts as a collision, so the row is not used. */
static bool share_key(Evaluator *evaluator, Arena *arena, const Database *database,
                      const Table *table, const Key *key, const Value *a, const Value *b) {
    Value x = {0};
    Value y = {0};
    for (int i = key->condition ? -1 : 0; i < key->parts.count; i++) {
        const Expr *part = i < 0 ? key->condition : key->parts.items[i];
        if (eval_on_row(evaluator, arena, database, table, a, part, &x) != EVAL_DONE ||
            eval_on_row(evaluator, arena, database, table, b, part, &y) != EVAL_DONE)
            return true;
        if (i < 0
                ? !value_is_true(x) || !value_is_true(y)
                : value_compare(
                      x, y, evaluator_collation(evaluator, database, expr_collation(part))) != 0 ||
                      (value_is_null(x) && !key->nulls_collide))
            return false;
    }
    return true;
}

/* The quick way to tell most keys apart, which a tall table needs. */
static bool differ_in_an_integer(IntList columns, const Value *a, const Value *b) {
    return LIST_ANY(i, columns,
                    a[*i].kind == VALUE_INTEGER && b[*i].kind == VALUE_INTEGER &&
                        a[*i].integer != b[*i].integer);
}

bool row_collides(Evaluator *evaluator, Arena *arena, const Database *database, const Table *table,
                  const Value *row, int count) {
    RowList rows = database_rows(database, table);
    LIST_FOREACH (key, table->keys)
        for (int i = 0; i < count; i++)
            if (!differ_in_an_integer(key->columns, row, rows.items[i]) &&
                share_key(evaluator, arena, database, table, key, row, rows.items[i]))
                return true;
    return false;
}

int row_parent(Evaluator *evaluator, Arena *arena, const Database *database, const Table *table,
               const Value *row, const ForeignKey *key) {
    int count = key->values.count;
    Value *values = ARENA_ARRAY(arena, Value, count);
    int nulls = 0;
    for (int i = 0; i < count; i++) {
        if (eval_on_row(evaluator, arena, database, table, row, key->values.items[i], &values[i]) !=
            EVAL_DONE)
            return PARENT_MISSING;
        nulls += value_is_null(values[i]);
    }
    if (nulls > 0)
        return key->match_full && nulls < count ? PARENT_MISSING : PARENT_NOT_NEEDED;
    RowList parents = database_rows(database, key->parent);
    for (int parent = 0; parent < parents.count; parent++) {
        bool matches = true;
        for (int i = 0; matches && i < count; i++) {
            int column = key->parent_columns.items[i];
            Collation collation = expr_collation(key->parent->row->columns.items[column]);
            matches = value_compare(values[i], parents.items[parent][column],
                                    evaluator_collation(evaluator, database, collation)) == 0;
        }
        if (matches)
            return parent;
    }
    return PARENT_MISSING;
}

bool database_complete(Evaluator *evaluator, Arena *arena, Database *database) {
    const Schema *schema = database->schema;
    LIST_FOREACH (table, schema->used) {
        RowList rows = database_rows(database, *table);
        if (*table == schema->parameters && rows.count != 1)
            return false;
        for (int i = 0; i < rows.count; i++)
            if (!row_complete(evaluator, arena, database, *table, rows.items[i]) ||
                row_collides(evaluator, arena, database, *table, rows.items[i], i))
                return false;
    }
    LIST_FOREACH (table, schema->used)
        LIST_FOREACH (key, (*table)->foreign_keys)
            LIST_FOREACH (row, database->tables[(*table)->slot])
                if (row_parent(evaluator, arena, database, *table, *row, key) == PARENT_MISSING)
                    return false;
    return true;
}
