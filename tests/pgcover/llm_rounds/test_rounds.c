/* Rounds against the scripted server. A case "reaches" line N if it has the text `line_N`. */
#include "base/files.h"
#include "pgcover/llm_rounds/rounds.h"
#include "scripted.h"

enum { FIRST_LINE = 100, SECOND_LINE = 200, FILE_LINES = 300 };

typedef struct {
    Arena *arena;
    Tree *tree;
    Scripted *server;
    char *folder;
    Change change;
    ChangeContext context;
    RoundTask task;
    RoundSettings settings;
    TextList measured;
    int rounds_ended;
    RoundReportList reports;
} Rig;

static const CodeFunction FUNCTION = {"check_kind", "src/a.c"};
static const CodeGuard GUARD = {GUARD_IF, 98, 98, "kind == RELKIND_VIEW", true};

static void lay_source(Rig *rig) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int line = 1; line <= FILE_LINES; line++)
        g_string_append_printf(text, "step_%d(with, arguments, that, make, it, long);\n", line);
    tree_lay(rig->tree, &(OverlayFile){"src/a.c", arena_strdup(rig->arena, text->str), text->len});
}

static void make_task(Rig *rig) {
    Arena *arena = rig->arena;
    rig->change = (Change){"c1", .subject = "Check the kind", .message = "Views were let through."};
    for (int line = FIRST_LINE; line <= SECOND_LINE; line += SECOND_LINE - FIRST_LINE)
        LIST_PUSH(arena, &rig->change.targets,
                  (Target){"src/a.c", line, line, "step();", MATCH_EXACT, TARGET_EXECUTABLE});
    changes_group(arena, (ChangeList){&rig->change, 1}, 20);
    rig->context =
        (ChangeContext){ARENA_ARRAY(arena, TargetContext, 2), ARENA_ARRAY(arena, GroupContext, 2)};
    LIST_PUSH(arena, &rig->context.targets[0].guards, GUARD);
    LIST_PUSH(arena, &rig->context.groups[0].functions,
              (FunctionContext){&FUNCTION, "Refuses odd relations."});
    rig->task = (RoundTask){&rig->change, &rig->context};
    LIST_PUSH(arena, &rig->task.missed, (Miss){0, "LOCK TABLE near;", &GUARD});
    LIST_PUSH(arena, &rig->task.missed, (Miss){1});
}

static void serve(Rig *rig, const char *script) {
    g_clear_pointer(&rig->server, scripted_stop);
    rig->server = scripted_start(script);
    rig->settings.first.endpoint = rig->settings.later.endpoint = rig->server->endpoint;
}

static void rig_set_up(Rig *rig, G_GNUC_UNUSED const void *data) {
    Arena *arena = arena_new();
    *rig = (Rig){arena, tree_new(arena, "/nonexistent"), .folder = g_dir_make_tmp(NULL, NULL),
                 .settings = round_settings_default()};
    rig->settings.first.model = "first";
    rig->settings.later.model = "later";
    rig->settings.first.retries = rig->settings.later.retries = 0;
    rig->settings.cache_folder = path_join(rig->arena, rig->folder, "replies");
    lay_source(rig);
    make_task(rig);
}

static void rig_tear_down(Rig *rig, G_GNUC_UNUSED const void *data) {
    g_clear_pointer(&rig->server, scripted_stop);
    folder_remove(rig->folder);
    g_free(rig->folder);
    arena_free(rig->arena);
}

static bool measure(void *context, Arena *arena, int task, const char *sql, RoundTrial *trial,
                    G_GNUC_UNUSED Error *error) {
    Rig *rig = context;
    g_assert_cmpint(task, ==, 0);
    LIST_PUSH(rig->arena, &rig->measured, sql);
    for (int i = 0; i < rig->change.targets.count; i++)
        if (strstr(sql, arena_printf(arena, "line_%d", rig->change.targets.items[i].line)))
            LIST_PUSH(arena, &trial->reached, i);
    if (strstr(sql, "absent"))
        LIST_PUSH(arena, &trial->errors, "relation absent does not exist");
    return true;
}

static bool end_round(void *context, const RoundReport *report, G_GNUC_UNUSED Error *error) {
    Rig *rig = context;
    g_assert_cmpint(report->round, ==, rig->rounds_ended++);
    return true;
}

static const RoundReport *run(Rig *rig) {
    rig->measured.count = rig->reports.count = rig->rounds_ended = 0;
    RoundHost host = {rig->tree, "13.23", .context = rig, .measure = measure,
                      .round_ended = end_round};
    Error error = {0};
    rounds_run(rig->arena, &rig->settings, (RoundTaskList){&rig->task, 1}, &host, &rig->reports,
               &error);
    g_assert_cmpstr(error.message, ==, "");
    g_assert_cmpint(rig->rounds_ended, ==, rig->reports.count);
    return rig->reports.items;
}

