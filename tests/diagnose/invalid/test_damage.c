/* However a query is damaged, each finding has a true place, and a fix that is offered runs. */
#include "base/random.h"
#include "base/source.h"
#include "diagnose/invalid/repair.h"

enum { ROUNDS = 600 };

static const char SCHEMA[] =
    "CREATE TABLE team (id INTEGER PRIMARY KEY, name TEXT, founded DATE);"
    "CREATE TABLE player (id INTEGER PRIMARY KEY, name TEXT, goals INTEGER,"
    " team_id INTEGER REFERENCES team (id));";

static const char *const QUERIES[] = {
    "SELECT t.name , SUM ( p.goals ) AS total FROM team t JOIN player p ON p.team_id = t.id "
    "WHERE p.name <> 'Åsa' GROUP BY t.name HAVING COUNT ( * ) > 1 ORDER BY total DESC LIMIT 3",
    "WITH best AS ( SELECT MAX ( goals ) AS n FROM player ) SELECT name FROM player , best "
    "WHERE goals = n OR id IN ( SELECT id FROM team WHERE name LIKE 'A%' ) ;",
    "SELECT CASE WHEN goals BETWEEN 1 AND 3 THEN 'few' ELSE 'many' END , "
    "RANK ( ) OVER ( ORDER BY goals ) FROM player UNION SELECT name , id FROM team",
    "SELECT TOP 1 YEAR ( founded ) , CONCAT ( name , '!' ) FROM team "
    "WHERE id > ALL ( SELECT goals FROM player ) AND founded < NOW ( ) - INTERVAL 1 DAY",
    "UPDATE player SET goals = goals + 1 , name = ( SELECT name FROM team WHERE id = team_id ) "
    "WHERE id IN ( 1 , 2 ) RETURNING id",
    "INSERT INTO team ( id , name ) VALUES ( 1 , 'A' ) , ( 2 , 'B' ) ON CONFLICT ( id ) DO UPDATE "
    "SET name = excluded.name",
    "WITH old AS ( SELECT id FROM team ) DELETE FROM player WHERE team_id NOT IN ( SELECT id FROM "
    "old )",
};

static const char *const STRAYS[] = {"'",  "\"",  "`",  "(",  ")",        ",",      ";",
                                     ".",  "*",   "‘",  "，", "名",       "--",     "/*",
                                     "\n", "```", "\\", "1x", "DISTINCT", "VALUES", "&"};

static int below(Random *random, size_t count) {
    return random_below(random, (int)count);
}

static char *damage(Random *random) {
    g_auto(GStrv) words = g_strsplit(QUERIES[below(random, G_N_ELEMENTS(QUERIES))], " ", -1);
    size_t count = g_strv_length(words);
    for (int left = 1 + below(random, 3); left > 0; left--) {
        const char *choices[] = {"", STRAYS[below(random, G_N_ELEMENTS(STRAYS))],
                                 words[below(random, count)]};
        char **word = &words[below(random, count)];
        char *new = g_strconcat(choices[below(random, G_N_ELEMENTS(choices))],
                                below(random, 3) ? "" : *word, NULL);
        g_free(*word);
        *word = new;
    }
    return g_strjoinv(" ", words);
}

static void check(const Dialect *dialect, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    AnalysisSetup setup = {dialect, source_from_text(arena, "schema", SCHEMA),
                           source_from_text(arena, "query", sql), .quick = true};
    g_autoptr(Analysis) analysis = analysis_open(arena, &setup, &(Error){0});
    g_test_message("%s: %s", dialect->name, sql);
    const char *fix = repair_query(analysis, NULL);
    g_assert_cmpint(analysis->findings.count == 0, ==, analysis->runs);
    g_assert_true(!fix || analysis_runs(analysis, fix, NULL));
    LIST_FOREACH (finding, analysis->findings) {
        g_assert_true(g_utf8_validate(finding->fragment, -1, NULL));
        g_assert_true(g_utf8_validate(finding->message, -1, NULL));
        g_assert_true(g_utf8_validate(fix ? fix : "", -1, NULL));
    }
}

static void test_damage(void) {
    static const DialectId DIALECTS[] = {SQLITE, SQLITE, POSTGRES, MYSQL};
    Random random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree char *sql = damage(&random);
        check(dialect_get(DIALECTS[round % G_N_ELEMENTS(DIALECTS)]), sql);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/repair/damage", test_damage);
    return g_test_run();
}
