/* Rows in the dialects of PostgreSQL and MySQL, with no server. */
#include "sample.h"

#include "diagnose/dataset/describe.h"

#define PLAIN "CREATE TABLE t (a int, b varchar(9));"
#define FILLED PLAIN "INSERT INTO t VALUES (1, 'x'), (2, 'y');"

typedef struct {
    DialectId dialect;
    const char *script;
    const char *expected; /* the rows of t, or a part of the refusal */
} Case;

static void check_rows(const Case *cases, size_t count) {
    for (const Case *each = cases; each < cases + count; each++) {
        g_autoptr(Arena) arena = arena_new();
        g_test_message("%s", each->script);
        g_assert_cmpstr(
            sample_load(arena, each->dialect, FILES("a.sql", each->script), "SELECT * FROM t"), ==,
            each->expected);
    }
}

static void test_a_dump_with_copy(void) {
    static const char DUMP[] =
        "--\n-- PostgreSQL database dump\n--\n\\restrict abc\n"
        "CREATE TYPE public.size AS ENUM ('01', '1.10');\n"
        "CREATE TABLE public.t (id integer NOT NULL, s text, ok boolean, c character(3), n "
        "numeric,\n"
        "  z public.size, twice integer GENERATED ALWAYS AS ((id * 2)) STORED, b bytea);\n"
        "CREATE TABLE public.u (a integer);\n"
        "COPY public.t (id, s, ok, c, n, z, b) FROM stdin;\n"
        "1\tO'Neil; \\\\ \\t\\x41\\102\tt\ta  \t1.10\t01\t\\\\x00ff\n"
        "2\t\t\\N\t\\N\t12345678901234.5678\t1.10\t\\N\n\\.\n\n"
        "COPY public.u (a) FROM stdin;\n\\.\n"
        "ALTER TABLE ONLY public.t ADD CONSTRAINT t_pkey PRIMARY KEY (id);\n";
    for (int windows = 0; windows < 2; windows++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GString) text = g_string_new(DUMP);
        g_string_replace(text, "\n", windows ? "\r\n" : "\n", 0);
        g_autoptr(DataSet) data = sample_open(arena, POSTGRES, text->str, NULL, NULL, &(Error){0});
        g_assert_cmpstr(sample_rows(data, arena, "SELECT * FROM t"), ==,
                        "1,'O''Neil; \\ "
                        "\tAB',1,'a',1.10,'01',2,'\\x00ff'::bytea;2,'',NULL,NULL,12345678901234."
                        "5678,'1.10',4,NULL");
        g_assert_null(strstr(data_schema(data)->text, "Neil"));
        DataTable table = data_describe(data, arena, 1, (Deadline){0}).tables.items[0];
        g_assert_true(table.columns.items[0].primary_key);
        g_assert_cmpstr(table.columns.items[3].type, ==, "character(3)");
        g_assert_cmpint(table.sample.rows.items[0][4].kind, ==, VALUE_DECIMAL);
    }
}

static void test_values_are_computed(void) {
    static const Case CASES[] = {
        {POSTGRES,
         PLAIN "INSERT INTO t VALUES (1 + 2, upper('x')), ((SELECT max(a) + 1 FROM t), 'y'::text)",
         "3,'X';NULL,'y'"},
        {POSTGRES, FILLED "INSERT INTO t SELECT a + 2, b || '!' FROM t WHERE a > 1",
         "1,'x';2,'y';4,'y!'"},
        {MYSQL, FILLED "INSERT INTO t (b) (SELECT max(b) FROM t)", "1,'x';2,'y';NULL,'y'"},
        {POSTGRES, PLAIN "WITH n AS (SELECT 7 AS i) INSERT INTO t SELECT i FROM n RETURNING a",
         "7,NULL"},
        {POSTGRES, PLAIN "INSERT INTO t SELECT g, 'n' || g FROM generate_series(1, 5, 2) g",
         "1,'n1';3,'n3';5,'n5'"},
        {POSTGRES, "CREATE TABLE t (a timestamptz); INSERT INTO t VALUES ('2024-03-05 10:00+02')",
         "'2024-03-05 08:00:00+00'"},
        {MYSQL,
         "-- MySQL dump\nCREATE TABLE t (a bit(9) DEFAULT b'10', b blob);"
         "INSERT INTO t VALUES ('\\0',0x7879),(_binary '\1',_binary "
         "'x'),(0x0100,NULL),(DEFAULT,x'00')",
         "x'0000',x'7879';x'0001',x'78';x'0100',NULL;x'0002',x'00'"},
        {MYSQL, PLAIN "INSERT INTO t SET b = \"x\", a = 2", "2,'x'"},
        {POSTGRES,
         "CREATE TABLE t (n numeric(5,2), i int, d date, at timestamp);"
         "INSERT INTO t VALUES (1.005, 2.5, '2024-03-05 10:00', '2024-03-05T10:00:00')",
         "1.01,3,'2024-03-05','2024-03-05 10:00:00'"},
        {POSTGRES,
         "CREATE TABLE t (a int UNIQUE); INSERT INTO t VALUES (1), ('1'), (2) ON CONFLICT DO "
         "NOTHING",
         "1;2"},
        {MYSQL, "CREATE TABLE t (a int UNIQUE); INSERT IGNORE INTO t VALUES (1), (1)", "1"},
        {POSTGRES, FILLED "UPDATE t AS u SET a = u.a * 10, b = NULL WHERE b = 'y'",
         "1,'x';20,NULL"},
        {MYSQL, FILLED "DELETE FROM t WHERE b = 'X'", "2,'y'"},
        {POSTGRES, FILLED "TRUNCATE t; INSERT INTO t VALUES (3)", "3,NULL"},
        {POSTGRES,
         FILLED "CREATE FUNCTION f() RETURNS void BEGIN ATOMIC SELECT 1; DELETE FROM t; END;",
         "1,'x';2,'y'"},
    };
    check_rows(CASES, G_N_ELEMENTS(CASES));
}

