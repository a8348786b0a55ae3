/* Removing rows: in runs, one by one, by merging one into another, and in pairs. */
#include "reason/datagen/shrink.h"

#include "base/reduce.h"
#include "sql/evaluator/validity.h"

/* Merging and pairs cost the square of the rows, and so are for small databases. */
enum { SMALL = 16 };

/* Identifying rows pays where they are spread over many tables, with a few in each. */
enum { FEW_IN_ALL = 6, FEW_IN_A_TABLE = 4 };

typedef struct {
    const Shrinker *shrinker;
    Arena *arena;
    Arena *scratch;
    Database best;
    const Table *table; /* whose runs are being removed */
} Shrinking;

bool shrinker_try(const Shrinker *shrinker, Arena *arena, Arena *scratch, Database *trial,
                  Database *best) {
    bool better = !deadline_passed(shrinker->deadline) &&
                  database_complete(shrinker->evaluator, scratch, trial) &&
                  shrinker->shows(scratch, trial, shrinker->context);
    if (better)
        *best = database_copy(arena, trial);
    arena_clear(scratch);
    return better;
}

typedef enum { ORPHANS_GO, ORPHANS_FORGET, ORPHANS_MOVE } OrphanRule;

typedef struct {
    OrphanRule rule;
    int heir; /* with ORPHANS_MOVE: the row that they refer to instead */
} Orphans;

/* False if the row cannot be kept. */
static bool fix_orphan(Shrinking *shrinking, const Database *trial, const Table *table, Value *row,
                       const ForeignKey *key, Orphans orphans) {
    RowList parents = database_rows(trial, key->parent);
    if (orphans.rule == ORPHANS_GO || (orphans.rule == ORPHANS_MOVE && parents.count == 0))
        return false;
    for (int i = 0; i < key->columns.count; i++) {
        const Column *column = &table->columns.items[key->columns.items[i]];
        Value value =
            orphans.rule == ORPHANS_MOVE
                ? parents.items[orphans.heir % parents.count][key->parent_columns.items[i]]
                : value_null();
        if ((value_is_null(value) && column->not_null) ||
            !type_adopt(shrinking->scratch, &column->type, value, &row[key->columns.items[i]]))
            return false;
    }
    return row_parent(shrinking->shrinker->evaluator, shrinking->scratch, trial, table, row, key) !=
           PARENT_MISSING;
}

/* Deals with the rows whose parent is gone. False if there were none. */
static bool settle_orphans(Shrinking *shrinking, Database *trial, Orphans orphans) {
    bool found = false;
    LIST_FOREACH (table, trial->schema->used) {
        LIST_FOREACH (key, (*table)->foreign_keys) {
            for (int r = database_rows(trial, *table).count - 1; r >= 0; r--) {
                Value *row = database_rows(trial, *table).items[r];
                if (row_parent(shrinking->shrinker->evaluator, shrinking->scratch, trial, *table,
                               row, key) != PARENT_MISSING)
                    continue;
                found = true;
                if (!fix_orphan(shrinking, trial, *table, row, key, orphans))
                    database_remove_row(trial, *table, r);
            }
        }
    }
    return found;
}

static bool try_trial(Shrinking *shrinking, Database *trial) {
    return shrinker_try(shrinking->shrinker, shrinking->arena, shrinking->scratch, trial,
                        &shrinking->best);
}

static bool try_removing(Shrinking *shrinking, const Table *table, int first, int count) {
    int heirs = MIN(database_rows(&shrinking->best, table).count - count, SMALL);
    for (int way = 0; way < ORPHANS_MOVE + heirs; way++) {
        Database trial = database_clone(shrinking->scratch, &shrinking->best);
        for (int i = 0; i < count; i++)
            database_remove_row(&trial, table, first);
        bool had_orphans = settle_orphans(shrinking, &trial,
                                          (Orphans){MIN(way, ORPHANS_MOVE), way - ORPHANS_MOVE});
        while (had_orphans && settle_orphans(shrinking, &trial, (Orphans){ORPHANS_GO}))
            continue;
        if (try_trial(shrinking, &trial))
            return true;
        if (!had_orphans)
            break;
    }
    return false;
}

static int remove_run(void *context, int first, int count) {
    Shrinking *shrinking = context;
    if (deadline_passed(shrinking->shrinker->deadline))
        return REDUCE_STOP;
    try_removing(shrinking, shrinking->table, first, count);
    return database_rows(&shrinking->best, shrinking->table).count;
}

static bool remove_runs(Shrinking *shrinking, const Table *table) {
    int count = database_rows(&shrinking->best, table).count;
    shrinking->table = table;
    return reduce_list(count, count, remove_run, shrinking);
}

typedef struct {
    const Table *table;
    int index;
} RowRef;

