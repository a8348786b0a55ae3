/* A script for the engine's own client, which raises an error where an outcome is another. */
#include "project/export/cases.h"
#include "project/export/table_checks.h"
#include "sql/evaluator/script.h"

enum { ASSERTS_BY_FUNCTION = POSTGRES, ASSERTS_BY_PROCEDURE = MYSQL }; /* else by a CHECK */

static const char *const MYSQL_PROCEDURES[] = {
    "CREATE PROCEDURE sqlattest_expect(title TEXT, holds BOOLEAN)\n"
    "IF holds IS NOT TRUE THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = title; END IF",
    "CREATE PROCEDURE sqlattest_expect_error(title TEXT, statement LONGTEXT)\n"
    "BEGIN\n"
    "  DECLARE has_failed BOOLEAN DEFAULT FALSE;\n"
    "  SET @statement = statement;\n"
    "  PREPARE failing FROM @statement;\n"
    "  BEGIN\n"
    "    DECLARE EXIT HANDLER FOR SQLEXCEPTION SET has_failed = TRUE;\n"
    "    EXECUTE failing;\n"
    "  END;\n"
    "  CALL sqlattest_expect(title, has_failed);\n"
    "END",
};

static void write_statements(const SuiteWriter *writer, TextList statements) {
    LIST_FOREACH (statement, statements)
        fprintf(writer->stream, "%s;\n", *statement);
}

static void start(SuiteWriter *writer) {
    const Schema *schema = writer->workspace->schema;
    TextList statements = creation_of(writer->workspace);
    if (writer->shares_support)
        write_origin(writer, "--");
    for (size_t i = 0;
         dialect_has(schema->dialect, ASSERTS_BY_PROCEDURE) && i < G_N_ELEMENTS(MYSQL_PROCEDURES);
         i++)
        LIST_PUSH(schema->arena, &statements, MYSQL_PROCEDURES[i]);
    LIST_FOREACH (statement, statements)
        if (dialect_has(schema->dialect, ROUTINES_NEED_DELIMITER) && strchr(*statement, ';'))
            fprintf(writer->stream, "DELIMITER ;;\n%s ;;\nDELIMITER ;\n", *statement);
        else
            fprintf(writer->stream, "%s;\n", *statement);
    if (dialect_has(schema->dialect, ASSERTS_BY_FUNCTION))
        fputs(strstr(support_text(schema->arena, PGTAP_FORMAT.support), "\n\n") + 1,
              writer->stream);
}

static const char *describe_expected(Arena *arena, const Result *expected, bool is_ordered) {
    if (result_fails(expected))
        return arena_printf(arena, "error %s: %s", expected->failure.sqlstate,
                            expected->failure.message);
    return arena_printf(arena, "%s, %s", counted(arena, expected->rows.count, "row"),
                        !is_ordered                 ? "in any order"
                        : result_has_ties(expected) ? "in this order, but for ties"
                                                    : "in this order");
}

static void write_expected(const SuiteWriter *writer, Arena *arena, const Result *expected,
                           bool is_ordered) {
    write_comment(writer->stream, "-- Expect", describe_expected(arena, expected, is_ordered));
    LIST_FOREACH (row, expected->rows) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (int i = 0; i < expected->width; i++) {
            g_string_append(line, i > 0 ? ", " : "");
            value_write_literal(line, (*row)[i], writer->workspace->schema->dialect);
        }
        write_comment(writer->stream, "--  ", line->str);
    }
}

static const char *title_of(const SuiteWriter *writer, Arena *arena) {
    return arena_printf(arena, "Database %" G_GINT64_FORMAT " has the expected outcome",
                        writer->cases);
}

