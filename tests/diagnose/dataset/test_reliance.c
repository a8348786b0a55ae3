/* No query is verified on the strength of a declaration that the user's rows break. */
#include "sample.h"

#include "base/source.h"
#include "diagnose/diagnose.h"

typedef struct {
    DialectId dialect;
    const char *schema;
    const char *stored; /* if not NULL, the rows are in a database that has this schema */
    const char *keeping;
    const char *breaking; /* rows on which the two queries still agree */
    const char *query;
    const char *reference;
    Standing standing; /* with those */
} Case;

static Diagnosis diagnose_with(Arena *arena, const Case *test, const char *rows) {
    Error error = {0};
    DataFile file = data_file_of_text("rows.sql", rows);
    g_autoptr(GBytes) image = NULL;
    if (test->stored) {
        g_autoptr(DataSet) stored =
            sample_open(arena, SQLITE, test->stored, "rows.sql", rows, &error);
        image = data_to_image(stored);
        file = (DataFile){"rows.db", g_bytes_get_data(image, NULL), g_bytes_get_size(image)};
    }
    DataSetup setup = {
        dialect_get(test->dialect), data_file_of_text("schema.sql", test->schema), {&file, 1}};
    g_autoptr(DataSet) data = data_open(arena, &setup, &error);
    g_assert_cmpstr(error.message, ==, "");
    DiagnoseRequest request = {
        .dialect = setup.dialect,
        .query = source_from_text(arena, "query", test->query),
        .reference = test->reference ? source_from_text(arena, "reference", test->reference) : NULL,
        .data = data};
    Diagnosis diagnosis = {0};
    g_assert_true(diagnose_run(arena, &request, &diagnosis, &error));
    return diagnosis;
}

#define PARENTS                                                                                 \
    "CREATE TABLE p (id INT PRIMARY KEY); CREATE TABLE t (a INT NOT NULL REFERENCES p (id), b " \
    "INT);"
#define LOOSE "CREATE TABLE t (a INT, b INT)"

