/* Trading the values that a search happened on for ones that read well: 1, 2, 'Ann'. */
#include "search/shrink.h"

#include <stdlib.h>

enum { MOST_VALUES = 40, SAMPLES_TRIED = 3 };

typedef struct {
    const Shrinker *shrinker;
    Arena *arena;
    Arena *scratch;
    Database best;
    const Family *family;
} Polishing;

static bool sample_for(Polishing *polishing, int n, Value *sample) {
    static const char *const NAMES[] = {"Ann", "Bob", "Cem", "Dee", "Eva",
                                        "Fay", "Gus", "Hal", "Ida", "Jon"};
    /* Where text and numbers meet in one family, numbers serve both. */
    const Column *column = column_at(polishing->family->members.items[0]);
    LIST_FOREACH (member, polishing->family->members)
        if (column_at(*member)->type.kind != TYPE_TEXT && column->type.kind == TYPE_TEXT)
            column = column_at(*member);
    if (column->type.kind == TYPE_TEXT && strcasestr(column->name, "name") &&
        n < (int)G_N_ELEMENTS(NAMES) && type_admits(&column->type, value_text(NAMES[n]))) {
        *sample = value_text(NAMES[n]);
        return true;
    }
    return type_sample(polishing->arena, &column->type, n, sample);
}

static int compare_values(const void *a, const void *b) {
    return value_compare(*(const Value *)a, *(const Value *)b, COLLATION_BINARY);
}

/* Whether a cell holds the value, in the spelling of its own type. */
static bool holds(Polishing *polishing, ColumnRef member, Value cell, Value value) {
    Value adopted = {0};
    return !value_is_null(cell) &&
           type_adopt(polishing->arena, &column_at(member)->type, value, &adopted) &&
           compare_values(&cell, &adopted) == 0;
}

/* The family's values, ascending and each once. */
static ValueList values_in_use(Polishing *polishing) {
    ValueList values = {0};
    LIST_FOREACH (member, polishing->family->members) {
        LIST_FOREACH (row, polishing->best.tables[member->table->slot]) {
            Value cell = (*row)[member->column];
            bool known = value_is_null(cell);
            LIST_FOREACH (value, values)
                known = known || holds(polishing, *member, cell, *value);
            if (!known)
                LIST_PUSH(polishing->arena, &values, cell);
        }
    }
    if (values.count > 1)
        qsort(values.items, (size_t)values.count, sizeof(Value), compare_values);
    return values;
}

static bool try_trial(Polishing *polishing, Database *trial) {
    return shrinker_try(polishing->shrinker, polishing->arena, polishing->scratch, trial,
                        &polishing->best);
}

/* Replaces each old value with its new one throughout the family, so that what matched still does.
 */
static bool try_renaming(Polishing *polishing, const Value *from, const Value *to, int count) {
    Database trial = database_clone(polishing->scratch, &polishing->best);
    LIST_FOREACH (member, polishing->family->members) {
        LIST_FOREACH (row, trial.tables[member->table->slot]) {
            Value *cell = &(*row)[member->column];
            int i = 0;
            while (i < count && !holds(polishing, *member, *cell, from[i]))
                i++;
            if (i < count &&
                !type_adopt(polishing->scratch, &column_at(*member)->type, to[i], cell))
                return false;
        }
    }
    return try_trial(polishing, &trial);
}

static bool is_in(ValueList values, Value wanted) {
    LIST_FOREACH (value, values)
        if (compare_values(value, &wanted) == 0)
            return true;
    return false;
}

