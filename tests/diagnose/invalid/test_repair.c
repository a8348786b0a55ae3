/*
 * Runs the transcripts in cases/. A line that starts with `schema ` adds statements to the schema
 * and its rows, `dialect ` starts afresh in a dialect, `goal ` sets the goal of the next query, and
 * `> ` gives a query, in which `\n` is a line break. The indented lines after a query are what is
 * found: each finding's rule, fragment and message, and then the fix or `no fix`.
 * `rows ` gives a query too, but only the rows that its fix returns are recorded.
 * With SQLATTEST_REWRITE set, the files are brought up to date instead.
 */
#include "base/source.h"
#include "diagnose/invalid/repair.h"

#include <string.h>

typedef struct {
    const Knowledge *knowledge;
    const Dialect *dialect;
    GString *schema;
    const char *goal;
    GString *out;
} Transcript;

static char *swapped(Arena *arena, const char *text, const char *old, const char *new) {
    g_autoptr(GString) copy = g_string_new(text);
    g_string_replace(copy, old, new, 0);
    return arena_strdup(arena, copy->str);
}

static void write_findings(const Transcript *transcript, const Analysis *analysis,
                           const char *fix) {
    Arena *arena = analysis->arena;
    LIST_FOREACH (finding, analysis->findings) {
        g_assert_nonnull(knowledge_find(transcript->knowledge, finding->rule));
        g_assert_cmpstr(finding->fix, ==, fix);
        g_assert_nonnull(finding->evidence.summary);
        g_string_append_printf(transcript->out, "  %s [%s] %s\n", finding->rule,
                               swapped(arena, finding->fragment, "\n", "\\n"), finding->message);
        if (!fix && finding->remedy)
            g_string_append_printf(transcript->out, "    %s\n", finding->remedy);
    }
    if (fix)
        g_assert_true(analysis_runs(analysis, fix, NULL));
    g_string_append_printf(transcript->out, "  %s\n",
                           fix              ? swapped(arena, fix, "\n", "\\n")
                           : analysis->runs ? "runs"
                                            : "no fix");
}

static void write_rows(const Transcript *transcript, const Analysis *analysis, const char *fix) {
    g_assert_nonnull(fix);
    json_t *after = excerpt_to_json(&analysis->findings.items[0].evidence.after);
    char *rows = json_dumps(json_object_get(after, "rows"), JSON_REAL_PRECISION(10));
    g_string_append_printf(transcript->out, "  %s\n", rows);
    free(rows);
    json_decref(after);
}

typedef void Writer(const Transcript *transcript, const Analysis *analysis, const char *fix);

static void repair(const Transcript *transcript, const char *line, Writer *writer) {
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    DataSetup files = {transcript->dialect, data_file_of_text("schema", transcript->schema->str)};
    g_autoptr(DataSet) data = data_open(arena, &files, &error);
    g_assert_cmpstr(error.message, ==, "");
    AnalysisSetup setup = {.dialect = transcript->dialect,
                           .schema = data_schema(data),
                           .query =
                               source_from_text(arena, "query", swapped(arena, line, "\\n", "\n")),
                           .data = data_has_rows(data) ? data : NULL,
                           .goal = transcript->goal,
                           .seed = 1};
    g_autoptr(Analysis) analysis = analysis_open(arena, &setup, &error);
    writer(transcript, analysis, repair_query(analysis, NULL));
}

static void follow(Transcript *transcript, const char *line) {
    if (g_str_has_prefix(line, "  "))
        return;
    g_string_append_printf(transcript->out, "%s\n", line);
    const char *rest = line + strcspn(line, " ") + (strchr(line, ' ') != NULL);
    if (g_str_has_prefix(line, "dialect ")) {
        transcript->dialect = dialect_find(rest);
        g_string_truncate(transcript->schema, 0);
    } else if (g_str_has_prefix(line, "schema ")) {
        g_string_append_printf(transcript->schema, "%s\n", rest);
    } else if (g_str_has_prefix(line, "goal ")) {
        transcript->goal = rest;
    } else if (g_str_has_prefix(line, "rows ")) {
        repair(transcript, rest, write_rows);
    } else if (g_str_has_prefix(line, ">")) {
        repair(transcript, rest, write_findings);
        transcript->goal = NULL;
    }
}

static void test_transcript(const void *path) {
    g_autofree char *recorded = NULL;
    g_assert_true(g_file_get_contents(path, &recorded, NULL, NULL));
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, &(Error){0});
    g_autoptr(GString) schema = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    Transcript transcript = {knowledge, dialect_get(SQLITE), schema, .out = out};
    g_auto(GStrv) lines = g_strsplit(recorded, "\n", -1);
    for (char **line = lines; line[0] && line[1]; line++)
        follow(&transcript, *line);
    if (g_getenv("SQLATTEST_REWRITE"))
        g_assert_true(g_file_set_contents(path, out->str, -1, NULL));
    else
        g_assert_cmpstr(out->str, ==, recorded);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_autofree char *cases = g_test_build_filename(G_TEST_DIST, "cases", NULL);
    g_autoptr(GDir) listing = g_dir_open(cases, 0, NULL);
    for (const char *name = g_dir_read_name(listing); name; name = g_dir_read_name(listing)) {
        g_autofree char *title = g_strconcat("/repair/", name, NULL);
        g_test_add_data_func_full(title, g_build_filename(cases, name, NULL), test_transcript,
                                  g_free);
    }
    return g_test_run();
}
