/* What the engines cannot check: that the model is sure where it can be, and only there. */
#include "sql/function/aggregate.h"
#include "sql/function/term.h"

typedef struct {
    DialectId dialect;
    const char *name;
    const char *arguments[MOST_TERMS];
    const char *outcome; /* "type: value", or invalid, unmodelled, fails or unsure */
} Case;

static const Case SCALARS[] = {
    {SQLITE, "/", {"-7", "2"}, "integer: -3"},
    {SQLITE, "/", {"7", "0"}, "integer: NULL"},
    {SQLITE, "%", {"7.5", "2"}, "real: 1.0"},
    {SQLITE, "+", {"9223372036854775807", "1"}, "integer: 9.223372036854776e+18"},
    {SQLITE, "op number", {"'12ab'"}, "number: 12"},
    {SQLITE, "op number", {"2024-03-05"}, "integer: 2024"},
    {SQLITE, "op numeric affinity", {"' 1e1 '"}, "any: 10.0"},
    {SQLITE, "op numeric affinity", {"'12ab'"}, "any: 12ab"},
    {SQLITE, "op text affinity", {"2.0"}, "text: 2.0"},
    {SQLITE, "op text affinity", {"0.30000000000000004"}, "unsure"},
    {SQLITE, "round", {"2.5"}, "real: 3.0"},
    {SQLITE, "round", {"0.125", "2"}, "real: 0.13"},
    {SQLITE, "round", {"33.333333333333336", "2"}, "real: 33.33"},
    {SQLITE, "round", {"2.675", "2"}, "unsure"},
    {SQLITE, "max", {"1", "2.5"}, "number: 2.5"},
    {SQLITE, "substr", {"'añb€'", "-1", "-2"}, "text: ñb"},
    {SQLITE, "concat", {"'a'", "NULL", "1"}, "text: a1"},
    {SQLITE, "op like", {"'ABC'", "'a_c'"}, "boolean: 1"},
    {SQLITE, "op glob", {"'ABC'", "'[a-c]*'"}, "boolean: 0"},
    {SQLITE, "date", {"2024-01-31", "'+1 month'"}, "date: 2024-03-02"},
    {SQLITE, "date", {"\"abc\""}, "date: NULL"},
    {SQLITE, "date", {"'2023-02-30'"}, "unsure"},
    {SQLITE, "date", {"'now'"}, "unmodelled"},
    {SQLITE, "date", {"2024-01-31", "'localtime'"}, "unmodelled"},
    {SQLITE, "julianday", {"2024-03-05"}, "real: 2460374.5"},
    {SQLITE, "strftime", {"'%Y%m'", "2024-03-05T14:30:00"}, "text: 202403"},
    {SQLITE, "strftime", {"'%F'", "2024-03-05"}, "unmodelled"},

    {POSTGRES, "/", {"4", "3.0"}, "decimal: 1.3333333333333333"},
    {POSTGRES, "/", {"2", "3.0"}, "decimal: 0.666666666666666667"},
    {POSTGRES, "/", {"1", "0"}, "fails"},
    {POSTGRES, "*", {"65536", "65536"}, "fails"},
    {POSTGRES, "*", {"65536", "4294967296"}, "integer: 281474976710656"},
    {POSTGRES, "+", {"1", "'2'"}, "integer: 3"},
    {POSTGRES, "+", {"1", "\"2\""}, "invalid"},
    {POSTGRES, "round", {"2.5e0"}, "real: 2.0"},
    {POSTGRES, "round", {"2.5e0", "1"}, "invalid"},
    {POSTGRES, "sqrt", {"6.25"}, "decimal: 2.5"},
    {POSTGRES, "||", {"true", "'!'"}, "text: true!"},
    {POSTGRES, "greatest", {"NULL", "1", "0.5"}, "decimal: 1"},
    {POSTGRES, "upper", {"'é'"}, "unsure"},
    {POSTGRES, "op interval", {"2024-01-31", "1", "'month'"}, "datetime: 2024-02-29 00:00:00"},
    {POSTGRES, "op days between", {"2024-03-05", "'2024-02-05'"}, "integer: 29"},
    {POSTGRES, "op extract", {"'year'", "2024-03-05"}, "decimal: 2024"},
    {POSTGRES, "date_trunc", {"'week'", "2024-03-05"}, "datetime: 2024-03-04 00:00:00"},
    {POSTGRES, "to_char", {"2024-03-05", "'FMDay, DD Mon'"}, "text: Tuesday, 05 Mar"},

    {MYSQL, "/", {"2", "3"}, "decimal: 0.6667"},
    {MYSQL, "/", {"100.0", "3.0"}, "decimal: 33.33333"},
    {MYSQL, "div", {"7", "2.5"}, "integer: 2"},
    {MYSQL, "op number", {"2024-03-05"}, "integer: 20240305"},
    {MYSQL, "round", {"2.675", "2"}, "decimal: 2.68"},
    {MYSQL, "round", {"15", "-1"}, "integer: 20"},
    {MYSQL, "~", {"1"}, "integer: 18446744073709551614"},
    {MYSQL, "concat", {"1.50", "'%'"}, "text: 1.50%"},
    {MYSQL, "op like", {"'Été'", "'e%E'"}, "boolean: 1"},
    {MYSQL, "substring_index", {"'a,b,c'", "','", "-2"}, "text: b,c"},
    {MYSQL, "op interval", {"'2024-01-31'", "-30", "'day'"}, "date: 2024-01-01"},
    {MYSQL, "op interval", {"2024-01-31", "1", "'hour'"}, "datetime: 2024-01-31 01:00:00"},
    {MYSQL, "datediff", {"'2019-7-27'", "2019-06-28"}, "integer: 29"},
    {MYSQL, "timestampdiff", {"'month'", "2024-01-31", "2024-02-29"}, "integer: 0"},
    {MYSQL, "date_format", {"2024-03-22", "'%Y-%M-%D'"}, "text: 2024-March-22nd"},
};

