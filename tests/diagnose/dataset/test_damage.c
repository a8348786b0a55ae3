/* A damaged file is loaded or refused with a message, and never brings the program down. */
#include "sample.h"

#include "base/source.h"
#include "diagnose/dataset/reliance.h"

static const char SCHEMA[] = "CREATE TABLE t (a int PRIMARY KEY, b text, c numeric(6,2), d date);";

static const struct {
    DialectId dialect;
    const char *schema;
    const char *name;
    const char *text;
} SAMPLES[] = {
    {SQLITE, NULL, "t.csv",
     "# By: Ann\nOur sales\n\na,b,c,d,\n,,kg,\n1,\"x, y\",\"(1,234.50)\",3/25/2024,ask\n2,,$2.25,\n"
     "Total,,-1232.25,\n\nSource: us\n"},
    {SQLITE, NULL, "t.csv", "a\n1,5\n\"\"\n2,25 €\n"},
    {POSTGRES, SCHEMA, "t.csv", "a;b;c;d\n1;x;1 234,5;\n2;NULL;+1,5;;moved\n3;y\n"},
    {SQLITE, SCHEMA, "a.sql",
     "INSERT INTO u VALUES (1, 7.5); CREATE TABLE u (x INT NOT NULL REFERENCES t, y INT CHECK (y > "
     "0));"
     "CREATE TABLE IF NOT EXISTS t (a int, b text, c numeric, d date); INSERT INTO t (b) VALUES "
     "('x');"},
    {POSTGRES, SCHEMA, "a.sql",
     "CREATE SEQUENCE s START 5; CREATE TABLE u (x int DEFAULT nextval('s') REFERENCES t, y "
     "serial);\n"
     "COPY t (a, b) FROM stdin;\n1\t\\x41\\101\n\\.\n"
     "WITH n AS (SELECT 1) INSERT INTO t (a) SELECT g FROM generate_series(2, 4) g (g);"
     "SELECT setval(pg_get_serial_sequence('u', 'y'), 3, false); INSERT INTO u DEFAULT VALUES;"
     "UPDATE t SET d = now(), b = 'x'::text WHERE a > 2; DELETE FROM t WHERE a = 1;"},
    {MYSQL, SCHEMA, "a.sql",
     "CREATE TABLE u (x int AUTO_INCREMENT, y bit DEFAULT b'1', UNIQUE (x)) AUTO_INCREMENT = 3;"
     "TRUNCATE t, u; INSERT IGNORE INTO u VALUES (), (0, 0x01); INSERT t SET a = "
     "LAST_INSERT_ID();"},
};

/* Takes out a piece, or copies one to another place. */
static void damage(GRand *random, GString *text) {
    int length = (int)text->len;
    int start = g_rand_int_range(random, 0, length);
    int size = g_rand_int_range(random, 1, MIN(length - start, 12) + 1);
    g_autofree char *piece = g_strndup(text->str + start, (size_t)size);
    if (size < length && g_rand_boolean(random))
        g_string_erase(text, start, size);
    else
        g_string_insert(text, g_rand_int_range(random, 0, length), piece);
}

static void test_damaged_files(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int turn = 0; turn < (g_test_thorough() ? 30000 : 1200); turn++) {
        g_autoptr(Arena) arena = arena_new();
        int round = turn / (int)G_N_ELEMENTS(SAMPLES);
        __auto_type sample = &SAMPLES[turn % G_N_ELEMENTS(SAMPLES)];
        g_autoptr(GString) text = g_string_new(sample->text);
        for (int i = 0; i < round % 4; i++)
            damage(random, text);
        Error error = {0};
        g_autoptr(DataSet) data =
            sample_open(arena, sample->dialect, sample->schema, sample->name, text->str, &error);
        g_assert_cmpint(data == NULL, ==, *error.message != '\0');
        if (round == 0)
            g_assert_cmpstr(error.message, ==, "");
        g_free(data ? NULL : error_format(&error));
        const Source *query = source_from_text(arena, "query", "SELECT * FROM t, u");
        if (data)
            g_assert_nonnull(
                reliance_find(data, arena, data_schema(data), query, NULL, (Deadline){0})
                    .for_search);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/damage/damaged-files", test_damaged_files);
    return g_test_run();
}