static int requests(const Rig *rig) {
    json_auto_t *all = scripted_requests(rig->server);
    return (int)json_array_size(all);
}

/* The model's name and the messages of a request. */
static const char *asked(const Rig *rig, size_t index) {
    json_auto_t *all = scripted_requests(rig->server);
    const char *model = NULL;
    const char *system = NULL;
    const char *user = NULL;
    g_assert_cmpint(json_unpack(json_array_get(all, index), "{s{ss s[{ss}{ss}]}}", "body", "model",
                                &model, "messages", "content", &system, "content", &user),
                    ==, 0);
    return arena_printf(rig->arena, "model %s\n%s\n%s", model, system, user);
}

#define ASSERT_HAS(text, ...) assert_has(text, (const char *[]){__VA_ARGS__, NULL})

static void assert_has(const char *text, const char *const *parts) {
    for (; *parts; parts++)
        if (!strstr(text, *parts))
            g_test_fail_printf("no `%s` in:\n%s", *parts, text);
}

static const char IMPROVING[] =
    "[{`text`: `<sql>SELECT * FROM absent;</sql><sql>COPY line_100 TO PROGRAM 'x';</sql>`},"
    " {`last`: `relation absent does not exist`, `text`: `<sql>SELECT line_100</sql>`},"
    " {`text`: `<sql>SELECT line_100;</sql><sql>SELECT line_200;</sql>`}]";

static void test_feedback_brings_better_cases(Rig *rig, G_GNUC_UNUSED const void *data) {
    serve(rig, IMPROVING);
    rig->settings.rounds = 5;
    const RoundReport *reports = run(rig);
    g_assert_cmpint(rig->reports.count, ==, 3);
    g_assert_true(reports[0].cases == 2 && reports[0].refused == 1 && reports[0].still_missed == 2);
    g_assert_true(reports[1].useful == 1 && reports[1].still_missed == 1);
    g_assert_true(reports[2].cases == 1 && reports[2].reached == 1 && reports[2].still_missed == 0);
    g_assert_cmpint(reports[0].usage.prompt_tokens, ==, 100);
    g_assert_cmpint(rig->measured.count, ==, 3);
    LIST_FOREACH (sql, rig->measured)
        g_assert_null(strstr(*sql, "PROGRAM"));
    g_assert_cmpint(rig->task.missed.count, ==, 2);

    ASSERT_HAS(asked(rig, 0), "model first", "PostgreSQL 13.23", "ALTER SYSTEM",
               "Views were let through.", "src/a.c, check_kind()", "Refuses odd relations.",
               ">> 100 step_100(", "   75 step_75(", "line 98: kind == RELKIND_VIEW",
               "LOCK TABLE near;", "turns away at line 98", "Write 4 cases");
    g_assert_null(strstr(asked(rig, 0), "step_74("));
    ASSERT_HAS(asked(rig, 1), "model later", "SELECT * FROM absent;",
               "line 1 has COPY to or from a program", "Write 3 new cases");
    ASSERT_HAS(asked(rig, 2), ">> 200 ", "It reached 1 ");
    g_assert_null(strstr(asked(rig, 2), ">> 100 "));
}

static void test_resuming_costs_nothing(Rig *rig, G_GNUC_UNUSED const void *data) {
    serve(rig, IMPROVING);
    run(rig);
    serve(rig, "[{`text`: `Nothing.`, `repeat`: true}]");
    rig->task.missed = (MissList){rig->task.missed.items + 1, 1};
    const RoundReport *reports = run(rig);
    g_assert_cmpint(requests(rig), ==, 0);
    g_assert_true(reports[2].cached_replies == 1 && reports[2].still_missed == 0);
    g_assert_cmpint(reports[2].usage.prompt_tokens, ==, 0);

    rig->settings.later.model = "another";
    run(rig);
    g_assert_cmpint(requests(rig), ==, 2);
    ASSERT_HAS(asked(rig, 1), "Your last reply had no SQL");
}

