/* Tables with their constraints and indexes, and views. */
#include "reason/querygen/inventor.h"

#include <assert.h>

static const SqlForm COLUMN_TYPES[] = {
    {36, EVERY, "INTEGER", SORT_INTEGER},
    {6, EVERY, "BIGINT", SORT_INTEGER},
    {3, SQLITE, "{INT;NUMERIC}", SORT_INTEGER},
    {5, EVERY, "DECIMAL(6, 2)", SORT_FRACTION},
    {5, SQLITE, "REAL", SORT_FRACTION},
    {4, SERVERS, "DOUBLE PRECISION", SORT_FRACTION},
    {18, EVERY, "VARCHAR(9)", SORT_TEXT},
    {4, SQLITE | POSTGRES, "TEXT", SORT_TEXT},
    {6, SQLITE, "TEXT COLLATE {NOCASE;NOCASE;RTRIM}", SORT_TEXT},
    {2, SQLITE, "BLOB", SORT_TEXT},
    {3, MYSQL, "VARCHAR(9) COLLATE utf8mb4_bin", SORT_TEXT},
    {5, EVERY, "DATE", SORT_DATE},
    {2, LOOSE, "DATETIME", SORT_MOMENT},
    {2, POSTGRES | STANDARD, "TIMESTAMP", SORT_MOMENT},
    {4, EVERY, "BOOLEAN", SORT_TRUTH},
    {3, POSTGRES | WIDE, "uuid", SORT_UUID},
    {4, POSTGRES | WIDE, "INTEGER[]", SORT_ARRAY},
    {4, POSTGRES | WIDE, "jsonb", SORT_DOCUMENT},
    {3, MYSQL | WIDE, "JSON", SORT_DOCUMENT},
    {0},
};

/* A table before it is written. Its first `key_width` columns are its key, and plain integers. */
typedef struct {
    InventedTable relation;
    TextList elements;
    int key_width;
    InventedColumns integers; /* the columns that may refer to a key */
} Draft;

const char *invent_column_name(Inventor *inventor, InventedColumns taken, Sort sort) {
    static const char *const LETTERS[SORT_COUNT] = {"abcgh", "rq", "suv", "de", "m",
                                                    "f",     "k",  "l",   "j"};
    int count = 0;
    LIST_FOREACH (field, taken)
        count += field->sort == sort;
    const char *letters = LETTERS[sort];
    return count < (int)strlen(letters) ? arena_printf(inventor->arena, "%c", letters[count])
                                        : arena_printf(inventor->arena, "%c%d", letters[0], count);
}

const char *fields_joined(Inventor *inventor, InventedColumns fields) {
    g_autoptr(GString) list = g_string_new(NULL);
    LIST_FOREACH (field, fields)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", field->sql);
    return arena_strdup(inventor->arena, list->str);
}

/* One to `most` different fields. */
static InventedColumns some_of(Inventor *inventor, InventedColumns fields, int most) {
    InventedColumns picked = {0};
    assert(fields.count > 0);
    int first = random_below(&inventor->random, fields.count);
    int count = random_between(&inventor->random, 1, MIN(most, fields.count));
    for (int i = 0; i < count; i++)
        LIST_PUSH(inventor->arena, &picked, fields.items[(first + i) % fields.count]);
    return picked;
}

static void add_column(Inventor *inventor, Draft *table, bool integer) {
    Arena *arena = inventor->arena;
    const SqlForm *type = integer ? COLUMN_TYPES : invent_form(inventor, COLUMN_TYPES);
    InventedColumn column = {invent_column_name(inventor, table->relation.fields, type->sort),
                             type->sort};
    const char *declared = invent_choice(inventor, type->template);
    const char *fallback = type->sort <= SORT_TEXT && inventor_chance(inventor, EVERY, 8)
                               ? type->sort == SORT_TEXT ? " DEFAULT 'a'" : " DEFAULT 1"
                               : "";
    bool not_null = inventor_chance(inventor, EVERY, 22);
    column.is_needed = not_null && !*fallback;
    if (type == COLUMN_TYPES)
        LIST_PUSH(arena, &table->integers, column);
    LIST_PUSH(arena, &table->relation.fields, column);
    LIST_PUSH(arena, &table->elements,
              arena_printf(arena, "%s %s%s%s", column.sql, declared, fallback,
                           not_null ? " NOT NULL" : ""));
}

