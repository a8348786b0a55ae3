/*
 * Runs the transcripts in cases/. A line that starts with `schema ` adds statements to the schema
 * and its rows, `dialect ` starts afresh in a dialect, `goal ` sets the goal of the next query, and
 * `> ` gives a query, in which `\n` is a line break. The indented lines after a query are what is
 * found: each finding's rule, fragment and message, and then the fix or `no fix`.
 * `rows ` gives a query too, but only the rows that its fix returns are recorded.
 */
#include "base/source.h"
#include "diagnose/invalid/repair.h"
#include "support/transcript.h"

typedef struct {
    Arena *arena;
    const Knowledge *knowledge;
    const Dialect *dialect;
    const char *schema;
    const char *goal;
    GString *out;
} Transcript;

static void write_findings(const Transcript *transcript, const Analysis *analysis,
                           const char *fix) {
    Arena *arena = analysis->arena;
    LIST_FOREACH (finding, analysis->findings) {
        g_assert_nonnull(knowledge_find(transcript->knowledge, finding->rule));
        g_assert_cmpstr(finding->fix, ==, fix);
        g_assert_nonnull(finding->evidence.summary);
        g_string_append_printf(transcript->out, "  %s [%s] %s\n", finding->rule,
                               transcript_fold(arena, finding->fragment), finding->message);
        if (!fix && finding->remedy)
            g_string_append_printf(transcript->out, "    %s\n", finding->remedy);
    }
    if (fix)
        g_assert_true(analysis_runs(analysis, fix, NULL));
    g_string_append_printf(transcript->out, "  %s\n",
                           fix              ? transcript_fold(arena, fix)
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
    DataSetup files = {transcript->dialect, data_file_of_text("schema", transcript->schema)};
    g_autoptr(DataSet) data = data_open(arena, &files, &error);
    g_assert_cmpstr(error.message, ==, "");
    AnalysisSetup setup = {.dialect = transcript->dialect,
                           .schema = data_schema(data),
                           .query =
                               source_from_text(arena, "query", transcript_unfold(arena, line)),
                           .data = data_has_rows(data) ? data : NULL,
                           .goal = transcript->goal,
                           .seed = 1};
    g_autoptr(Analysis) analysis = analysis_open(arena, &setup, &error);
    writer(transcript, analysis, repair_query(analysis, NULL));
}

static void follow(void *state, TranscriptLine line) {
    Transcript *transcript = state;
    if (g_str_equal(line.word, "dialect")) {
        transcript->dialect = dialect_find(line.rest);
        transcript->schema = "";
    } else if (g_str_equal(line.word, "schema")) {
        transcript->schema =
            arena_printf(transcript->arena, "%s%s\n", transcript->schema, line.rest);
    } else if (g_str_equal(line.word, "goal")) {
        transcript->goal = line.rest;
    } else if (g_str_equal(line.word, "rows")) {
        repair(transcript, line.rest, write_rows);
    } else if (g_str_equal(line.word, ">")) {
        repair(transcript, line.rest, write_findings);
        transcript->goal = NULL;
    }
}

static void *start(Arena *arena, GString *out) {
    const Knowledge *knowledge =
        arena_own(arena, knowledge_open(NULL, &(Error){0}), (GDestroyNotify)knowledge_free);
    return ARENA_MAKE(arena, Transcript, arena, knowledge, dialect_get(SQLITE), "", .out = out);
}

int main(int argc, char **argv) {
    return transcript_main(argc, argv, &(TranscriptPlayer){"repair", start, follow});
}
