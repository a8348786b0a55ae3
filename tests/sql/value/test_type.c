#include "sql/value/structure.h"
#include "sql/value/type.h"

static const struct {
    DialectId dialect;
    const char *name;
    int size, scale;
    TypeKind kind;
    const char *first_sample; /* NULL if there is none */
} COLUMNS[] = {
    {SQLITE, "unsigned big int", -1, -1, TYPE_INTEGER, "1"},
    {SQLITE, "floating point", -1, -1, TYPE_INTEGER, "1"},
    {SQLITE, "decimal", 10, 2, TYPE_NUMBER, "1"},
    {SQLITE, "double", -1, -1, TYPE_REAL, "1.0"},
    {SQLITE, "nvarchar", 9, -1, TYPE_TEXT, "a"},
    {SQLITE, "timestamp", -1, -1, TYPE_DATETIME, "2024-01-01 00:00:00"},
    {SQLITE, "blob", -1, -1, TYPE_BLOB, "x'61'"},
    {SQLITE, "uuid", -1, -1, TYPE_ANY, "1"},
    {SQLITE, "", -1, -1, TYPE_ANY, "1"},
    {POSTGRES, "boolean", -1, -1, TYPE_BOOLEAN, "0"},
    {POSTGRES, "bigserial", -1, -1, TYPE_INTEGER, "1"},
    {POSTGRES, "numeric", -1, -1, TYPE_DECIMAL, "1"},
    {POSTGRES, "numeric", 5, 2, TYPE_DECIMAL, "1.00"},
    {POSTGRES, "numeric", 3, 3, TYPE_DECIMAL, "0.001"},
    {POSTGRES, "public.citext", -1, -1, TYPE_TEXT, "a"},
    {POSTGRES, "time without time zone", -1, -1, TYPE_TIME, "01:00:00"},
    {POSTGRES, "uuid", -1, -1, TYPE_OPAQUE, "00000000-0000-0000-0000-000000000001"},
    {POSTGRES, "jsonb", -1, -1, TYPE_OPAQUE, "{\"n\": 1}"},
    {POSTGRES, "text[]", -1, -1, TYPE_OPAQUE, "{}"},
    {POSTGRES, "bit", 3, -1, TYPE_OPAQUE, "000"},
    {POSTGRES, "geometry", -1, -1, TYPE_OPAQUE, NULL},
    {MYSQL, "tinyint", 1, -1, TYPE_INTEGER, "1"},
    {MYSQL, "year", 4, -1, TYPE_INTEGER, "1901"},
    {MYSQL, "decimal", 65, 30, TYPE_DECIMAL, "1"},
    {MYSQL, "float unsigned", -1, -1, TYPE_REAL, "1.0"},
    {MYSQL, "date", -1, -1, TYPE_DATE, "2024-01-01"},
    {MYSQL, "binary", 2, -1, TYPE_BLOB, "x'6100'"},
};

static void check_samples(Arena *arena, const Type *type) {
    Value samples[40];
    for (int n = 0; n < (int)G_N_ELEMENTS(samples) && type_sample(arena, type, n, &samples[n]);
         n++) {
        g_assert_true(type_admits(type, samples[n]));
        for (int earlier = 0; earlier < n; earlier++)
            g_assert_cmpint(
                value_compare(samples[earlier], samples[n], COLLATION_GENERAL | COLLATION_PADS), !=,
                0);
    }
}

static void test_columns_and_their_samples(void) {
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
        Type type = type_of_column(dialect_get(COLUMNS[i].dialect), COLUMNS[i].name,
                                   COLUMNS[i].size, COLUMNS[i].scale);
        Value first;
        g_assert_cmpstr(type_name(type.kind), ==, type_name(COLUMNS[i].kind));
        g_assert_cmpstr(type_sample(arena, &type, 0, &first) ? value_show(arena, first) : NULL, ==,
                        COLUMNS[i].first_sample);
        check_samples(arena, &type);
    }
}

static void test_arrays_hold_samples_of_their_element(void) {
    g_autoptr(Arena) arena = arena_new();
    Type type = type_array_of(arena, type_of_column(dialect_get(POSTGRES), "text", -1, -1));
    Value first;
    g_assert_true(type_sample(arena, &type, 0, &first));
    g_assert_cmpstr(value_show(arena, first), ==, "{a}");
    check_samples(arena, &type);
}

static void expect_limit(DialectId id, const char *name, int size, int scale, Value admitted,
                         Value refused) {
    Type type = type_of_column(dialect_get(id), name, size, scale);
    g_assert_true(type_admits(&type, admitted));
    g_assert_false(type_admits(&type, refused));
}

