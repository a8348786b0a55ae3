/* Rows of a CSV file or a live database, put into the private database as they are. */
#include "diagnose/dataset/server.h"

#include "diagnose/dataset/foreign.h"
#include "sql/syntax/print.h"

enum { BYTES_A_STATEMENT = 500000 }; /* well below what MySQL takes in one packet */

/* Each is a query that yields statements. */
typedef struct {
    const char *suspend;
    const char *resume;   /* it is asked before the rules are suspended */
    const char *advance;  /* makes each counter go on above the keys that are there; may be NULL */
    const char *counters; /* puts each counter where it is now */
} Listings;

// clang-format off
#define POSTGRES_TRIGGERS \
    " FROM pg_trigger WHERE NOT tgisinternal AND tgenabled = 'O' AND tgparentid = 0"
#define POSTGRES_KEYS \
    " FROM pg_constraint AS k JOIN pg_class AS t ON t.oid = conrelid" \
    " WHERE contype = 'f' AND conparentid = 0"
static const Listings POSTGRES_LISTINGS = {
    .suspend =
        "SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname)"
        POSTGRES_TRIGGERS " UNION ALL "
        "SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)"
        POSTGRES_KEYS,
    .resume =
        "SELECT format('ALTER TABLE %s ENABLE TRIGGER %I', tgrelid::regclass, tgname)"
        POSTGRES_TRIGGERS " UNION ALL "
        "SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s %s', conrelid::regclass, conname,"
        " pg_get_constraintdef(k.oid),"
        " CASE WHEN convalidated AND relkind <> 'p' THEN 'NOT VALID' END)" POSTGRES_KEYS,
    .advance =
        "SELECT format('SELECT setval(%L, max(%I)) FROM %s"
        " HAVING max(%2$I) >= (SELECT last_value FROM %1$s)',"
        " objid::regclass, attname, attrelid::regclass)"
        " FROM pg_depend JOIN pg_sequence ON seqrelid = objid"
        " JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid)"
        " WHERE classid = 'pg_class'::regclass AND atttypid IN (20, 21, 23)",
    .counters =
        "SELECT format('SELECT setval(%L, %s, %L)', format('%I.%I', schemaname, sequencename),"
        " coalesce(last_value, start_value), last_value IS NOT NULL) FROM pg_sequences",
};

#define QUOTED(name) "'`', REPLACE(" name ", '`', '``'), '`'"
#define MYSQL_TRIGGERS " FROM information_schema.triggers WHERE trigger_schema = DATABASE()"
static const Listings MYSQL_LISTINGS = {
    .suspend =
        "SELECT 'SET foreign_key_checks = 0' UNION ALL "
        "SELECT CONCAT('DROP TRIGGER ', " QUOTED("trigger_name") ")" MYSQL_TRIGGERS,
    .resume =
        "SELECT statement FROM (SELECT 'SET foreign_key_checks = 1' AS statement, 0 AS place"
        " UNION ALL SELECT CONCAT('CREATE TRIGGER ', " QUOTED("trigger_name") ", ' ',"
        " action_timing, ' ', event_manipulation, ' ON ', " QUOTED("event_object_table") ","
        " ' FOR EACH ROW ', action_statement), action_order" MYSQL_TRIGGERS
        ") AS listed ORDER BY place",
    .counters =
        "SELECT CONCAT('ALTER TABLE ', " QUOTED("table_name") ", ' AUTO_INCREMENT = ',"
        " auto_increment) FROM information_schema.tables"
        " WHERE table_schema = DATABASE() AND auto_increment IS NOT NULL",
};
// clang-format on

static const Listings *listings_of(const DataSet *data) {
    return dialect_has(data->dialect, POSTGRES) ? &POSTGRES_LISTINGS : &MYSQL_LISTINGS;
}

TextList server_counters(const DataSet *data, Engine *engine, Arena *arena) {
    return server_list(engine, arena, listings_of(data)->counters);
}

TextList server_suspend_rules(DataSet *data, Arena *arena, Error *error) {
    Engine *engine = server_engine(data);
    TextList resume = server_list(engine, arena, listings_of(data)->resume);
    server_execute_each(engine, server_list(engine, arena, listings_of(data)->suspend), error);
    return resume;
}

bool server_resume_rules(DataSet *data, TextList statements, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Engine *engine = server_engine(data);
    const char *advance = listings_of(data)->advance;
    return server_execute_each(engine, statements, error) &&
           (!advance || server_execute_each(engine, server_list(engine, arena, advance), error));
}

/* PostgreSQL reads a quoted value as the column's type, whichever that is. MySQL needs help. */
static Value written_for(Arena *arena, const Dialect *dialect, const Column *column, Value value) {
    if (value_is_null(value))
        return value;
    if (dialect_has(dialect, ODD_VALUES_ARE_QUOTED)) {
        g_autoptr(GString) digits = g_string_new(NULL);
        if (value.kind == VALUE_REAL)
            g_string_printf(digits, "%.17g", value.real);
        return value_has_bytes(value) ? value
                                      : value_text(digits->len ? arena_strdup(arena, digits->str)
                                                               : value_show(arena, value));
    }
    if (column && value.kind == VALUE_TEXT && type_is_number(column->type.kind))
        storage_adopt(arena, dialect, column, &value);
    return value;
}

typedef struct {
    int place;            /* in a row */
    const Column *column; /* NULL if it is not declared */
} Target;

bool server_insert(DataSet *data, const char *name, const Table *table, const Result *rows,
                   Error *error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) sql = g_string_new(NULL);
    LIST(Target) targets = {0};
    g_string_printf(sql, "INSERT INTO %s", name);
    for (int i = 0; i < rows->width; i++) {
        int index = table ? table_find_column(data->session->schema, table, rows->names[i]) : -1;
        const Column *column = index < 0 ? NULL : &table->columns.items[index];
        if (column && !span_is_empty(column->definition->syntax.generated))
            continue;
        print_name(g_string_append(sql, targets.count == 0 ? " (" : ", "), rows->names[i],
                   data->dialect);
        LIST_PUSH(arena, &targets, (Target){i, column});
    }
    g_string_append(sql, dialect_has(data->dialect, POSTGRES) ? ") OVERRIDING SYSTEM VALUE VALUES"
                                                              : ") VALUES");
    size_t head = sql->len;
    Arena *scratch = arena_new_child(arena);
    for (int r = 0; r < rows->rows.count; r++) {
        g_string_append(sql, sql->len == head ? " " : ", ");
        LIST_FOREACH (target, targets)
            value_write_literal(g_string_append(sql, target == targets.items ? "(" : ", "),
                                written_for(scratch, data->dialect, target->column,
                                            rows->rows.items[r][target->place]),
                                data->dialect);
        g_string_append_c(sql, ')');
        if (sql->len < BYTES_A_STATEMENT && r + 1 < rows->rows.count)
            continue;
        if (!engine_execute(server_engine(data), sql->str, (Deadline){.cancelled = data->cancelled},
                            error))
            return false;
        g_string_truncate(sql, head);
        arena_clear(scratch);
    }
    return true;
}
