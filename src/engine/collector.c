#include "engine/collector.h"

void collector_set_width(Collector *collector, int width) {
    if (collector->result)
        *collector->result =
            (Result){.width = width, .names = ARENA_ARRAY(collector->arena, const char *, width)};
}

void collector_set_name(Collector *collector, int column, const char *name) {
    if (collector->result)
        collector->result->names[column] = text_valid(collector->arena, name ?: "", -1);
}

Value *collector_add_row(Collector *collector) {
    Result *result = collector->result;
    if (!result)
        return NULL;
    if (!collector->is_unbounded && (result->rows.count >= COLLECTOR_MOST_ROWS ||
                                     collector->size >> 20 >= COLLECTOR_MOST_MEBIBYTES)) {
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
    return value_blob(arena_strndup(collector->arena, bytes, length), (int)length);
}

Value collector_text(Collector *collector, const char *bytes, size_t length) {
    Value value = collector_blob(collector, bytes, length);
    if (g_utf8_validate_len(value.bytes, length, NULL))
        value.kind = VALUE_TEXT;
    return value;
}
