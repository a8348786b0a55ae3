/* Searching the installed documentation, and a small one whose pages the test changes. */
#include "diagnose/knowledge/manual.h"

#include "base/files.h"

static const char INSTALLED[] = "/usr/share/doc/sqlite3";

static const char PAGE[] =
    "<title>Pets</title><div class=nosearch>Menu of the site, with a long row of hedgehogs</div>"
    "<script>var hedgehogs = 'are in this script, which is not text';</script>"
    "<h1 id=cats><span>1. </span>Cats</h1><p>Cats <b>sl</b>eep all day &amp; hunt\n at night."
    "<p>They need \x1b no walks.<svg><text>hedgehogs</text></svg>"
    "<a name=dogs></a><dt>dogs(X)</dt><dd>Dogs bark at the post, and need a walk every day.";

static ManualMatches search(Arena *arena, const char *folder, const char *words) {
    ManualMatches matches = {folder};
    Error error = {0};
    if (!manual_search(arena, words, 3, &matches, &error))
        g_test_fail_printf("%s", error.message);
    g_assert_cmpint(matches.sections.count, <=, 3);
    return matches;
}

static const char *best_place(Arena *arena, const char *folder, const char *words) {
    ManualMatches matches = search(arena, folder, words);
    return matches.sections.count > 0 ? matches.sections.items[0].place : "";
}

static void test_installed(void) {
    static const struct {
        const char *words;
        const char *place;
    } QUESTIONS[] = {
        {"index", "lang_createindex.html*"},
        {"如何创建视图", "lang_createview.html#description"},
        {"怎么删除索引", "lang_dropindex.html"},
        {"如何给表添加字段", "lang_altertable.html#alter_table_add_column"},
        {"外键", "foreignkeys.html#*"},
        {"window functions", "windowfunctions.html#intro*"},
        {"substr", "lang_corefunc.html#substr"},
        {"PRAGMA journal_mode", "pragma.html#pragma_journal_mode"},
        {"SQLITE_BUSY_SNAPSHOT", "rescode.html#busy_snapshot"},
        {"\"zzzzqq\" NEAR( ^ \xff", ""},
        {"香蕉", ""},
        {"how do I <>", ""},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(QUESTIONS); i++) {
        const char *place = best_place(arena, INSTALLED, QUESTIONS[i].words);
        if (!g_pattern_match_simple(QUESTIONS[i].place, place))
            g_assert_cmpstr(place, ==, QUESTIONS[i].place);
    }
}

static const char *install(Arena *arena, const char *page) {
    const char *folder = path_join(arena, g_get_user_data_dir(), "doc/sqlite3");
    g_assert_true(file_write(path_join(arena, folder, "lang_select.html"), page, &(Error){0}));
    return folder;
}

static void test_sections(void) {
    g_autoptr(Arena) arena = arena_new();
    g_assert_null(manual_find(arena));
    const char *folder = install(arena, PAGE);
    g_assert_cmpstr(manual_find(arena), ==, folder);
    ManualSection cats = search(arena, folder, "sleeping").sections.items[0];
    g_assert_cmpstr(cats.title, ==, "Pets: Cats");
    g_assert_cmpstr(cats.place, ==, "lang_select.html#cats");
    g_assert_cmpstr(cats.extract, ==, "Cats sleep all day & hunt at night. They need no walks.");
    g_assert_cmpstr(best_place(arena, folder, "bark"), ==, "lang_select.html#dogs");
    g_assert_cmpstr(best_place(arena, folder, "hedgehogs"), ==, "");
    g_assert_cmpint(search(arena, folder, "walk").sections.count, ==, 1);
}

static void test_cache(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *cache = path_in_cache(arena, "sqlite-manual.db");
    const char *folder = install(arena, PAGE);
    g_assert_cmpstr(best_place(arena, folder, "purr"), ==, "");
    g_assert_true(g_file_test(cache, G_FILE_TEST_IS_REGULAR));

    install(arena, arena_printf(arena, "%s They never purr.", PAGE));
    g_assert_cmpstr(best_place(arena, folder, "purr"), ==, "lang_select.html#dogs");

    g_assert_true(file_write(cache, "no database", &(Error){0}));
    g_assert_cmpstr(best_place(arena, folder, "purr"), ==, "lang_select.html#dogs");

    /* Nothing can be written in place of a folder. */
    g_assert_cmpint(remove(cache), ==, 0);
    g_assert_true(folder_make(cache, &(Error){0}));
    g_assert_cmpstr(best_place(arena, folder, "purr"), ==, "lang_select.html#dogs");
}

int main(int argc, char **argv) {
    g_autofree char *home = g_dir_make_tmp(NULL, NULL);
    g_setenv("XDG_CACHE_HOME", home, true);
    g_setenv("XDG_DATA_HOME", home, true);
    g_setenv("XDG_DATA_DIRS", home, true);
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/installed", test_installed);
    g_test_add_func("/sections", test_sections);
    g_test_add_func("/cache", test_cache);
    int status = g_test_run();
    folder_remove(home);
    return status;
}
