/*
 * Runs the files in cases/, each a transcript of these lines:
 *
 *     @schema SQL      starts afresh, with no rows, in SQLite
 *     @more SQL        adds to the schema: tables, or rows
 *     @dialect NAME
 *     @goal TEXT       for the next query only
 *     ? QUERY          in which \n is a line break
 *
 * Under a query stand its findings, indented, each with the ground of its evidence, its fragment
 * and its fix. A query with nothing under it is one that no rule may complain of.
 * SQLATTEST_REWRITE=1 writes the findings in.
 */
#include "base/source.h"
#include "diagnose/rules/rules.h"

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    const char *schema;
    const char *goal;
    GString *out;
} Transcript;

static Throwaways *throwaways;

static const char *replaced(Arena *arena, const char *text, const char *from, const char *to) {
    g_autoptr(GString) copy = g_string_new(text);
    g_string_replace(copy, from, to, 0);
    return arena_strdup(arena, copy->str);
}

static void check_finding(const Analysis *analysis, const Finding *finding) {
    g_autoptr(Knowledge) knowledge = knowledge_open(NULL, &(Error){0});
    g_assert_nonnull(knowledge_find(knowledge, finding->rule));
    g_assert_nonnull(finding->cause);
    g_assert_cmpint(g_str_has_suffix(finding->message, "?"), ==,
                    finding->severity == SEVERITY_HINT);
    if (finding->fix) {
        g_assert_true(analysis_runs(analysis, finding->fix, NULL));
        g_assert_nonnull(finding->remedy);
    }
}

static void run_query(Transcript *transcript, const char *line) {
    static const char *const GROUNDS[] = {"untested", "data", "generated"};
    g_autoptr(Arena) arena = arena_new();
    g_test_message("%s", line);
    AnalysisSetup setup = {.dialect = transcript->dialect,
                           .schema = source_from_text(arena, "schema", transcript->schema),
                           .query =
                               source_from_text(arena, "query", replaced(arena, line, "\\n", "\n")),
                           .goal = g_steal_pointer(&transcript->goal),
                           .seed = 1,
                           .throwaways = throwaways};
    Error error = {0};
    g_autoptr(Analysis) analysis = analysis_open(arena, &setup, &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_cmpstr(analysis->refusal.message, ==, "");
    g_assert_true(rules_apply(analysis));
    findings_sort(&analysis->findings);
    LIST_FOREACH (finding, analysis->findings) {
        check_finding(analysis, finding);
        g_string_append_printf(
            transcript->out, "  %s %s (%s): %s\n", severity_name(finding->severity), finding->rule,
            GROUNDS[finding->evidence.ground], replaced(arena, finding->fragment, "\n", "\\n"));
        if (finding->fix)
            g_string_append_printf(transcript->out, "  %s\n",
                                   replaced(arena, finding->fix, "\n", "\\n"));
    }
}

static void run_line(Transcript *transcript, const char *line) {
    const char *rest = line + strcspn(line, " ");
    rest += *rest != '\0';
    g_string_append_printf(transcript->out, "%s\n", line);
    if (g_str_has_prefix(line, "@schema ")) {
        transcript->schema = rest;
        transcript->dialect = dialect_get(SQLITE);
    } else if (g_str_has_prefix(line, "@more ")) {
        transcript->schema = arena_printf(transcript->arena, "%s\n%s", transcript->schema, rest);
    } else if (g_str_has_prefix(line, "@dialect ")) {
        transcript->dialect = dialect_find(rest);
    } else if (g_str_has_prefix(line, "@goal ")) {
        transcript->goal = rest;
    } else if (line[0] == '?') {
        run_query(transcript, rest);
    } else {
        g_assert_true(line[0] == '#' || !line[0]);
    }
}

static void test_file(gconstpointer path) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) expected = g_strsplit(g_strchomp(text), "\n", -1);
    Transcript transcript = {arena, .out = out};
    for (char **line = expected; *line; line++)
        if ((*line)[0] != ' ')
            run_line(&transcript, *line);
    if (g_getenv("SQLATTEST_REWRITE")) {
        g_assert_true(g_file_set_contents(path, out->str, -1, NULL));
        return;
    }
    g_auto(GStrv) actual = g_strsplit(g_strchomp(out->str), "\n", -1);
    for (int i = 0; expected[i] || actual[i]; i++)
        g_assert_cmpstr(actual[i], ==, expected[i]);
}

/* Reads the files only now, as the tests before it may have rewritten them. */
static void test_every_rule_has_cases(gconstpointer paths) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) all_cases = g_string_new(NULL);
    LIST_FOREACH (path, *(const TextList *)paths)
        g_string_append(all_cases, source_read(arena, *path, &(Error){0})->text);
    TextList ids = rules_ids(arena);
    LIST_FOREACH (id, ids)
        if (!strstr(all_cases->str, arena_printf(arena, " %s (", *id)))
            g_test_fail_printf("no case reports %s", *id);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Throwaways) servers = throwaways = throwaways_new();
    TextList paths = {0};
    g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "cases", NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files));) {
        const char *path = arena_printf(arena, "%s/%s", folder, name);
        g_autofree char *test = g_strconcat("/rules/", name, NULL);
        LIST_PUSH(arena, &paths, path);
        g_test_add_data_func(test, path, test_file);
    }
    g_test_add_data_func("/rules/every rule has cases", &paths, test_every_rule_has_cases);
    return g_test_run();
}
