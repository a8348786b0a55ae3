#include "base/source.h"
#include "reason/classes/classes.h"
#include "reason/diff/diff.h"
#include "reason/fixture.h"
#include "reason/gen/gen.h"
#include "reason/querygen/invent.h"
#include "sql/evaluator/validity.h"

enum {
    ATTEMPTS = 60,
    TURNS = 20,
    RANDOM_DRAWS = 100,
    INVENTED_SCHEMAS = 10,
    STATEMENTS_A_SCHEMA = 4
};

static const char SCHEMA[] =
    "CREATE TABLE port (id INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE, depth INTEGER,"
    "                   hub_id INTEGER REFERENCES port (id));"
    "CREATE TABLE ship (id INTEGER PRIMARY KEY, name TEXT NOT NULL, flag TEXT, tons INTEGER,"
    "                   home_id INTEGER NOT NULL REFERENCES port (id), CHECK (tons > 250));"
    "CREATE TABLE voyage (ship_id INTEGER NOT NULL REFERENCES ship (id), leg INTEGER NOT NULL,"
    "                     from_id INTEGER REFERENCES port (id), to_id INTEGER REFERENCES port (id),"
    "                     sailed DATE, PRIMARY KEY (ship_id, leg));"
    "CREATE TABLE crate (id INTEGER PRIMARY KEY, ship_id INTEGER NOT NULL, leg INTEGER NOT NULL,"
    "                    goods_id INTEGER, kilos INTEGER NOT NULL, mark TEXT,"
    "                    FOREIGN KEY (ship_id, leg) REFERENCES voyage (ship_id, leg));"
    "CREATE TABLE goods (id INTEGER PRIMARY KEY, sort TEXT, duty INTEGER);"
    "CREATE TABLE sailor (id INTEGER PRIMARY KEY, ship_id INTEGER, post TEXT, born INTEGER)";

static const char MANIFEST[] =
    "SELECT s.name, c.kilos FROM port a, port b, port h, goods g, sailor m, sailor n, ship s,"
    " voyage v, crate c WHERE a.code = 'OSL' AND b.code IN ('RIX', 'TLL') AND h.depth > 14"
    " AND g.sort LIKE '%tea%' AND g.sort LIKE '%green%' AND m.post = 'cook' AND n.post = 'mate'"
    " AND m.born < n.born - 20 AND s.flag <> 'NO' AND s.home_id = h.id AND m.ship_id = s.id"
    " AND n.ship_id = s.id AND v.ship_id = s.id AND v.from_id = a.id AND v.to_id = b.id"
    " AND v.sailed BETWEEN '1931-05-01' AND '1931-05-09' AND c.ship_id = v.ship_id"
    " AND c.leg = v.leg AND c.goods_id = g.id AND c.kilos * g.duty >= 7000";

typedef struct {
    const char *name;
    const char *query;
} Demanding;

static const Demanding QUERIES[] = {
    {"nine-tables", MANIFEST},
    {"a-count-and-a-sum",
     "SELECT s.id FROM ship s JOIN crate c ON c.ship_id = s.id JOIN goods g ON g.id = c.goods_id"
     " WHERE g.sort = 'salt' GROUP BY s.id HAVING COUNT(*) = 17 AND SUM(c.kilos) = 90001"},
    {"far-above-an-average-that-it-is-part-of",
     "SELECT id FROM ship s WHERE flag = 'FI'"
     " AND tons > 1.7 * (SELECT AVG(tons) FROM ship o WHERE o.home_id = s.home_id)"},
    {"one-side-of-a-union-at-each-use",
     "WITH hand AS (SELECT ship_id, 'crew' AS what, born AS n FROM sailor"
     " UNION ALL SELECT ship_id, 'load', kilos FROM crate UNION ALL SELECT id, 'hull', tons FROM "
     "ship)"
     " SELECT a.n FROM hand a, hand b, hand c, hand d WHERE a.what = 'crew' AND b.what = 'load'"
     " AND c.what = 'hull' AND d.what = 'load' AND a.ship_id = b.ship_id AND b.ship_id = c.ship_id"
     " AND c.ship_id = d.ship_id AND d.n = 3 * b.n + a.n AND b.n > c.n"},
    {"a-rank",
     "SELECT id FROM (SELECT id, born, RANK() OVER (PARTITION BY ship_id ORDER BY born) AS r"
     " FROM sailor WHERE post = 'stoker') WHERE r = 5 AND born = 1899"},
    {"rows-that-must-and-must-not-exist",
     "SELECT s.id FROM ship s LEFT JOIN sailor m ON m.ship_id = s.id WHERE m.id IS NULL"
     " AND EXISTS (SELECT 1 FROM voyage v WHERE v.ship_id = s.id AND v.leg = 40)"
     " AND s.id IN (SELECT ship_id FROM crate WHERE mark = 'fragile')"
     " AND NOT EXISTS (SELECT 1 FROM crate c WHERE c.ship_id = s.id AND c.kilos < 500)"},
    {"set-operations",
     "SELECT tons FROM ship WHERE flag = 'SE' INTERSECT SELECT kilos + 11 FROM crate WHERE leg = 8"
     " INTERSECT SELECT 2 * born FROM sailor EXCEPT SELECT depth FROM port"},
    {"a-recursion",
     "WITH RECURSIVE up(id, steps) AS (SELECT id, 0 FROM port WHERE code = 'BGO' UNION"
     " SELECT p.hub_id, steps + 1 FROM up JOIN port p ON p.id = up.id WHERE steps < 5)"
     " SELECT code FROM up JOIN port p ON p.id = up.id WHERE steps = 2 AND p.depth = 33"},
    {"a-join-within-each-alternative",
     "SELECT 1 FROM crate c, ship s WHERE (c.ship_id = s.id AND s.flag = 'DK' AND c.kilos = 71)"
     " OR (c.ship_id = s.id AND s.flag = 'IS' AND c.kilos = 72)"},
    {"past-an-offset", "SELECT id FROM sailor WHERE post = 'pilot' ORDER BY id LIMIT 1 OFFSET 6"},
};

