/*
 * Orderly generation. A database is the sorted list of its rows' codes, table by table, and it is
 * *canonical* if no renaming of the anonymous texts gives an earlier list. Removing the last row of
 * a canonical list leaves a canonical list, so adding rows in order and dropping every list that is
 * not canonical visits each database exactly once, with no memory of those seen.
 */
#include "reason/datagen/enumerate.h"

#include "reason/datagen/alphabet.h"
#include "sql/evaluator/script.h"
#include "sql/evaluator/validity.h"

/* The enumeration recurses once for each row. */
enum { MOST_ROWS_IN_ALL = 5000 };

typedef struct {
    const Table *table;
    const Alphabet *alphabets;
    int *codes;
    Value *values;
    bool placed; /* while looking for an earlier renaming */
} Slot;

typedef struct {
    const EnumerationScope *scope;
    Deadline deadline;
    DatabaseVisitor *visit;
    void *context;
    Evaluator *evaluator;
    Arena *arena;
    Arena *scratch;
    TableList tables; /* parents first */
    Slot **slots;     /* by place in `tables`, then by row */
    Slot **rows;      /* those in use, in order */
    int row_count;
    int *renaming; /* from an anonymous text to its new number plus one, or 0 */
    Database database;
    bool has_cycle; /* some reference can be checked only when all rows are there */
    bool stopped;
    unsigned ticks;
} Enumerator;

static int anonymous_number(const Slot *row, int column) {
    return row->codes[column] < row->alphabets[column].first_anonymous
               ? -1
               : row->codes[column] - row->alphabets[column].first_anonymous;
}

/* Renames the row as early as the renaming so far allows, and compares it with `target`. */
static int compare_renamed(Enumerator *enumerator, const Slot *row, const Slot *target,
                           int *named) {
    for (int i = 0; i < row->table->columns.count; i++) {
        int code = row->codes[i];
        int text = anonymous_number(row, i);
        if (text >= 0) {
            if (!enumerator->renaming[text])
                enumerator->renaming[text] = ++*named;
            code += enumerator->renaming[text] - 1 - text;
        }
        if (code != target->codes[i])
            return code - target->codes[i];
    }
    return 0;
}

static void forget_names(Enumerator *enumerator, const Slot *row, int kept) {
    for (int i = 0; i < row->table->columns.count; i++) {
        int text = anonymous_number(row, i);
        if (text >= 0 && enumerator->renaming[text] > kept)
            enumerator->renaming[text] = 0;
    }
}

/* Whether the rows not yet placed can fill the list from `position` on with an earlier one. */
static bool has_earlier_form(Enumerator *enumerator, int position, int named) {
    if (position == enumerator->row_count)
        return false;
    const Slot *target = enumerator->rows[position];
    const Slot *tried = NULL;
    size_t size = sizeof(int) * (size_t)target->table->columns.count;
    for (int i = 0; i < enumerator->row_count; i++) {
        Slot *row = enumerator->rows[i];
        if (row->placed || row->table != target->table ||
            (tried && memcmp(row->codes, tried->codes, size) == 0))
            continue;
        tried = row;
        int now_named = named;
        int order = compare_renamed(enumerator, row, target, &now_named);
        row->placed = true;
        bool earlier =
            order < 0 || (order == 0 && has_earlier_form(enumerator, position + 1, now_named));
        row->placed = false;
        forget_names(enumerator, row, named);
        if (earlier)
            return true;
    }
    return false;
}

/* How many anonymous texts the first columns of the row bring the count to. */
static int texts_used(const Slot *row, int columns, int before) {
    for (int i = 0; i < columns; i++)
        before = MAX(before, anonymous_number(row, i) + 1);
    return before;
}

/* Moves to the next row in order. A new anonymous text is always the first unused one. */
static bool advance(Slot *row, int texts_before) {
    for (int i = row->table->columns.count - 1; i >= 0; i--) {
        row->codes[i]++;
        if (row->codes[i] < row->alphabets[i].values.count &&
            anonymous_number(row, i) <= texts_used(row, i, texts_before))
            return true;
        row->codes[i] = 0;
    }
    return false;
}

static bool is_valid(Enumerator *enumerator, Slot *row, int place) {
    const Table *table = row->table;
    for (int i = 0; i < table->columns.count; i++) {
        if (row->alphabets[i].values.count == 0)
            return false;
        row->values[i] = row->alphabets[i].values.items[row->codes[i]];
    }
    arena_clear(enumerator->scratch);
    if (!row_complete(enumerator->evaluator, enumerator->scratch, &enumerator->database, table,
                      row->values))
        return false;
    TableList complete = {enumerator->tables.items, place};
    LIST_FOREACH (key, table->foreign_keys) {
        if (!LIST_HAS(complete, key->parent))
            enumerator->has_cycle = true;
        else if (row_parent(enumerator->evaluator, enumerator->scratch, &enumerator->database,
                            table, row->values, key) == PARENT_MISSING)
            return false;
    }
    return !row_collides(enumerator->evaluator, enumerator->scratch, &enumerator->database, table,
                         row->values, database_rows(&enumerator->database, table).count);
}