static void test_defaults_and_counters(void) {
    static const Case CASES[] = {
        {POSTGRES,
         "CREATE TABLE t (a int, b int DEFAULT 1); ALTER TABLE t ALTER b DROP DEFAULT;"
         "INSERT INTO t VALUES (2)",
         "2,NULL"},
        {POSTGRES,
         "CREATE TABLE t (a serial, b text DEFAULT 'x'::text NOT NULL, c int DEFAULT (1 + 1) NULL, "
         "j jsonb DEFAULT '{}'::jsonb);"
         "INSERT INTO t DEFAULT VALUES; INSERT INTO t VALUES (9, DEFAULT, NULL), (DEFAULT, 'y', 3)",
         "1,'x',2,'{}';9,'x',NULL,'{}';2,'y',3,'{}'"},
        {POSTGRES,
         "CREATE TABLE t (a int GENERATED ALWAYS AS IDENTITY (START WITH 10 INCREMENT BY 5), b "
         "int);"
         "INSERT INTO t (b) VALUES (1), (2); INSERT INTO t (b) VALUES (lastval())",
         "10,1;15,2;20,15"},
        {POSTGRES,
         "CREATE SEQUENCE s START 100; CREATE TABLE t (a int); ALTER TABLE t ALTER a SET DEFAULT "
         "nextval('public.s'::regclass);"
         "INSERT INTO t VALUES (DEFAULT); SELECT pg_catalog.setval('s', 7, true); INSERT INTO t "
         "VALUES (DEFAULT)",
         "100;8"},
        {POSTGRES,
         "CREATE TABLE t (a serial); INSERT INTO t VALUES (5);"
         "SELECT setval(pg_get_serial_sequence('t', 'a'), max(a)) FROM t; INSERT INTO t DEFAULT "
         "VALUES",
         "5;6"},
        {POSTGRES,
         "CREATE TABLE t (a serial); INSERT INTO t DEFAULT VALUES; DROP TABLE t;"
         "CREATE TABLE t (a serial); INSERT INTO t DEFAULT VALUES",
         "1"},
        {MYSQL,
         "CREATE TABLE t (a int AUTO_INCREMENT PRIMARY KEY, b int DEFAULT '4') AUTO_INCREMENT=3;"
         "INSERT INTO t VALUES (); INSERT INTO t (a) VALUES (8), (0), (NULL); INSERT INTO t (b) "
         "VALUES (LAST_INSERT_ID())",
         "3,4;8,4;9,4;10,4;11,9"},
    };
    check_rows(CASES, G_N_ELEMENTS(CASES));
    g_autoptr(Arena) arena = arena_new();
    const char *schema = "CREATE TABLE t (a serial, b text DEFAULT 'x', n numeric);\n"
                         "\\copy t (n) from 'n.csv' csv header";
    g_assert_cmpstr(sample_load(arena, POSTGRES, FILES("schema.sql", schema, "t.csv", "n\n1.10\n"),
                                "SELECT * FROM t"),
                    ==, "1,'x',1.10");
}

