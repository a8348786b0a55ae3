#include "reason/batch/format.h"

/* Text */

static void write_indented(FILE *stream, Arena *arena, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text_printable(arena, text, "\n"), "\n", -1);
    for (char **line = lines; *line && line[1]; line++)
        fprintf(stream, "    %s\n", *line);
}

static void text_record(FILE *stream, Arena *arena, const json_t *record,
                        G_GNUC_UNUSED bool first) {
    fprintf(stream, "%s: %s (%s)\n", text_printable(arena, record_id(arena, record), NULL),
            outcome_name(record_outcome(record)),
            text_printable(arena, record_gist(arena, record), NULL));
    write_indented(stream, arena, record_evidence(arena, record));
    write_indented(stream, arena, record_warnings(arena, record, "warning: "));
}

/* JSON and JSON Lines */

static void jsonl_record(FILE *stream, G_GNUC_UNUSED Arena *arena, const json_t *record,
                         G_GNUC_UNUSED bool first) {
    json_dumpf(record, stream, 0);
    fputc('\n', stream);
}

static void json_head(FILE *stream, G_GNUC_UNUSED Shard shard, const BatchCounts *counts) {
    fprintf(stream, "{\"summary\": {\"pairs\": %" G_GINT64_FORMAT, counts->pairs);
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        fprintf(stream, ", \"%s\": %" G_GINT64_FORMAT, outcome_name(outcome),
                counts->outcomes[outcome]);
    fprintf(stream, "}, \"format\": %d, \"pairs\": [", RECORD_FORMAT);
}

static void json_record(FILE *stream, G_GNUC_UNUSED Arena *arena, const json_t *record,
                        bool first) {
    fputs(first ? "\n" : ",\n", stream);
    json_dumpf(record, stream, 0);
}

/* CSV */

static void csv_head(FILE *stream, Shard shard, G_GNUC_UNUSED const BatchCounts *counts) {
    if (shard.index == 1)
        fputs("id,line,verdict,rows,bound,detail,evidence,assumptions,warnings\n", stream);
}

/* A spreadsheet runs a cell that starts like a formula, even in quotes, but not after a '. */
static void csv_text(FILE *stream, Arena *arena, const char *text, char after) {
    const char *cell = text_printable(arena, text, "\n");
    char start = cell[strspn(cell, " \n")];
    g_autoptr(GString) quoted = g_string_new(cell);
    if (g_str_has_suffix(cell, "\n"))
        g_string_truncate(quoted, quoted->len - 1);
    g_string_replace(quoted, "\"", "\"\"", 0);
    if (cell[0])
        fprintf(stream, "\"%s%s\"", start && strchr("=+-@", start) ? "'" : "", quoted->str);
    fputc(after, stream);
}

static void csv_number(FILE *stream, const json_t *number) {
    if (json_is_integer(number))
        fprintf(stream, "%lld", json_integer_value(number));
    fputc(',', stream);
}

static void csv_record(FILE *stream, Arena *arena, const json_t *record, G_GNUC_UNUSED bool first) {
    csv_text(stream, arena, record_id(arena, record), ',');
    csv_number(stream, json_object_get(record, "line"));
    fprintf(stream, "%s,", outcome_name(record_outcome(record)));
    csv_number(stream, json_object_get(record, "rows"));
    csv_number(stream, json_object_get(record, "bound"));
    csv_text(stream, arena, record_gist(arena, record), ',');
    csv_text(stream, arena, record_evidence(arena, record), ',');
    csv_text(stream, arena, record_assumptions(arena, record, ""), ',');
    csv_text(stream, arena, record_warnings(arena, record, ""), '\n');
}

/* JUnit */

static const char *xml(Arena *arena, const char *text, bool keep_lines) {
    return arena_take(
        arena, g_markup_escape_text(text_printable(arena, text, keep_lines ? "\n" : NULL), -1));
}

static void junit_head(FILE *stream, Shard shard, const BatchCounts *totals) {
    const int64_t *counts = totals->outcomes;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
          "  <testsuite name=\"sqlattest diff",
          stream);
    if (shard.count > 1)
        fprintf(stream, " %d/%d", shard.index, shard.count);
    fprintf(stream,
            "\" tests=\"%" G_GINT64_FORMAT "\" failures=\"%" G_GINT64_FORMAT
            "\" errors=\"%" G_GINT64_FORMAT "\" skipped=\"%" G_GINT64_FORMAT "\">\n",
            totals->pairs, counts[VERDICT_DIFFER], counts[OUTCOME_ERROR],
            counts[VERDICT_OPEN] + counts[VERDICT_UNKNOWN]);
}

static void junit_record(FILE *stream, Arena *arena, const json_t *record,
                         G_GNUC_UNUSED bool first) {
    static const char *const ELEMENTS[OUTCOME_COUNT] = {[VERDICT_DIFFER] = "failure",
                                                        [VERDICT_OPEN] = "skipped",
                                                        [VERDICT_UNKNOWN] = "skipped",
                                                        [OUTCOME_ERROR] = "error"};
    int outcome = record_outcome(record);
    const char *element = ELEMENTS[outcome];
    const char *message = xml(
        arena, arena_printf(arena, "%s (%s)", outcome_name(outcome), record_gist(arena, record)),
        false);
    fprintf(stream, "    <testcase classname=\"diff\" name=\"%s\">\n",
            xml(arena, record_id(arena, record), false));
    if (element)
        fprintf(stream, "      <%s message=\"%s\">%s</%s>\n", element, message,
                xml(arena, record_evidence(arena, record), true), element);
    fprintf(stream, "      <system-out>%s\n%s%s</system-out>\n    </testcase>\n", message,
            xml(arena, record_assumptions(arena, record, "assuming: "), true),
            xml(arena, record_warnings(arena, record, "warning: "), true));
}

static const Format FORMATS[] = {
    {"text", ".txt", .record = text_record},
    {"jsonl", ".jsonl", .record = jsonl_record},
    {"csv", ".csv", .head = csv_head, .record = csv_record},
    {"json", ".json", .is_document = true, json_head, json_record, "\n]}\n"},
    {"junit", ".xml", .is_document = true, junit_head, junit_record,
     "  </testsuite>\n</testsuites>\n"},
};

const Format *format_named(const char *name) {
    return TABLE_FIND(format, FORMATS, strcmp(format->name, name) == 0);
}

const Format *format_of_file(const char *path) {
    const char *extension = strrchr(path, '.') ?: "";
    return TABLE_FIND(format, FORMATS, g_ascii_strcasecmp(format->extension, extension) == 0);
}
