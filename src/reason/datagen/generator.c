/*
 * Values drawn alike in every database would seldom meet several conditions at once, or make rows
 * agree. So each database first draws a *bias* (swarm testing): how often values are NULL, how
 * closely they follow the queries' constants, and for each family a *palette* of few values.
 *
 * The percentages here only steer the search. Each keeps a rare shape (an empty table, a NULL
 * reference, a repeated row) common enough to turn up in a few hundred draws, and no answer rests
 * on one.
 */
#include "reason/datagen/generator.h"

#include "reason/datagen/candidates.h"
#include "sql/evaluator/script.h"
#include "sql/evaluator/validity.h"
#include "sql/value/structure.h"

enum {
    WIDEST_PALETTE = 4,   /* with more, the rows of a small table would seldom agree */
    TRIES_FOR_A_ROW = 12, /* against its keys and checks, before it is left out */
    DEEPEST_PARENT = 400, /* in a chain of references; this bounds the stack */
};

typedef struct {
    int width;      /* 0 for no palette: each cell is drawn afresh */
    bool counts_up; /* each cell takes the next sample */
    int next_sample;
    Value values[WIDEST_PALETTE];
} Palette;

struct Generator {
    const Domains *domains;
    const Schema *schema;
    Evaluator *evaluator;
    Random random;
    TableList tables;      /* parents first */
    LIST(ColumnRef) cells; /* the columns that queries read */
    LIST(ColumnRef) loose_cells;
    bool has_arrays;
    bool has_extremes; /* they are grown on first use */

    Arena *arena;
    Database *database;
    Palette *palettes;
    const int *tier_weights;
    int null_percent;
    int omit_percent;
    int new_parent_percent;
    int depth;
};

Generator *generator_new(const Domains *domains, Evaluator *evaluator, uint64_t seed) {
    Arena *arena = domains->arena;
    Generator *generator = ARENA_MAKE(
        arena, Generator, .domains = domains, .schema = domains->schema, .evaluator = evaluator,
        .random = {seed}, .tables = schema_parents_first(arena, domains->schema),
        .palettes = ARENA_ARRAY(arena, Palette, domains->families.count));
    LIST_FOREACH (family, domains->families)
        LIST_FOREACH (member, family->members)
            if (column_at(*member)->queried)
                LIST_PUSH(arena, &generator->cells, *member);
    LIST_FOREACH (cell, generator->cells)
        if (column_at(*cell)->is_loose)
            LIST_PUSH(arena, &generator->loose_cells, *cell);
    generator->has_arrays =
        LIST_ANY(cell, generator->cells, type_is_array(&column_at(*cell)->type));
    return generator;
}

Random *generator_random(Generator *generator) {
    return &generator->random;
}

static int below(Generator *generator, int count) {
    return random_below(&generator->random, count);
}

static bool chance(Generator *generator, int percent) {
    return random_percent(&generator->random, percent);
}

static Value draw_candidate(Generator *generator, const Family *family) {
    int total = 0;
    for (Tier tier = 0; tier < TIER_COUNT; tier++)
        total += family->tiers[tier].count > 0 ? generator->tier_weights[tier] : 0;
    int ticket = below(generator, MAX(1, total));
    for (Tier tier = 0; tier < TIER_COUNT; tier++) {
        ValueList values = family->tiers[tier];
        if (values.count > 0 && (ticket -= generator->tier_weights[tier]) < 0)
            return values.items[below(generator, values.count)];
    }
    return value_null();
}

/*
 * An array and the column that its elements meet are of two families, so they agree only by chance.
 * A join on several such pairs needs all to agree, as they do when each takes its first candidate.
 */
static void align_palettes(Generator *generator) {
    for (int i = 0; i < generator->domains->families.count; i++) {
        const ValueList *tiers = generator->domains->families.items[i].tiers;
        ValueList best = tiers[TIER_APT].count > 0 ? tiers[TIER_APT] : tiers[TIER_PLAIN];
        if (best.count > 0 && chance(generator, 90))
            generator->palettes[i] = (Palette){1, .values = {best.items[0]}};
    }
}