static void rename_values(Polishing *polishing) {
    ValueList values = values_in_use(polishing);
    ValueList samples = {0};
    Value sample = {0};
    while (samples.count < values.count + SAMPLES_TRIED &&
           sample_for(polishing, samples.count, &sample))
        LIST_PUSH(polishing->arena, &samples, sample);
    if (samples.count >= values.count &&
        try_renaming(polishing, values.items, samples.items, values.count))
        return;
    for (int i = 0; i < MIN(values.count, MOST_VALUES); i++) {
        int tried = 0;
        for (int n = 0; n < samples.count && tried < SAMPLES_TRIED; n++) {
            if (compare_values(&values.items[i], &samples.items[n]) == 0)
                break;
            if (is_in(values, samples.items[n]))
                continue;
            tried++;
            if (try_renaming(polishing, &values.items[i], &samples.items[n], 1))
                values.items[i] = samples.items[n];
            if (is_in(values, samples.items[n]))
                break;
        }
    }
}

static bool is_sample(Polishing *polishing, ColumnRef member, Value cell) {
    Value sample = {0};
    for (int n = 0; n < MOST_VALUES && sample_for(polishing, n, &sample); n++)
        if (holds(polishing, member, cell, sample))
            return true;
    return false;
}

static bool is_in_rows(Polishing *polishing, ColumnRef member, Value value, int count) {
    for (int i = 0; i < count; i++)
        if (holds(polishing, member,
                  database_rows(&polishing->best, member.table).items[i][member.column], value))
            return true;
    return false;
}

static bool try_cell(Polishing *polishing, ColumnRef member, int row, Value value) {
    Database trial = database_clone(polishing->scratch, &polishing->best);
    return type_adopt(polishing->scratch, &column_at(member)->type, value,
                      &database_rows(&trial, member.table).items[row][member.column]) &&
           try_trial(polishing, &trial);
}

/* A NULL, an odd value or a repeat that remains after this is one that matters. */
static void normalise_cell(Polishing *polishing, ColumnRef member, int row) {
    RowList rows = database_rows(&polishing->best, member.table);
    Value cell = rows.items[row][member.column];
    bool is_plain = is_sample(polishing, member, cell);
    if (is_plain && !is_in_rows(polishing, member, cell, row))
        return;
    Value sample = {0};
    int unused = 0;
    while (sample_for(polishing, unused, &sample) &&
           is_in_rows(polishing, member, sample, rows.count))
        unused++;
    if ((sample_for(polishing, unused, &sample) && try_cell(polishing, member, row, sample)) ||
        is_plain)
        return;
    for (int n = 0; n < SAMPLES_TRIED && sample_for(polishing, n, &sample); n++)
        if (n != unused && try_cell(polishing, member, row, sample))
            return;
}

static int compare_rows(const void *a, const void *b, void *context) {
    const Table *table = context;
    const Value *x = *(Value *const *)a;
    const Value *y = *(Value *const *)b;
    LIST_FOREACH (column, table->primary_key)
        if (compare_values(&x[*column], &y[*column]) != 0)
            return compare_values(&x[*column], &y[*column]);
    return result_compare_rows(x, y, table->columns.count);
}

static void sort_rows(Polishing *polishing) {
    Database trial = database_clone(polishing->scratch, &polishing->best);
    LIST_FOREACH (table, trial.schema->used) {
        RowList rows = database_rows(&trial, *table);
        if (rows.count > 1)
            qsort_r((void *)rows.items, (size_t)rows.count, sizeof(Value *), compare_rows, *table);
    }
    try_trial(polishing, &trial);
}

Database shrink_values(const Shrinker *shrinker, Arena *arena, const Database *database) {
    g_autoptr(Arena) drafts = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Polishing polishing = {shrinker, drafts, scratch, *database};
    LIST_FOREACH (family, shrinker->domains->families) {
        polishing.family = family;
        rename_values(&polishing);
        LIST_FOREACH (member, family->members)
            for (int row = 0; column_at(*member)->queried && !column_at(*member)->generated &&
                              row < MIN(database_rows(database, member->table).count, MOST_VALUES);
                 row++)
                normalise_cell(&polishing, *member, row);
    }
    sort_rows(&polishing);
    return database_copy(arena, &polishing.best);
}
