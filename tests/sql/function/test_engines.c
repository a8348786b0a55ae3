/*
 * Runs every function and fold on edge values, in the model and on real engines.
 *
 * `-m thorough` tries many more values. SQLATTEST_TEST_SQLITE names another SQLite library.
 */
#include "engine/drivers/engine.h"
#include "sql/function/aggregate.h"
#include "sql/function/grid.h"
#include "support/server.h"

typedef struct {
    Grid grid;
    Engine *engine;
    int trials; /* of each function */
    int compared;
    int unsure;
} Bench;

typedef enum {
    FORECAST_NONE, /* the model is unsure, or does not reach this far */
    FORECAST_VALUE,
    FORECAST_ERROR,
} Forecast;

static void complain(const char *sql, const char *expected, const char *actual) {
    g_test_message("%s: expected %s, got %s", sql, expected, actual);
    g_test_fail();
}

static const char *describe(Arena *arena, Value value) {
    return arena_printf(arena, "%s [%s]", type_name(type_of_value(value)),
                        value_show(arena, value));
}

static bool fits(const Dialect *dialect, TypeKind type, Value value) {
    if (value_is_null(value) || type == TYPE_ANY)
        return true;
    if (type == TYPE_NUMBER || (type == TYPE_INTEGER && dialect_has(dialect, OVERFLOW_MAKES_REAL)))
        return value.kind == VALUE_INTEGER || value.kind == VALUE_REAL;
    if (value_is_outsize(value))
        return type_is_number(type);
    Type plain = type_plain(type);
    return type == TYPE_DECIMAL ? value.kind == VALUE_DECIMAL : type_admits(&plain, value);
}

/* The servers have more kinds of number than the model, so only there may the kinds differ. */
static bool agrees(const Dialect *dialect, Value expected, Value actual) {
    if (dialect->id == SQLITE || (expected.kind == VALUE_REAL && dialect->id == POSTGRES))
        if (expected.kind != actual.kind)
            return false;
    expected = value_settle(expected);
    if (expected.kind == VALUE_DECIMAL && actual.kind == VALUE_DECIMAL &&
        expected.digits == DIGITS_WHOLE)
        return expected.integer == actual.integer && expected.scale == actual.scale;
    if (expected.kind == VALUE_DECIMAL && actual.kind == VALUE_DECIMAL &&
        expected.digits == DIGITS_TRIMMED)
        return value_compare(expected, actual, COLLATION_BINARY) == 0;
    return result_compare_rows(&expected, &actual, 1) == 0;
}

/* The SQLite at hand may be older than a function, and a signature does not tell bigint from
 * integer. */
static bool is_excused(const char *message) {
    return strstr(message, "no such function") ||
           (strstr(message, "bigint") && strstr(message, "does not exist"));
}

static void compare(Bench *bench, const char *sql, Forecast forecast, Value expected) {
    Arena *arena = bench->grid.arena;
    if (forecast == FORECAST_NONE) {
        bench->unsure++;
        return;
    }
    Result result;
    Error error = {0};
    EngineStatus status =
        engine_run(bench->engine, (Statement){sql}, (Deadline){0}, arena, &result, &error);
    g_assert_true(status == ENGINE_DONE || status == ENGINE_REJECTED);
    if (status == ENGINE_REJECTED && forecast != FORECAST_ERROR && is_excused(error.message))
        return;
    bench->compared++;
    const char *wanted = forecast == FORECAST_ERROR ? "an error" : describe(arena, expected);
    if (status == ENGINE_REJECTED && forecast != FORECAST_ERROR)
        complain(sql, wanted, error.message);
    if (status == ENGINE_DONE && (forecast == FORECAST_ERROR ||
                                  !agrees(bench->grid.dialect, expected, result.rows.items[0][0])))
        complain(sql, wanted, describe(arena, result.rows.items[0][0]));
}

static Forecast forecast_of(CallStatus status) {
    return status == CALL_DONE    ? FORECAST_VALUE
           : status == CALL_FAILS ? FORECAST_ERROR
                                  : FORECAST_NONE;
}