static void choose_bias(Generator *generator, Arena *arena, Database *database, int rows) {
    /* From values that meet the conditions, twice since joins need many at once, to odd ones. */
    static const int WEIGHTS[][TIER_COUNT] = {
        {400, 10, 20, 1}, {400, 10, 20, 1}, {60, 20, 20, 5}, {30, 30, 25, 15}, {20, 15, 20, 45}};
    static const int NULL_PERCENTS[] = {0, 0, 0, 5, 15, 35};
    generator->arena = arena;
    generator->database = database;
    generator->tier_weights = WEIGHTS[below(generator, G_N_ELEMENTS(WEIGHTS))];
    generator->null_percent = NULL_PERCENTS[below(generator, G_N_ELEMENTS(NULL_PERCENTS))];
    generator->new_parent_percent = below(generator, 3) * 10;
    if (generator->domains->optional.count > 0)
        generator->omit_percent = below(generator, 3) * 45;
    /* A large database shows most when its rows fall in few groups. */
    int narrow_percent = rows > 4 ? 30 + below(generator, 60) : below(generator, 60);
    for (int i = 0; i < generator->domains->families.count; i++) {
        const Family *family = &generator->domains->families.items[i];
        Palette *palette = &generator->palettes[i];
        palette->width = chance(generator, narrow_percent)
                             ? 1
                             : (2 + below(generator, WIDEST_PALETTE)) % (WIDEST_PALETTE + 1);
        palette->counts_up =
            rows > 2 && chance(generator, family->tiers[TIER_APT].count > 0 ? 5 : 20);
        palette->next_sample = 0;
        for (int n = 0; n < palette->width; n++)
            palette->values[n] = draw_candidate(generator, family);
    }
    if (generator->has_arrays && chance(generator, 20))
        align_palettes(generator);
}

/* A program seldom sends NULL unless a parameter is optional. Others become that by a variation. */
static int null_percent_of(const Generator *generator, const Table *table, int index) {
    if (table == generator->schema->parameters)
        return LIST_HAS(generator->domains->optional, index) ? generator->omit_percent : 0;
    return table->columns.items[index].queried ? generator->null_percent : 0;
}

/* The more often a row has been refused, the further its values stray from the palette. */
static Value draw_cell(Generator *generator, const Table *table, int index, int refusals) {
    const Column *column = &table->columns.items[index];
    int family = generator->domains->family_of[table->slot][index];
    Palette *palette = &generator->palettes[family];
    if (!column->not_null && chance(generator, null_percent_of(generator, table, index)))
        return value_null();
    Value value = {0};
    for (int tries = 0; tries < 4 && !palette->counts_up; tries++) {
        bool strays = palette->width == 0 || tries > 0 || chance(generator, refusals * 12);
        Value candidate =
            strays ? draw_candidate(generator, &generator->domains->families.items[family])
                   : palette->values[below(generator, palette->width)];
        if (type_adopt(generator->arena, &column->type, candidate, &value) && !value_is_null(value))
            return value;
    }
    if (!type_sample(generator->arena, &column->type, palette->next_sample++, &value))
        type_sample(generator->arena, &column->type, below(generator, 2), &value);
    return value;
}

static bool add_row(Generator *generator, const Table *table, const Value *original);

static bool may_be_null(const Table *table, const ForeignKey *key) {
    return !LIST_ANY(column, key->columns, table->columns.items[*column].not_null);
}

