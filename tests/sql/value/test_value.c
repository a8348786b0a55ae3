#include "sql/value/decimal.h"
#include "sql/value/value.h"

#include <math.h>

static void test_order_across_kinds(void) {
    const Value ascending[] = {
        value_null(),
        value_real(-INFINITY),
        value_integer(INT64_MIN),
        value_decimal(-15, 1),
        value_integer(0),
        value_decimal(1, 60),
        value_real(0.5),
        value_decimal(501, 3),
        value_real(0x1p53),
        value_integer((INT64_C(1) << 53) + 1),
        value_integer(INT64_MAX),
        value_real(0x1p63),
        value_text(""),
        value_text("B"),
        value_text("a"),
        value_text("ab"),
        value_blob("", 0),
        value_blob("\0", 1),
    };
    for (int i = 0; i < (int)G_N_ELEMENTS(ascending); i++)
        for (int j = 0; j < (int)G_N_ELEMENTS(ascending); j++)
            g_assert_cmpint(value_compare(ascending[i], ascending[j], COLLATION_BINARY), ==,
                            (i > j) - (i < j));
}

static void test_equal_is_not_identical(void) {
    const Value ones[] = {value_integer(1), value_real(1), value_decimal(1, 0),
                          value_decimal(100, 2)};
    for (size_t i = 0; i < G_N_ELEMENTS(ones); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(ones); j++) {
            g_assert_cmpint(value_compare(ones[i], ones[j], COLLATION_BINARY), ==, 0);
            g_assert_cmpint(value_identical(ones[i], ones[j]), ==, i == j);
        }
    }
}

static void test_collations_and_their_keys(void) {
    enum { GENERAL_CI = COLLATION_GENERAL | COLLATION_PADS };
    static const struct {
        Collation collation;
        const char *a, *b;
        int order;
    } CASES[] = {
        {COLLATION_NOCASE, "Abc", "aBC", 0}, {COLLATION_NOCASE, "a", "a ", -1},
        {COLLATION_NOCASE, "_", "A", -1},    {COLLATION_NOCASE, "é", "É", 1},
        {COLLATION_RTRIM, "a  ", "a", 0},    {COLLATION_RTRIM, "a", "A", 1},
        {GENERAL_CI, "Été ", "ete", 0},      {GENERAL_CI, "_", "a", 1},
        {GENERAL_CI, "a", "B", -1},          {GENERAL_CI, " a", "a", -1},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Collation collation = CASES[i].collation;
        Value a = value_text(CASES[i].a), b = value_text(CASES[i].b);
        g_assert_cmpint(value_compare(a, b, collation), ==, CASES[i].order);
        g_assert_cmpint(value_compare(value_collation_key(arena, a, collation),
                                      value_collation_key(arena, b, collation), COLLATION_BINARY),
                        ==, CASES[i].order);
    }
}

static void test_settling_rounds_hidden_digits(void) {
    Value quotient = value_decimal(-666666666, 9);
    quotient.hidden = 5;
    g_assert_true(value_identical(value_settle(quotient), value_decimal(-6667, 4)));
}

static void expect_number(DialectId id, const char *text, Value expected) {
    Value number;
    bool parsed = value_parse_number(text, dialect_get(id), &number);
    g_assert_true(value_identical(parsed ? number : value_null(), expected));
}

static void test_numbers_are_typed_by_dialect(void) {
    expect_number(SQLITE, "-9223372036854775808", value_integer(INT64_MIN));
    expect_number(SQLITE, "9223372036854775808", value_real(0x1p63));
    expect_number(SQLITE, "0x1F", value_integer(31));
    expect_number(SQLITE, "1.50", value_real(1.5));
    expect_number(POSTGRES, "1.50", value_decimal(150, 2));
    expect_number(POSTGRES, "1.5e2", value_decimal(150, 0));
    expect_number(POSTGRES, "99999999999999999999", value_null());
    expect_number(MYSQL, ".5", value_decimal(5, 1));
    expect_number(MYSQL, "1.5e2", value_real(150));
    expect_number(MYSQL, "1e999", value_null());
    static const char *const MALFORMED[] = {"", "-", ".", "1e", "1.2.3", "1 ", "inf", "--1", "0x"};
    for (size_t i = 0; i < G_N_ELEMENTS(MALFORMED); i++) {
        expect_number(SQLITE, MALFORMED[i], value_null());
        expect_number(POSTGRES, MALFORMED[i], value_null());
    }
}

static void test_long_decimals_lose_only_zeros(void) {
    Value value;
    g_assert_true(decimal_pack((Decimal){15 * wide_power_of_ten(29), 30}, &value));
    g_assert_cmpint(value.digits, ==, DIGITS_TRIMMED);
    g_assert_cmpfloat(value_to_double(value), ==, 1.5);
    g_assert_false(decimal_pack((Decimal){15 * wide_power_of_ten(29) + 1, 30}, &value));
}

static void expect_literal(DialectId id, Value value, const char *expected) {
    g_autoptr(GString) out = g_string_new(NULL);
    value_write_literal(out, value, dialect_get(id));
    g_assert_cmpstr(out->str, ==, expected);
}

static void test_literals(void) {
    expect_literal(SQLITE, value_null(), "NULL");
    expect_literal(SQLITE, value_real(3), "3.0");
    expect_literal(SQLITE, value_real(0.1 + 0.2), "0.30000000000000004");
    expect_literal(SQLITE, value_real(-INFINITY), "-9e999");
    expect_literal(SQLITE, value_text("it's a\\b"), "'it''s a\\b'");
    expect_literal(MYSQL, value_text("it's a\\b"), "'it''s a\\\\b'");
    expect_literal(MYSQL, value_blob("\0\xff", 2), "x'00ff'");
    expect_literal(POSTGRES, value_blob("a", 1), "'\\x61'::bytea");
    expect_literal(POSTGRES, value_decimal(-5, 3), "-0.005");
    expect_literal(POSTGRES, value_integer(INT64_MIN), "-9223372036854775808");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/value/order-across-kinds", test_order_across_kinds);
    g_test_add_func("/value/equal-is-not-identical", test_equal_is_not_identical);
    g_test_add_func("/value/collations-and-their-keys", test_collations_and_their_keys);
    g_test_add_func("/value/settling-rounds-hidden-digits", test_settling_rounds_hidden_digits);
    g_test_add_func("/value/numbers-are-typed-by-dialect", test_numbers_are_typed_by_dialect);
    g_test_add_func("/value/long-decimals-lose-only-zeros", test_long_decimals_lose_only_zeros);
    g_test_add_func("/value/literals", test_literals);
    return g_test_run();
}
