/* In each script, the last statement needs exactly those that are marked with a star. */
#include "base/files.h"
#include "pgcover/corpus/dependencies.h"

static const char *const SCRIPTS[][2] = {
    {"tables and their rows",
     "*CREATE TABLE t (a int);\nCREATE TABLE u (a int);\n*INSERT INTO t VALUES (1);\n"
     "INSERT INTO u SELECT * FROM t;\nSELECT * FROM t;\n*CREATE INDEX ON t (a);\nTABLE t;"},
    {"through a view", "*CREATE TABLE t (a int);\n*CREATE VIEW v AS TABLE t;\nCREATE VIEW w AS "
                       "TABLE t;\n*UPDATE t SET a = 1;\nTABLE v;"},
    {"a name used again", "CREATE TABLE t (a int);\nINSERT INTO t VALUES (1);\nDROP TABLE "
                          "t;\n*CREATE TABLE t (b int);\nTABLE t;"},
    {"partitions", "*CREATE TABLE p (a int) PARTITION BY LIST (a);\n*CREATE TABLE c PARTITION OF p "
                   "DEFAULT;\n*INSERT INTO c VALUES (1);\nTABLE p;"},
    {"a function's body", "*CREATE TABLE log (a int);\n*CREATE FUNCTION f() RETURNS int LANGUAGE "
                          "sql AS 'TABLE log';\nSELECT f();"},
    {"a new name", "*CREATE TABLE t (a int);\n*ALTER TABLE t RENAME TO u;\nTABLE u;"},
    {"what was rolled back",
     "*CREATE TABLE t (a int);\nBEGIN;\nDROP TABLE t;\nROLLBACK;\nTABLE t;"},
    {"an open transaction",
     "*BEGIN;\n*SET LOCAL work_mem = 64;\nSELECT 1;\n*SAVEPOINT s;\nSELECT 2;"},
    {"settings in force", "SET enable_sort = off;\nRESET enable_sort;\nSET work_mem = 100;\n*SET "
                          "work_mem = 64;\nSELECT 1;"},
    {"a role for one step",
     "*CREATE ROLE r;\n*SET ROLE r;\n*CREATE TABLE t (a int);\n*RESET ROLE;\nTABLE t;"},
    {"psql's variables", "*SELECT 1 AS n \\gset\nSELECT 2 AS m \\gset\nSELECT :n;"},
    {"an extension", "*CREATE EXTENSION hstore;\nSELECT akeys('a=>1');"},
};

static const char *excerpt_of_last(Arena *arena, const char *script, const char *data) {
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    const char *folder = path_join(arena, root, "src/test/regress");
    file_write(path_join(arena, folder, "parallel_schedule"), "# test: none\ntest: absent only\n",
               &(Error){0});
    file_write(path_join(arena, folder, "sql/only.sql"), script, &(Error){0});
    file_write(path_join(arena, folder, "data/t.data"), data, &(Error){0});
    const Corpus *corpus = corpus_read(arena, root, PSQL_SCREEN_USUAL);
    folder_remove(root);
    int last = corpus->statements.count - 1;
    return text_list_join(
        arena,
        corpus_portable(arena, corpus,
                        dependencies_slice(arena, dependencies_trace(arena, corpus), last, last)),
        "\n");
}

static void test_slice(const void *marked) {
    g_autoptr(Arena) arena = arena_new();
    g_auto(GStrv) lines = g_strsplit(marked, "\n", -1);
    TextList all = {0};
    TextList needed = {0};
    for (char **line = lines; *line; line++) {
        LIST_PUSH(arena, &all, *line + (**line == '*'));
        if (**line == '*' || !line[1])
            LIST_PUSH(arena, &needed, *line + (**line == '*'));
    }
    g_assert_cmpstr(excerpt_of_last(arena, text_list_join(arena, all, "\n"), ""), ==,
                    text_list_join(arena, needed, "\n"));
}

static void test_synthetic_rows(void) {
    g_autoptr(Arena) arena = arena_new();
    g_assert_cmpstr(
        excerpt_of_last(
            arena, "CREATE TABLE t (a int, b int, c text);\n\\copy t from 'data/t.data'\nTABLE t;",
            "5\t0\tit's\n6\t1\t\\N\n7\t0\tx\n"),
        ==,
        "CREATE TABLE t (a int, b int, c text);\n"
        "INSERT INTO t SELECT r.* FROM generate_series(0, 2) AS i,\n"
        "  CAST(ROW(i + 5, i % 2, (ARRAY['it''s', 'x'])[i % 3 + 1]) AS t) AS r;\n"
        "TABLE t;");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(SCRIPTS); i++) {
        g_autofree char *path = g_strconcat("/lineage/", SCRIPTS[i][0], NULL);
        g_test_add_data_func(path, SCRIPTS[i][1], test_slice);
    }
    g_test_add_func("/lineage/made rows stand in for a file", test_synthetic_rows);
    return g_test_run();
}