static void test_reads_only_its_version_of_the_cache(Rig *rig, G_GNUC_UNUSED const void *data) {
    static const struct {
        const char *file;
        int reached;
    } FILES[] = {{"{\"version\": 1, \"reply\": \"<sql>line_100</sql>\"}", 1},
                 {"{\"version\": 2, \"reply\": \"<sql>line_100</sql>\"}", 0},
                 {"{\"version\": 1, \"re", 0}};
    serve(rig, "[{`text`: `Nothing.`, `repeat`: true}]");
    rig->settings.rounds = 0;
    run(rig);
    const char *folder = rig->settings.cache_folder;
    const char *path = path_join(rig->arena, folder, folder_list(rig->arena, folder).items[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_assert_true(file_write(path, FILES[i].file, &(Error){0}));
        g_assert_cmpint(run(rig)->reached, ==, FILES[i].reached);
    }
}

static void test_a_failed_call_loses_nothing(Rig *rig, G_GNUC_UNUSED const void *data) {
    serve(rig, "[{`text`: `<sql>SELECT line_100;</sql> <sql>SELECT li`, `finish`: null},"
               " {`status`: 500, `body`: `Overheated`}, {`text`: `<sql>SELECT line_200;</sql>`}]");
    const RoundReport *reports = run(rig);
    g_assert_true(reports[0].unanswered == 1 && reports[0].reached == 1);
    ASSERT_HAS(reports[1].problem, "500");
    g_assert_cmpint(reports[2].still_missed, ==, 0);
    g_assert_cmpint(folder_list(rig->arena, rig->settings.cache_folder).count, ==, 1);
}

static void test_does_not_insist_on_a_bad_key(Rig *rig, G_GNUC_UNUSED const void *data) {
    serve(rig, "{`key`: `right`, `replies`: []}");
    rig->settings.rounds = 5;
    const RoundReport *reports = run(rig);
    g_assert_cmpint(requests(rig), ==, 2);
    g_assert_cmpstr(reports[5].problem, ==, reports[1].problem);
}

static void test_keeps_under_the_cap(Rig *rig, G_GNUC_UNUSED const void *data) {
    serve(rig, "[{`text`: `Nothing.`, `usage`: [4000, 8000], `repeat`: true}]");
    rig->settings.max_tokens = 20000;
    const RoundReport *reports = run(rig);
    g_assert_cmpint(requests(rig), ==, 1);
    ASSERT_HAS(reports[1].problem, "the cap of 20000 tokens");
}

static void test_shortens_a_prompt_that_does_not_fit(Rig *rig, G_GNUC_UNUSED const void *data) {
    serve(rig, "[{`status`: 400, `body`: {`error`: {`code`: `context_length_exceeded`, `message`: "
               "`maximum context length exceeded`}}},"
               " {`text`: `<sql>SELECT line_100, line_200;</sql>`}]");
    rig->settings.first.context_length = 2048;
    rig->settings.first.max_output_tokens = 512;
    g_assert_cmpint(run(rig)->reached, ==, 2);
    g_assert_cmpint(model_estimate_tokens(asked(rig, 0)), <=, 2048 - 512);
    g_assert_cmpuint(strlen(asked(rig, 1)), <, strlen(asked(rig, 0)));
    ASSERT_HAS(asked(rig, 1), ">> 100 ", ">> 200 ");
}

static void test_shows_examples_and_follows_settings(Rig *rig, G_GNUC_UNUSED const void *data) {
    serve(rig, "[{`text`: `<sql>VACUUM line_100;</sql>`}]");
    rig->settings.examples_path = path_join(rig->arena, rig->folder, "solved.json");
    g_assert_true(file_write(
        rig->settings.examples_path,
        "[{\"id\": 1, \"subject\": \"Check views\", \"patches\": [], \"generated_sql_tests\": "
        "\"<sql>ANALYZE banned;</sql><sql>CREATE VIEW solved;</sql>\"}]",
        &(Error){0}));
    rig->settings.rounds = 0;
    rig->settings.case_per_line = true;
    rig->settings.line_slack = 7;
    rig->settings.screening = PSQL_SCREEN_STRICT;
    g_assert_cmpint(run(rig)->refused, ==, 1);
    ASSERT_HAS(asked(rig, 0), "Check views", "CREATE VIEW solved;", "VACUUM and ANALYZE",
               "Write 9 cases, at least one for each marked line");
    g_assert_null(strstr(asked(rig, 0), "banned"));
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*test)(Rig *, const void *);
    } TESTS[] = {
        {"/prompt/rounds/feedback-brings-better-cases", test_feedback_brings_better_cases},
        {"/prompt/rounds/resuming-costs-nothing", test_resuming_costs_nothing},
        {"/prompt/rounds/reads-only-its-version-of-the-cache",
         test_reads_only_its_version_of_the_cache},
        {"/prompt/rounds/a-failed-call-loses-nothing", test_a_failed_call_loses_nothing},
        {"/prompt/rounds/does-not-insist-on-a-bad-key", test_does_not_insist_on_a_bad_key},
        {"/prompt/rounds/keeps-under-the-cap", test_keeps_under_the_cap},
        {"/prompt/rounds/shortens-a-prompt-that-does-not-fit",
         test_shortens_a_prompt_that_does_not_fit},
        {"/prompt/rounds/shows-examples-and-follows-settings",
         test_shows_examples_and_follows_settings},
    };
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(TESTS); i++)
        g_test_add(TESTS[i].name, Rig, NULL, rig_set_up, TESTS[i].test, rig_tear_down);
    return g_test_run();
}
