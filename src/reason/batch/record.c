#include "reason/batch/record.h"

#include "base/json.h"

const char *outcome_name(int outcome) {
    return outcome == OUTCOME_ERROR ? "error" : verdict_name((Verdict)outcome);
}

int record_outcome(const json_t *record) {
    int outcome = 0;
    while (outcome < OUTCOME_ERROR &&
           strcmp(member_text_or_empty(record, "verdict"), outcome_name(outcome)) != 0)
        outcome++;
    return outcome;
}

char *counts_format(const BatchCounts *counts) {
    GString *text = g_string_new(NULL);
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        int64_t count = counts->outcomes[outcome];
        if (count > 0)
            g_string_append_printf(text, "%s%" G_GINT64_FORMAT " %s%s", text->len ? ", " : "",
                                   count, outcome_name(outcome),
                                   outcome == OUTCOME_ERROR && count > 1 ? "s" : "");
    }
    return g_string_free(text, false);
}

const char *record_id(Arena *arena, const json_t *record) {
    return json_is_integer(json_object_get(record, "id"))
               ? arena_printf(arena, "%" G_GINT64_FORMAT, member_integer(record, "id"))
               : member_text_or_empty(record, "id");
}

static const char *describe_error(Arena *arena, const json_t *error) {
    const char *hint = member_text_or_empty(error, "hint");
    const char *place =
        json_object_get(error, "file")
            ? arena_printf(arena, "%s:%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT ": ",
                           member_text_or_empty(error, "file"), member_integer(error, "line"),
                           member_integer(error, "column"))
            : "";
    return arena_printf(arena, "%s%s%s%s", place, member_text_or_empty(error, "message"),
                        hint[0] ? "; " : "", hint);
}

/* 0 for a query that fails. */
static size_t width_of(const json_t *record, const char *side) {
    return json_array_size(json_object_get(json_object_get(record, side), "columns"));
}

static const char *describe_difference(Arena *arena, const json_t *record) {
    size_t left = width_of(record, "left");
    size_t right = width_of(record, "right");
    json_int_t rows = member_integer(record, "rows");
    if (left != right && left > 0 && right > 0)
        return arena_printf(arena, "in the number of columns, %zu against %zu", left, right);
    return rows == 0 ? "on the empty database"
                     : arena_printf(arena, "on a database of %s", counted(arena, rows, "row"));
}

const char *record_gist(Arena *arena, const json_t *record) {
    const char *bound = counted(arena, member_integer(record, "bound"), "row");
    switch (record_outcome(record)) {
    case VERDICT_SAME:
        return json_is_true(json_object_get(record, "unbounded"))
                   ? "on every database"
                   : arena_printf(arena, "up to %s a table", bound);
    case VERDICT_DIFFER:
        return describe_difference(arena, record);
    case VERDICT_OPEN:
        return arena_printf(
            arena, "up to %s a table, they differ only where SQL leaves the result to the engine",
            bound);
    case VERDICT_UNKNOWN:
        return member_text_or_empty(record, "reason");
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
    g_autoptr(GString) lines = g_string_new(member_text_or_empty(record, "inserts"));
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
                        warnings, prefix, member_text_or_empty(disagreement, "query"));
}