/* Points the row at some parent, which may be a new one. */
static void refer(Generator *generator, const Table *table, Value *row, const ForeignKey *key,
                  int refusals) {
    const RowList *parents = &generator->database->tables[key->parent->slot];
    bool unread = !generator->domains->scanned[key->parent->slot] &&
                  !table->columns.items[key->columns.items[0]].queried;
    bool stays_null = may_be_null(table, key) &&
                      (unread || chance(generator, generator->null_percent + refusals * 5));
    bool wants_new =
        parents->count == 0 ||
        (key->parent != table && generator->depth < 3 &&
         chance(generator, (unread ? 0 : generator->new_parent_percent) + refusals * 8));
    bool is_new = !stays_null && wants_new && add_row(generator, key->parent, NULL);
    const Value *parent =
        stays_null || parents->count == 0
            ? NULL
            : parents->items[is_new ? parents->count - 1 : below(generator, parents->count)];
    for (int i = 0; i < key->columns.count; i++) {
        int column = key->columns.items[i];
        Value wanted = parent ? parent[key->parent_columns.items[i]] : value_null();
        if (!type_adopt(generator->arena, &table->columns.items[column].type, wanted, &row[column]))
            row[column] = value_null();
    }
}

/* Changes one column of each plain key that the row shares with an earlier one. */
static void make_unique(Generator *generator, const Table *table, Value *row, int refusals) {
    LIST_FOREACH (key, table->keys) {
        if (key->columns.count == 0)
            continue;
        int column = key->columns.items[below(generator, key->columns.count)];
        const ForeignKey *reference = NULL;
        LIST_FOREACH (candidate, table->foreign_keys)
            if (LIST_HAS(candidate->columns, column))
                reference = candidate;
        int count = database_rows(generator->database, table).count;
        if (reference)
            refer(generator, table, row, reference, refusals + (count > 3 ? 6 : 1));
        else if (chance(generator, 25) ||
                 !type_sample(generator->arena, &table->columns.items[column].type,
                              count - 1 + below(generator, 1 + refusals), &row[column]))
            row[column] = draw_cell(generator, table, column, TRIES_FOR_A_ROW);
    }
}

static void draw_row(Generator *generator, const Table *table, Value *row, int refusals) {
    for (int i = 0; i < table->columns.count; i++)
        if (generator->domains->family_of[table->slot][i] >= 0)
            row[i] = draw_cell(generator, table, i, refusals);
    LIST_FOREACH (key, table->foreign_keys)
        refer(generator, table, row, key, refusals);
}

/* Adds a random row, or one like `original`. It is in its table from the start, so a cycle can end
 * at it. */
static bool add_row(Generator *generator, const Table *table, const Value *original) {
    Database *database = generator->database;
    int index = database_rows(database, table).count;
    if (generator->depth > DEEPEST_PARENT)
        return false;
    Value *row = database_add_row(generator->arena, database, table);
    generator->depth++;
    if (original)
        memcpy(row, original, sizeof(Value) * (size_t)table->columns.count);
    bool complete = original != NULL;
    bool valid = false;
    for (int refusals = 0; refusals < TRIES_FOR_A_ROW && !valid; refusals++) {
        if (!complete)
            draw_row(generator, table, row, refusals);
        else if (refusals > 0)
            make_unique(generator, table, row, refusals);
        complete = row_complete(generator->evaluator, generator->arena, database, table, row);
        valid = complete &&
                !row_collides(generator->evaluator, generator->arena, database, table, row, index);
        /* If new keys do not help after three tries, the whole row is drawn again. */
        complete = complete && refusals % 4 != 3;
    }
    generator->depth--;
    if (!valid)
        database_remove_row(database, table, index);
    return valid;
}

static void fill_table(Generator *generator, const Table *table, int rows) {
    int copy_percent = below(generator, 3) * 20;
    const RowList *stored = &generator->database->tables[table->slot];
    for (int refusals = 0; stored->count < rows && refusals < 3;) {
        bool copies = stored->count > 0 && chance(generator, copy_percent);
        refusals += !add_row(generator, table,
                             copies ? stored->items[below(generator, stored->count)] : NULL);
    }
}

