/*
 * A tall table seldom needs many kinds of rows, only many of some. So a row of a small database is
 * copied again and again. Some families of columns get new values in each copy: those that keep
 * the keys unique, and perhaps one more. Every row that shares such a value is copied along, so a
 * pupil's copy has copies of her marks, whether or not the schema declares that reference.
 */
#include "reason/datagen/tall.h"

#include "sql/evaluator/validity.h"

enum { MOST_COPIED = 40 /* rows at once */ };

typedef struct {
    const Table *table;
    const Value *row;
} RowRef;

typedef struct {
    const Domains *domains;
    Random *random;
    Arena *arena;
    Database *database;
    int *next_sample; /* by family */

    bool *renamed; /* by family */
    LIST(RowRef) copied;
} Heightener;

static int family_at(const Heightener *heightener, const Table *table, int column) {
    return heightener->domains->family_of[table->slot][column];
}

static bool is_renamed(const Heightener *heightener, const Table *table, int column) {
    int family = family_at(heightener, table, column);
    return family >= 0 && heightener->renamed[family];
}

static void rename_a_key_column(Heightener *heightener, const Table *table) {
    LIST_FOREACH (key, table->keys) {
        IntList columns = key->columns;
        if (columns.count > 0 && !LIST_ANY(column, columns, is_renamed(heightener, table, *column)))
            heightener->renamed[family_at(
                heightener, table,
                columns.items[random_below(heightener->random, columns.count)])] = true;
    }
}

static void add_copied(Heightener *heightener, RowRef ref) {
    if (!LIST_ANY(known, heightener->copied, known->row == ref.row)) {
        LIST_PUSH(heightener->arena, &heightener->copied, ref);
        rename_a_key_column(heightener, ref.table);
    }
}

/* Adds the rows of other tables that share a renamed value with this one, or with `peers` all. */
static void add_sharers(Heightener *heightener, RowRef ref, int column, bool peers) {
    const Family *family =
        &heightener->domains->families.items[family_at(heightener, ref.table, column)];
    LIST_FOREACH (member, family->members)
        LIST_FOREACH (row, heightener->database->tables[member->table->slot])
            if ((peers || member->table != ref.table) && heightener->copied.count < MOST_COPIED &&
                member->table != heightener->database->schema->parameters &&
                value_identical((*row)[member->column], ref.row[column]))
                add_copied(heightener, (RowRef){member->table, *row});
}

static void gather_copied(Heightener *heightener, bool peers) {
    for (int i = 0; i < heightener->copied.count; i++) {
        RowRef ref = heightener->copied.items[i];
        for (int column = 0; column < ref.table->columns.count; column++)
            if (is_renamed(heightener, ref.table, column) && !value_is_null(ref.row[column]))
                add_sharers(heightener, ref, column, peers);
    }
}

typedef struct {
    int family;
    Value old;
    Value new;
} Renaming;

typedef LIST(Renaming) RenamingList;

/* Within one copy, equal values of a family get the same new one. */
static void rename_cell(Heightener *heightener, RenamingList *renamings, int family,
                        const Type *type, Value *cell) {
    const Renaming *known =
        LIST_FIND(each, *renamings, each->family == family && value_identical(each->old, *cell));
    Value new = known ? known->new : value_null();
    if (!known) {
        type_sample(heightener->arena, type, heightener->next_sample[family]++, &new);
        LIST_PUSH(heightener->arena, renamings, (Renaming){family, *cell, new});
    }
    type_adopt(heightener->arena, type, new, cell);
}

/* Gives the copy of the first row. */
static Value *add_copy(Heightener *heightener) {
    RenamingList renamings = {0};
    Value *first = NULL;
    LIST_FOREACH (ref, heightener->copied) {
        Value *row = database_add_row(heightener->arena, heightener->database, ref->table);
        first = first ?: row;
        for (int column = 0; column < ref->table->columns.count; column++) {
            row[column] = ref->row[column];
            if (is_renamed(heightener, ref->table, column) && !value_is_null(row[column]))
                rename_cell(heightener, &renamings, family_at(heightener, ref->table, column),
                            &ref->table->columns.items[column].type, &row[column]);
        }
    }
    return first;
}