/* One row may be needed only for a value that another could hold as well. */
static bool try_inheriting(Shrinking *shrinking, RowRef gone, RowRef heir) {
    const Table *table = gone.table;
    for (int column = 0; column < table->columns.count; column++) {
        RowList rows = database_rows(&shrinking->best, table);
        Value value = rows.items[gone.index][column];
        if (!table->columns.items[column].queried ||
            value_identical(value, rows.items[heir.index][column]))
            continue;
        Database trial = database_clone(shrinking->scratch, &shrinking->best);
        database_rows(&trial, table).items[heir.index][column] = value;
        database_remove_row(&trial, table, gone.index);
        settle_orphans(shrinking, &trial,
                       (Orphans){ORPHANS_MOVE, heir.index - (heir.index > gone.index)});
        if (try_trial(shrinking, &trial))
            return true;
    }
    return false;
}

static bool remove_in_pairs(Shrinking *shrinking) {
    RowRef rows[SMALL];
    int count = 0;
    LIST_FOREACH (table, shrinking->best.schema->used)
        for (int i = 0; *table != shrinking->best.schema->parameters &&
                        i < database_rows(&shrinking->best, *table).count;
             i++)
            rows[count++] = (RowRef){*table, i};
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < count; b++) {
            if (a != b && rows[a].table == rows[b].table &&
                try_inheriting(shrinking, rows[a], rows[b]))
                return true;
            if (a <= b)
                continue;
            Database trial = database_clone(shrinking->scratch, &shrinking->best);
            database_remove_row(&trial, rows[a].table, rows[a].index);
            database_remove_row(&trial, rows[b].table, rows[b].index);
            if (try_trial(shrinking, &trial))
                return true;
        }
    }
    return false;
}

static void rename_in_family(Shrinking *shrinking, Database *trial, ColumnRef cell, Value from,
                             Value to) {
    const Domains *domains = shrinking->shrinker->domains;
    int family = domains->family_of[cell.table->slot][cell.column];
    if (family < 0 || value_is_null(from) || value_is_null(to))
        return;
    LIST_FOREACH (member, domains->families.items[family].members)
        LIST_FOREACH (row, trial->tables[member->table->slot])
            if (value_identical((*row)[member->column], from))
                type_adopt(shrinking->scratch, &column_at(*member)->type, to,
                           &(*row)[member->column]);
}

/* Removes the rows that repeat an earlier one, or its key. */
static void remove_repeats(Shrinking *shrinking, Database *trial, const Table *table) {
    for (int r = database_rows(trial, table).count - 1; r > 0; r--) {
        Value **rows = database_rows(trial, table).items;
        if (ARRAY_ANY(row, rows, r,
                      result_compare_rows(*row, rows[r], table->columns.count) == 0) ||
            row_collides(shrinking->shrinker->evaluator, shrinking->scratch, trial, table, rows[r],
                         r))
            database_remove_row(trial, table, r);
    }
}

/* Renames one row's values to another's everywhere, so that what joined either joins the one. */
static bool try_identifying(Shrinking *shrinking, const Table *table, int gone, int heir) {
    Value **rows = database_rows(&shrinking->best, table).items;
    Database trial = database_clone(shrinking->scratch, &shrinking->best);
    database_remove_row(&trial, table, gone);
    for (int column = 0; column < table->columns.count; column++)
        rename_in_family(shrinking, &trial, (ColumnRef){table, column}, rows[gone][column],
                         rows[heir][column]);
    LIST_FOREACH (each, trial.schema->used)
        remove_repeats(shrinking, &trial, *each);
    return try_trial(shrinking, &trial);
}

static bool identify_rows(Shrinking *shrinking) {
    LIST_FOREACH (table, shrinking->best.schema->used) {
        int count = database_rows(&shrinking->best, *table).count;
        for (int gone = 1; gone < count && count <= FEW_IN_A_TABLE; gone++)
            for (int heir = 0; heir < gone; heir++)
                if (try_identifying(shrinking, *table, gone, heir))
                    return true;
    }
    return false;
}

Database shrink_rows(const Shrinker *shrinker, Arena *arena, const Database *database) {
    g_autoptr(Arena) drafts = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Shrinking shrinking = {shrinker, drafts, scratch, *database};
    for (bool progress = true; progress && !deadline_passed(shrinker->deadline);) {
        progress = false;
        LIST_FOREACH (table, database->schema->used)
            if (*table != database->schema->parameters)
                progress = remove_runs(&shrinking, *table) || progress;
        int size = database_size(&shrinking.best);
        progress = progress || (size > FEW_IN_ALL && identify_rows(&shrinking)) ||
                   (size <= SMALL && remove_in_pairs(&shrinking));
    }
    return database_copy(arena, &shrinking.best);
}
