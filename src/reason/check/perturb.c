#include "reason/check/perturb.h"

#include "sql/evaluator/validity.h"

enum {
    FEWEST_COPIES = 8,     /* enough for statistics to call a value common */
    MOST_COPIES = 48,      /* few enough for the evaluator to join */
    FIRST_FRESH_KEY = 100, /* above the keys that are drawn */
};

typedef struct {
    Evaluator *evaluator;
    Arena *arena;
    Random *random;
    Database *database;
    const Table *table;
    RowList *rows; /* of that table; there are some */
} Perturber;

static void shuffle(Random *random, RowList rows) {
    for (int i = rows.count - 1; i > 0; i--) {
        int other = random_below(random, i + 1);
        Value *row = rows.items[i];
        rows.items[i] = rows.items[other];
        rows.items[other] = row;
    }
}

static Value *pick_row(const Perturber *perturber) {
    return perturber->rows->items[random_below(perturber->random, perturber->rows->count)];
}

static Value extreme_integer(Random *random, const Type *type, Value now) {
    /* Where engines change how they store a number, or a double stops being exact. */
    static const int BITS[] = {7, 8, 15, 16, 23, 31, 32, 47, 53};
    int way = random_below(random, 6);
    if (way < 2)
        return value_integer(way == 0 ? type->lowest : type->highest);
    if (way < 4)
        return value_integer(now.kind == VALUE_INTEGER && now.integer > 0 ? -now.integer : -1);
    int64_t edge = INT64_C(1) << BITS[random_below(random, G_N_ELEMENTS(BITS))];
    return value_integer((way == 4 ? edge : -edge) + random_between(random, -1, 1));
}

static void make_extreme(const Perturber *perturber) {
    Value *row = pick_row(perturber);
    for (int i = 0; i < perturber->table->columns.count; i++) {
        const Column *column = &perturber->table->columns.items[i];
        if (!column->queried || !random_percent(perturber->random, 50))
            continue;
        if (column->type.kind == TYPE_TEXT && random_percent(perturber->random, 30))
            type_adopt(perturber->arena, &column->type, value_text(""), &row[i]);
        else if (type_is_number(column->type.kind) || column->type.kind == TYPE_ANY)
            type_adopt(perturber->arena, &column->type,
                       extreme_integer(perturber->random, &column->type, row[i]), &row[i]);
    }
}

static void renew_keys(const Perturber *perturber, Value *row, int number) {
    LIST_FOREACH (key, perturber->table->keys) {
        if (key->columns.count == 0)
            continue;
        int last = key->columns.items[key->columns.count - 1];
        if (!value_is_null(row[last]))
            type_sample(perturber->arena, &perturber->table->columns.items[last].type,
                        FIRST_FRESH_KEY + number, &row[last]);
    }
}

static void repeat_row(const Perturber *perturber) {
    const Table *table = perturber->table;
    size_t size = sizeof(Value) * (size_t)table->columns.count;
    Value *original = arena_copy(perturber->arena, pick_row(perturber), size);
    /* NULL is the one value that a unique index can hold many times. */
    int blank = random_below(perturber->random, 2 * table->columns.count);
    if (blank < table->columns.count && !table->columns.items[blank].not_null)
        original[blank] = value_null();
    for (int left = random_between(perturber->random, FEWEST_COPIES, MOST_COPIES); left > 0;
         left--) {
        int index = perturber->rows->count;
        Value *row =
            memcpy(database_add_row(perturber->arena, perturber->database, table), original, size);
        renew_keys(perturber, row, index);
        if (!row_complete(perturber->evaluator, perturber->arena, perturber->database, table,
                          row) ||
            row_collides(perturber->evaluator, perturber->arena, perturber->database, table, row,
                         index))
            database_remove_row(perturber->database, table, index);
    }
}

static const Table *pick_table(Random *random, const Database *database) {
    const Table *picked = NULL;
    int seen = 0;
    LIST_FOREACH (table, database->schema->used)
        if (*table != database->schema->parameters && database_rows(database, *table).count > 0 &&
            random_below(random, ++seen) == 0)
            picked = *table;
    return picked;
}

bool perturb_database(Perturbation perturbation, const CheckedQuery *checked, Arena *arena,
                      Random *random, Database *database) {
    const Table *table = pick_table(random, database);
    if (!table)
        return true;
    Perturber perturber = {checked->evaluator, arena, random,
                           database,           table, &database->tables[table->slot]};
    switch (perturbation) {
    case PERTURB_SHUFFLE:
        LIST_FOREACH (each, database->schema->used)
            shuffle(random, database_rows(database, *each));
        return true;
    case PERTURB_EMPTY:
        perturber.rows->count = 0;
        break;
    case PERTURB_EXTREMES:
        make_extreme(&perturber);
        break;
    case PERTURB_REPEATS:
        repeat_row(&perturber);
        break;
    }
    return database_complete(checked->evaluator, arena, database);
}