static void change_cell(Generator *generator, ColumnRef cell) {
    RowList rows = database_rows(generator->database, cell.table);
    if (rows.count == 0)
        return;
    Value *row = rows.items[below(generator, rows.count)];
    const ForeignKey *reference =
        LIST_FIND(key, cell.table->foreign_keys, LIST_HAS(key->columns, cell.column));
    if (reference) {
        refer(generator, cell.table, row, reference, 1);
        return;
    }
    const Family *family =
        &generator->domains->families
             .items[generator->domains->family_of[cell.table->slot][cell.column]];
    ColumnRef peer = family->members.items[below(generator, family->members.count)];
    RowList peers = database_rows(generator->database, peer.table);
    bool copies =
        peers.count > 0 && chance(generator, 35) &&
        type_adopt(generator->arena, &column_at(cell)->type,
                   peers.items[below(generator, peers.count)][peer.column], &row[cell.column]);
    if (!copies)
        row[cell.column] = !column_at(cell)->not_null && chance(generator, 20)
                               ? value_null()
                               : draw_cell(generator, cell.table, cell.column, TRIES_FOR_A_ROW);
}

static void start_database(Generator *generator, Arena *arena, Database *database, int rows) {
    *database = database_new(arena, generator->schema);
    choose_bias(generator, arena, database, rows);
    if (generator->schema->parameters)
        add_row(generator, generator->schema->parameters, NULL);
}

/* Rows can so far refer only to earlier ones; this lets them form cycles. */
static void add_cycles(Generator *generator, const Table *table) {
    LIST_FOREACH (key, table->foreign_keys)
        for (int i = database_rows(generator->database, table).count; key->parent == table && i > 0;
             i--)
            if (chance(generator, 20))
                change_cell(generator, (ColumnRef){table, key->columns.items[0]});
}

static bool draw(Generator *generator, Arena *arena, int rows, const Table *tall,
                 Database *database) {
    start_database(generator, arena, database, rows);
    int others = tall ? 1 + below(generator, 2) : rows;
    LIST_FOREACH (table, generator->tables) {
        if (tall && *table == tall)
            fill_table(generator, *table, rows);
        else if (generator->domains->scanned[(*table)->slot] && (tall || !chance(generator, 8)))
            fill_table(generator, *table,
                       chance(generator, 50) ? others : 1 + below(generator, others));
        add_cycles(generator, *table);
    }
    return database_complete(generator->evaluator, arena, database);
}

bool generator_draw(Generator *generator, Arena *arena, int rows, Database *database) {
    return draw(generator, arena, rows, NULL, database);
}

static const Table *pick_scanned(Generator *generator) {
    const Table *picked = NULL;
    int seen = 0;
    LIST_FOREACH (table, generator->tables)
        if (generator->domains->scanned[(*table)->slot] && below(generator, ++seen) == 0)
            picked = *table;
    return picked;
}

bool generator_vary(Generator *generator, Arena *arena, const Database *base, Database *database) {
    *database = database_clone(arena, base);
    choose_bias(generator, arena, database, 1);
    for (int changes = 1 + below(generator, 3); changes > 0; changes--) {
        const Table *table = pick_scanned(generator);
        RowList rows = table ? database_rows(database, table) : (RowList){0};
        /* Of ten changes, five set a cell, one removes a row, three copy one, and one adds one. */
        int action = below(generator, 10);
        if (action < 5 && generator->cells.count > 0)
            change_cell(generator,
                        generator->cells.items[below(generator, generator->cells.count)]);
        else if (action == 5 && rows.count > 0)
            database_remove_row(database, table, below(generator, rows.count));
        else if (table)
            add_row(generator, table,
                    action < 9 && rows.count > 0 ? rows.items[below(generator, rows.count)] : NULL);
    }
    return database_complete(generator->evaluator, arena, database);
}