static void test_what_is_broken_proves_nothing(void) {
    static const Case CASES[] = {
        {SQLITE, PARENTS, NULL, "INSERT INTO p VALUES (1); INSERT INTO t VALUES (1, 0)",
         "INSERT INTO t VALUES (1, 0)", "SELECT b FROM t WHERE b > 0",
         "SELECT b FROM t JOIN p ON id = a WHERE b > 0", STANDING_PROBLEMS},
        {POSTGRES, PARENTS, NULL, "INSERT INTO p VALUES (1); INSERT INTO t VALUES (1, 0)",
         "INSERT INTO t VALUES (1, 0)", "SELECT b FROM t WHERE b > 0",
         "SELECT b FROM t JOIN p ON id = a WHERE b > 0", STANDING_PROBLEMS},
        {SQLITE, PARENTS, NULL, "INSERT INTO p VALUES (1); INSERT INTO t VALUES (1, 0)",
         "INSERT INTO t VALUES (1, 0)", "SELECT a FROM t WHERE b > 0",
         "SELECT a FROM t WHERE b >= 1", STANDING_VERIFIED},
        {SQLITE, "CREATE TABLE t (a TEXT PRIMARY KEY, b INT)", NULL,
         "INSERT INTO t VALUES ('x', 0)", "INSERT INTO t VALUES (NULL, 0)",
         "SELECT count(*) FROM t WHERE b > 0", "SELECT count(a) FROM t WHERE b > 0",
         STANDING_PROBLEMS},
        {SQLITE, "CREATE TABLE t (a INT NOT NULL, b INT)", LOOSE, "INSERT INTO t VALUES (1, 0)",
         "INSERT INTO t VALUES (NULL, 0)", "SELECT count(*) FROM t WHERE b > 0",
         "SELECT count(a) FROM t WHERE b > 0", STANDING_PROBLEMS},
        {SQLITE, LOOSE "; CREATE UNIQUE INDEX i ON t (a, b)", LOOSE, "INSERT INTO t VALUES (1, 0)",
         "INSERT INTO t VALUES (1, 0), (1, 0)", "SELECT a FROM t WHERE b = 1 AND a > 0",
         "SELECT DISTINCT a FROM t WHERE b = 1 AND a > 0", STANDING_PROBLEMS},
        {MYSQL, "CREATE TABLE t (a varchar(5) PRIMARY KEY, b int)", NULL,
         "INSERT INTO t VALUES ('x', 0)", "INSERT INTO t VALUES ('x', 0), ('X', 0)",
         "SELECT count(a) FROM t WHERE b = 1", "SELECT count(DISTINCT a) FROM t WHERE b = 1",
         STANDING_PROBLEMS},
        {POSTGRES, "CREATE TABLE t (a int CHECK (a > 0), b int)", NULL,
         "INSERT INTO t VALUES (1, 0)", "INSERT INTO t VALUES (-1, 0)",
         "SELECT b FROM t WHERE a <> 0 AND b = 1", "SELECT b FROM t WHERE a > 0 AND b = 1",
         STANDING_PROBLEMS},
        {SQLITE, LOOSE, NULL, "INSERT INTO t VALUES (1, 0)", "INSERT INTO t VALUES (7.5, 0)",
         "SELECT b FROM t WHERE a > 0", "SELECT b FROM t WHERE a >= 1", STANDING_UNDECIDED},
        {SQLITE, LOOSE, NULL, "INSERT INTO t VALUES (1, 0)", "INSERT INTO t VALUES (7.5, 0)",
         "SELECT b FROM t WHERE b > 0", "SELECT b FROM t WHERE b >= 1", STANDING_VERIFIED},
        {SQLITE, "CREATE TABLE t (a VARCHAR(2), b INT)", NULL, "INSERT INTO t VALUES ('x', 0)",
         "INSERT INTO t VALUES ('long', 0)", "SELECT a FROM t WHERE b > 0",
         "SELECT a FROM t WHERE b >= 1", STANDING_VERIFIED},
        {SQLITE, "CREATE TABLE t (a DATE, b INT)", NULL, "INSERT INTO t VALUES ('2024-01-02', 1)",
         "INSERT INTO t VALUES ('2024-01-02 10:00', 1)", "SELECT a FROM t WHERE b > 0",
         "SELECT a FROM t WHERE b >= 1", STANDING_VERIFIED},
        {SQLITE, "CREATE TABLE t (a DATE, b INT)", NULL, "INSERT INTO t VALUES ('2024-01-02', 1)",
         "INSERT INTO t VALUES ('2024-01-02 10:00', 1)", "SELECT b FROM t WHERE a <= '2024-03-31'",
         "SELECT b FROM t WHERE a < '2024-04-01'", STANDING_UNDECIDED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_test_message("case %zu", i);
        g_assert_cmpint(diagnose_with(arena, &CASES[i], CASES[i].keeping).standing, ==,
                        STANDING_VERIFIED);
        Diagnosis diagnosis = diagnose_with(arena, &CASES[i], CASES[i].breaking);
        g_assert_cmpint(diagnosis.standing, ==, CASES[i].standing);
        if (diagnosis.standing != STANDING_VERIFIED)
            assert_contains(text_list_join(arena, diagnosis.limits, " "), "is not relied on");
    }
}

static void test_the_rules_do_not_rely_on_it(void) {
    g_autoptr(Arena) arena = arena_new();
    Case test = {SQLITE, "CREATE TABLE t (a TEXT PRIMARY KEY)",
                 .query = "SELECT 1 WHERE 'y' NOT IN (SELECT a FROM t)"};
    g_assert_cmpint(diagnose_with(arena, &test, "INSERT INTO t VALUES ('x')").findings.count, ==,
                    0);
    Diagnosis diagnosis = diagnose_with(arena, &test, "INSERT INTO t VALUES (NULL)");
    g_assert_cmpint(diagnosis.findings.count, ==, 1);
    g_assert_cmpstr(diagnosis.findings.items[0].rule, ==, "SQL-038");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reliance/what-is-broken-proves-nothing", test_what_is_broken_proves_nothing);
    g_test_add_func("/reliance/the-rules-do-not-rely-on-it", test_the_rules_do_not_rely_on_it);
    return g_test_run();
}
