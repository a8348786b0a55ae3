/* Trading the values that a search happened on for ones that read well: 1, 2, 'Ann'. */
#include "reason/datagen/shrink.h"

enum {
    MOST_VALUES = 40,  /* of a column; nobody reads further, and each try runs the queries */
    SAMPLES_TRIED = 3, /* for each value; if these fail, the value itself matters */
};

typedef struct {
    const Shrinker *shrinker;
    Arena *arena;
    Arena *scratch;
    Database best;
    const Family *family;
} Simplifier;

static bool sample_for(Simplifier *simplifier, int n, Value *sample) {
    static const char *const NAMES[] = {"Ann", "Bob", "Cem", "Dee", "Eva",
                                        "Fay", "Gus", "Hal", "Ida", "Jon"};
    /* Where text and numbers meet in one family, numbers serve both. */
    const Column *column = column_at(simplifier->family->members.items[0]);
    LIST_FOREACH (member, simplifier->family->members)
        if (column_at(*member)->type.kind != TYPE_TEXT && column->type.kind == TYPE_TEXT)
            column = column_at(*member);
    if (column->type.kind == TYPE_TEXT && strcasestr(column->name, "name") &&
        n < (int)G_N_ELEMENTS(NAMES) && type_admits(&column->type, value_text(NAMES[n]))) {
        *sample = value_text(NAMES[n]);
        return true;
    }
    return type_sample(simplifier->arena, &column->type, n, sample);
}

static int compare_values(const void *a, const void *b) {
    return value_compare(*(const Value *)a, *(const Value *)b, COLLATION_BINARY);
}

/* Whether a cell holds the value, in the spelling of its own type. */
static bool holds(Simplifier *simplifier, ColumnRef member, Value cell, Value value) {
    Value adopted = {0};
    return !value_is_null(cell) &&
           type_adopt(simplifier->arena, &column_at(member)->type, value, &adopted) &&
           compare_values(&cell, &adopted) == 0;
}

/* The family's values, ascending and each once. */
static ValueList values_in_use(Simplifier *simplifier) {
    ValueList values = {0};
    LIST_FOREACH (member, simplifier->family->members) {
        LIST_FOREACH (row, simplifier->best.tables[member->table->slot]) {
            Value cell = (*row)[member->column];
            if (!value_is_null(cell) &&
                !LIST_ANY(value, values, holds(simplifier, *member, cell, *value)))
                LIST_PUSH(simplifier->arena, &values, cell);
        }
    }
    LIST_SORT(values, compare_values);
    return values;
}

static bool try_trial(Simplifier *simplifier, Database *trial) {
    return shrinker_try(simplifier->shrinker, simplifier->arena, simplifier->scratch, trial,
                        &simplifier->best);
}

/* Replaces each value throughout the family, so that what matched still does. */
static bool try_renaming(Simplifier *simplifier, const Value *from, const Value *to, int count) {
    Database trial = database_clone(simplifier->scratch, &simplifier->best);
    LIST_FOREACH (member, simplifier->family->members) {
        LIST_FOREACH (row, trial.tables[member->table->slot]) {
            Value *cell = &(*row)[member->column];
            const Value *old =
                ARRAY_FIND(value, from, count, holds(simplifier, *member, *cell, *value));
            if (old &&
                !type_adopt(simplifier->scratch, &column_at(*member)->type, to[old - from], cell))
                return false;
        }
    }
    return try_trial(simplifier, &trial);
}

static bool is_in(ValueList values, Value wanted) {
    return LIST_ANY(value, values, compare_values(value, &wanted) == 0);
}

