/* Which files of a folder are applied, in what order, and which parts of each. */
#include "base/files.h"
#include "base/regex.h"
#include "base/source.h"
#include "engine/schemas/migrations.h"
#include "engine/schemas/splitter.h"

typedef struct {
    const char *tool;
    const char *files[12][2]; /* in no order; a text of one word stands for `SELECT word;` */
    const char *applied;      /* the words after SELECT, or else a part of the error */
} Folder;

static const Folder FOLDERS[] = {
    {"golang-migrate",
     {{"10_c.up.sql", "c"},
      {"10_c.down.sql", "x"},
      {"2_b.up.sql", "b"},
      {"1_a.up.sql", "a"},
      {"1_a.down.sql", "x"},
      {"README.md", "x"},
      {"seed.sql", "x"}},
     "a b c"},
    {"sqlx",
     {{"20240102_b.sql", "b"}, {"20240101_a.up.sql", "a"}, {"20240101_a.down.sql", "x"}},
     "a b"},
    {"goose",
     {{"00002_b.sql",
       "-- +goose NO TRANSACTION\r\n--+goose up\r\nSELECT b\r\n-- +goose Down\r\nSELECT x;"},
      {"00001_a.sql", "-- +goose Up\n-- +goose StatementBegin\nSELECT a;\n-- +goose StatementEnd\n"
                      "-- +goose Down\nSELECT x;\n"},
      {"embed.go", "x"}},
     "a b"},
    {"dbmate",
     {{"1_a.sql", "-- migrate:up transaction:false\nSELECT a;\n-- migrate:down\nSELECT x;\n"
                  "-- migrate:up\nSELECT b; -- done;\n-- migrate:down\nSELECT x;"}},
     "a b"},
    {"sql-migrate",
     {{"1-a.sql", "-- +migrate Down\nSELECT x;\n-- +migrate Up notransaction\nSELECT a;"},
      {"2-b.sql", "-- +migrate Up\n-- +migrate downloads next\nSELECT b;"}},
     "a b"},
    {"tern",
     {{"001_a.sql", "SELECT a;\n\n---- create above / drop below ----\n\nSELECT x;"},
      {"002_b.sql", "b"},
      {"shared/view.sql", "x"}},
     "a b"},
    {"Flyway",
     {{"V1_10__d.sql", "d"},
      {"2024/V1.2__c.sql", "c"},
      {"V1__b.sql", "b"},
      {"U1__b.sql", "x"},
      {"R__b.sql", "f"},
      {"R__a.sql", "e"},
      {"afterMigrate.sql", "g"},
      {"beforeMigrate__one.sql", "a"}},
     "a b c d e f g"},
    {"Flyway's baseline",
     {{"V1__x.sql", "x"}, {"V2__x.sql", "x"}, {"B2__all.sql", "a"}, {"V3__b.sql", "b"}},
     "a b"},
    {"Atlas",
     {{"20240101_x.sql", "x"},
      {"20240102_checkpoint.sql", "-- atlas:checkpoint\n\nSELECT a;"},
      {"20240103_b.sql",
       "-- atlas:txtar\n\n-- checks.sql --\nSELECT x;\n-- migration.sql --\nSELECT b;\n"
       "-- down.sql --\nSELECT x;"},
      {"atlas.sum", "x"}},
     "a b"},
    {"Prisma",
     {{"20240102_b/migration.sql", "b"},
      {"0_init/migration.sql", "a"},
      {"migration_lock.toml", "x"}},
     "a b"},
    {"Drizzle",
     {{"0001_late.sql", "c"},
      {"0001_unlisted.sql", "x"},
      {"0002_early.sql", "SELECT a;--> statement-breakpoint\nSELECT b"},
      {"meta/_journal.json",
       "{\"entries\": [{\"tag\": \"0002_early\"}, {\"tag\": \"0001_late\"}]}"}},
     "a b c"},
    {"Diesel",
     {{"2024-10-01-000000_c/up.sql", "c"},
      {"2024-02-01-000000_b/up.sql", "b"},
      {"2024-02-01-000000_b/down.sql", "x"},
      {"20230101000000_a/up.sql", "a"}},
     "a b c"},
    {"a delimiter ends with its file",
     {{"V1__a.sql", "DELIMITER //\nSELECT a//"}, {"V2__b.sql", "SELECT b; SELECT c;"}},
     "a b c"},
    {"a file for each table",
     {{"users.sql", "b"}, {"apps.sql", "a"}, {"queries/all.sql", "x"}},
     "a b"},

    {"a migration in Go", {{"1_a.sql", "a"}, {"2_b.go", "x"}}, "2_b.go is a program"},
    {"a file that the journal lists is missing",
     {{"0000_a.sql", "a"}, {"meta/_journal.json", "{\"entries\": [{\"tag\": \"0001_b\"}]}"}},
     "0001_b.sql, which is missing"},
    {"no migration", {{"notes.txt", "x"}}, "has no migration"},
};

