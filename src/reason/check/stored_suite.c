#include "reason/check/stored_suite.h"

#include "reason/gen/gen.h"

Value value_from_json(Arena *arena, const json_t *json) {
    const char *hex = member_text(json, "blob");
    const char *real = member_text(json, "real");
    const char *integer = member_text(json, "integer");
    if (integer)
        return value_whole(g_ascii_strtoull(integer, NULL, 10));
    if (json_is_integer(json))
        return value_integer(json_integer_value(json));
    if (json_is_real(json) || real)
        return value_real(real ? g_ascii_strtod(real, NULL) : json_real_value(json));
    if (json_is_string(json))
        return value_text(arena_strdup(arena, json_string_value(json)));
    return hex ? value_from_hex(arena, hex) : value_null();
}

static Value cell_from_json(Arena *arena, const json_t *json) {
    return json_object_get(json, "any") ? value_fresh(0, 0) : value_from_json(arena, json);
}

static void read_changes(Arena *arena, json_t *tables, Result *result) {
    const char *name = NULL;
    const json_t *table = NULL;
    result->is_of_write = json_is_object(tables);
    json_object_foreach(tables, name, table) {
        Result after = result_from_json(arena, table);
        LIST_PUSH(
            arena, &result->changes,
            (TableChange){arena_strdup(arena, name), arena_copy(arena, &after, sizeof after)});
    }
}

Result result_from_json(Arena *arena, const json_t *json) {
    const json_t *rows = json_object_get(json, "rows");
    const char *sqlstate = member_text(json_object_get(json, "error"), "sqlstate");
    if (sqlstate)
        return (Result){.failure = {arena_strdup(arena, sqlstate), ""}};
    const json_t *columns = json_object_get(json, "columns");
    Result result = {(int)json_array_size(columns),
                     ARENA_ARRAY(arena, const char *, json_array_size(columns))};
    for (int i = 0; i < result.width; i++)
        result.names[i] =
            arena_strdup(arena, json_string_value(json_array_get(columns, (size_t)i)) ?: "");
    for (size_t r = 0; r < json_array_size(rows); r++) {
        Value *row = ARENA_ARRAY(arena, Value, result.width);
        for (int i = 0; i < result.width; i++)
            row[i] = cell_from_json(arena, json_array_get(json_array_get(rows, r), (size_t)i));
        LIST_PUSH(arena, &result.rows, row);
    }
    read_changes(arena, json_object_get(json, "tables"), &result);
    return result;
}

const char *stored_clock(Arena *arena, const json_t *test) {
    const char *clock = member_text(json_object_get(test, "settings"), "clock");
    g_autoptr(GDateTime) valid = clock ? g_date_time_new_from_iso8601(clock, NULL) : NULL;
    return valid ? arena_strdup(arena, clock) : NULL;
}

bool stored_suite_unpack(json_t *json, const char *name, StoredSuite *suite, Error *error) {
    json_int_t format = member_integer(json, "format");
    const char *dialect = NULL;
    if (format > SUITE_FORMAT) {
        error_set(error, ERROR_INPUT, "%s is in format %lld, and this sqlattest reads up to %d",
                  name, (long long)format, SUITE_FORMAT);
        return error_hint(error, "use a newer sqlattest, or make the suite again");
    }
    if (format > 0 &&
        json_unpack(json, "{s:s, s:s, s:s, s:o}", "dialect", &dialect, "schema", &suite->schema,
                    "query", &suite->query, "cases", &suite->cases) == 0)
        suite->dialect = dialect_find(dialect);
    suite->format = (int)format;
    suite->is_recorded = g_strcmp0(member_text(json, "oracle"), "engine") == 0;
    suite->recorded_on = member_text(json, "replayed_on");
    if (suite->dialect && json_is_array(suite->cases))
        return true;
    error_set(error, ERROR_INPUT, "%s is not a suite", name);
    return error_hint(error, "give a schema and a query, or what `gen --format json` wrote");
}