static bool widens(Inventor *inventor, int percent) {
    return inventor->options.wide && inventor_chance(inventor, EVERY, percent);
}

static void add_computed_column(Inventor *inventor, Draft *table) {
    InventedColumns *fields = &table->relation.fields;
    InventedColumn column = {invent_column_name(inventor, *fields, SORT_INTEGER), SORT_INTEGER,
                             .is_computed = true};
    const char *value = invent_text(inventor, (ExprContext){*fields},
                                    "{$k + 1;COALESCE($k, 0);$k - $k}", SORT_INTEGER);
    LIST_PUSH(inventor->arena, fields, column);
    LIST_PUSH(inventor->arena, &table->elements,
              arena_printf(inventor->arena, "%s INTEGER GENERATED ALWAYS AS (%s) STORED",
                           column.sql, value));
}

static bool can_be_indexed(const Inventor *inventor, const InventedColumn *column) {
    return column->sort != SORT_DOCUMENT || inventor->flavour & POSTGRES;
}

static const char *key_of(Inventor *inventor, const Draft *table) {
    return fields_joined(inventor,
                         (InventedColumns){table->relation.fields.items, table->key_width});
}

static Draft draft_table(Inventor *inventor, int number) {
    Arena *arena = inventor->arena;
    Draft table = {{arena_printf(arena, "t%d", number)}};
    if (inventor_chance(inventor, EVERY, 55))
        table.key_width = inventor_chance(inventor, EVERY, 20) ? 2 : 1;
    int width = random_between(&inventor->random, 2, 4);
    for (int i = 0; i < width; i++)
        add_column(inventor, &table, i < MAX(1, table.key_width));
    if (widens(inventor, 8)) {
        add_computed_column(inventor, &table);
        width++;
    }
    InventedColumns fields = table.relation.fields;
    table.relation.key = (InventedColumns){fields.items, table.key_width};
    assert(fields.count == width && width > 0);
    if (table.key_width > 0) {
        const char *kind = invent_choice(inventor, "{PRIMARY KEY;PRIMARY KEY;UNIQUE}");
        LIST_PUSH(arena, &table.elements,
                  arena_printf(arena, "%s (%s)", kind, key_of(inventor, &table)));
    }
    if (width > table.key_width && can_be_indexed(inventor, &fields.items[width - 1]) &&
        inventor_chance(inventor, EVERY, 15))
        LIST_PUSH(arena, &table.elements,
                  arena_printf(arena, "UNIQUE (%s)", fields.items[width - 1].sql));
    if (inventor_chance(inventor, EVERY, 20))
        LIST_PUSH(arena, &table.elements,
                  invent_text(inventor, (ExprContext){fields},
                              "CHECK ({$k <> $X;$k >= 0;$k $o $X OR $k $o $X})", SORT_INTEGER));
    return table;
}

/* MySQL refuses an action that may break a NOT NULL, or that changes what a column is computed
 * from. */
static const char *invent_actions(Inventor *inventor, const Draft *child, bool may_be_null) {
    bool is_fussy = inventor->flavour & MYSQL;
    if (is_fussy && LIST_ANY(field, child->relation.fields, field->is_computed))
        return " ON DELETE CASCADE";
    if (is_fussy && !may_be_null)
        return invent_choice(inventor, "{; ON DELETE CASCADE}{; ON UPDATE CASCADE}");
    return invent_choice(inventor, "{; ON DELETE {CASCADE;CASCADE;SET NULL;RESTRICT}}"
                                   "{; ON UPDATE {CASCADE;CASCADE;SET NULL;RESTRICT}}");
}

/* NULL if the parent has no key, or the child no columns for it. */
static const char *invent_reference(Inventor *inventor, const Draft *child, const Draft *parent) {
    int spare = child->integers.count - parent->key_width;
    if (parent->key_width == 0 || spare < (child == parent))
        return NULL;
    InventedColumns columns = {child->integers.items + spare, parent->key_width};
    bool may_be_null = spare >= child->key_width && !LIST_ANY(column, columns, column->is_needed);
    const char *actions = widens(inventor, 70) ? invent_actions(inventor, child, may_be_null) : "";
    return arena_printf(inventor->arena, "FOREIGN KEY (%s) REFERENCES %s (%s)%s",
                        fields_joined(inventor, columns), parent->relation.sql,
                        key_of(inventor, parent), actions);
}