static const Source *read_folder(Arena *arena, const char *const (*files)[2], Error *error) {
    const char *folder = arena_take(arena, g_dir_make_tmp("sqlattest-XXXXXX", NULL));
    for (; (*files)[0]; files++) {
        const char *text = (*files)[1];
        g_assert_true(file_write(path_join(arena, folder, (*files)[0]),
                                 strchr(text, ' ') ? text : arena_printf(arena, "SELECT %s;", text),
                                 error));
    }
    const Source *script = migrations_read(arena, dialect_get(MYSQL), folder, NULL, error);
    folder_remove(folder);
    return script;
}

/* The head of each statement, without the space that ends it. */
static TextList heads_of(Arena *arena, DialectId dialect, const Source *script) {
    TextList heads = {0};
    Error error = {0};
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, dialect_get(dialect), script, &error);
    for (SplitStatement statement; splitter_next(&splitter, &statement);)
        LIST_PUSH(arena, &heads,
                  g_strchomp(arena_take(arena, g_ascii_strdown(statement.head, -1))));
    g_assert_cmpstr(error.message, ==, "");
    return heads;
}

static void test_folder(const void *data) {
    const Folder *folder = data;
    g_autoptr(Arena) arena = arena_new();
    Error error = {0};
    const Source *script = read_folder(arena, folder->files, &error);
    if (!script) {
        g_assert_nonnull(strstr(error.message, folder->applied));
        return;
    }
    const char *all = text_list_join(arena, heads_of(arena, MYSQL, script), " ");
    g_assert_cmpstr(regex_replace_all(arena, all, "select ", ""), ==, folder->applied);
}

static void test_places_are_in_the_files(void) {
    static const char *const FILES[][2] = {
        {"1_a.sql", "a"},
        {"2_b.sql", "-- +goose Down\nSELECT x;\n-- +goose Up\n\n  SELECT here;"},
        {0}};
    g_autoptr(Arena) arena = arena_new();
    const Source *script = read_folder(arena, FILES, &(Error){0});
    const char *place =
        source_place(arena, script, (int)(strstr(script->text, "here") - script->text));
    g_assert_true(g_str_has_suffix(place, "/2_b.sql:5:10"));
}

static void test_sqldelight(void) {
    static const char *const FILES[][2] = {
        {"a/view.sq", "CREATE VIEW v AS SELECT CAST(n AS TEXT) FROM t;\nall:\nSELECT * FROM v;"},
        {"b/t.sq",
         "import kotlin.Boolean;\nCREATE TABLE t (n INTEGER AS Boolean NOT NULL,\n"
         " l TEXT AS kotlin.Map<String, List<Int>>);\n"
         "save {\n INSERT INTO t VALUES ?;\n CREATE TABLE x (a);\n}\nCREATE INDEX i ON t (n);"},
        {0}};
    g_autoptr(Arena) arena = arena_new();
    const Source *script = read_folder(arena, FILES, &(Error){0});
    g_assert_cmpstr(text_list_join(arena, heads_of(arena, SQLITE, script), "; "), ==,
                    "create table t ( n integer not null , l text ); "
                    "create view v as select cast ( n as text ) from t; create index i on t ( n )");
}

static void test_splits_as_clients_do(void) {
    static const struct {
        DialectId dialect;
        const char *script;
        int statements;
    } CASES[] = {
        {POSTGRES, "DO $x$ BEGIN a; b; END $x$; SELECT E'\\x41;'", 2},
        {POSTGRES,
         "CREATE FUNCTION f(begin int) BEGIN ATOMIC SELECT CASE a END; SELECT 2; END; END;", 2},
        {POSTGRES, "\\restrict k\nCOPY t FROM stdin;\n1\tit's\n\\.\nSELECT 1;;", 2},
        {MYSQL,
         "CREATE PROCEDURE p() BEGIN IF a THEN b; END IF; CASE a WHEN 1 THEN b; END CASE; END; DO "
         "1",
         2},
        {MYSQL, "DELIMITER //\nCREATE TRIGGER t a; b//\nDELIMITER ;\n/*!40101 SET a = '\\0' */;",
         2},
        {SQLITE, "BEGIN; CREATE TRIGGER t BEGIN SELECT new.end; SELECT 2; END; END;", 3},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++)
        g_assert_cmpint(
            heads_of(arena, CASES[i].dialect, source_from_text(arena, "", CASES[i].script)).count,
            ==, CASES[i].statements);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDERS); i++) {
        g_autofree char *path = g_strconcat("/migrations/", FOLDERS[i].tool, NULL);
        g_test_add_data_func(path, &FOLDERS[i], test_folder);
    }
    g_test_add_func("/migrations/places are in the files", test_places_are_in_the_files);
    g_test_add_func("/migrations/SQLDelight", test_sqldelight);
    g_test_add_func("/migrations/splits as clients do", test_splits_as_clients_do);
    return g_test_run();
}