/* Near a number of rows that the queries single out, or else any, a small one as often as a large.
 */
static int draw_copies(const Heightener *heightener, int rows_so_far) {
    Random *random = heightener->random;
    IntList heights = heightener->domains->heights;
    IntList counts = heightener->domains->row_counts;
    IntList known = counts.count > 0 && random_percent(random, 50) ? counts : heights;
    if (known.count > 0 && random_percent(random, 60))
        return known.items[random_below(random, known.count)] + 1 -
               random_below(random, rows_so_far + 2);
    int size = random_percent(random, 90) ? 4 << random_below(random, 6) : TALLEST_TABLE;
    return 1 + random_below(random, size);
}

/* Another column of the same family, which can then link each copy to the one before; or -1. */
static int find_link(const Heightener *heightener, const Table *table, int column) {
    for (int other = 0; other < table->columns.count; other++)
        if (other != column &&
            family_at(heightener, table, other) == family_at(heightener, table, column))
            return other;
    return -1;
}

static void multiply(Heightener *heightener, ColumnRef cell) {
    Random *random = heightener->random;
    RowList rows = database_rows(heightener->database, cell.table);
    const Value *last = rows.items[random_below(random, rows.count)];
    int link = random_percent(random, 50) ? find_link(heightener, cell.table, cell.column) : -1;
    heightener->renamed = ARENA_ARRAY(heightener->arena, bool, heightener->domains->families.count);
    heightener->renamed[family_at(heightener, cell.table, cell.column)] =
        link >= 0 || random_percent(random, 50);
    heightener->copied.count = 0;
    add_copied(heightener, (RowRef){cell.table, last});
    if (link < 0)
        gather_copied(heightener, random_percent(random, 50));
    for (int copies = draw_copies(heightener, MIN(rows.count, 4));
         copies > 0 &&
         database_height(heightener->database) + heightener->copied.count <= TALLEST_TABLE + 1;
         copies--) {
        Value *copy = add_copy(heightener);
        if (link >= 0)
            copy[link] = last[cell.column];
        last = copy;
    }
}

/* Past the values that the small database may hold. */
static int first_free_sample(const Heightener *heightener, const Family *family) {
    enum { FEW = 10, MANY = 5000 };
    int first = FEW;
    LIST_FOREACH (member, family->members)
        LIST_FOREACH (row, heightener->database->tables[member->table->slot])
            if ((*row)[member->column].kind == VALUE_INTEGER &&
                (*row)[member->column].integer < MANY)
                first = (int)MAX(first, (*row)[member->column].integer);
    return first;
}

bool database_heighten(const Domains *domains, Evaluator *evaluator, Random *random, Arena *arena,
                       const Database *base, Database *tall) {
    *tall = database_clone(arena, base);
    Heightener heightener = {domains, random, arena, tall,
                             ARENA_ARRAY(arena, int, domains->families.count)};
    LIST(ColumnRef) cells = {0};
    LIST_FOREACH (family, domains->families) {
        heightener.next_sample[family - domains->families.items] =
            first_free_sample(&heightener, family);
        LIST_FOREACH (member, family->members)
            if (domains->scanned[member->table->slot] &&
                database_rows(base, member->table).count > 0)
                LIST_PUSH(arena, &cells, *member);
    }
    for (int steps = random_percent(random, 60) ? 1 : 2 + random_below(random, 2);
         steps > 0 && cells.count > 0; steps--)
        multiply(&heightener, cells.items[random_below(random, cells.count)]);
    return cells.count > 0 && database_complete(evaluator, arena, tall);
}
