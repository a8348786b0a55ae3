#include "batch/record.h"

const char *outcome_name(int outcome) {
    return outcome == OUTCOME_ERROR ? "error" : verdict_name((Verdict)outcome);
}

int record_outcome(const json_t *record) {
    int outcome = 0;
    while (outcome < OUTCOME_ERROR &&
           strcmp(record_text(record, "verdict"), outcome_name(outcome)) != 0)
        outcome++;
    return outcome;
}

char *tally_format(const Tally *tally) {
    GString *text = g_string_new(NULL);
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        int64_t count = tally->outcomes[outcome];
        if (count > 0)
            g_string_append_printf(text, "%s%" G_GINT64_FORMAT " %s%s", text->len ? ", " : "",
                                   count, outcome_name(outcome),
                                   outcome == OUTCOME_ERROR && count > 1 ? "s" : "");
    }
    return g_string_free(text, false);
}

const char *record_text(const json_t *record, const char *key) {
    const char *text = json_string_value(json_object_get(record, key));
    return text ? text : "";
}

static json_int_t record_number(const json_t *record, const char *key) {
    return json_integer_value(json_object_get(record, key));
}

const char *record_id(Arena *arena, const json_t *record) {
    return json_is_integer(json_object_get(record, "id"))
               ? arena_printf(arena, "%lld", record_number(record, "id"))
               : record_text(record, "id");
}

static const char *count_rows(Arena *arena, json_int_t count) {
    return arena_printf(arena, "%lld row%s", count, count == 1 ? "" : "s");
}

static const char *describe_error(Arena *arena, const json_t *error) {
    const char *hint = record_text(error, "hint");
    const char *place =
        json_object_get(error, "file")
            ? arena_printf(arena, "%s:%lld:%lld: ", record_text(error, "file"),
                           record_number(error, "line"), record_number(error, "column"))
            : "";
    return arena_printf(arena, "%s%s%s%s", place, record_text(error, "message"),
                        hint[0] ? "; " : "", hint);
}

static size_t width_of(const json_t *record, const char *side) {
    return json_array_size(json_object_get(json_object_get(record, side), "columns"));
}

static const char *describe_difference(Arena *arena, const json_t *record) {
    size_t left = width_of(record, "left");
    size_t right = width_of(record, "right");
    json_int_t rows = record_number(record, "rows");
    if (left != right)
        return arena_printf(arena, "in the number of columns, %zu against %zu", left, right);
    return rows == 0 ? "on the empty database"
                     : arena_printf(arena, "on a database of %s", count_rows(arena, rows));
}

const char *record_gist(Arena *arena, const json_t *record) {
    const char *bound = count_rows(arena, record_number(record, "bound"));
    switch (record_outcome(record)) {
    case VERDICT_SAME:
        return arena_printf(arena, "up to %s a table", bound);
    case VERDICT_DIFFER:
        return describe_difference(arena, record);
    case VERDICT_OPEN:
        return arena_printf(
            arena, "up to %s a table, they differ only where SQL leaves the result to the engine",
            bound);
    case VERDICT_UNKNOWN:
        return record_text(record, "reason");
    default:
        return describe_error(arena, json_object_get(record, "error"));
    }
}

static void append_json(GString *lines, const char *title, const json_t *json) {
    g_autofree char *text = json_dumps(json, JSON_REAL_PRECISION(15));
    if (text)
        g_string_append_printf(lines, "-- %s: %s\n", title, text);
}

const char *record_evidence(Arena *arena, const json_t *record) {
    g_autoptr(GString) lines = g_string_new(record_text(record, "inserts"));
    if (lines->len > 0 && lines->str[lines->len - 1] != '\n')
        g_string_append_c(lines, '\n');
    append_json(lines, "parameters", json_object_get(record, "parameters"));
    append_json(lines, "left", json_object_get(json_object_get(record, "left"), "rows"));
    append_json(lines, "right", json_object_get(json_object_get(record, "right"), "rows"));
    return arena_strdup(arena, lines->str);
}

static const char *join_lines(Arena *arena, const json_t *texts, const char *prefix) {
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(texts); i++)
        g_string_append_printf(lines, "%s%s\n", prefix,
                               json_string_value(json_array_get(texts, i)));
    return arena_strdup(arena, lines->str);
}

const char *record_assumptions(Arena *arena, const json_t *record, const char *prefix) {
    return join_lines(arena, json_object_get(record, "assumptions"), prefix);
}

const char *record_warnings(Arena *arena, const json_t *record, const char *prefix) {
    const char *warnings = join_lines(arena, json_object_get(record, "warnings"), prefix);
    const json_t *disagreement = json_object_get(record, "disagreement");
    if (!disagreement)
        return warnings;
    return arena_printf(arena,
                        "%s%sthe engine and the evaluator disagree about the %s query on one "
                        "database, which --format jsonl shows\n",
                        warnings, prefix, record_text(disagreement, "query"));
}
