/*
 * Runs the transcripts in cases/. A line that starts with `schema ` adds statements to the schema
 * and its rows. `reference ` or `expect ` sets the goal from there on; `goal ` and `hints` hold for
 * the next query, which `> ` gives. `\n` is a line break. The indented lines after a query are its
 * findings, and then the last error's fix or the verdict.
 */
#include "base/source.h"
#include "diagnose/diagnose.h"
#include "support/transcript.h"

typedef struct {
    Arena *arena;
    const char *schema;
    DiagnoseRequest request;
    GString *out;
} Transcript;

static const Source *source_of(Arena *arena, const char *name, const char *line) {
    return source_from_text(arena, name, transcript_unfold(arena, line));
}

static void write_line(const Transcript *transcript, const char *text) {
    g_string_append_printf(transcript->out, "  %s\n", transcript_fold(transcript->arena, text));
}

static void write_diagnosis(const Transcript *transcript, const Diagnosis *diagnosis) {
    const char *fix = NULL;
    LIST_FOREACH (finding, diagnosis->findings) {
        write_line(transcript, arena_printf(transcript->arena, "%s [%s] %s%s%s",
                                            severity_name(finding->severity), finding->fragment,
                                            finding->message, finding->remedy ? " " : "",
                                            finding->remedy ?: ""));
        fix = finding->severity == SEVERITY_ERROR ? finding->fix : fix;
    }
    LIST_FOREACH (limit, diagnosis->limits)
        if (strstr(*limit, "The reference itself"))
            write_line(transcript, *limit);
    write_line(transcript, fix ?: standing_name(diagnosis->standing));
}

/* The cases start with "secret" each name that only the reference has. */
static void assert_nothing_leaks(Arena *arena, const DiagnoseRequest *request,
                                 const Diagnosis *diagnosis) {
    json_auto_t *json = diagnosis_to_json(diagnosis);
    g_autofree char *answer = json_dumps(json, 0);
    TokenList tokens = lex_text(arena, request->dialect, request->reference->text);
    LIST_FOREACH (token, tokens)
        if (g_str_has_prefix(token->text, "secret"))
            g_assert_null(strstr(answer, token->text));
}

static void diagnose(Transcript *transcript, const char *line) {
    Arena *arena = transcript->arena;
    DiagnoseRequest *request = &transcript->request;
    Error error = {0};
    g_autoptr(DataSet) data = data_open(
        arena, &(DataSetup){request->dialect, data_file_of_text("schema", transcript->schema)},
        &error);
    request->data = data;
    request->query = source_of(arena, "query", line);
    Diagnosis diagnosis = {0};
    g_assert_true(diagnose_run(arena, request, &diagnosis, &error));
    write_diagnosis(transcript, &diagnosis);
    if (request->hints && request->reference)
        assert_nothing_leaks(arena, request, &diagnosis);
    request->goal = NULL;
    request->hints = false;
}

static void follow(void *state, TranscriptLine line) {
    Transcript *transcript = state;
    Arena *arena = transcript->arena;
    DiagnoseRequest *request = &transcript->request;
    if (g_str_equal(line.word, "schema"))
        transcript->schema = arena_printf(arena, "%s%s\n", transcript->schema, line.rest);
    else if (g_str_equal(line.word, "reference"))
        request->reference = source_of(arena, "reference", line.rest);
    else if (g_str_equal(line.word, "expect"))
        request->expected = source_of(arena, "rows.csv", line.rest);
    else if (g_str_equal(line.word, "goal"))
        request->goal = line.rest;
    else if (g_str_equal(line.word, "hints"))
        request->hints = true;
    else if (g_str_equal(line.word, ">"))
        diagnose(transcript, line.rest);
}

static void *start(Arena *arena, GString *out) {
    return ARENA_MAKE(arena, Transcript, arena, "", {dialect_get(SQLITE), .seed = 1}, out);
}

int main(int argc, char **argv) {
    return transcript_main(argc, argv, &(TranscriptPlayer){"fixes", start, follow});
}