static void check_promises(const Function *function, const Application *done, const char *sql) {
    const Call *call = &done->call;
    bool given_null = false;
    for (int i = 0; i < call->count; i++)
        given_null |= value_is_null(call->args[i]);
    if (!fits(call->dialect, done->signature.result, call->result))
        complain(sql, type_name(done->signature.result), describe(call->arena, call->result));
    if ((function->total || done->signature.total) && !given_null && value_is_null(call->result))
        complain(sql, "a total function", "NULL");
}

static Forecast apply(Grid *grid, const Function *function, const Term *terms, int count,
                      Term *term) {
    const char *spelling = function->operation == OPERATION_CAST ? grid_target(grid) : NULL;
    Type target = spelling ? term_read_target(grid->dialect, spelling) : (Type){0};
    *term = (Term){grid_call(grid, function->name, terms, count, spelling)};
    Application it =
        application_of(grid->arena, grid->dialect, terms, count, spelling ? &target : NULL);
    SignatureStatus validity = application_bind(&it, function);
    if (validity != SIGNATURE_VALID || !term->sql)
        return validity == SIGNATURE_INVALID ? FORECAST_ERROR : FORECAST_NONE;
    CallStatus status = function_call(function, &it.call);
    if (status == CALL_DONE)
        check_promises(function, &it, term->sql);
    term->type = it.signature.result;
    term->value = it.call.result;
    term->whole = it.call.type;
    return forecast_of(status);
}

static void compare_term(Bench *bench, Forecast forecast, Term term) {
    if (forecast == FORECAST_VALUE && term.whole)
        term.value = type_show(bench->grid.arena, bench->grid.dialect, term.whole, term.value);
    compare(bench, arena_printf(bench->grid.arena, "SELECT %s", term.sql), forecast, term.value);
}

static void try_function(Bench *bench, const Function *function) {
    Grid *grid = &bench->grid;
    int count =
        random_between(&grid->random, function->least_arguments, MIN(function->most_arguments, 3));
    Term terms[MOST_TERMS], term;
    Forecast forecast = FORECAST_NONE;
    /* Most draws are ill-typed in PostgreSQL, so it gets more of them. */
    for (int draws = grid->dialect->id == POSTGRES ? 6 : 1; draws > 0 && forecast != FORECAST_VALUE;
         draws--) {
        for (int i = 0; i < count; i++)
            terms[i] = grid_argument(grid, function->name, i);
        forecast = apply(grid, function, terms, count, &term);
    }
    compare_term(bench, forecast, term);
}

/* Nested arithmetic, in which the digits that a decimal hides or loses come to matter. */
static Term formula(Bench *bench, int depth) {
    static const char *const NAMES[] = {"+", "-", "*",     "*",   "/",    "/",
                                        "/", "%", "round", "abs", "floor"};
    Grid *grid = &bench->grid;
    while (depth > 0) {
        const char *name = NAMES[random_below(&grid->random, G_N_ELEMENTS(NAMES))];
        int count = function_find(grid->dialect, name, 2) ? 2 : 1;
        Term term, terms[] = {formula(bench, depth - 1),
                              *name == 'r' ? grid_term(grid, POOL_COUNTS)
                                           : formula(bench, random_below(&grid->random, depth))};
        Forecast forecast =
            apply(grid, function_find(grid->dialect, name, count), terms, count, &term);
        if (forecast != FORECAST_VALUE || value_is_null(term.value))
            break;
        compare_term(bench, forecast, term);
        return term;
    }
    Term leaf;
    do
        leaf = grid_term(grid, random_percent(&grid->random, 50) ? POOL_COUNTS : POOL_EXACTS);
    while (leaf.type == TYPE_NULL || leaf.type == TYPE_BOOLEAN);
    return leaf;
}

/* Values such as one column could hold. */
static int draw_group(Grid *grid, Term *terms) {
    Pool pool = (Pool)random_below(&grid->random, POOL_COUNT);
    int count = 0;
    for (int draws = random_between(&grid->random, 1, MOST_TERMS); draws > 0 || count == 0;
         draws--) {
        Term term = grid_term(grid, pool);
        bool is_bigint =
            term.type == TYPE_INTEGER && term.value.integer != (int32_t)term.value.integer;
        if (term.type == TYPE_NULL || (is_bigint && grid->dialect->id == POSTGRES))
            continue;
        if (count == 0 ||
            (term.type == terms[0].type &&
             (term.value.scale == terms[0].value.scale || grid->dialect->id != MYSQL)))
            terms[count++] = term;
    }
    return count;
}

