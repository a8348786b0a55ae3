#include "pgcover/harness/draft.h"
#include "pgcover/harness/settings.h"
#include "pgcover/trial/server_settings.h"

static const char SCRIPT[] =
    "# Copyright (c) the authors\n\n# Tests many things.\n"
    "use strict;\nuse PostgresNode;\nuse Test::More tests => 3;\n\n"
    "my $node = get_new_node('n');\n\n"
    "# It's a comment (with a bracket\n$node->psql('postgres', qq(\nSELECT 1;\n\nSELECT 2;));\n\n"
    "sub helper\n{\n\tfirst();\n\n\tsecond();\n}\n\n"
    "$node->psql('postgres', <<'SQL');\nSELECT ')';\n\nSELECT 3;\nSQL\n\n"
    "$node->psql('postgres', \"SELECT 4;\n\nSELECT 5;\");\n\n"
    "ok(goal());\n\n"
    "ok(later());\ndone_testing();\n";

static void test_paragraphs(void) {
    static const char *const STARTS[] = {"my $node",
                                         "# It's",
                                         "sub helper",
                                         "$node->psql('postgres', <<",
                                         "$node->psql('postgres', \"",
                                         "ok(goal",
                                         "ok(later"};
    g_autoptr(Arena) arena = arena_new();
    Script script;
    g_assert_true(script_parse(arena, SCRIPT, &script));
    g_assert_cmpint(script.paragraphs.count, ==, G_N_ELEMENTS(STARTS));
    for (int i = 0; i < script.paragraphs.count; i++)
        g_assert_true(g_str_has_prefix(script.paragraphs.items[i], STARTS[i]));
    g_assert_false(script_parse(arena, "use strict;\nuse Test::More;\n\nok(1);\n", &script));
    g_assert_false(script_parse(arena, "", &script));
}

static const char *calls_goal(void *context, const TestDraft *draft) {
    const char *text = script_print(context, &draft->script);
    return strstr(text, "my $node") && strstr(text, "goal()") ? "" : NULL;
}

static void test_shrinks(void) {
    g_autoptr(Arena) arena = arena_new();
    TestDraft draft = {DRAFT_SCRIPT};
    g_assert_true(script_parse(arena, SCRIPT, &draft.script));
    TestDraft untouched = draft_shrink(arena, &draft, "", calls_goal, arena, (Deadline){.end = 1});
    g_assert_cmpint(untouched.script.paragraphs.count, ==, draft.script.paragraphs.count);
    draft = draft_shrink(arena, &draft, "", calls_goal, arena, (Deadline){0});
    g_assert_cmpstr(
        draft_test(arena, &draft, 13).text, ==,
        "# Copyright (c) the authors\nuse strict;\nuse PostgresNode;\nuse Test::More;\n\n"
        "my $node = get_new_node('n');\n\nok(goal());\n\n"
        "$_->stop foreach @PostgresNode::all_nodes;\ndone_testing();\n");
}

static const char *vacuums_sample(G_GNUC_UNUSED void *context, const TestDraft *draft) {
    g_assert_true(text_list_has(draft->workload, "CREATE TABLE t (i int);") ||
                  !text_list_has(draft->workload, "VACUUM t;"));
    return text_list_has(draft->workload, "VACUUM sample;") ? "" : NULL;
}

static void test_shrinks_workload_without_orphans(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *workload[] = {"CREATE TABLE t (i int);", "SELECT 1;", "VACUUM t;",
                              "VACUUM sample;"};
    TestDraft draft = {DRAFT_SCENARIO, .scenario = support_file("crash.pl"),
                       .workload = {workload, G_N_ELEMENTS(workload)}};
    draft = draft_shrink(arena, &draft, "", vacuums_sample, NULL, (Deadline){0});
    g_assert_cmpstr(text_list_join(arena, draft.workload, " "), ==, "VACUUM sample;");
}