static void test_gets_a_row(const void *data) {
    const Demanding *demanding = data;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace =
        fixture_open(arena, "sqlite", SCHEMA, demanding->query, NULL, false);
    const Rel *plan = workspace->subjects[0].query->root;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        Database database = {0};
        if (!construct_row(workspace->constructor, arena, plan, attempt, &database) ||
            !eval_has_row(workspace->evaluator, arena, &database, plan))
            continue;
        Example example = workspace_example(workspace, arena, &database);
        Result actual = fixture_replay(arena, SCHEMA, example.inserts, demanding->query);
        g_assert_cmpint(actual.rows.count, >, 0);
        return;
    }
    g_test_fail_printf("no row in %d attempts", ATTEMPTS);
}

static const char *const EDITS[][2] = {
    {"'OSL'", "'OSM'"},
    {"'TLL'", "'TLL', 'HEL'"},
    {"h.depth > 14", "h.depth >= 14"},
    {"'1931-05-09'", "'1931-05-10'"},
    {" AND g.sort LIKE '%green%'", ""},
    {"n.born - 20", "n.born - 21"},
    {"s.flag <> 'NO'", "s.flag IS NOT 'NO'"},
    {" AND c.leg = v.leg", ""},
    {"v.to_id = b.id", "v.to_id >= b.id"},
    {">= 7000", "> 7000"},
    {"SELECT ", "SELECT DISTINCT "},
};

/* A count of databases keeps the solver out of it. */
static void test_diff_tells_one_edit(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(EDITS); i++) {
        g_autoptr(Arena) arena = arena_new();
        g_autoptr(GString) edited = g_string_new(MANIFEST);
        g_assert_cmpint(g_string_replace(edited, EDITS[i][0], EDITS[i][1], 1), ==, 1);
        g_autoptr(Workspace) workspace =
            fixture_open(arena, "sqlite", SCHEMA, MANIFEST, edited->str, false);
        Diff diff = {0};
        g_assert_true(diff_run(workspace, &(DiffOptions){.databases = 500}, &diff, &(Error){0}));
        if (diff.verdict != VERDICT_DIFFER) {
            g_test_fail_printf("missed: %s for %s", EDITS[i][1], EDITS[i][0]);
            continue;
        }
        Result left = fixture_replay(arena, SCHEMA, diff.example.inserts, MANIFEST);
        Result right = fixture_replay(arena, SCHEMA, diff.example.inserts, edited->str);
        g_assert_false(result_equal(&left, &right, COMPARE_BAG));
    }
}

/* Each takes a row that meets all the other conditions. */
static void test_reaches_deciding_classes(void) {
    static const char *const WANTED[] = {
        "the result has several rows",
        "`h.depth` is exactly `14` and decides the outcome",
        "`s.flag <> 'NO'` is NULL and decides the outcome",
        "`v.to_id = b.id` is NULL and decides the outcome",
        "`c.leg = v.leg` is false and decides the outcome",
        "`v.sailed` is just above `'1931-05-09'` and decides the outcome",
    };
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace = fixture_open(arena, "sqlite", SCHEMA, MANIFEST, NULL, false);
    ClassList classes = classify_query(workspace->schema, workspace->subjects[0].query).classes;
    for (size_t i = 0; i < G_N_ELEMENTS(WANTED); i++) {
        const Class *class = LIST_FIND(each, classes, g_str_equal(each->description, WANTED[i]));
        g_assert_nonnull(class);
        bool is_met = false;
        for (int attempt = 0; attempt < ATTEMPTS && !is_met; attempt++) {
            Database database = {0};
            is_met =
                construct_row(workspace->constructor, arena, class->probe, attempt, &database) &&
                eval_has_row(workspace->evaluator, arena, &database, class->probe);
        }
        if (!is_met)
            g_test_fail_printf("not reached: %s", WANTED[i]);
    }
}

