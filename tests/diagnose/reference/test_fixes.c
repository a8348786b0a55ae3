/*
 * Runs the transcripts in cases/. A line that starts with `schema ` adds statements to the schema
 * and its rows. `reference ` or `expect ` sets the goal from there on; `goal ` and `hints` hold for
 * the next query, which `> ` gives. `\n` is a line break. The indented lines after a query are its
 * findings, and then the last error's fix or the verdict.
 * With SQLATTEST_REWRITE set, the files are brought up to date instead.
 */
#include "base/source.h"
#include "diagnose/diagnose.h"

typedef struct {
    Arena *arena;
    GString *schema;
    DiagnoseRequest request;
    GString *out;
} Transcript;

static char *swapped(Arena *arena, const char *text, const char *old, const char *new) {
    g_autoptr(GString) copy = g_string_new(text);
    g_string_replace(copy, old, new, 0);
    return arena_strdup(arena, copy->str);
}

static const Source *source_of(Arena *arena, const char *name, const char *line) {
    return source_from_text(arena, name, swapped(arena, line, "\\n", "\n"));
}

static void write_line(const Transcript *transcript, const char *text) {
    g_string_append_printf(transcript->out, "  %s\n",
                           swapped(transcript->arena, text, "\n", "\\n"));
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
        arena, &(DataSetup){request->dialect, data_file_of_text("schema", transcript->schema->str)},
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

static void follow(Transcript *transcript, const char *line) {
    if (g_str_has_prefix(line, "  "))
        return;
    g_string_append_printf(transcript->out, "%s\n", line);
    DiagnoseRequest *request = &transcript->request;
    const char *rest = line + strcspn(line, " ") + (strchr(line, ' ') != NULL);
    if (g_str_has_prefix(line, "schema "))
        g_string_append_printf(transcript->schema, "%s\n", rest);
    else if (g_str_has_prefix(line, "reference "))
        request->reference = source_of(transcript->arena, "reference", rest);
    else if (g_str_has_prefix(line, "expect "))
        request->expected = source_of(transcript->arena, "rows.csv", rest);
    else if (g_str_has_prefix(line, "goal "))
        request->goal = rest;
    else if (g_str_equal(line, "hints"))
        request->hints = true;
    else if (g_str_has_prefix(line, "> "))
        diagnose(transcript, rest);
}

static void test_transcript(const void *path) {
    g_autofree char *recorded = NULL;
    g_assert_true(g_file_get_contents(path, &recorded, NULL, NULL));
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) schema = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    Transcript transcript = {arena, schema, {dialect_get(SQLITE), .seed = 1}, out};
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
        g_autofree char *title = g_strconcat("/fixes/", name, NULL);
        g_test_add_data_func_full(title, g_build_filename(cases, name, NULL), test_transcript,
                                  g_free);
    }
    return g_test_run();
}