static void test_scenarios_suit_each_version(void) {
    g_autoptr(Arena) arena = arena_new();
    TextList settings = {(const char *[]){"a = 1"}, 1};
    int scenarios = 0;
    for (const EmbeddedFile *file = SUPPORT_FILES; file->name; file++) {
        if (!is_scenario(file))
            continue;
        scenarios++;
        const char *old = scenario_print(arena, file, 13, (TextList){0}, (TextList){0});
        const char *new = scenario_print(arena, file, 15, (TextList){0}, settings);
        g_assert_null(strstr(old, "PostgreSQL::Test"));
        g_assert_null(strstr(old, "$settings"));
        g_assert_null(strstr(new, "PostgresNode"));
        g_assert_null(strstr(new, "Concerns"));
        g_assert_true(scenario_uses(file, "$settings") == (strstr(new, "\na = 1\n") != NULL));
        g_assert_true(
            g_regex_match_simple("^(is|ok|like|command_\\w+)\\(", new, G_REGEX_MULTILINE, 0));
    }
    g_assert_cmpint(scenarios, >, 0);
}

static void test_workload_stays_text(void) {
    g_autoptr(Arena) arena = arena_new();
    TextList workload = {(const char *[]){"SELECT '\nEND_TEXT\n$x PostgreSQL::Test::Cluster';"}, 1};
    const char *text = scenario_print(arena, support_file("crash.pl"), 13, workload, (TextList){0});
    g_assert_nonnull(strstr(text, "my $workload = <<'END_TEXT_';\n"));
    g_assert_nonnull(strstr(text, arena_printf(arena, "%s\nEND_TEXT_\n", workload.items[0])));
}

static void test_settings(void) {
    static const char TABLE[] =
        "{\n\t{\"lamp\", PGC_SIGHUP, ROOM,\n\t\tgettext_noop(\"Lights it.\"),\n\t\tNULL\n\t},\n"
        "\t&LampIsOn,\n\tfalse,\n\tcheck_lamp, assign_lamp, NULL\n},\n"
        "{\n\t{\"Doors\", PGC_POSTMASTER, ROOM, NULL},\n\t&door_count,\n\t1, 0, 9,\n\tNULL, NULL, "
        "NULL\n},\n";
    g_autoptr(Arena) arena = arena_new();
    ServerSettingList settings = server_settings_parse(arena, TABLE);
    g_assert_cmpint(settings.count, ==, 2);
    g_assert_cmpstr(text_list_join(arena, settings.items[0].c_names, " "), ==,
                    "check_lamp assign_lamp LampIsOn");
    g_assert_cmpstr(settings.items[1].name, ==, "Doors");
    g_assert_cmpstr(text_list_join(arena, settings.items[1].c_names, " "), ==, "door_count");

    settings = server_settings_parse(arena, "{ name => 'lamp', type => 'bool',\n  variable => "
                                            "'LampIsOn',\n  check_hook => 'check_lamp',\n},\n");
    g_assert_cmpint(settings.count, ==, 1);
    g_assert_cmpstr(text_list_join(arena, settings.items[0].c_names, " "), ==,
                    "check_lamp LampIsOn");
}

static void test_stems(void) {
    g_autoptr(Arena) arena = arena_new();
    g_assert_cmpstr(
        text_list_join(arena, stems_of(arena, "ReadWALArchive of archived_files.c"), " "), ==,
        "read wal archiv files");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/script/paragraphs", test_paragraphs);
    g_test_add_func("/script/shrinks", test_shrinks);
    g_test_add_func("/script/scenarios-suit-each-version", test_scenarios_suit_each_version);
    g_test_add_func("/script/workload-stays-text", test_workload_stays_text);
    g_test_add_func("/script/shrinks-workload-without-orphans",
                    test_shrinks_workload_without_orphans);
    g_test_add_func("/script/settings", test_settings);
    g_test_add_func("/script/stems", test_stems);
    return g_test_run();
}
