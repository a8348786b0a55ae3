#include "pgcover/cover/record.h"

enum { TEST_SECONDS = 120 };

#define CASE_HEADING "\n-- Case "

static const char *const CREDITS[] = {
    [ORIGIN_MINED] = "Cut from",
    [ORIGIN_TEMPLATE] = "From",
    [ORIGIN_SEARCH] = "Found by search from",
    [ORIGIN_MODEL] = "Written by",
    [ORIGIN_USER] = "From",
};

/* Users' text must not end the comment. */
static void append_comment(GString *script, const char *text) {
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
    g_string_append_printf(script, "-- %s\n", g_strstrip(line));
}

static const char *compose(Arena *arena, const TrialSetup *setup, const SqlTest *test) {
    g_autoptr(GString) script = g_string_new(NULL);
    append_comment(script, test->title);
    for (int i = 0; i < test->choices.count; i++) {
        const CaseChoice *choice = &test->choices.items[i];
        const SqlCase *own = choice->test_case;
        g_string_append_printf(script, CASE_HEADING "%d.", i + 1);
        if (choice_differs(choice))
            g_string_append_printf(script, " %s, %s.", test->base,
                                   difference_in_words(&choice->difference));
        if (choice->goals.count > 0)
            g_string_append_printf(script, " %s", goals_describe(arena, setup, choice->goals, " "));
        g_string_append_c(script, '\n');
        if (own->source)
            append_comment(script,
                           arena_printf(arena, "%s %s.", CREDITS[own->origin], own->source));
        g_string_append_printf(script, "%s\n", text_list_join(arena, own->statements, "\n"));
    }
    if (test->choices.count == 0)
        g_string_append(script, "-- No case was found, or none is needed.\n");
    return arena_strdup(arena, script->str);
}

Known test_fails_on(const Build *build, const SqlTest *test, const atomic_bool *cancelled) {
    g_autoptr(Arena) arena = arena_new();
    ClusterOptions options = {test->settings, .cancelled = cancelled};
    g_autoptr(Cluster) cluster = cluster_open(build, &options, &(Error){0});
    Reply reply = cluster
                      ? cluster_run_script(arena, cluster, "regression", test->script, TEST_SECONDS)
                      : (Reply){CLUSTER_DROPPED};
    if (reply.outcome == CLUSTER_OK && strcmp(reply.output, test->expected) == 0)
        return KNOWN_NO;
    /* A server that refuses the test's settings fails it. Without any, the machine is at fault. */
    return (cluster || test->settings) && build_has_room(build, &(Error){0}) ? KNOWN_YES
                                                                             : NOT_KNOWN;
}

typedef struct {
    Arena *arena;
    const TrialSetup *setup;
    Cluster **cluster;
    SqlTest *test;
    Error *error;
} Recorder;

/* In a database made with these options, if any. One that cannot be made gives no output. */
static Reply run_once(const Recorder *recorder, const char *options) {
    const TrialSetup *setup = recorder->setup;
    if (!cluster_start_anew(
            recorder->cluster, setup->build,
            &(ClusterOptions){recorder->test->settings, .cancelled = setup->cancelled},
            recorder->error) ||
        (options && !cluster_replace_database(*recorder->cluster, options, &(Error){0})))
        return (Reply){CLUSTER_DROPPED, ""};
    Reply reply = cluster_run_script(recorder->arena, *recorder->cluster, "regression",
                                     recorder->test->script, TEST_SECONDS);
    build_has_room(setup->build, recorder->error);
    return reply;
}

static IntList count_goals(const Recorder *recorder) {
    const TrialSetup *setup = recorder->setup;
    g_autoptr(Coverage) coverage = coverage_new(setup->build->map);
    cluster_stop(*recorder->cluster);
    cluster_drain(*recorder->cluster, coverage);
    IntList goals = {0};
    for (int goal = 0; goal < setup->goals.count; goal++)
        if (coverage_reaches(coverage, setup->goals.items[goal].sites))
            LIST_PUSH(recorder->arena, &goals, goal);
    return goals;
}

/* The case in whose output two runs part. */
static int first_case_apart(const char *output, const char *other) {
    size_t same = 0;
    while (output[same] && output[same] == other[same])
        same++;
    int index = -1;
    for (const char *at = output; (at = strstr(at, CASE_HEADING)) && at < output + same; at++)
        index++;
    return MAX(index, 0);
}

static void mark_encoding(SqlTest *test, const char *output, const char *in_utf8) {
    g_auto(GStrv) parts = g_strsplit(output, CASE_HEADING, -1);
    g_auto(GStrv) others = g_strsplit(in_utf8, CASE_HEADING, -1);
    int known = (int)MIN(g_strv_length(parts), g_strv_length(others));
    for (int i = 1; i <= test->choices.count; i++)
        test->choices.items[i - 1].depends_on_encoding =
            i >= known || strcmp(parts[i], others[i]) != 0;
}

/* -1 if the test is sound, and else a case that spoils it. */
static int record_once(const Recorder *recorder) {
    SqlTest *test = recorder->test;
    Reply first = run_once(recorder, NULL);
    if (first.outcome != CLUSTER_OK)
        return first_case_apart(first.output, first.output);
    test->expected = first.output;
    test->expected_in_utf8 = NULL;
    test->goals = count_goals(recorder);
    /* pg_regress takes the encoding from the locale of whoever runs it. */
    Reply in_utf8 = run_once(recorder, "ENCODING 'UTF8' LOCALE 'C.UTF-8'");
    if (strcmp(in_utf8.output, first.output) == 0)
        return -1;
    Reply again = run_once(recorder, "");
    if (strcmp(again.output, first.output) != 0)
        return first_case_apart(first.output, again.output);
    test->expected_in_utf8 = in_utf8.outcome == CLUSTER_OK ? in_utf8.output : NULL;
    mark_encoding(test, first.output, in_utf8.output);
    return -1;
}

bool test_record(Arena *arena, const TrialSetup *setup, Cluster **cluster, SqlTest *test,
                 Error *error) {
    Recorder recorder = {arena, setup, cluster, test, error};
    while (test->choices.count > 0) {
        test->script = compose(arena, setup, test);
        int spoiler = record_once(&recorder);
        if (setup_cancelled(setup))
            return error_set(error, ERROR_SYSTEM, "interrupted");
        if (error->kind != ERROR_NONE || spoiler < 0)
            return error->kind == ERROR_NONE;
        choice_remove(&test->choices, MIN(spoiler, test->choices.count - 1));
    }
    /* A test with no case is all comments, which psql only echoes. */
    *test = (SqlTest){test->title, .settings = test->settings};
    test->script = test->expected = compose(arena, setup, test);
    return true;
}
