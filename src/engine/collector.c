#include "engine/collector.h"

#include "engine/driver.h"

enum { MOST_ROWS = 1000000, MOST_MEBIBYTES = 256 };

void collector_set_width(Collector *collector, int width) {
    if (collector->result)
        *collector->result =
            (Result){.width = width, .names = ARENA_ARRAY(collector->arena, const char *, width)};
}

void collector_set_name(Collector *collector, int column, const char *name) {
    if (!collector->result)
        return;
    g_autofree char *valid = g_utf8_make_valid(name ? name : "", -1);
    collector->result->names[column] = arena_strdup(collector->arena, valid);
}

Value *collector_add_row(Collector *collector) {
    Result *result = collector->result;
    if (!result)
        return NULL;
    if (result->rows.count >= MOST_ROWS || collector->size >> 20 >= MOST_MEBIBYTES) {
        collector->full = true;
        return NULL;
    }
    Value *row = ARENA_ARRAY(collector->arena, Value, result->width);
    collector->size += sizeof(Value) * (size_t)result->width;
    LIST_PUSH(collector->arena, &result->rows, row);
    return row;
}

Value collector_blob(Collector *collector, const void *bytes, size_t length) {
    collector->size += length;
    return (Value){.kind = VALUE_BLOB,
                   .length = (int32_t)length,
                   .bytes = arena_strndup(collector->arena, bytes, length)};
}

Value collector_text(Collector *collector, const char *bytes, size_t length) {
    Value value = collector_blob(collector, bytes, length);
    if (g_utf8_validate_len(value.bytes, length, NULL))
        value.kind = VALUE_TEXT;
    return value;
}

EngineStatus collector_overflow(Error *error) {
    return driver_fail(error, ENGINE_REJECTED, "the result is too large: over %d rows or %d MiB",
                       MOST_ROWS, MOST_MEBIBYTES);
}
