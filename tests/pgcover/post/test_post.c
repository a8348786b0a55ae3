#include "pgcover/patch/folder.h"
#include "pgcover/post/addition.h"
#include "pgcover/post/placement.h"
#include "pgcover/post/rename.h"
#include "pgcover/trial/statement.h"

static void test_additions(void) {
    static const char *const BEFORE[] = {NULL,      "", "a\n", "a\nb\nc\nd\n\n", "a\nb\nc\nd\ne",
                                         "\xE9\r\n"};
    static const char *const TOOLS[] = {"patch --binary -p1 <../diff", "git apply ../diff"};
    g_auto(Folder) folder = folder_new();
    Arena *arena = folder.arena;
    for (size_t i = 0; i < G_N_ELEMENTS(BEFORE) * G_N_ELEMENTS(TOOLS); i++) {
        const char *before = BEFORE[i / G_N_ELEMENTS(TOOLS)];
        folder_run(&folder, "rm -rf tree; mkdir -p tree/module");
        if (before)
            folder_write(&folder, "tree/module/t.sql", before);
        AdditionList additions = {0};
        additions_add(arena, &additions, "module/t.sql", "-- x\n\n");
        additions_add(arena, &additions, "module/t.sql", "y\n");
        folder_write(&folder, "tree/diff",
                     additions_to_diff(arena, additions,
                                       tree_new(arena, folder_path(&folder, "tree")), "module"));
        folder_run(&folder,
                   arena_printf(arena, "cd tree/module; %s", TOOLS[i % G_N_ELEMENTS(TOOLS)]));
        bool unended = before && *before && !g_str_has_suffix(before, "\n");
        g_assert_cmpstr(folder_read(&folder, "tree/module/t.sql"), ==,
                        arena_printf(arena, "%s%s-- x\n\ny\n", before ?: "", unended ? "\n" : ""));
    }
}

static void test_stems(void) {
    g_autoptr(Arena) arena = arena_new();
    TextList stems = {0};
    const char *const ids[] = {"fix_hash_join_when_inner", "fix_the_hash_join",
                               "disallow_partitionwise_join", "fix_0001"};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        LIST_PUSH(arena, &stems, stem_for(arena, ids[i], stems));
    g_assert_cmpstr(text_list_join(arena, stems, " "), ==,
                    "hash_join hash_join2 partitionwise change");
}

static void test_suitable_cases(void) {
    static const struct {
        const char *script;
        bool suits;
    } CASES[] = {
        {"CREATE TABLE own_tbl (); SELECT relname FROM pg_class WHERE oid = 'own_tbl'::regclass;",
         true},
        {"SELECT * FROM pg_get_keywords();", true},
        {"CREATE TABLE onek ();", false},
        {"SELECT count(*) FROM pg_class;", false},
        {"CREATE ROLE regress_own; GRANT ALL ON ALL TABLES IN SCHEMA public TO regress_own;",
         false},
        {"VACUUM FULL;", false},
        {"\\dt", false},
        {"CREATE EXTENSION hstore;", false},
        {"CREATE TABLE own_tbl (a int CONSTRAINT one UNIQUE);", false},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        if (case_suits_the_suite(arena, &(SqlCase){statements_of(arena, CASES[i].script)},
                                 &(Change){0}, tree_new(arena, "/nonexistent"),
                                 "select * from onek;") != CASES[i].suits)
            g_error("misjudged: %s", CASES[i].script);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/post/patch and git apply what is added to any file", test_additions);
    g_test_add_func("/post/each change's names start in their own way", test_stems);
    g_test_add_func("/post/a case that would disturb the suite, or be disturbed, stays out",
                    test_suitable_cases);
    return g_test_run();
}
