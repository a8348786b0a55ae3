/*
 * sqllogictest, in two kinds. One makes its own schema and lists its rows as SQLite's runner prints
 * them. The other is for a server with the project's schema, and has the server compare, since
 * runners print values each in its own way.
 */
#include "base/files.h"
#include "base/regex.h"
#include "project/export/cases.h"
#include "project/export/logic_test.h"
#include "project/export/table_checks.h"
#include "sql/evaluator/script.h"
#include "sql/syntax/parse.h"

enum { HAS_SUPPORT = POSTGRES };

static void write_record(const SuiteWriter *writer, const char *head, const char *sql,
                         const char *tail) {
    g_autoptr(Arena) arena = arena_new();
    fprintf(writer->stream, "%s\n%s\n%s\n", head,
            logic_sql(arena, writer->workspace->schema->dialect, sql), tail);
}

static void write_statement(const SuiteWriter *writer, const char *sql) {
    write_record(writer, "statement ok", sql, "");
}

static void write_statements(const SuiteWriter *writer, TextList statements) {
    LIST_FOREACH (statement, statements)
        write_statement(writer, *statement);
}

static bool start_case(SuiteWriter *writer, Arena *arena, const Case *test, Result *expected) {
    write_title(writer, "#", test);
    if (case_expect(writer, arena, "#", test, expected))
        return true;
    fputc('\n', writer->stream);
    return false;
}

/* With its own schema */

static void start_alone(SuiteWriter *writer) {
    if (writer->shares_support)
        write_origin(writer, "#");
    fputs("hash-threshold 0\n\n", writer->stream);
    write_statements(writer, creation_of(writer->workspace));
}

static void add_alone(SuiteWriter *writer, Arena *arena, const Case *test) {
    Workspace *workspace = writer->workspace;
    const Schema *schema = workspace->schema;
    const Database *database = &test->example.database;
    Result expected;
    if (!start_case(writer, arena, test, &expected))
        return;
    write_statement(writer, "BEGIN");
    write_statements(writer, case_settings(arena, test, false));
    write_statements(writer, schema_first_partitions(arena, schema));
    write_statements(writer,
                     database_inserts(workspace->evaluator, arena, database, true).statements);
    write_statements(writer, schema_refreshes(arena, schema));
    write_statements(writer, database_advances(arena, database));
    write_statements(writer, last_preparations(arena, schema));
    const char *sql = statement_with_values(arena, workspace->subjects, database);
    if (result_fails(&expected) || (expected.width > 0 && !result_has_fresh_value(&expected)))
        fputs(logic_query(arena, schema->dialect, sql, &expected, workspace->subjects[0].sorts),
              writer->stream);
    else
        write_statement(writer, sql);
    TableChecks checks = list_table_checks(workspace, arena, database, &expected);
    LIST_FOREACH (check, checks)
        fputs(logic_query(arena, schema->dialect, check->sql, &check->expected, false),
              writer->stream);
    write_statement(writer, "ROLLBACK");
    write_statements(writer, schema_sweeps(arena, schema));
}

const SuiteFormat LOGIC_TEST_FORMAT = {"sqllogictest", ANY_DIALECT, "*.slt",
                                       NULL,           start_alone, add_alone};

/* On the project's database */

/* The statement and what ends it, so that nothing is added unseen. A dot is the file's end. */
static const char *guarded_text(Arena *arena, const NamedStatement *statement) {
    const char *text = statement->file->text, *after = text + statement->body.end;
    int start = span_is_empty(statement->label) ? statement->body.start : statement->label.start;
    after += strspn(after, " \t\r\n");
    const char *end = *after == ';' ? after + 1 : strchrnul(after, '\n');
    const char *all =
        arena_printf(arena, "%.*s%s", (int)(end - text) - start, text + start, *after ? "" : " .");
    return regex_replace_all(arena, all, "[ \\t\\r\\n]+", " ");
}

/* A record cannot read its SQL from a file. It can make sure that the file still has it. */
static void write_guard(const SuiteWriter *writer) {
    Arena *arena = writer->workspace->arena;
    g_autofree char *file =
        g_shell_quote(path_relative(arena, writer->root, writer->statement->file->name));
    g_autofree char *text = g_shell_quote(guarded_text(arena, writer->statement));
    fprintf(writer->stream,
            "# The statement is still the one below. If it is not, write this test again.\n"
            "system ok\n{ cat < %s; echo ' .'; } | tr -s ' \\t\\r\\n' ' ' | grep -qF -e %s\n\n",
            file, text);
}