static const Case FOLDS[] = {
    {SQLITE, "sum", {"0.5", "1.25", "3.0"}, "real: 4.75"},
    {SQLITE, "sum", {"0.1", "0.2"}, "real: 0.30000000000000004"},
    {SQLITE, "sum", {"0.1", "0.2", "0.3"}, "unsure"},
    {SQLITE, "sum", {"9223372036854775807", "1", "-1"}, "unsure"},
    {SQLITE, "sum", {"'1'", "'2'"}, "number: 3"},
    {SQLITE, "avg", {"1", "2"}, "real: 1.5"},
    {SQLITE, "group_concat", {"1", "2"}, "text: 1,2"},
    {POSTGRES, "avg", {"1", "2"}, "decimal: 1.5000000000000000"},
    {POSTGRES, "var_pop", {"1", "2", "4"}, "decimal: 1.5555555555555556"},
    {POSTGRES, "stddev_samp", {"1", "2", "3"}, "decimal: 1"},
    {POSTGRES, "stddev_samp", {"1"}, "decimal: NULL"},
    {POSTGRES, "sum", {"true"}, "invalid"},
    {MYSQL, "sum", {"true", "true"}, "decimal: 2"},
    {MYSQL, "avg", {"0", "1", "1"}, "decimal: 0.6667"},
    {MYSQL, "variance", {"1", "2", "4"}, "unsure"},
};

static Application prepare(Arena *arena, const Case *test) {
    const Dialect *dialect = dialect_get(test->dialect);
    Term terms[MOST_TERMS];
    int count = 0;
    for (; test->arguments[count]; count++)
        terms[count] = term_read(arena, dialect, test->arguments[count]);
    return application_of(arena, dialect, terms, count, NULL);
}

static const char *outcome_of(const Application *it, SignatureStatus validity) {
    if (validity != SIGNATURE_VALID)
        return validity == SIGNATURE_INVALID ? "invalid" : "unmodelled";
    if (it->call.status != CALL_DONE) {
        g_assert_nonnull(it->call.problem);
        return it->call.status == CALL_FAILS ? "fails" : "unsure";
    }
    return arena_printf(it->call.arena, "%s: %s", type_name(it->signature.result),
                        value_show(it->call.arena, it->call.result));
}

static void test_scalars(void) {
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(SCALARS); i++) {
        Application it = prepare(arena, &SCALARS[i]);
        const Function *function = function_find(it.call.dialect, SCALARS[i].name, it.call.count);
        SignatureStatus validity = application_bind(&it, function);
        if (validity == SIGNATURE_VALID)
            function_call(function, &it.call);
        g_assert_cmpstr(outcome_of(&it, validity), ==, SCALARS[i].outcome);
    }
}

static void test_folds(void) {
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(FOLDS); i++) {
        Application it = prepare(arena, &FOLDS[i]);
        const AggregateFunction *aggregate = aggregate_find(it.call.dialect, FOLDS[i].name, 1);
        SignatureStatus validity = application_bind_fold(&it, aggregate);
        if (validity == SIGNATURE_VALID)
            aggregate_fold(aggregate->kind, value_text(","), &it.call);
        g_assert_cmpstr(outcome_of(&it, validity), ==, FOLDS[i].outcome);
    }
}