static const char *fold_query(Grid *grid, const AggregateFunction *aggregate, const Term *terms,
                              int count, bool is_empty) {
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT %s(x%s) FROM (", aggregate->name,
                    aggregate->least_arguments > 1 ? ", ','" : "");
    for (int i = 0; i < count; i++)
        g_string_append_printf(sql, "%sSELECT %s AS x", i > 0 ? " UNION ALL " : "", terms[i].sql);
    return arena_printf(grid->arena, "%s) AS t WHERE 1 = %d", sql->str, !is_empty);
}

static void try_fold(Bench *bench, const AggregateFunction *aggregate) {
    Grid *grid = &bench->grid;
    Term terms[MOST_TERMS];
    int count = draw_group(grid, terms);
    bool is_empty = random_percent(&grid->random, 5);
    const char *sql = fold_query(grid, aggregate, terms, count, is_empty);
    Application it = application_of(grid->arena, grid->dialect, terms, count, NULL);
    it.signature.constants = NULL;
    it.call.count = is_empty ? 0 : count;
    SignatureStatus validity = application_bind_fold(&it, aggregate);
    Forecast forecast = validity == SIGNATURE_INVALID ? FORECAST_ERROR : FORECAST_NONE;
    if (validity == SIGNATURE_VALID)
        forecast = forecast_of(aggregate_fold(aggregate->kind, value_text(","), &it.call));
    if (!fits(grid->dialect, it.signature.result, it.call.result))
        complain(sql, type_name(it.signature.result), describe(grid->arena, it.call.result));
    compare(bench, sql, forecast, it.call.result);
}

static bool is_computed(AggregateKind kind) {
    return kind >= AGGREGATE_SUM && kind <= AGGREGATE_STDDEV_SAMP && kind != AGGREGATE_MIN &&
           kind != AGGREGATE_MAX;
}

/* The others need the binder for their types, so whole statements try them. */
static bool goes_by_kinds(const Function *function) {
    return !function->prototype && function->operation != OPERATION_CLOCK &&
           !g_str_has_prefix(function->name, "op store");
}

static void run_bench(Bench *bench) {
    DialectId id = bench->grid.dialect->id;
    for (int trial = 0; trial < bench->trials; trial++) {
        for (int i = 0; function_at(i); i++)
            if ((function_at(i)->dialects & id) && goes_by_kinds(function_at(i)))
                try_function(bench, function_at(i));
        for (int i = 0; aggregate_at(i); i++)
            if ((aggregate_at(i)->dialects & id) && is_computed(aggregate_at(i)->kind))
                try_fold(bench, aggregate_at(i));
        for (int i = 0; i < 4; i++)
            formula(bench, 3);
        arena_clear(bench->grid.arena);
    }
    g_test_message("%d compared, %d unsure or unmodelled", bench->compared, bench->unsure);
    g_assert_cmpint(bench->compared, >, bench->unsure * 2);
}

static void check_engine(const char *address) {
    Error error = {0};
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Engine) engine =
        address ? engine_open(address, (Deadline){0}, &error) : engine_open_embedded(&error);
    g_assert_cmpstr(error.message, ==, "");
    run_bench(
        &(Bench){{arena, engine_dialect(engine), {1}}, engine, g_test_thorough() ? 1500 : 60});
}

static void test_sqlite(void) {
    const char *library = g_getenv("SQLATTEST_TEST_SQLITE");
    g_autofree char *address = library ? g_strconcat("sqlite:", library, NULL) : NULL;
    check_engine(address);
}

static void test_server(const void *kind) {
    g_autoptr(TestServer) server = test_server_start(kind);
    check_engine(test_server_address(server));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/function/agrees-with-sqlite", test_sqlite);
    g_test_add_data_func("/function/agrees-with-postgres", "postgres", test_server);
    g_test_add_data_func("/function/agrees-with-mariadb", "mariadb", test_server);
    return g_test_run();
}