static void start_on_server(SuiteWriter *writer) {
    write_origin(writer, "#");
    fputc('\n', writer->stream);
    if (!writer->statement->model)
        write_guard(writer);
    if (!dialect_has(writer->workspace->schema->dialect, HAS_SUPPORT))
        return;
    write_statement(writer, "BEGIN");
    fprintf(writer->stream, "include %s\n\n", writer->format->support);
    write_statement(writer, "CALL pg_temp.start_empty()");
}

static void add_call(const SuiteWriter *writer, Arena *arena, const Case *test, const char *sql,
                     const Result *expected) {
    const Dialect *dialect = writer->workspace->schema->dialect;
    TextList setup = case_settings(arena, test, true), inserts = case_inserts(writer, arena, test);
    LIST_APPEND(arena, &setup, inserts);
    write_record(
        writer, "query T",
        arena_printf(arena,
                     "SELECT coalesce(pg_temp.try_case(\n  %s,\n  setup => %s,\n  expected => %s), "
                     "'as expected')",
                     sql_literal(arena, dialect, sql),
                     sql_literal(arena, dialect, text_list_join(arena, setup, ";\n    ")),
                     sql_literal(arena, dialect, json_text(arena, result_to_json(expected)))),
        "----\nas expected\n");
}

static void push_assertion(Arena *arena, TextList *steps, Assertion assertion) {
    LIST_APPEND(arena, steps, assertion.statements);
    LIST_PUSH(arena, steps,
              arena_printf(arena, "INSERT INTO sqlattest_check VALUES (NULLIF((%s), 0))",
                           assertion.query));
}

/* A runner may take each record to another connection, where no transaction would protect the
 * user's rows. So a whole transaction is one record. */
static void write_transaction(const SuiteWriter *writer, Arena *arena, const char *head,
                              TextList steps) {
    write_record(writer, head,
                 arena_printf(arena, "BEGIN;\n%s;\nROLLBACK", text_list_join(arena, steps, ";\n")),
                 "");
}

static void add_steps(const SuiteWriter *writer, Arena *arena, const Case *test, const char *sql,
                      const Result *expected) {
    const Workspace *workspace = writer->workspace;
    const Schema *schema = workspace->schema;
    TextList steps = case_settings(arena, test, true), inserts = case_inserts(writer, arena, test);
    LIST_PUSH(arena, &steps, "SET foreign_key_checks = 0");
    TableList tables = schema_parents_first(arena, schema);
    LIST_FOREACH (table, tables)
        LIST_PUSH(arena, &steps,
                  arena_printf(arena, "DELETE FROM %s", table_sql_name(arena, schema, *table)));
    LIST_PUSH(arena, &steps, "SET foreign_key_checks = 1");
    LIST_APPEND(arena, &steps, inserts);
    if (result_fails(expected)) {
        write_transaction(writer, arena, "statement ok", steps);
        LIST_PUSH(arena, &steps, sql);
        write_transaction(writer, arena, "statement error", steps);
        write_statement(writer, "ROLLBACK");
        return;
    }
    LIST_PUSH(arena, &steps,
              "CREATE TEMPORARY TABLE IF NOT EXISTS sqlattest_check (is_as_expected INT NOT NULL)");
    if (expected->is_of_write)
        LIST_PUSH(arena, &steps, sql);
    else
        push_assertion(
            arena, &steps,
            assertion_of(arena, schema->dialect, 0, sql, expected, workspace->subjects[0].sorts));
    TableChecks checks = list_table_checks(workspace, arena, &test->example.database, expected);
    LIST_FOREACH (check, checks)
        push_assertion(
            arena, &steps,
            assertion_of(arena, schema->dialect, 0, check->sql, &check->expected, false));
    write_transaction(writer, arena, "statement ok", steps);
}

static void add_on_server(SuiteWriter *writer, Arena *arena, const Case *test) {
    const Workspace *workspace = writer->workspace;
    Result expected;
    if (!start_case(writer, arena, test, &expected))
        return;
    if (schema_sweeps(arena, workspace->schema).count > 0)
        case_leave_out(writer, "#", "a rollback would not restore its tables");
    else
        (dialect_has(workspace->schema->dialect, HAS_SUPPORT) ? add_call : add_steps)(
            writer, arena, test,
            statement_with_values(arena, workspace->subjects, &test->example.database), &expected);
}

static void finish_on_server(SuiteWriter *writer) {
    if (dialect_has(writer->workspace->schema->dialect, HAS_SUPPORT))
        write_statement(writer, "ROLLBACK");
}

const SuiteFormat SERVER_LOGIC_TEST_FORMAT = {"sqllogictest",       POSTGRES | MYSQL, "*.slt",
                                              "sqlattest.slt.part", start_on_server,  add_on_server,
                                              finish_on_server};
