/* Values and results as JSON. */
#include "base/json.h"
#include "sql/value/result.h"

#include <inttypes.h>

static json_t *blob_to_json(Value blob) {
    g_autoptr(GString) hex = g_string_new(NULL);
    for (int i = 0; i < blob.length; i++)
        g_string_append_printf(hex, "%02x", (guchar)blob.bytes[i]);
    return json_pack("{ss}", "blob", hex->str);
}

static json_t *real_to_json(double real) {
    if (isfinite(real))
        return json_real(real);
    return json_pack("{ss}", "real", isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
}

json_t *value_to_json(Value value) {
    value = value_settle(value);
    if (value_is_null(value))
        return json_null();
    if (value_is_fresh(value))
        return json_pack("{sb}", "any", true);
    if (value.digits == DIGITS_UNSIGNED)
        return json_pack("{so}", "integer", json_sprintf("%" PRIu64, (uint64_t)value.integer));
    if (value_is_number(value))
        return value.kind == VALUE_REAL || value.scale > 0 ? real_to_json(value_to_double(value))
                                                           : json_integer(value.integer);
    json_t *text =
        value.kind == VALUE_TEXT ? json_stringn(value.bytes, (size_t)value.length) : NULL;
    return text ? text : blob_to_json(value);
}

/* For each row, its rank from 1, which tied rows share. */
static json_t *ranks_to_json(const Result *result) {
    json_t *ranks = json_array();
    for (int i = 0, rank = 1; i < result->rows.count; i++) {
        rank = result->tied[i] ? rank : i + 1;
        json_array_append_new(ranks, json_integer(rank));
    }
    return ranks;
}

static json_t *changes_to_json(const Result *result) {
    json_t *tables = json_object();
    LIST_FOREACH (change, result->changes)
        json_object_set_new(tables, change->name, result_to_json(change->after));
    return tables;
}

json_t *result_to_json(const Result *result) {
    if (result_fails(result))
        return json_pack("{s{ssso}}", "error", "sqlstate", result->failure.sqlstate, "message",
                         text_to_json(result->failure.message));
    json_t *columns = json_array(), *rows = json_array();
    for (int i = 0; i < result->width; i++) {
        const char *name = result->names ? result->names[i] : NULL;
        json_array_append_new(columns, json_string(name ? name : ""));
    }
    LIST_FOREACH (row, result->rows) {
        json_t *cells = json_array();
        for (int i = 0; i < result->width; i++)
            json_array_append_new(cells, value_to_json((*row)[i]));
        json_array_append_new(rows, cells);
    }
    return json_pack("{sososo*so*}", "columns", columns, "rows", rows, "ranks",
                     result->tied ? ranks_to_json(result) : NULL, "tables",
                     result->is_of_write ? changes_to_json(result) : NULL);
}
