#include "diagnose/agent/support.h"
#include "scene.h"

/* The tool, its arguments, and a part of its result or error. A backtick stands for `"`. */
static const char *const CALLS[][3] = {
    {"inspect_schema", "{}", "Misoshiru"},
    {"inspect_schema", "{`table`: `PET`}", "`rows`: 3"},
    {"inspect_schema", "{`table`: `pets`}", "there is no table"},
    {"analyze_sql", "{`sql`: `SELECT nmae FROM pet`}", "no such column: nmae"},
    {"execute_sql", "{`sql`: `SELECT max(kg) FROM pet`, `inserts`: ``}", "[[30]]"},
    {"execute_sql",
     "{`sql`: `SELECT kg FROM pet`, `inserts`: `INSERT INTO pet VALUES (1, 'a', 9)`}", "[[9]]"},
    {"execute_sql", "{`sql`: `SELECT nmae FROM pet`}", "`status`: `rejected`"},
    {"execute_sql", "{`sql`: 7}", "must be a string"},
    {"search_sql_knowledge", "{`query`: `SQL-025`}", "`id`: `SQL-025`"},
    {"compare_queries",
     "{`left`: `SELECT count(*) FROM pet`, `right`: `SELECT count(kg) FROM pet`}",
     "`on_data`: {`same`: false"},
    {"compare_queries",
     "{`left`: `SELECT kg FROM pet`, `right`: `SELECT DISTINCT kg FROM pet`, `compare`: `set`}",
     "`verdict`: `same`"},
    {"compare_queries", "{`left`: `SELECT 1`, `right`: `SELECT 1`, `compare`: `heap`}",
     "takes auto|bag|set|list"},
    {"trace_query", "{`sql`: `SELECT name FROM pet WHERE kg > 5`, `why_not`: `id = 3`}",
     "`verdict`: `lost`"},
};

static void test_calls(void) {
    g_autoptr(Scene) scene = scene_new("", json_array());
    Toolbox box = {scene->data, scene->knowledge, .seed = 1};
    for (size_t i = 0; i < G_N_ELEMENTS(CALLS); i++) {
        json_auto_t *arguments = json_of(CALLS[i][1]);
        Error error = {0};
        json_auto_t *result =
            tool_call(scene->arena, &box, tool_find(CALLS[i][0]), arguments, &error);
        g_assert_true(!result == (error.kind != ERROR_NONE));
        assert_has(result ? scene_text(scene, result) : error.message,
                   g_strdelimit(arena_strdup(scene->arena, CALLS[i][2]), "`", '"'));
    }
}

static void test_inventions(void) {
    static const struct {
        const char *shows;
        const char *rows;
        bool invented;
    } CASES[] = {
        {"Ann's row in t2 (see SQL-025) has 'ann' and 1,200, in 2 rows."},
        {"The mean is 3.33 on 2024-03-05, over the user's 18."},
        {"返回2行"},
        {"返回7行", .invented = true},
        {"The mean is 3.34.", .invented = true},
        {"It has 'Cy'.", .invented = true},
        {"There are 41 rows.", .invented = true},
        {.rows = "[[\"Ann\", \"1200\"], [\"Bo\", 3.3], [\"NULL\"]]"},
        {.rows = "[[\"Bo\", 1200]]", .invented = true},
        {.rows = "[[\"Bo\", 3]]", .invented = true},
    };
    g_autoptr(Arena) arena = arena_new();
    json_auto_t *result = json_of("{`elapsed_ms`: 41, `after`: {`rows`: [[`Ann`, 1200, null],"
                                  " [`Bo`, 3.333333, `2024-03-05`]]}}");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Support support = {"t2", CASES[i].shows, CASES[i].rows};
        const char *invention = support_find_invention(arena, &support, result, "age > 18");
        if ((invention != NULL) != CASES[i].invented)
            g_error("case %zu gave %s", i, invention ? invention : "nothing");
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tools/calls", test_calls);
    g_test_add_func("/evidence/inventions", test_inventions);
    return g_test_run();
}