bool generator_vary_loose(Generator *generator, Arena *arena, const Database *base,
                          Database *database) {
    if (generator->loose_cells.count == 0)
        return generator_vary(generator, arena, base, database);
    *database = database_clone(arena, base);
    choose_bias(generator, arena, database, 1);
    for (int changes = 1 + below(generator, 2); changes > 0; changes--)
        change_cell(generator,
                    generator->loose_cells.items[below(generator, generator->loose_cells.count)]);
    return database_complete(generator->evaluator, arena, database);
}

/* Sets the cell, and with `everywhere` all that equal it in its family, so that they still match.
 */
static void make_extreme(Generator *generator, ColumnRef cell, Value extreme, bool everywhere) {
    const Domains *domains = generator->domains;
    const Family *family =
        &domains->families.items[domains->family_of[cell.table->slot][cell.column]];
    RowList rows = database_rows(generator->database, cell.table);
    Value *chosen = &rows.items[below(generator, rows.count)][cell.column];
    Value old = *chosen;
    type_adopt(generator->arena, &column_at(cell)->type, extreme, chosen);
    LIST_FOREACH (member, family->members)
        LIST_FOREACH (row, generator->database->tables[member->table->slot])
            if (everywhere && !value_is_null(old) && value_identical((*row)[member->column], old))
                type_adopt(generator->arena, &column_at(*member)->type, extreme,
                           &(*row)[member->column]);
}

bool generator_extreme(Generator *generator, Arena *arena, const Database *base,
                       Database *database) {
    const Domains *domains = generator->domains;
    LIST_FOREACH (family, domains->families)
        if (!generator->has_extremes)
            family_grow_extremes(domains->arena, domains->schema->dialect, family, domains->edges);
    generator->has_extremes = true;
    if (base && chance(generator, 40))
        *database = database_clone(arena, base);
    else if (base ? !generator_vary(generator, arena, base, database)
                  : !generator_draw(generator, arena, 1 + below(generator, 3), database))
        return false;
    generator->arena = arena;
    generator->database = database;
    /* Most trouble takes one value, or two that lie at the same edge. */
    Value extreme = value_null();
    for (int changes = 1 + below(generator, 4); changes > 0 && generator->cells.count > 0;
         changes--) {
        ColumnRef cell = generator->cells.items[below(generator, generator->cells.count)];
        ValueList values =
            domains->families.items[domains->family_of[cell.table->slot][cell.column]]
                .tiers[TIER_EXTREME];
        if (values.count == 0 || database_rows(database, cell.table).count == 0)
            continue;
        if (value_is_null(extreme) || chance(generator, 60))
            extreme = values.items[below(generator, chance(generator, 40) ? MIN(values.count, 4)
                                                                          : values.count)];
        make_extreme(generator, cell, extreme, chance(generator, 70));
    }
    return !value_is_null(extreme) && database_complete(generator->evaluator, arena, database);
}

bool generator_next(Generator *generator, Arena *arena, int turn, Database *database) {
    enum { TURNS_A_SIZE = 16, LARGEST_USUAL = 6, LARGE_COUNT = 20 };
    IntList counts = generator->domains->row_counts;
    int count = counts.count > 0 ? counts.items[below(generator, counts.count)] : 0;
    /* A tall table costs as much as many small ones, so it comes up that much less often. */
    bool tall = count > 0 && turn >= 2 * TURNS_A_SIZE &&
                below(generator, 4 + count * count / LARGE_COUNT / 8) == 0;
    if (tall) {
        int rows = count + below(generator, 3);
        return draw(generator, arena, rows, pick_scanned(generator), database);
    }
    int largest = MIN(1 + turn / TURNS_A_SIZE, LARGEST_USUAL);
    return generator_draw(generator, arena,
                          1 + below(generator, chance(generator, 60) ? MIN(largest, 3) : largest),
                          database);
}

Database generator_empty(Generator *generator, Arena *arena) {
    Database database = {0};
    start_database(generator, arena, &database, 1);
    return database;
}