static void write_assertion(const SuiteWriter *writer, Arena *arena, int number, const char *query,
                            const Result *expected, bool is_ordered) {
    const Dialect *dialect = writer->workspace->schema->dialect;
    Assertion assertion = assertion_of(arena, dialect, number, query, expected, is_ordered);
    write_statements(writer, assertion.statements);
    if (dialect_has(dialect, ASSERTS_BY_PROCEDURE))
        fprintf(writer->stream, "CALL sqlattest_expect('%s', (%s));\n", title_of(writer, arena),
                assertion.query);
    else
        fprintf(writer->stream,
                "CREATE TEMPORARY TABLE sqlattest_check_%d (holds CONSTRAINT \"%s\" CHECK "
                "(holds));\nINSERT INTO sqlattest_check_%d %s;\n",
                number, title_of(writer, arena), number, assertion.query);
}

/* These engines cannot keep the rows of a RETURNING. */
static void write_checked(const SuiteWriter *writer, Arena *arena, const Case *test,
                          const char *sql, const Result *expected) {
    const Workspace *workspace = writer->workspace;
    if (result_fails(expected)) {
        fprintf(writer->stream, "CALL sqlattest_expect_error('%s', %s);\n", title_of(writer, arena),
                sql_literal(arena, workspace->schema->dialect, sql));
        return;
    }
    fprintf(writer->stream, "%s;\n", sql);
    if (!expected->is_of_write)
        write_assertion(writer, arena, 0, sql, expected, workspace->subjects[0].sorts);
    TableChecks checks = list_table_checks(workspace, arena, &test->example.database, expected);
    LIST_FOREACH (check, checks) {
        write_expected(writer, arena, &check->expected, false);
        write_assertion(writer, arena, (int)(check - checks.items) + 1, check->sql,
                        &check->expected, false);
    }
}

static void write_call(const SuiteWriter *writer, Arena *arena, const char *sql,
                       const Result *expected) {
    const Dialect *dialect = writer->workspace->schema->dialect;
    if (!expected->is_of_write && !result_fails(expected))
        fprintf(writer->stream, "%s;\n", sql);
    fprintf(writer->stream, "CALL pg_temp.expect('%s', %s,\n  %s);\n", title_of(writer, arena),
            sql_literal(arena, dialect, sql),
            sql_literal(arena, dialect, json_text(arena, result_to_json(expected))));
}

static bool can_catch_errors(Arena *arena, const Dialect *dialect, const char *sql) {
    TokenList tokens = lex_text(arena, dialect, sql);
    return dialect_has(dialect, ASSERTS_BY_FUNCTION) ||
           (dialect_has(dialect, ASSERTS_BY_PROCEDURE) &&
            !LIST_ANY(token, tokens, token_is(token, ";")));
}

static void add(SuiteWriter *writer, Arena *arena, const Case *test) {
    Workspace *workspace = writer->workspace;
    const Schema *schema = workspace->schema;
    const char *sql = statement_with_values(arena, workspace->subjects, &test->example.database);
    Result expected;
    fputc('\n', writer->stream);
    write_title(writer, "--", test);
    if (!case_expect(writer, arena, "--", test, &expected))
        return;
    if (result_fails(&expected) && !can_catch_errors(arena, schema->dialect, sql)) {
        case_leave_out(writer, "--", "this script cannot catch the error that it expects");
        return;
    }
    fputs("BEGIN;\n", writer->stream);
    write_statements(writer, case_settings(arena, test, false));
    write_statements(writer, case_inserts(writer, arena, test));
    if (expected.width > 0 || result_fails(&expected))
        write_expected(writer, arena, &expected, workspace->subjects[0].sorts);
    if (dialect_has(schema->dialect, ASSERTS_BY_FUNCTION))
        write_call(writer, arena, sql, &expected);
    else
        write_checked(writer, arena, test, sql, &expected);
    fputs("ROLLBACK;\n", writer->stream);
    write_statements(writer, schema_sweeps(arena, schema));
}

const SuiteFormat SQL_FORMAT = {"sql", ANY_DIALECT, "*.sql", NULL, start, add};
