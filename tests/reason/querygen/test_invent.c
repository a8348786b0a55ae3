#include "base/source.h"
#include "reason/querygen/invent.h"
#include "sql/plan/bind.h"

enum { SCHEMAS = 40, QUERIES = 10 };

static char *invent_all(InventOptions options, uint64_t first_seed) {
    g_autoptr(Arena) arena = arena_new();
    GString *all = g_string_new(NULL);
    for (uint64_t seed = first_seed; seed < first_seed + SCHEMAS; seed++) {
        Inventor *inventor = inventor_new(arena, options, seed);
        g_string_append(all, inventor_schema(inventor));
        for (int i = 0; i < QUERIES; i++)
            g_string_append_printf(all, "%s;\n", inventor_query(inventor));
    }
    return g_string_free(all, false);
}

static void test_seed_decides(void) {
    InventOptions options = {dialect_get(SQLITE), true, true};
    g_autofree char *first = invent_all(options, 1);
    g_autofree char *again = invent_all(options, 1);
    g_autofree char *other = invent_all(options, 2);
    g_assert_cmpstr(first, ==, again);
    g_assert_cmpstr(first, !=, other);
}

static void test_options_rule_out(void) {
    static const char *const OPTIONAL[] = {"AVG\\(",    " OVER ",        "LATERAL",
                                           "RECURSIVE", "INDEX.* WHERE", "INDEX.* ON \\w+ \\(\\("};
    const Dialect *dialect = dialect_get(POSTGRES);
    g_autofree char *rich = invent_all((InventOptions){dialect, true, true}, 0);
    g_autofree char *plain =
        invent_all((InventOptions){dialect, .no_quotients = true, .conservative = true}, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(OPTIONAL); i++) {
        g_assert_true(g_regex_match_simple(OPTIONAL[i], rich, 0, 0));
        g_assert_false(g_regex_match_simple(OPTIONAL[i], plain, 0, 0));
    }
}

static void test_queries_bind(gconstpointer data) {
    const InventOptions *options = data;
    g_autoptr(Arena) arena = arena_new();
    int bound = 0;
    for (uint64_t seed = 0; seed < SCHEMAS; seed++) {
        Inventor *inventor = inventor_new(arena, *options, seed);
        Error error = {0};
        const Source *source = source_from_text(arena, "schema", inventor_schema(inventor));
        Schema *schema = schema_load(arena, options->dialect, source, &error);
        g_assert_cmpstr(error.message, ==, "");
        for (int i = 0; i < QUERIES; i++) {
            source = source_from_text(arena, "query", inventor_query(inventor));
            bound += bind_source(schema, source, &(Error){0}) != NULL;
        }
    }
    g_assert_cmpint(bound, >=, SCHEMAS * QUERIES * 95 / 100);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    const InventOptions options[] = {
        {dialect_get(SQLITE)},
        {dialect_get(POSTGRES)},
        {dialect_get(MYSQL)},
        {dialect_get(POSTGRES), .conservative = true},
    };
    g_test_add_func("/invent/seed-decides", test_seed_decides);
    g_test_add_func("/invent/options-rule-out", test_options_rule_out);
    g_test_add_data_func("/invent/binds/sqlite", &options[0], test_queries_bind);
    g_test_add_data_func("/invent/binds/postgres", &options[1], test_queries_bind);
    g_test_add_data_func("/invent/binds/mysql", &options[2], test_queries_bind);
    g_test_add_data_func("/invent/binds/conservative", &options[3], test_queries_bind);
    return g_test_run();
}
