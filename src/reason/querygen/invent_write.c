/* INSERT, UPDATE, DELETE and MERGE. The target has no alias, which not every form would take. */
#include "reason/querygen/inventor.h"

typedef struct {
    Inventor *inventor;
    Arena *arena;
    InventedTable table;
    InventedColumns settable;
    ExprContext place; /* the target's row */
} Writing;

static InventedColumns qualified(Writing *writing, const char *format) {
    InventedColumns fields = {0};
    const char *hole = strchr(format, '@');
    LIST_FOREACH (field, writing->table.fields)
        LIST_PUSH(writing->arena, &fields,
                  (InventedColumn){arena_printf(writing->arena, "%.*s%s%s", (int)(hole - format),
                                                format, field->sql, hole + 1),
                                   field->sort});
    return fields;
}

static ExprContext with_fields(Writing *writing, InventedColumns more) {
    ExprContext place = writing->place;
    LIST_KEEP(writing->arena, &place.own);
    LIST_APPEND(writing->arena, &place.own, more);
    return place;
}

static const char *choose(Writing *writing, const SqlForm *forms) {
    return invent_choice(writing->inventor, invent_form(writing->inventor, forms)->template);
}

/* Now and then a fraction for an integer, which the engine must convert. */
static const char *invent_value(Writing *writing, ExprContext place, const InventedColumn *column) {
    Inventor *inventor = writing->inventor;
    if (inventor_chance(inventor, SERVERS, 5))
        return "DEFAULT";
    bool converts = column->sort == SORT_INTEGER && inventor_chance(inventor, SERVERS, 5);
    return invent_expr(inventor, place, converts ? SORT_FRACTION : column->sort);
}

static const char *invent_assignments(Writing *writing, ExprContext place, bool names_table) {
    Random *random = &writing->inventor->random;
    InventedColumns columns = writing->settable;
    g_assert(columns.count > 0);
    int first = random_below(random, columns.count);
    TextList parts = {0};
    for (int n = random_between(random, 1, MIN(columns.count, 2)); n > 0; n--) {
        const InventedColumn *column = &columns.items[(first + n) % columns.count];
        LIST_PUSH(writing->arena, &parts,
                  arena_printf(writing->arena, "%s%s%s = %s", names_table ? writing->table.sql : "",
                               names_table ? "." : "", column->sql,
                               invent_value(writing, place, column)));
    }
    return text_list_join(writing->arena, parts, ", ");
}

static const char *invent_returning(Writing *writing, unsigned flavours) {
    Inventor *inventor = writing->inventor;
    ExprContext row = {writing->table.fields, .height = 1};
    return inventor_chance(inventor, flavours, 25)
               ? invent_text(inventor, row, " RETURNING {*;$k;$k, $y;$x}",
                             invent_sort(inventor, row))
               : "";
}

/* Those that are left out take their defaults. */
static InventedColumns invent_columns(Writing *writing) {
    InventedColumns columns = {0};
    LIST_FOREACH (field, writing->settable)
        if (inventor_chance(writing->inventor, EVERY, field->is_needed ? 97 : 80))
            LIST_PUSH(writing->arena, &columns, *field);
    return columns.count > 0 ? columns : writing->settable;
}

static const char *invent_rows(Writing *writing, ExprContext place, InventedColumns columns,
                               int count) {
    TextList rows = {0};
    while (rows.count < count) {
        TextList values = {0};
        LIST_FOREACH (column, columns)
            LIST_PUSH(writing->arena, &values, invent_value(writing, place, column));
        LIST_PUSH(writing->arena, &rows, text_list_join(writing->arena, values, ", "));
    }
    return arena_printf(writing->arena, "VALUES (%s)",
                        text_list_join(writing->arena, rows, "), ("));
}