static void test_gen_has_result_rows(void) {
    static const char QUERY[] =
        "SELECT v.leg FROM port a, port b, voyage v, ship s, sailor m WHERE a.code = 'OSL'"
        " AND b.code = 'RIX' AND v.from_id = a.id AND v.to_id = b.id AND v.ship_id = s.id"
        " AND m.ship_id = s.id AND s.tons * 3 = 1239";
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Workspace) workspace = fixture_open(arena, "sqlite", SCHEMA, QUERY, NULL, false);
    Suite suite = {0};
    /* With one row a table, the solver could find none of these. */
    g_assert_true(gen_run(workspace, &(GenOptions){.rows = 1}, &suite, &(Error){0}));
    LIST_FOREACH (test, suite.cases) {
        Result actual = fixture_replay(arena, SCHEMA, test->example.inserts, QUERY);
        g_assert_true(result_equal(&actual, &test->expected, COMPARE_BAG));
    }
    g_assert_true(LIST_ANY(test, suite.cases, test->expected.rows.count > 1));
    g_assert_true(LIST_ANY(
        test, suite.cases,
        text_list_has(test->covers, "`v.from_id = a.id` is NULL and decides the outcome")));
}

typedef struct {
    int reachable; /* the plans that random rows got through */
    int reached;   /* those of them that constructed rows did */
} Tally;

static void try_invented(Schema *schema, Query *query, Tally *tally) {
    g_autoptr(Arena) arena = arena_new();
    const Rel *plan = query_main_rows(query);
    Evaluator *evaluator = evaluator_new(schema);
    Domains *domains = domains_new(arena, schema, (RelList){&query->root, 1}, NULL);
    Generator *generator = generator_new(domains, evaluator, 1);
    Tour *tour = tour_new(constructor_new(schema, domains, evaluator, 1), plan);
    bool by_chance = false, by_design = false;
    Database database = {0};
    g_autoptr(Arena) scratch = arena_new();
    for (int turn = 0; turn < RANDOM_DRAWS && !by_chance; turn++, arena_clear(scratch))
        by_chance = generator_next(generator, scratch, turn, &database) &&
                    eval_has_row(evaluator, scratch, &database, plan);
    for (int turn = 0; turn < TURNS; turn++, arena_clear(scratch)) {
        if (!tour_next(tour, scratch, &database))
            continue;
        g_assert_true(database_complete(evaluator, scratch, &database));
        by_design = by_design || eval_has_row(evaluator, scratch, &database, plan);
    }
    tally->reachable += by_chance;
    tally->reached += by_chance && by_design;
    if (by_chance && !by_design)
        g_test_message("no row for %s", query->sql);
}

static void test_invented(const void *dialect) {
    Tally tally = {0};
    for (int seed = 0; seed < INVENTED_SCHEMAS * (g_test_thorough() ? 20 : 1); seed++) {
        g_autoptr(Arena) arena = arena_new();
        Inventor *inventor =
            inventor_new(arena, (InventOptions){dialect, true, true, .wide = true}, seed);
        const Source *source = source_from_text(arena, "schema", inventor_schema(inventor));
        for (int i = 0; i < STATEMENTS_A_SCHEMA; i++) {
            Schema *schema = schema_load(arena, dialect, source, &(Error){0});
            const char *sql = i == 0 ? inventor_write(inventor) : inventor_query(inventor);
            Query *query = bind_statements(schema, source_from_text(arena, "", sql), &(Error){0});
            if (query && schema_close(schema, &(Error){0}))
                try_invented(schema, query, &tally);
        }
    }
    g_test_message("%d of %d", tally.reached, tally.reachable);
    g_assert_cmpint(tally.reachable, >=, INVENTED_SCHEMAS);
    g_assert_cmpint(tally.reached, >=, tally.reachable * 90 / 100);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (size_t i = 0; i < G_N_ELEMENTS(QUERIES); i++) {
        g_autofree char *path = g_strconcat("/construct/row/", QUERIES[i].name, NULL);
        g_test_add_data_func(path, &QUERIES[i], test_gets_a_row);
    }
    g_test_add_func("/construct/diff-tells-one-edit", test_diff_tells_one_edit);
    g_test_add_func("/construct/reaches-deciding-classes", test_reaches_deciding_classes);
    g_test_add_func("/construct/gen-has-result-rows", test_gen_has_result_rows);
    g_test_add_data_func("/construct/invented/sqlite", dialect_get(SQLITE), test_invented);
    g_test_add_data_func("/construct/invented/postgres", dialect_get(POSTGRES), test_invented);
    g_test_add_data_func("/construct/invented/mysql", dialect_get(MYSQL), test_invented);
    return g_test_run();
}
