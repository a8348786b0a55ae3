#include "engine/drivers/wire.h"

static bool has_bytes(Value value) {
    return value.kind == VALUE_TEXT || value.kind == VALUE_BLOB;
}

/* Writing */

void wire_put_integer(GString *out, int64_t integer) {
    g_string_append_len(out, (const char *)&integer, sizeof integer);
}

void wire_put_text(GString *out, const char *text) {
    g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

static void put_value(GString *out, Value value) {
    g_string_append_len(out, (const char *)&value, sizeof value);
    if (has_bytes(value))
        g_string_append_len(out, value.bytes, value.length + 1);
}

void wire_put_statement(GString *out, Statement statement) {
    wire_put_text(out, statement.sql);
    wire_put_integer(out, statement.parameter_count);
    for (int i = 0; i < statement.parameter_count; i++) {
        wire_put_text(out, statement.parameter_names[i]);
        put_value(out, statement.parameters[i]);
    }
}

void wire_put_result(GString *out, const Result *result) {
    wire_put_integer(out, result->width);
    for (int i = 0; i < result->width; i++)
        wire_put_text(out, result->names[i]);
    wire_put_integer(out, result->rows.count);
    LIST_FOREACH (row, result->rows)
        for (int i = 0; i < result->width; i++)
            put_value(out, (*row)[i]);
}

/* An engine's error has no source, so its bytes are all of it. */
void wire_put_error(GString *out, const Error *error) {
    g_string_append_len(out, (const char *)error, sizeof *error);
}

/* Reading */

/* NULL if there are not so many bytes. */
static const char *take(WireReader *reader, size_t size) {
    reader->cut |= size > (size_t)(reader->end - reader->next);
    if (reader->cut)
        return NULL;
    reader->next += size;
    return reader->next - size;
}

static void take_into(WireReader *reader, void *object, size_t size) {
    const char *bytes = take(reader, size);
    if (bytes)
        memcpy(object, bytes, size);
}

int64_t wire_get_integer(WireReader *reader) {
    int64_t integer = 0;
    take_into(reader, &integer, sizeof integer);
    return integer;
}

/* A number of things that follow, each of at least one byte. */
static int get_count(WireReader *reader) {
    int64_t count = wire_get_integer(reader);
    reader->cut |= count < 0 || count > reader->end - reader->next;
    return reader->cut ? 0 : (int)count;
}

const char *wire_get_text(WireReader *reader) {
    const char *text = take(reader, strnlen(reader->next, reader->end - reader->next) + 1);
    return text ? text : "";
}

static Value get_value(WireReader *reader, Arena *arena) {
    Value value = value_null();
    take_into(reader, &value, sizeof value);
    if (!has_bytes(value))
        return value;
    const char *bytes = take(reader, (size_t)(uint32_t)value.length + 1);
    if (!bytes)
        return value_null();
    value.bytes = arena_strndup(arena, bytes, value.length);
    return value;
}

Statement wire_get_statement(WireReader *reader, Arena *arena) {
    const char *sql = wire_get_text(reader);
    int count = get_count(reader);
    const char **names = ARENA_ARRAY(arena, const char *, count);
    Value *values = ARENA_ARRAY(arena, Value, count);
    for (int i = 0; i < count; i++) {
        names[i] = wire_get_text(reader);
        values[i] = get_value(reader, arena);
    }
    return (Statement){sql, names, values, count};
}

Result wire_get_result(WireReader *reader, Arena *arena) {
    Result result = {.width = get_count(reader)};
    result.names = ARENA_ARRAY(arena, const char *, result.width);
    for (int i = 0; i < result.width; i++)
        result.names[i] = arena_strdup(arena, wire_get_text(reader));
    for (int rows = get_count(reader); rows > 0 && !reader->cut; rows--) {
        Value *row = ARENA_ARRAY(arena, Value, result.width);
        for (int i = 0; i < result.width; i++)
            row[i] = get_value(reader, arena);
        LIST_PUSH(arena, &result.rows, row);
    }
    return result;
}

void wire_get_error(WireReader *reader, Error *error) {
    Error sent = {0};
    take_into(reader, &sent, sizeof sent);
    error_copy(error, &sent);
}
