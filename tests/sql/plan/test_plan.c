/* What the plan tells programs, and the transcripts do not show: whole types, and codes of errors.
 */
#include "base/source.h"
#include "sql/plan/bind.h"

static const char POSTGRES_TABLES[] =
    "CREATE TYPE mood AS ENUM ('sad', 'glad');"
    "CREATE TABLE t (id int PRIMARY KEY, small smallint, big bigint, f real, price numeric(8, 2),"
    "  at timestamptz(3), local timestamp, code char(2), m mood, tags smallint[]);"
    "CREATE TABLE u (id int, t_id int REFERENCES t);";

static const char MYSQL_TABLES[] =
    "CREATE TABLE t (small smallint, price decimal(8, 2), s varchar(9) COLLATE utf8mb4_bin);";

static const Catalog *load(Arena *arena, DialectId dialect) {
    const char *tables = dialect == POSTGRES ? POSTGRES_TABLES : MYSQL_TABLES;
    return catalog_load(arena, dialect_get(dialect), source_from_text(arena, "schema", tables),
                        &(Error){0});
}

static Query *bind(Schema *schema, const char *sql, Error *error) {
    return bind_source(schema, source_from_text(schema->arena, "query", sql), error);
}

static void describe(GString *out, const Type *type) {
    g_string_append(out, type_name(type->kind));
    if (type->bits)
        g_string_append_printf(out, "%d", type->bits);
    if (type->scale > 0)
        g_string_append_printf(out, " to %d places", type->scale);
    if (type->zoned)
        g_string_append(out, " zoned");
    if (type->kind == TYPE_TEXT && type->collation == COLLATION_RTRIM)
        g_string_append(out, " rtrim");
    if (type->padded)
        g_string_append(out, " padded");
    if (type->labels.count)
        g_string_append_printf(out, " of %d labels", type->labels.count);
    if (type->element)
        describe(g_string_append(out, " of "), type->element);
}

static void test_whole_types(void) {
    static const struct {
        DialectId dialect;
        const char *expression;
        const char *type;
    } CASES[] = {
        {POSTGRES, "small", "integer16"},
        {POSTGRES, "id + 1", "integer32"},
        {POSTGRES, "id + 3000000000", "integer64"},
        {POSTGRES, "COALESCE(id, big)", "integer64"},
        {POSTGRES, "big::smallint", "integer16"},
        {POSTGRES, "SUM(id)", "integer64"},
        {POSTGRES, "COUNT(*)", "integer64"},
        {POSTGRES, "f", "real32"},
        {POSTGRES, "(SELECT price FROM t)", "decimal to 2 places"},
        {POSTGRES, "price / 3", "decimal"},
        {POSTGRES, "at", "datetime to 3 places zoned"},
        {POSTGRES, "MAX(at)", "datetime zoned"},
        {POSTGRES, "local", "datetime"},
        {POSTGRES, "code", "text padded"},
        {POSTGRES, "COALESCE(m, 'sad')", "text of 2 labels"},
        {POSTGRES, "tags", "opaque of integer16"},
        {MYSQL, "small + 1", "integer64"},
        {MYSQL, "price * 1.5", "decimal to 3 places"},
        {MYSQL, "AVG(price)", "decimal to 6 places"},
        {MYSQL, "upper(s)", "text rtrim"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        const char *sql =
            arena_printf(arena, "SELECT * FROM (SELECT %s AS x FROM t) AS d", CASES[i].expression);
        Error error = {0};
        const Query *query = bind(schema_new(arena, load(arena, CASES[i].dialect)), sql, &error);
        g_assert_cmpstr(error.message, ==, "");
        g_autoptr(GString) type = g_string_new(NULL);
        describe(type, &rel_output(query->root).items[0]->type);
        g_assert_cmpstr(type->str, ==, CASES[i].type);
    }
}

static void test_error_codes(void) {
    static const struct {
        const char *sql;
        ErrorCode code;
        const char *sqlstate;
        const char *subject;
    } CASES[] = {
        {"SELECT 1 + FROM t", ERROR_SYNTAX, "42601", ""},
        {"SELECT 'open", ERROR_SYNTAX, "42601", ""},
        {"SELECT 1; SELECT 2", ERROR_SECOND_STATEMENT, "42601", ""},
        {"SELECT 1 FROM v", ERROR_NO_TABLE, "42P01", "v"},
        {"SELECT t.prize FROM t", ERROR_NO_COLUMN, "42703", "prize"},
        {"SELECT expected(1)", ERROR_NO_FUNCTION, "42883", "expected"},
        {"SELECT id FROM t, u", ERROR_AMBIGUOUS_COLUMN, "42702", "id"},
        {"SELECT 1 FROM t WHERE SUM(id) > 1", ERROR_MISPLACED_AGGREGATE, "42803", ""},
        {"SELECT big FROM t GROUP BY small", ERROR_UNGROUPED_COLUMN, "42803", "big"},
        {"SELECT 1 UNION SELECT 1, 2", ERROR_COLUMN_COUNT, "42601", ""},
        {"SELECT 1 ORDER BY 2", ERROR_NO_OUTPUT_COLUMN, "42P10", ""},
        {"SELECT 1 FROM t WHERE id = code", ERROR_TYPE_CLASH, "42804", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Arena) arena = arena_new();
        Error error = {0};
        g_assert_null(bind(schema_new(arena, load(arena, POSTGRES)), CASES[i].sql, &error));
        g_assert_cmpint(error.kind, ==, ERROR_INPUT);
        g_assert_cmpint(error.code, ==, CASES[i].code);
        g_assert_cmpstr(error.sqlstate, ==, CASES[i].sqlstate);
        g_assert_cmpstr(error.subject, ==, CASES[i].subject);
    }
    g_assert_cmpint(error_code_of_sqlstate("22012"), ==, ERROR_ZERO_DIVISOR);
    g_assert_cmpint(error_code_of_sqlstate("23505"), ==, ERROR_CONSTRAINT);
    g_assert_cmpint(error_code_of_sqlstate("XX000"), ==, ERROR_INPUT);
}

static void test_jobs_share_a_catalog(void) {
    g_autoptr(Arena) arena = arena_new();
    const Catalog *catalog = load(arena, POSTGRES);
    Schema *first = schema_new(arena, catalog);
    g_assert_nonnull(bind(first, "SELECT t_id FROM u", &(Error){0}));
    g_assert_true(schema_close(first, &(Error){0}));
    g_assert_cmpint(first->used.count, ==, 2);
    g_assert_true(schema_find_table(first, NULL, "t")->columns.items[0].not_null);

    Schema *second = schema_new(arena, catalog);
    g_assert_cmpint(second->used.count, ==, 0);
    g_assert_false(schema_find_table(second, NULL, "u")->columns.items[1].queried);
    g_assert_false(schema_find_table(second, NULL, "t")->columns.items[0].not_null);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/plan/whole-types", test_whole_types);
    g_test_add_func("/plan/error-codes", test_error_codes);
    g_test_add_func("/plan/jobs-share-a-catalog", test_jobs_share_a_catalog);
    return g_test_run();
}