/* (dividend / divisor) `name` operand */
static const char *after_division(Arena *arena, DialectId id, const char *dividend,
                                  const char *divisor, const char *name, const char *operand) {
    const Dialect *dialect = dialect_get(id);
    Application first = prepare(arena, &(Case){id, "/", {dividend, divisor}});
    const Function *divide = function_find(dialect, "/", 2);
    application_bind(&first, divide);
    g_assert_cmpint(function_call(divide, &first.call), ==, CALL_DONE);
    Term terms[] = {{.type = TYPE_DECIMAL, .value = first.call.result, .whole = first.call.type},
                    term_read(arena, dialect, operand)};
    Application second = application_of(arena, dialect, terms, 2, NULL);
    const Function *function = function_find(dialect, name, 2);
    SignatureStatus validity = application_bind(&second, function);
    function_call(function, &second.call);
    return outcome_of(&second, validity);
}

static void test_digits_beyond_a_quotient(void) {
    g_autoptr(Arena) arena = arena_new();
    g_assert_cmpstr(after_division(arena, MYSQL, "2", "3", "*", "100"), ==, "decimal: 66.6667");
    g_assert_cmpstr(after_division(arena, MYSQL, "200.0", "3.0", "round", "2"), ==,
                    "decimal: 66.67");
    g_assert_cmpstr(after_division(arena, POSTGRES, "2", "3.0", "round", "2"), ==, "decimal: 0.67");
    g_assert_cmpstr(after_division(arena, POSTGRES, "1", "8.0", "round", "2"), ==, "decimal: 0.13");
    g_assert_cmpstr(after_division(arena, POSTGRES, "2", "3.0", "*", "15"), ==, "unsure");
}

static void test_text_cannot_grow_without_end(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *text = arena_printf(arena, "'%060000d'", 0);
    const Case cases[] = {
        {POSTGRES, "||", {text, text}},
        {MYSQL, "concat", {text, text}},
        {SQLITE, "replace", {text, "'0'", text}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Application it = prepare(arena, &cases[i]);
        const Function *function = function_find(it.call.dialect, cases[i].name, it.call.count);
        application_bind(&it, function);
        g_assert_cmpint(function_call(function, &it.call), ==, CALL_UNSURE);
    }
}

static void test_window_types(void) {
    static const Case CASES[] = {
        {SQLITE, "lag", {"1", "1", "0.5"}, "number: NULL"},
        {SQLITE, "lead", {"1", "1", "'a'"}, "any: NULL"},
        {POSTGRES, "lag", {"2024-03-05", "1", "'2000-01-01'"}, "date: NULL"},
        {POSTGRES, "max", {"true"}, "invalid"},
        {POSTGRES, "bool_or", {"true"}, "boolean: NULL"},
        {MYSQL, "lag", {"1", "1", "'a'"}, "unmodelled"},
        {MYSQL, "cume_dist", {NULL}, "real: NULL"},
    };
    g_autoptr(Arena) arena = arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        Application it = prepare(arena, &CASES[i]);
        const AggregateFunction *window =
            aggregate_find(it.call.dialect, CASES[i].name, it.call.count);
        g_assert_cmpstr(outcome_of(&it, window->check(&it.signature)), ==, CASES[i].outcome);
    }
}

static void test_no_entry_hides_another(void) {
    const Function *function;
    for (int i = 0; (function = function_at(i)); i++)
        for (DialectId id = SQLITE; id <= MYSQL; id <<= 1)
            for (int count = function->least_arguments;
                 (function->dialects & id) && count <= MIN(function->most_arguments, 4); count++)
                g_assert_true(function->prototype ||
                              function_find(dialect_get(id), function->name, count) == function);
}

static void test_real_names_are_told_from_misspelt(void) {
    g_assert_true(function_exists(dialect_get(SQLITE), "substr"));
    g_assert_true(function_exists(dialect_get(SQLITE), "json_extract"));
    g_assert_true(function_exists(dialect_get(SQLITE), "zeroblob"));
    g_assert_true(function_exists(dialect_get(POSTGRES), "row_number"));
    g_assert_true(function_exists(dialect_get(MYSQL), "now"));
    g_assert_false(function_exists(dialect_get(SQLITE), "now"));
    g_assert_false(function_exists(dialect_get(SQLITE), "zero"));
    g_assert_false(function_exists(dialect_get(POSTGRES), "datediff"));
    g_assert_false(function_exists(dialect_get(MYSQL), "lenght"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/function/scalars", test_scalars);
    g_test_add_func("/function/folds", test_folds);
    g_test_add_func("/function/digits-beyond-a-quotient", test_digits_beyond_a_quotient);
    g_test_add_func("/function/text-cannot-grow-without-end", test_text_cannot_grow_without_end);
    g_test_add_func("/function/window-types", test_window_types);
    g_test_add_func("/function/no-entry-hides-another", test_no_entry_hides_another);
    g_test_add_func("/function/real-names-are-told-from-misspelt",
                    test_real_names_are_told_from_misspelt);
    return g_test_run();
}
