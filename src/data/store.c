#include "data/store.h"

/* A virtual table makes its own shadow tables, so they are as internal as those named sqlite_*. */
#define USERS_OBJECTS                              \
    " FROM sqlite_master WHERE sql IS NOT NULL"    \
    " AND name NOT LIKE 'sqlite\\_%%' ESCAPE '\\'" \
    " AND tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')"

void store_adopt(DataSet *data, sqlite3 *db) {
    Guard limits = data->guard;
    sqlite3_close(data->db);
    data->db = db;
    guard_install(&data->guard, db);
    data->guard = limits;
    store_execute(data, "PRAGMA temp_store = MEMORY");
}

sqlite3 *store_new_database(void) {
    sqlite3 *db = NULL;
    sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    return db;
}

static sqlite3_stmt *prepare_va(DataSet *data, const char *format, va_list arguments) {
    char *sql = sqlite3_vmprintf(format, arguments);
    sqlite3_stmt *statement = NULL;
    if (sql)
        sqlite3_prepare_v2(data->db, sql, -1, &statement, NULL);
    sqlite3_free(sql);
    return statement;
}

sqlite3_stmt *store_prepare(DataSet *data, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sqlite3_stmt *statement = prepare_va(data, format, arguments);
    va_end(arguments);
    return statement;
}

bool store_execute(DataSet *data, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(sqlite3_stmt) statement = prepare_va(data, format, arguments);
    va_end(arguments);
    int code = statement ? sqlite3_step(statement) : SQLITE_ERROR;
    return code == SQLITE_DONE || code == SQLITE_ROW;
}

bool store_rows(sqlite3_stmt *statement, Arena *arena, Result *result) {
    *result = store_columns(statement, arena);
    int code = statement ? sqlite3_step(statement) : SQLITE_ERROR;
    for (; code == SQLITE_ROW; code = sqlite3_step(statement))
        store_take_row(statement, arena, result);
    sqlite3_finalize(statement);
    return code == SQLITE_DONE;
}

static const char *valid_text(Arena *arena, const char *bytes) {
    g_autofree char *valid = g_utf8_make_valid(bytes ? bytes : "", -1);
    return arena_strdup(arena, valid);
}

TextList store_texts(sqlite3_stmt *statement, Arena *arena) {
    TextList texts = {0};
    while (statement && sqlite3_step(statement) == SQLITE_ROW)
        LIST_PUSH(arena, &texts,
                  valid_text(arena, (const char *)sqlite3_column_text(statement, 0)));
    sqlite3_finalize(statement);
    return texts;
}

TextList store_tables(DataSet *data, Arena *arena, bool views) {
    return store_texts(
        store_prepare(data, "SELECT name" USERS_OBJECTS " AND type IN ('table', %Q) ORDER BY rowid",
                      views ? "view" : "table"),
        arena);
}

const char *store_find_table(DataSet *data, Arena *arena, const char *name) {
    TextList tables = store_tables(data, arena, false);
    LIST_FOREACH (table, tables)
        if (g_ascii_strcasecmp(*table, name) == 0)
            return *table;
    return NULL;
}

TextList store_column_names(DataSet *data, Arena *arena, const char *table) {
    return store_texts(store_prepare(data, "SELECT lower(name) FROM pragma_table_xinfo(%Q)", table),
                       arena);
}

const char *store_name_of(Arena *arena, const Table *table) {
    return table->qualifier ? arena_printf(arena, "%s.%s", table->qualifier, table->name)
                            : table->name;
}

const char *store_ddl(DataSet *data, Arena *arena) {
    TextList statements =
        store_texts(store_prepare(data, "SELECT sql" USERS_OBJECTS " ORDER BY rowid"), arena);
    g_autoptr(GString) ddl = g_string_new(NULL);
    LIST_FOREACH (sql, statements) {
        /* The stored text may end in a comment, which would swallow the semicolon. */
        bool ends = sqlite3_complete(arena_printf(arena, "%s;", *sql));
        g_string_append_printf(ddl, "%s%s;\n", *sql, ends ? "" : strstr(*sql, "--") ? "\n" : "*/");
    }
    return arena_strdup(arena, ddl->str);
}

void store_bind(sqlite3_stmt *statement, int index, Value value) {
    if (value.kind == VALUE_INTEGER)
        sqlite3_bind_int64(statement, index, value.integer);
    else if (value_is_number(value))
        sqlite3_bind_double(statement, index, value_to_double(value));
    else if (value.kind == VALUE_TEXT)
        sqlite3_bind_text(statement, index, value.bytes, value.length, SQLITE_STATIC);
    else if (value.kind == VALUE_BLOB)
        sqlite3_bind_blob(statement, index, value.bytes, value.length, SQLITE_STATIC);
    else
        sqlite3_bind_null(statement, index);
}

Result store_columns(sqlite3_stmt *statement, Arena *arena) {
    int width = sqlite3_column_count(statement);
    Result result = {width, ARENA_ARRAY(arena, const char *, width)};
    for (int i = 0; i < width; i++)
        result.names[i] = valid_text(arena, sqlite3_column_name(statement, i));
    return result;
}

/* Text that is not valid UTF-8 becomes a blob. */
static Value read_value(sqlite3_stmt *statement, int column, Arena *arena) {
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return value_null();
    if (type == SQLITE_INTEGER)
        return value_integer(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return value_real(sqlite3_column_double(statement, column));
    const char *bytes = type == SQLITE_TEXT ? (const char *)sqlite3_column_text(statement, column)
                                            : sqlite3_column_blob(statement, column);
    int length = bytes ? sqlite3_column_bytes(statement, column) : 0;
    Value value = value_blob(arena_strndup(arena, bytes ? bytes : "", length), length);
    if (type == SQLITE_TEXT && g_utf8_validate_len(value.bytes, length, NULL))
        value.kind = VALUE_TEXT;
    return value;
}

size_t store_take_row(sqlite3_stmt *statement, Arena *arena, Result *result) {
    Value *row = ARENA_ARRAY(arena, Value, result->width);
    size_t size = 0;
    for (int i = 0; i < result->width; i++) {
        row[i] = read_value(statement, i, arena);
        size += sizeof(Value) + (size_t)row[i].length;
    }
    LIST_PUSH(arena, &result->rows, row);
    return size;
}

bool store_hit_limit(DataSet *data, const char *name, Error *error) {
    int code = sqlite3_errcode(data->db);
    if (deadline_cancelled(data->guard.deadline))
        return !error_set(error, ERROR_SYSTEM, "loading %s was cancelled", name);
    if (deadline_passed(data->guard.deadline))
        return !error_set(error, ERROR_SYSTEM, "time ran out while %s was loading", name);
    if (code == SQLITE_NOMEM || code == SQLITE_IOERR_NOMEM)
        return !error_set(error, ERROR_SYSTEM, "%s needs more than the limit of %d MiB of memory",
                          name, data->guard.mebibytes);
    if (code == SQLITE_TOOBIG)
        return !error_set(error, ERROR_SYSTEM, "%s has a value over the limit of %d MiB", name,
                          MOST_VALUE_MEBIBYTES);
    return false;
}

bool store_fail(DataSet *data, const char *name, Error *error) {
    return !store_hit_limit(data, name, error) &&
           error_set(error, ERROR_INPUT, "cannot load %s: %s", name, sqlite3_errmsg(data->db));
}

void store_note(DataSet *data, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!text_list_has(data->notes, note))
        LIST_PUSH(data->arena, &data->notes, valid_text(data->arena, note));
}
