#include "expect.h"

Engine *expect_open(const char *address) {
    Error error = {0};
    Engine *engine = engine_open(address, NO_DEADLINE, &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_nonnull(engine);
    return engine;
}

Error expect_no_open(const char *address) {
    Error error = {0};
    g_assert_null(engine_open(address, NO_DEADLINE, &error));
    g_assert_cmpint(error.kind, !=, ERROR_NONE);
    return error;
}

static Error run(Engine *engine, const char *sql, Deadline deadline, EngineStatus expected,
                 Arena *arena, Result *result) {
    Error error = {0};
    EngineStatus status = engine_run(engine, (Statement){sql}, deadline, arena, result, &error);
    if (status != expected)
        g_error("%s: status %d, not %d: %s", sql, status, expected, error.message);
    g_assert_true((status == ENGINE_DONE) == (error.kind == ERROR_NONE));
    return error;
}

void expect_done(Engine *engine, const char *sql) {
    run(engine, sql, NO_DEADLINE, ENGINE_DONE, NULL, NULL);
}

void expect_reset(Engine *engine) {
    Error error = {0};
    EngineStatus status = engine_reset(engine, NO_DEADLINE, &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_cmpint(status, ==, ENGINE_DONE);
}

Error expect_status(Engine *engine, const char *sql, Deadline deadline, EngineStatus status) {
    g_autoptr(Arena) arena = arena_new();
    return run(engine, sql, deadline, status, arena, &(Result){0});
}

Error expect_rejected(Engine *engine, const char *sql) {
    return expect_status(engine, sql, NO_DEADLINE, ENGINE_REJECTED);
}

void expect_rows(Engine *engine, const char *sql, const char *rows) {
    g_autoptr(Arena) arena = arena_new();
    Result result = {0};
    run(engine, sql, NO_DEADLINE, ENGINE_DONE, arena, &result);
    g_assert_cmpstr(show_rows(arena, &result), ==, rows);
}

void expect_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        g_error("\"%s\" is not in \"%s\"", part, text);
}

static void append_value(GString *out, Arena *arena, Value value) {
    static const char *const marks[VALUE_BLOB + 1] = {[VALUE_DECIMAL] = "d", [VALUE_REAL] = "r"};
    if (value.kind == VALUE_TEXT) {
        g_string_append_printf(out, "'%s'", value.bytes);
    } else if (value.kind == VALUE_BLOB) {
        g_string_append(out, "x'");
        for (int i = 0; i < value.length; i++)
            g_string_append_printf(out, "%02x", (guchar)value.bytes[i]);
        g_string_append_c(out, '\'');
    } else {
        g_string_append(out, value_show(arena, value));
        g_string_append(out, marks[value.kind] ? marks[value.kind] : "");
    }
}

const char *show_rows(Arena *arena, const Result *result) {
    g_autoptr(GString) out = g_string_new(NULL);
    LIST_FOREACH (row, result->rows)
        for (int i = 0; i < result->width; i++) {
            g_string_append(out, i > 0 ? ", " : out->len > 0 ? "; " : "");
            append_value(out, arena, (*row)[i]);
        }
    return arena_strdup(arena, out->str);
}