/* A computed value may lie in scratch memory, which is cleared before the next row. */
static void keep_generated(Arena **arena, Slot *row) {
    for (int i = 0; i < row->table->columns.count; i++) {
        if (!row->table->columns.items[i].generated)
            continue;
        *arena = *arena ? *arena : arena_new();
        row->values[i] = value_copy(*arena, row->values[i]);
    }
}

static void emit(Enumerator *enumerator) {
    arena_clear(enumerator->scratch);
    Database database = enumerator->has_cycle
                            ? database_clone(enumerator->scratch, &enumerator->database)
                            : enumerator->database;
    if (!enumerator->has_cycle ||
        database_complete(enumerator->evaluator, enumerator->scratch, &database))
        enumerator->stopped =
            !enumerator->visit(enumerator->scratch, &database, enumerator->context);
}

static bool goes_on(Enumerator *enumerator) {
    enum { TICKS_A_LOOK = 256 };
    if (enumerator->ticks++ % TICKS_A_LOOK == 0 && deadline_passed(enumerator->deadline))
        enumerator->stopped = true;
    return !enumerator->stopped;
}

/* Visits all databases that begin with the rows so far and go on in the table at `place`. */
static void extend(Enumerator *enumerator, int place, int texts) {
    if (!goes_on(enumerator))
        return;
    if (place == enumerator->tables.count) {
        emit(enumerator);
        return;
    }
    const Table *table = enumerator->tables.items[place];
    RowList *stored = &enumerator->database.tables[table->slot];
    bool is_parameters = table == enumerator->database.schema->parameters;
    if (stored->count >= (is_parameters ? 1 : enumerator->scope->least_rows))
        extend(enumerator, place + 1, texts);
    if (stored->count == (is_parameters ? 1 : enumerator->scope->most_rows))
        return;

    Slot *row = &enumerator->slots[place][stored->count];
    for (int i = 0; i < table->columns.count; i++)
        row->codes[i] = stored->count > 0 ? row[-1].codes[i] : 0;
    do {
        if (!is_valid(enumerator, row, place))
            continue;
        g_autoptr(Arena) computed = NULL;
        keep_generated(&computed, row);
        enumerator->rows[enumerator->row_count++] = row;
        LIST_PUSH(enumerator->arena, stored, row->values);
        int now_used = texts_used(row, table->columns.count, texts);
        if (now_used < 2 || !has_earlier_form(enumerator, 0, 0))
            extend(enumerator, place, now_used);
        stored->count--;
        enumerator->row_count--;
    } while (goes_on(enumerator) && advance(row, texts));
}

bool enumerate_databases(const Schema *schema, const Query *query, const EnumerationScope *scope,
                         Deadline deadline, DatabaseVisitor *visit, void *context, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Evaluator *evaluator = evaluator_new(schema);
    int height = MAX(1, scope->most_rows);
    if ((int64_t)height * schema->used.count > MOST_ROWS_IN_ALL)
        return error_set(error, ERROR_INPUT, "a scope can have at most %d rows in all its tables",
                         MOST_ROWS_IN_ALL);
    Alphabet **alphabets = alphabets_of(arena, schema, query, scope, error);
    if (!alphabets)
        return false;
    Enumerator enumerator = {.scope = scope,
                             .deadline = deadline,
                             .visit = visit,
                             .context = context,
                             .evaluator = evaluator,
                             .arena = arena,
                             .scratch = scratch,
                             .tables = schema_parents_first(arena, schema),
                             .slots = ARENA_ARRAY(arena, Slot *, schema->used.count),
                             .rows = ARENA_ARRAY(arena, Slot *, height * schema->used.count),
                             .renaming = ARENA_ARRAY(arena, int, scope->texts),
                             .database = database_new(arena, schema)};
    if (schema->parameters)
        LIST_PUSH(arena, &enumerator.tables, schema->parameters);
    for (int place = 0; place < enumerator.tables.count; place++) {
        const Table *table = enumerator.tables.items[place];
        enumerator.slots[place] = ARENA_ARRAY(arena, Slot, height);
        for (int i = 0; i < height; i++)
            enumerator.slots[place][i] =
                (Slot){.table = table,
                       .alphabets = alphabets[table->slot],
                       .codes = ARENA_ARRAY(arena, int, table->columns.count),
                       .values = ARENA_ARRAY(arena, Value, table->columns.count)};
    }
    extend(&enumerator, 0, 0);
    return true;
}
