#include "sql/value/result.h"

#include <math.h>

static bool cells_equal(Value a, Value b) {
    return result_compare_rows(&a, &b, 1) == 0;
}

static void test_numbers_agree_to_ten_digits(void) {
    g_assert_true(cells_equal(value_integer(1), value_real(1)));
    g_assert_true(cells_equal(value_real(0.1 + 0.2), value_decimal(3, 1)));
    g_assert_true(cells_equal(value_real(1.0000000004), value_real(0.99999999996)));
    g_assert_true(cells_equal(value_real(12345678901), value_integer(12345678902)));
    g_assert_false(cells_equal(value_real(1.0000000004), value_real(1.0000000006)));
    g_assert_false(cells_equal(value_integer(12345678901), value_integer(12345678902)));
    g_assert_false(cells_equal(value_real(INFINITY), value_real(1e308)));
    g_assert_false(cells_equal(value_integer(1), value_text("1")));
}

/* One column, with a row for each digit, and all of that `times` over. */
static Result *digits(Arena *arena, const char *text, int times) {
    Result *result = ARENA_NEW(arena, Result);
    result->width = 1;
    while (times-- > 0)
        for (const char *at = text; *at != '\0'; at++)
            LIST_PUSH(arena, &result->rows,
                      arena_copy(arena, &(Value){VALUE_INTEGER, .integer = *at}, sizeof(Value)));
    return result;
}

static void test_bags_sets_and_lists(void) {
    static const struct {
        const char *a, *b;
        bool bag, set, list;
    } CASES[] = {
        {"", "", true, true, true},        {"121", "121", true, true, true},
        {"121", "211", true, true, false}, {"121", "122", false, true, false},
        {"12", "122", false, true, false}, {"12", "13", false, false, false},
        {"12", "1", false, false, false},  {"", "1", false, false, false},
    };
    g_autoptr(Arena) arena = arena_new();
    /* Many rows are compared by another method than few. */
    for (int times = 1; times <= 41; times += 40) {
        for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
            Result *a = digits(arena, CASES[i].a, times), *b = digits(arena, CASES[i].b, times);
            g_assert_cmpint(result_equal(a, b, COMPARE_BAG), ==, CASES[i].bag);
            g_assert_cmpint(result_equal(a, b, COMPARE_SET), ==, CASES[i].set);
            g_assert_cmpint(result_equal(a, b, COMPARE_LIST), ==, CASES[i].list);
        }
    }
    g_assert_false(result_equal(&(Result){.width = 1}, &(Result){.width = 2}, COMPARE_BAG));
}

static void expect_unmatched(const char *other, Comparison comparison, const char *marks) {
    g_autoptr(Arena) arena = arena_new();
    bool *unmatched =
        result_unmatched(arena, digits(arena, "3112", 1), digits(arena, other, 1), comparison);
    for (int i = 0; marks[i] != '\0'; i++)
        g_assert_cmpint(unmatched[i], ==, marks[i] == 'x');
}

static void test_unmatched_rows(void) {
    expect_unmatched("212", COMPARE_BAG, "x.x.");
    expect_unmatched("212", COMPARE_SET, "x...");
    expect_unmatched("212", COMPARE_LIST, "x.x.");
    expect_unmatched("3211", COMPARE_LIST, ".x.x");
}

static void test_a_copy_as_json(void) {
    char text[] = "é";
    Value row[] = {value_null(), value_decimal(150, 2), value_text(text), value_blob("\1", 1),
                   value_real(-INFINITY)};
    Result result = {5, (const char *[]){"a", "b", "c", "d", "e"}, {(Value *[]){row}, 1, 1}};
    g_autoptr(Arena) arena = arena_new();
    Result copy = result_copy(arena, &result);
    text[0] = 'x';

    json_t *json = result_to_json(&copy);
    g_autofree char *written = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    g_assert_cmpstr(written, ==,
                    "{\"columns\":[\"a\",\"b\",\"c\",\"d\",\"e\"],"
                    "\"rows\":[[null,1.5,\"é\",{\"blob\":\"01\"},{\"real\":\"-inf\"}]]}");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/result/numbers-agree-to-ten-digits", test_numbers_agree_to_ten_digits);
    g_test_add_func("/result/bags-sets-and-lists", test_bags_sets_and_lists);
    g_test_add_func("/result/unmatched-rows", test_unmatched_rows);
    g_test_add_func("/result/a-copy-as-json", test_a_copy_as_json);
    return g_test_run();
}