static void test_limits(void) {
    expect_limit(SQLITE, "numeric", -1, -1, value_real(1.5), value_real(2));
    expect_limit(SQLITE, "json", -1, -1, value_text("{}"), value_text("12"));
    expect_limit(SQLITE, "date", -1, -1, value_text("0001-01-01"), value_text("0000-12-31"));
    expect_limit(POSTGRES, "smallint", -1, -1, value_integer(-32768), value_integer(32768));
    expect_limit(POSTGRES, "numeric", 4, 2, value_decimal(9999, 2), value_decimal(10000, 2));
    expect_limit(POSTGRES, "real", -1, -1, value_real(0.25), value_real(0.1));
    expect_limit(POSTGRES, "character varying", 2, -1, value_text("éé"), value_text("abc"));
    expect_limit(POSTGRES, "character", 3, -1, value_text("a"), value_text("a "));
    expect_limit(POSTGRES, "inet", -1, -1, value_text("192.0.2.254"), value_text("192.0.2.256"));
    expect_limit(MYSQL, "tinyint unsigned", 3, -1, value_integer(255), value_integer(-1));
    expect_limit(MYSQL, "numeric", -1, -1, value_decimal(9999999999, 0), value_decimal(15, 1));
    expect_limit(MYSQL, "double", 4, 1, value_real(999.9), value_real(0.25));
    expect_limit(MYSQL, "bigint unsigned", -1, -1, value_whole(UINT64_MAX), value_integer(-1));
    expect_limit(MYSQL, "year", -1, -1, value_integer(2155), value_integer(2156));
    expect_limit(MYSQL, "double", -1, -1, value_real(1e308), value_real(NAN));
    expect_limit(POSTGRES, "numeric", 4, 2, value_real(NAN), value_real(INFINITY));
    expect_limit(POSTGRES, "timestamp", 2, -1, value_text("2024-03-05 14:30:00.25"),
                 value_text("2024-03-05 14:30:00.125"));
    expect_limit(POSTGRES, "date", -1, -1, value_text("infinity"), value_text("0000-00-00"));
    expect_limit(MYSQL, "date", -1, -1, value_text("0000-00-00"), value_text("infinity"));
    expect_limit(MYSQL, "timestamp", -1, -1, value_text("2038-01-01 00:00:00"),
                 value_text("2039-01-01 00:00:00"));
}

static void expect_adopted(TypeKind kind, Value value, Value expected) {
    g_autoptr(Arena) arena = arena_new();
    Type type = type_plain(kind);
    Value adopted;
    g_assert_true(value_identical(
        type_adopt(arena, &type, value, &adopted) ? adopted : value_null(), expected));
}

static void test_adoption(void) {
    expect_adopted(TYPE_INTEGER, value_real(3), value_integer(3));
    expect_adopted(TYPE_INTEGER, value_text("3"), value_integer(3));
    expect_adopted(TYPE_INTEGER, value_decimal(35, 1), value_null());
    expect_adopted(TYPE_INTEGER, value_text("3a"), value_null());
    expect_adopted(TYPE_BOOLEAN, value_integer(2), value_null());
    expect_adopted(TYPE_NUMBER, value_real(3), value_integer(3));
    expect_adopted(TYPE_REAL, value_decimal(1, 1), value_real(0.1));
    expect_adopted(TYPE_REAL, value_integer(INT64_MAX), value_null());
    expect_adopted(TYPE_DECIMAL, value_real(0.1), value_decimal(1, 1));
    expect_adopted(TYPE_TEXT, value_integer(3), value_text("3"));
    expect_adopted(TYPE_DATETIME, value_text("2024-03-05"), value_text("2024-03-05 00:00:00"));
    expect_adopted(TYPE_DATE, value_text("2024-03-05 14:30:00"), value_null());
}

static void test_enums_hold_their_labels(void) {
    g_autoptr(Arena) arena = arena_new();
    Type type = type_plain(TYPE_TEXT);
    type.labels = (TextList){(const char *[]){"open", "paid"}, 2, 2};
    Value sample;
    g_assert_true(type_sample(arena, &type, 1, &sample));
    g_assert_cmpstr(sample.bytes, ==, "paid");
    g_assert_false(type_sample(arena, &type, 2, &sample));
    g_assert_false(type_admits(&type, value_text("void")));
}

static void test_casts(void) {
    Type type;
    g_assert_true(type_of_cast(dialect_get(SQLITE), "date", -1, -1, &type));
    g_assert_cmpint(type.kind, ==, TYPE_NUMBER);
    g_assert_true(type_of_cast(dialect_get(MYSQL), "char", -1, -1, &type));
    g_assert_cmpint(type.length, ==, 0);
    g_assert_true(type_of_cast(dialect_get(POSTGRES), "char", -1, -1, &type));
    g_assert_cmpint(type.length, ==, 1);
    g_assert_false(type_of_cast(dialect_get(POSTGRES), "geometry", -1, -1, &type));
    g_assert_false(type_of_cast(dialect_get(MYSQL), "bigint", -1, -1, &type));
}

static void test_boolean_literals(void) {
    Type type = type_plain(TYPE_BOOLEAN);
    g_autoptr(GString) out = g_string_new(NULL);
    type_write_literal(out, &type, value_integer(1), dialect_get(POSTGRES));
    type_write_literal(out, &type, value_integer(1), dialect_get(SQLITE));
    g_assert_cmpstr(out->str, ==, "TRUE1");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/type/columns-and-their-samples", test_columns_and_their_samples);
    g_test_add_func("/type/limits", test_limits);
    g_test_add_func("/type/adoption", test_adoption);
    g_test_add_func("/type/enums-hold-their-labels", test_enums_hold_their_labels);
    g_test_add_func("/type/casts", test_casts);
    g_test_add_func("/type/boolean-literals", test_boolean_literals);
    g_test_add_func("/type/arrays", test_arrays_hold_samples_of_their_element);
    return g_test_run();
}
