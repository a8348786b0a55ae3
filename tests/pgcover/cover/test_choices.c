#include "base/files.h"
#include "pgcover/cover/choose.h"
#include "pgcover/cover/run_state.h"

/* A case named by a letter, of so many statements, that reaches the goals with these digits. */
static CaseChoice choice(Arena *arena, const char *name, int statements, const char *goals) {
    SqlCase *own = ARENA_NEW(arena, SqlCase);
    own->source = name;
    while (statements-- > 0)
        LIST_PUSH(arena, &own->statements, "SELECT 1;");
    for (; *goals; goals++)
        LIST_PUSH(arena, &own->goals, *goals - '0');
    return (CaseChoice){own, own->goals};
}

static const char *names(Arena *arena, ChoiceList choices) {
    TextList list = {0};
    LIST_FOREACH (item, choices)
        LIST_PUSH(arena, &list, item->test_case->source);
    return text_list_join(arena, list, "");
}

static void test_fewest(void) {
    g_autoptr(Arena) arena = arena_new();
    CaseChoice all[] = {choice(arena, "a", 1, "12"), choice(arena, "b", 4, "123"),
                        choice(arena, "c", 9, "4"), choice(arena, "d", 2, "4")};
    g_assert_cmpstr(names(arena, choose_cover(arena, (ChoiceList){all, 4})), ==, "bd");
    all[2].difference.kind = DIFFERENCE_ROWS;
    g_assert_cmpstr(names(arena, choose_cover(arena, (ChoiceList){all, 4})), ==, "cb");
    ((SqlCase *)all[1].test_case)->settings = "wal_level = logical";
    g_assert_cmpstr(names(arena, choose_cover(arena, (ChoiceList){all, 4})), ==, "cab");

    /* One that reaches nothing new is still wanted for a difference, or by its author. */
    CaseChoice more[] = {choice(arena, "a", 1, "1"), choice(arena, "b", 5, "1"),
                         choice(arena, "c", 5, "")};
    more[2].comparisons = (IntList){(int[]){0}, 1};
    g_assert_cmpstr(names(arena, choose_cover(arena, (ChoiceList){more, 3})), ==, "ac");
    ((SqlCase *)more[1].test_case)->origin = ORIGIN_USER;
    g_assert_cmpstr(names(arena, choose_cover(arena, (ChoiceList){more, 3})), ==, "bc");
}

static void test_limit(void) {
    g_autoptr(Arena) arena = arena_new();
    CaseChoice all[] = {choice(arena, "a", 5, "123"), choice(arena, "b", 5, "4"),
                        choice(arena, "c", 1, "5")};
    ChoiceList lists[] = {{all, 2}, {all + 2, 1}};
    choose_within(lists, 2, 10);
    g_assert_cmpstr(names(arena, lists[0]), ==, "a");
    g_assert_cmpstr(names(arena, lists[1]), ==, "c");
}

static void test_stored_state(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    const char *path = path_join(arena, folder, "state.json");
    Error error = {0};
    file_write(path, file_read(arena, STATE_FIXTURE), &error);
    RunState *state = run_state_open(folder, &error);
    CaseList cases = run_state_cases(arena, state);
    g_assert_cmpint(cases.count, ==, 2);
    g_assert_cmpstr(text_list_join(arena, cases.items[0].statements, " "), ==,
                    "CREATE TABLE t (a int); DROP TABLE t CASCADE;");
    g_assert_cmpint(cases.items[1].origin, ==, ORIGIN_SEARCH);
    g_assert_cmpstr(cases.items[1].settings, ==, "wal_level = logical\n");
    g_assert_cmpfloat(run_state_spent(state, "0123"), ==, 12.5);
    CoverReport report = {0};
    run_state_report_incidents(arena, state, &report);
    g_assert_cmpstr(report.findings.items[0].path, ==, "findings/crash-1.sql");

    g_assert_null(run_state_open(folder, &error));
    g_assert_nonnull(strstr(error.message, "another run"));
    run_state_close(state);
    error = (Error){0};
    file_write(path, "{\"mine\": true}", &error);
    g_assert_null(run_state_open(folder, &error));
    g_assert_cmpstr(file_read(arena, path), ==, "{\"mine\": true}");
    folder_remove(folder);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/choose/the fewest cases, plain and noticing ones first", test_fewest);
    g_test_add_func("/choose/a limit drops what adds least", test_limit);
    g_test_add_func("/state/format 1 opens, and a stranger's file is left alone",
                    test_stored_state);
    return g_test_run();
}