static void rename_values(Simplifier *simplifier) {
    ValueList values = values_in_use(simplifier);
    ValueList samples = {0};
    Value sample = {0};
    while (samples.count < values.count + SAMPLES_TRIED &&
           sample_for(simplifier, samples.count, &sample))
        LIST_PUSH(simplifier->arena, &samples, sample);
    if (samples.count >= values.count &&
        try_renaming(simplifier, values.items, samples.items, values.count))
        return;
    for (int i = 0; i < MIN(values.count, MOST_VALUES); i++) {
        int tried = 0;
        for (int n = 0; n < samples.count && tried < SAMPLES_TRIED; n++) {
            if (compare_values(&values.items[i], &samples.items[n]) == 0)
                break;
            if (is_in(values, samples.items[n]))
                continue;
            tried++;
            if (try_renaming(simplifier, &values.items[i], &samples.items[n], 1))
                values.items[i] = samples.items[n];
            if (is_in(values, samples.items[n]))
                break;
        }
    }
}

static bool is_sample(Simplifier *simplifier, ColumnRef member, Value cell) {
    Value sample = {0};
    for (int n = 0; n < MOST_VALUES && sample_for(simplifier, n, &sample); n++)
        if (holds(simplifier, member, cell, sample))
            return true;
    return false;
}

static bool is_in_rows(Simplifier *simplifier, ColumnRef member, Value value, int count) {
    Value **rows = database_rows(&simplifier->best, member.table).items;
    return ARRAY_ANY(row, rows, count, holds(simplifier, member, (*row)[member.column], value));
}

static bool try_cell(Simplifier *simplifier, ColumnRef member, int row, Value value) {
    Database trial = database_clone(simplifier->scratch, &simplifier->best);
    return type_adopt(simplifier->scratch, &column_at(member)->type, value,
                      &database_rows(&trial, member.table).items[row][member.column]) &&
           try_trial(simplifier, &trial);
}

/* A program seldom sends NULL, so any value of the rows or the query is better. */
static void fill_parameter(Simplifier *simplifier, ColumnRef parameter) {
    ValueList values = values_in_use(simplifier);
    LIST_APPEND(simplifier->arena, &values, simplifier->family->tiers[TIER_APT]);
    for (int i = 0; i < MIN(values.count, MOST_VALUES); i++)
        if (try_cell(simplifier, parameter, 0, values.items[i]))
            return;
}

/* A NULL, an odd value or a repeat that remains after this is one that matters. */
static void normalise_cell(Simplifier *simplifier, ColumnRef member, int row) {
    RowList rows = database_rows(&simplifier->best, member.table);
    Value cell = rows.items[row][member.column];
    bool is_plain = is_sample(simplifier, member, cell);
    if (is_plain && !is_in_rows(simplifier, member, cell, row))
        return;
    Value sample = {0};
    int unused = 0;
    while (sample_for(simplifier, unused, &sample) &&
           is_in_rows(simplifier, member, sample, rows.count))
        unused++;
    if ((sample_for(simplifier, unused, &sample) && try_cell(simplifier, member, row, sample)) ||
        is_plain)
        return;
    for (int n = 0; n < SAMPLES_TRIED && sample_for(simplifier, n, &sample); n++)
        if (n != unused && try_cell(simplifier, member, row, sample))
            return;
    if (value_is_null(cell) && member.table == simplifier->best.schema->parameters)
        fill_parameter(simplifier, member);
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

static void sort_rows(Simplifier *simplifier) {
    Database trial = database_clone(simplifier->scratch, &simplifier->best);
    LIST_FOREACH (table, trial.schema->used) {
        RowList rows = database_rows(&trial, *table);
        LIST_SORT_WITH(rows, compare_rows, *table);
    }
    try_trial(simplifier, &trial);
}

Database shrink_values(const Shrinker *shrinker, Arena *arena, const Database *database) {
    g_autoptr(Arena) drafts = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Simplifier simplifier = {shrinker, drafts, scratch, *database};
    LIST_FOREACH (family, shrinker->domains->families) {
        simplifier.family = family;
        rename_values(&simplifier);
        LIST_FOREACH (member, family->members)
            for (int row = 0; column_at(*member)->queried && !column_at(*member)->generated &&
                              row < MIN(database_rows(database, member->table).count, MOST_VALUES);
                 row++)
                normalise_cell(&simplifier, *member, row);
    }
    sort_rows(&simplifier);
    return database_copy(arena, &simplifier.best);
}
