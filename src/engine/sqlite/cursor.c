#include "engine/sqlite/cursor.h"

#include "engine/sqlite/api.h"

Cursor cursor_open(Sandbox *sandbox, const char *sql, int length, const char **rest) {
    Cursor cursor = {sandbox->api};
    sandbox->effect = AFFECTS_ROWS;
    cursor.failed = cursor.api->sqlite3_prepare_v2(sandbox->db, sql, length, &cursor.statement,
                                                   rest) != SQLITE_OK;
    return cursor;
}

static Cursor cursor_format_va(Sandbox *sandbox, const char *format, va_list arguments) {
    char *sql = sqlite3_vmprintf(format, arguments);
    Cursor cursor =
        sql ? cursor_open(sandbox, sql, -1, NULL) : (Cursor){sandbox->api, .failed = true};
    sqlite3_free(sql);
    return cursor;
}

Cursor cursor_format(Sandbox *sandbox, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Cursor cursor = cursor_format_va(sandbox, format, arguments);
    va_end(arguments);
    return cursor;
}

void cursor_close(Cursor *cursor) {
    if (cursor->statement)
        cursor->api->sqlite3_finalize(g_steal_pointer(&cursor->statement));
}

bool cursor_is_read_only(const Cursor *cursor) {
    g_assert(cursor->api == &SQLITE_LINKED);
    return sqlite3_stmt_readonly(cursor->statement);
}

bool cursor_is_explain(const Cursor *cursor) {
    g_assert(cursor->api == &SQLITE_LINKED);
    return sqlite3_stmt_isexplain(cursor->statement);
}

/* Parameters */

static int bind_value(const SqliteApi *api, sqlite3_stmt *statement, int index, Value value) {
    switch (value.kind) {
    case VALUE_INTEGER:
        return api->sqlite3_bind_int64(statement, index, value.integer);
    case VALUE_DECIMAL:
    case VALUE_REAL:
        return api->sqlite3_bind_double(statement, index, value_to_double(value));
    case VALUE_TEXT:
        return api->sqlite3_bind_text(statement, index, value.bytes, value.length, SQLITE_STATIC);
    case VALUE_FRESH:
        g_assert_not_reached();
    case VALUE_BLOB:
        return api->sqlite3_bind_blob(statement, index, value.bytes, value.length, SQLITE_STATIC);
    default:
        return api->sqlite3_bind_null(statement, index);
    }
}

void cursor_bind(Cursor *cursor, int index, Value value) {
    cursor->failed =
        cursor->failed || bind_value(cursor->api, cursor->statement, index, value) != SQLITE_OK;
}

char *cursor_bind_names(Cursor *cursor, const char *const *names, const Value *values, int count) {
    char *unbound = NULL;
    for (int i = 1; i <= cursor->api->sqlite3_bind_parameter_count(cursor->statement); i++) {
        const char *written = cursor->api->sqlite3_bind_parameter_name(cursor->statement, i);
        g_autofree char *name = written ? g_strdup(written) : g_strdup_printf("?%d", i);
        int given = count - 1;
        while (given >= 0 && strcmp(names[given], name) != 0)
            given--;
        cursor_bind(cursor, i, given >= 0 ? values[given] : value_null());
        if (given < 0 && !unbound)
            unbound = g_steal_pointer(&name);
    }
    return unbound;
}

/* Rows */

bool cursor_step(Cursor *cursor) {
    int code = cursor->failed ? SQLITE_ERROR : cursor->api->sqlite3_step(cursor->statement);
    cursor->failed = code != SQLITE_ROW && code != SQLITE_DONE;
    return code == SQLITE_ROW;
}

void cursor_read_names(const Cursor *cursor, Collector *collector) {
    int width = cursor->api->sqlite3_column_count(cursor->statement);
    collector_set_width(collector, width);
    for (int i = 0; i < width; i++)
        collector_set_name(collector, i, cursor->api->sqlite3_column_name(cursor->statement, i));
}

static Value read_value(const SqliteApi *api, sqlite3_stmt *statement, int column,
                        Collector *collector) {
    int type = api->sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return value_null();
    if (type == SQLITE_INTEGER)
        return value_integer(api->sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return value_real(api->sqlite3_column_double(statement, column));
    /* NULL for an empty blob, and when memory runs out. */
    const void *bytes = type == SQLITE_TEXT ? api->sqlite3_column_text(statement, column)
                                            : api->sqlite3_column_blob(statement, column);
    int length = bytes ? api->sqlite3_column_bytes(statement, column) : 0;
    return type == SQLITE_TEXT ? collector_text(collector, bytes, length)
                               : collector_blob(collector, bytes, length);
}

void cursor_read_row(const Cursor *cursor, Collector *collector) {
    Value *row = collector_add_row(collector);
    for (int i = 0; row && i < collector->result->width; i++)
        row[i] = read_value(cursor->api, cursor->statement, i, collector);
}

bool cursor_run(Cursor *cursor, Collector *collector) {
    Collector nothing = {0};
    collector = collector ?: &nothing;
    bool has_row = cursor_step(cursor);
    /* Only now are the columns certain: the first step may prepare the statement again. */
    if (collector->result)
        cursor_read_names(cursor, collector);
    for (; has_row; has_row = !collector->full && cursor_step(cursor))
        cursor_read_row(cursor, collector);
    if (!cursor->statement)
        return false;
    bool done = !cursor->failed;
    cursor->api->sqlite3_reset(cursor->statement);
    cursor->failed = false;
    return done;
}

/* Our own statements */

static bool select_va(Sandbox *sandbox, Arena *arena, Result *result, const char *format,
                      va_list arguments) {
    g_auto(Cursor) cursor = cursor_format_va(sandbox, format, arguments);
    return cursor_run(&cursor, &(Collector){arena, result, .is_unbounded = true});
}

bool sandbox_execute(Sandbox *sandbox, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool done = select_va(sandbox, NULL, NULL, format, arguments);
    va_end(arguments);
    return done;
}

bool sandbox_select(Sandbox *sandbox, Arena *arena, Result *result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool done = select_va(sandbox, arena, result, format, arguments);
    va_end(arguments);
    return done;
}

TextList sandbox_texts(Sandbox *sandbox, Arena *arena, const char *format, ...) {
    Result result = {0};
    va_list arguments;
    va_start(arguments, format);
    select_va(sandbox, arena, &result, format, arguments);
    va_end(arguments);
    TextList texts = {0};
    LIST_FOREACH (row, result.rows)
        LIST_PUSH(arena, &texts,
                  text_valid(arena, (*row)->kind >= VALUE_TEXT ? (*row)->bytes : "", -1));
    return texts;
}