static const char *invent_upsert(Writing *writing) {
    Inventor *inventor = writing->inventor;
    bool names_key = !(inventor->flavour & MYSQL);
    ExprContext place =
        with_fields(writing, qualified(writing, names_key ? "excluded.@" : "VALUES(@)"));
    place.nesting = 0;
    if (!names_key)
        return arena_printf(writing->arena, " ON DUPLICATE KEY UPDATE %s",
                            invent_assignments(writing, place, false));
    if (writing->table.key.count == 0 || inventor_chance(inventor, EVERY, 15))
        return " ON CONFLICT DO NOTHING";
    const char *key = fields_joined(inventor, writing->table.key);
    if (inventor_chance(inventor, EVERY, 20))
        return arena_printf(writing->arena, " ON CONFLICT (%s) DO NOTHING", key);
    const char *assignments = invent_assignments(writing, place, false);
    return arena_printf(writing->arena, " ON CONFLICT (%s) DO UPDATE SET %s%s", key, assignments,
                        invent_text(inventor, place, "{;; WHERE $b}", SORT_TRUTH));
}

static const char *invent_insert(Writing *writing) {
    static const SqlForm VERBS[] = {
        {7, EVERY, "INSERT"},
        {3, SQLITE, "{INSERT OR IGNORE;INSERT OR REPLACE;REPLACE}"},
        {3, MYSQL, "{INSERT IGNORE;REPLACE}"},
        {0},
    };
    Inventor *inventor = writing->inventor;
    const char *verb = choose(writing, VERBS);
    if (inventor_chance(inventor, SQLITE | POSTGRES, 3))
        return arena_printf(writing->arena, "%s INTO %s DEFAULT VALUES", verb, writing->table.sql);
    InventedColumns columns = invent_columns(writing);
    bool upserts = strcmp(verb, "INSERT") == 0 && inventor_chance(inventor, ANY_DIALECT, 50);
    ExprContext alone = {.height = 1, .nesting = 2};
    const char *rows = NULL;
    if (inventor_chance(inventor, EVERY, 35))
        rows = arena_printf(writing->arena, "SELECT * FROM (%s) AS x0 WHERE TRUE",
                            invent_subquery(inventor, alone, columns, USE_TABLE).sql);
    else
        rows = invent_rows(writing, alone, columns, random_between(&inventor->random, 1, 3));
    const char *upsert = upserts ? invent_upsert(writing) : "";
    return arena_printf(writing->arena, "%s INTO %s (%s) %s%s%s", verb, writing->table.sql,
                        fields_joined(inventor, columns), rows, upsert,
                        invent_returning(writing, SQLITE | POSTGRES));
}

/* The other tables of a statement. */
typedef struct {
    const char *from;
    const char *condition;
    ExprContext alone;
    ExprContext beside; /* with the target's row */
} Partner;

static Partner invent_partner(Writing *writing) {
    Inventor *inventor = writing->inventor;
    Partner partner = {.alone = {.height = 1, .nesting = 1}};
    partner.from = invent_from(inventor, &partner.alone);
    LIST_REMOVE_IF(field, &partner.alone.own, field->local);
    partner.beside = with_fields(writing, partner.alone.own);
    const InventedColumn *own = invent_field(inventor, writing->place.own, SORT_COUNT);
    const InventedColumn *other = invent_field(inventor, partner.alone.own, own->sort);
    partner.condition =
        invent_text(inventor, partner.beside, other ? "{;; AND $b}" : "$b", SORT_TRUTH);
    if (other)
        partner.condition =
            arena_printf(writing->arena, "%s = %s%s", own->sql, other->sql, partner.condition);
    return partner;
}

/* WHERE, and in MySQL perhaps ORDER BY and LIMIT. */
static const char *invent_choice_of_rows(Writing *writing) {
    Inventor *inventor = writing->inventor;
    const char *where =
        invent_text(inventor, writing->place, "{; WHERE $b; WHERE $b; WHERE $b}", SORT_TRUTH);
    if (!inventor_chance(inventor, MYSQL, 30))
        return where;
    const char *key = invent_field(inventor, writing->place.own, SORT_COUNT)->sql;
    return arena_printf(writing->arena, "%s ORDER BY %s%s", where, key,
                        invent_choice(inventor, "{; DESC}{; LIMIT 1; LIMIT 2}"));
}

