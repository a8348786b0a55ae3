/* Removing rows: in runs, one by one, by merging one into another, and in pairs. */
#include "reason/datagen/shrink.h"

#include "base/reduce.h"
#include "sql/evaluator/validity.h"

/* Merging and pairs cost the square of the rows, and so are for small databases. */
enum { SMALL = 16 };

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

Database shrink_rows(const Shrinker *shrinker, Arena *arena, const Database *database) {
    g_autoptr(Arena) drafts = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Shrinking shrinking = {shrinker, drafts, scratch, *database};
    for (bool progress = true; progress && !deadline_passed(shrinker->deadline);) {
        progress = false;
        LIST_FOREACH (table, database->schema->used)
            if (*table != database->schema->parameters)
                progress = remove_runs(&shrinking, *table) || progress;
        progress =
            progress || (database_size(&shrinking.best) <= SMALL && remove_in_pairs(&shrinking));
    }
    return database_copy(arena, &shrinking.best);
}
