/* Each collation that a real server lists and that is modelled must order texts as the server does.
 */
#include "engine/drivers/engine.h"
#include "support/server.h"

static const char *const TEXTS[] = {
    "",   " ",  "a",   "A",     "a ",  " a", "á",  "Á",  "ä",  "å",   "ae",  "aa",
    "ab", "aB", "a b", "a-b",   "a_b", "a1", "b",  "B",  "c",  "č",   "ch",  "cz",
    "d",  "e",  "é",   "É",     "h",   "i",  "I",  "ı",  "l",  "ll",  "lz",  "n",
    "ñ",  "nz", "o",   "ö",     "oe",  "s",  "ss", "ß",  "u",  "ü",   "v",   "w",
    "y",  "z",  "Z",   "_",     "-",   "%",  "_z", "1",  "10", "2",   "1.5", "я",
    "Я",  "ω",  "中",  "a@b.c", "$a",  "+a", "a.", "_Z", "~",  "a~b", "a$",
};

enum { COUNT = G_N_ELEMENTS(TEXTS) };

typedef struct {
    const char *server;
    const char *listing; /* of the collations that suit the table's text */
    const char *quote;
    int least; /* that are modelled */
} Target;

static Result run(Engine *engine, Arena *arena, const char *sql) {
    Error error = {0};
    Result result = {0};
    engine_run(engine, (Statement){sql}, (Deadline){0}, arena, &result, &error);
    g_assert_cmpstr(error.message, ==, "");
    return result;
}

static void check_collation(Engine *engine, Arena *arena, const char *name, Collation collation) {
    Result ranks = run(
        engine, arena,
        arena_printf(arena, "SELECT DENSE_RANK() OVER (ORDER BY s COLLATE %s) FROM t ORDER BY id",
                     name));
    g_assert_cmpint(ranks.rows.count, ==, COUNT);
    for (int a = 0; a < COUNT; a++) {
        for (int b = 0; b < a; b++) {
            int real = value_compare(*ranks.rows.items[a], *ranks.rows.items[b], COLLATION_BINARY);
            if (value_compare(value_text(TEXTS[a]), value_text(TEXTS[b]), collation) != real) {
                g_test_message("%s: '%s' against '%s' is %d", name, TEXTS[a], TEXTS[b], real);
                g_test_fail();
            }
        }
    }
}

static void test_server(const void *data) {
    const Target *target = data;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(TestServer) server = test_server_start(target->server);
    g_autoptr(Engine) engine = engine_open(test_server_address(server), (Deadline){0}, &(Error){0});
    run(engine, arena, "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9))");
    for (int i = 0; i < COUNT; i++)
        run(engine, arena, arena_printf(arena, "INSERT INTO t VALUES (%d, '%s')", i, TEXTS[i]));
    Result names = run(engine, arena, target->listing);
    int modelled = 0;
    LIST_FOREACH (name, names.rows) {
        Collation collation;
        if (!collation_find(engine_dialect(engine), (*name)->bytes, &collation) ||
            collation_is_setting(collation))
            continue;
        modelled++;
        check_collation(engine, arena,
                        arena_printf(arena, "%s%s%s", target->quote, (*name)->bytes, target->quote),
                        collation);
    }
    g_test_message("%d of %d collations are modelled", modelled, names.rows.count);
    g_assert_cmpint(modelled, >=, target->least);
}

int main(int argc, char **argv) {
    static const Target WITH_POSTGRES = {
        "postgres", "SELECT collname::text FROM pg_collation WHERE collencoding IN (-1, 6)", "\"",
        100};
    static const Target WITH_MARIADB = {
        "mariadb",
        "SELECT full_collation_name FROM information_schema.collation_character_set_applicability"
        " WHERE character_set_name = 'utf8mb4'",
        "`", 30};
    static const Target WITH_MYSQL = {"mysql",
                                      "SELECT collation_name FROM information_schema.collations "
                                      "WHERE character_set_name = 'utf8mb4'",
                                      "`", 30};
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/collations/postgres", &WITH_POSTGRES, test_server);
    g_test_add_data_func("/collations/mariadb", &WITH_MARIADB, test_server);
    if (test_server_have_mysql("/collations/mysql"))
        g_test_add_data_func("/collations/mysql", &WITH_MYSQL, test_server);
    return g_test_run();
}