static const char *invent_update(Writing *writing) {
    static const SqlForm VERBS[] = {
        {9, EVERY, "UPDATE"},
        {1, SQLITE, "UPDATE OR {IGNORE;REPLACE}"},
        {1, MYSQL, "UPDATE IGNORE"},
        {0},
    };
    Inventor *inventor = writing->inventor;
    const char *start =
        arena_printf(writing->arena, "%s %s", choose(writing, VERBS), writing->table.sql);
    if (!inventor_chance(inventor, ANY_DIALECT, 30)) {
        const char *assignments = invent_assignments(writing, writing->place, false);
        const char *rows = invent_choice_of_rows(writing);
        return arena_printf(writing->arena, "%s SET %s%s%s", start, assignments, rows,
                            invent_returning(writing, SQLITE | POSTGRES));
    }
    bool joins = inventor->flavour & MYSQL;
    Partner partner = invent_partner(writing);
    const char *assignments = invent_assignments(writing, partner.beside, joins);
    if (joins)
        return arena_printf(writing->arena, "%s %s (%s) ON %s SET %s", start,
                            invent_choice(inventor, "{;;LEFT }JOIN"), partner.from,
                            partner.condition, assignments);
    return arena_printf(writing->arena, "%s SET %s FROM %s WHERE %s", start, assignments,
                        partner.from, partner.condition);
}

static const char *invent_delete(Writing *writing) {
    Inventor *inventor = writing->inventor;
    const char *table = writing->table.sql;
    if (!inventor_chance(inventor, SERVERS, 30)) {
        const char *rows = invent_choice_of_rows(writing);
        return arena_printf(writing->arena, "DELETE FROM %s%s%s", table, rows,
                            invent_returning(writing, SQLITE | POSTGRES));
    }
    Partner partner = invent_partner(writing);
    if (inventor->flavour & MYSQL)
        return arena_printf(writing->arena, "DELETE %s FROM %s JOIN (%s) ON %s", table, table,
                            partner.from, partner.condition);
    return arena_printf(writing->arena, "DELETE FROM %s USING %s WHERE %s", table, partner.from,
                        partner.condition);
}

static const char *invent_merge(Writing *writing) {
    Inventor *inventor = writing->inventor;
    Partner partner = invent_partner(writing);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "MERGE INTO %s USING %s ON %s", writing->table.sql, partner.from,
                    partner.condition);
    int matched = random_below(&inventor->random, 3);
    for (int left = matched; left > 0; left--) {
        g_string_append(sql,
                        invent_text(inventor, partner.beside,
                                    left > 1 ? " WHEN MATCHED AND $b" : " WHEN MATCHED{; AND $b}",
                                    SORT_TRUTH));
        if (inventor_chance(inventor, EVERY, 60))
            g_string_append_printf(sql, " THEN UPDATE SET %s",
                                   invent_assignments(writing, partner.beside, false));
        else
            g_string_append(sql, invent_choice(inventor, " THEN {DELETE;DELETE;DO NOTHING}"));
    }
    if (matched == 0 || inventor_chance(inventor, EVERY, 60)) {
        InventedColumns columns = invent_columns(writing);
        g_string_append(
            sql, invent_text(inventor, partner.alone, " WHEN NOT MATCHED{;; AND $b}", SORT_TRUTH));
        g_string_append_printf(sql, " THEN INSERT (%s) %s", fields_joined(inventor, columns),
                               invent_rows(writing, partner.alone, columns, 1));
    }
    return arena_strdup(writing->arena, sql->str);
}

const char *inventor_write(Inventor *inventor) {
    inventor->fuel = random_between(&inventor->random, 0, 2);
    inventor->names = 0;
    Writing writing = {
        inventor, inventor->arena,
        inventor->relations.items[random_below(&inventor->random, inventor->table_count)]};
    LIST_FOREACH (field, writing.table.fields)
        if (!field->is_computed)
            LIST_PUSH(writing.arena, &writing.settable, *field);
    const char *format = arena_printf(writing.arena, "%s.@", writing.table.sql);
    writing.place = (ExprContext){qualified(&writing, format), .height = 1, .nesting = 2};
    if (inventor_chance(inventor, POSTGRES, 15))
        return invent_merge(&writing);
    int ticket = random_below(&inventor->random, 100);
    return (ticket < 40 ? invent_insert : ticket < 78 ? invent_update : invent_delete)(&writing);
}