/* A server wants a reference to a later table added afterwards, in `later`. */
static void write_table(Inventor *inventor, Draft *table, const Draft *parent, GString *out,
                        GString *later) {
    const char *reference =
        inventor_chance(inventor, EVERY, 50) ? invent_reference(inventor, table, parent) : NULL;
    if (reference && parent > table && !(inventor->flavour & KEYS_MAY_REFER_FORWARD))
        g_string_append_printf(later, "ALTER TABLE %s ADD %s;\n", table->relation.sql, reference);
    else if (reference)
        LIST_PUSH(inventor->arena, &table->elements, reference);
    g_string_append_printf(out, "CREATE TABLE %s ", table->relation.sql);
    for (int i = 0; i < table->elements.count; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "(", table->elements.items[i]);
    bool has_primary_key =
        table->key_width > 0 &&
        g_str_has_prefix(table->elements.items[table->relation.fields.count], "P");
    g_string_append(out, has_primary_key && inventor_chance(inventor, SQLITE, 25)
                             ? ") WITHOUT ROWID;\n"
                             : ");\n");
}

static void write_index(Inventor *inventor, const InventedTable *table, GString *out) {
    ExprContext place = {table->fields};
    InventedColumns fit = table->fields;
    LIST_KEEP(inventor->arena, &fit);
    LIST_REMOVE_IF(field, &fit, !can_be_indexed(inventor, field));
    InventedColumns parts = some_of(inventor, fit, 3);
    assert(parts.count > 0);
    if (inventor->options.expression_indexes && inventor_chance(inventor, EVERY, 20))
        parts.items[0].sql = invent_text(
            inventor, place, "({$k + $k;$k + 1;- $k;ABS($k);COALESCE($k, 0)})", SORT_INTEGER);
    LIST_FOREACH (part, parts)
        part->sql =
            arena_printf(inventor->arena, "%s%s", part->sql, invent_choice(inventor, "{;;; DESC}"));
    const char *unique = inventor_chance(inventor, EVERY, 20) ? "UNIQUE " : "";
    g_string_append_printf(out, "CREATE %sINDEX i%d ON %s (%s)", unique, ++inventor->names,
                           table->sql, fields_joined(inventor, parts));
    if (inventor->options.partial_indexes && inventor_chance(inventor, EVERY, 30))
        g_string_append(out, invent_text(inventor, place, " WHERE $k {IS NOT NULL;IS NULL;$o $X}",
                                         invent_field(inventor, table->fields, SORT_COUNT)->sort));
    g_string_append(out, ";\n");
}

static void write_view(Inventor *inventor, GString *out) {
    inventor->fuel = 1;
    InventedTable view =
        invent_subquery(inventor, (ExprContext){.nesting = 1}, (InventedColumns){0}, USE_TABLE);
    g_string_append_printf(out, "CREATE VIEW v1 AS %s;\n", view.sql);
    LIST_PUSH(inventor->arena, &inventor->relations, (InventedTable){"v1", view.fields});
}

Inventor *inventor_start(Arena *arena, InventOptions options, uint64_t seed) {
    return ARENA_MAKE(arena, Inventor, arena, options,
                      options.conservative ? STANDARD : options.dialect->id, {seed});
}

Inventor *inventor_new(Arena *arena, InventOptions options, uint64_t seed) {
    Inventor *inventor = inventor_start(arena, options, seed);
    int count = random_between(&inventor->random, 1, 4);
    inventor->table_count = count;
    Draft *tables = ARENA_ARRAY(arena, Draft, count);
    for (int i = 0; i < count; i++)
        tables[i] = draft_table(inventor, i + 1);

    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) later = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        const Draft *parent = &tables[random_below(&inventor->random, count)];
        write_table(inventor, &tables[i], parent, out, later);
        for (int n = random_below(&inventor->random, 3); n > 0; n--)
            write_index(inventor, &tables[i].relation, out);
        LIST_PUSH(arena, &inventor->relations, tables[i].relation);
    }
    g_string_append(out, later->str);
    if (inventor_chance(inventor, EVERY, 35))
        write_view(inventor, out);
    inventor->schema = arena_strdup(arena, out->str);
    return inventor;
}

const char *inventor_schema(const Inventor *inventor) {
    return inventor->schema;
}