static void test_the_clock_is_read_once(void) {
    static const struct {
        DialectId dialect;
        const char *script;
    } CASES[] = {
        {POSTGRES, "CREATE TABLE t (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), a timestamp "
                   "DEFAULT now(), b timestamp, d date);"
                   "INSERT INTO t (b, d) VALUES (now() - interval '2 days', CURRENT_DATE), "
                   "(CURRENT_TIMESTAMP(0), now())"},
        {MYSQL, "CREATE TABLE t (a datetime DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP, "
                "b datetime, d date);"
                "INSERT INTO t (b, d) VALUES (NOW() - INTERVAL 2 DAY, CURDATE()), (NOW(), NOW())"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_assert_cmpstr(
            sample_load(arena, CASES[i].dialect, FILES("a.sql", CASES[i].script),
                        "SELECT b < a, b = a, d = CAST(a AS date), d > '2020-01-01' FROM t"),
            ==, "1,0,1,1;0,1,1,1");
    }
}

static void test_no_row_is_lost_in_silence(void) {
    static const Case CASES[] = {
        {POSTGRES, PLAIN "COPY t FROM stdin;\n1\tx\n", "cut short"},
        {POSTGRES, PLAIN "COPY t FROM stdin;\n1\tx\n2\n\\.\n",
         "a.sql:3:1: error: this has 1 value for 2 columns"},
        {POSTGRES, PLAIN "COPY t FROM stdin CSV;\n1,x\n\\.\n", "t.csv"},
        {POSTGRES, PLAIN "COPY t FROM 'rows.csv' CSV;", "under the name t.csv"},
        {POSTGRES, PLAIN "\n\\copy t from rows.csv\n", "under the name t.csv"},
        {MYSQL, PLAIN "LOAD DATA LOCAL INFILE 'rows.csv' INTO TABLE t;", "under the name t.csv"},
        {POSTGRES, PLAIN "DO $$ BEGIN INSERT INTO t VALUES (1); END $$;", "procedural"},
        {POSTGRES,
         PLAIN "CREATE FUNCTION f() RETURNS void AS 'DELETE FROM t' LANGUAGE sql; SELECT f();",
         "procedural"},
        {POSTGRES,
         PLAIN "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f(); INSERT INTO "
               "t VALUES (1)",
         "trigger"},
        {POSTGRES, PLAIN "INSERT INTO t VALUES (random())", "run the script on PostgreSQL"},
        {POSTGRES, PLAIN "INSERT INTO t SELECT g FROM generate_series('a', 2) g",
         "series of integers"},
        {POSTGRES, PLAIN "INSERT INTO t VALUES (1 / 0)", "zero"},
        {POSTGRES, FILLED "CREATE SEQUENCE s; INSERT INTO t SELECT nextval('s') FROM t",
         "for each row"},
        {POSTGRES,
         FILLED "CREATE TABLE u (a int); INSERT INTO u SELECT a FROM t; DROP TABLE t;" PLAIN,
         "dropped later"},
        {MYSQL, PLAIN "INSERT INTO t VALUES (1)", "1 value for 2 columns"},
        {MYSQL, FILLED "UPDATE t SET a = 5, b = a", "reads the column of another"},
        {MYSQL, "CREATE TABLE t (a int UNIQUE); REPLACE INTO t VALUES (1), (1)", "UNIQUE"},
        {POSTGRES, "CREATE TABLE t (a integer PRIMARY KEY, b int); INSERT INTO t (b) VALUES (1)",
         "NOT NULL"},
        {POSTGRES,
         "CREATE TABLE t (a int PRIMARY KEY); CREATE TABLE u (a int REFERENCES t ON DELETE "
         "CASCADE);"
         "INSERT INTO t VALUES (1); INSERT INTO u VALUES (1); DELETE FROM t",
         "foreign key"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_test_message("%s", CASES[i].script);
        assert_contains(sample_refusal(arena, CASES[i].dialect, FILES("a.sql", CASES[i].script)),
                        CASES[i].expected);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/foreign/a-dump-with-copy", test_a_dump_with_copy);
    g_test_add_func("/foreign/values-are-computed", test_values_are_computed);
    g_test_add_func("/foreign/defaults-and-counters", test_defaults_and_counters);
    g_test_add_func("/foreign/the-clock-is-read-once", test_the_clock_is_read_once);
    g_test_add_func("/foreign/no-row-is-lost-in-silence", test_no_row_is_lost_in_silence);
    return g_test_run();
}
