#include "app/cli/suite_writer.h"

#include "app/cli/logic_test.h"
#include "app/cli/show.h"
#include "app/cli/table_checks.h"
#include "sql/evaluator/script.h"
#include "sql/plan/creation.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/placeholders.h"

#include <inttypes.h>

enum {
    CLOCK_IS_A_SETTING = MYSQL,
    KEYS_ARE_OPTIONAL = SQLITE,   /* foreign ones are checked only on request */
    CAN_HASTEN_CHECKS = POSTGRES, /* that would wait for a commit */
};

struct SuiteFormat {
    const char *name;
    void (*start)(SuiteWriter *writer);
    void (*add)(SuiteWriter *writer, Arena *arena, const Case *test);
};

static void start_text(G_GNUC_UNUSED SuiteWriter *writer) {
}

static void add_text(SuiteWriter *writer, Arena *arena, const Case *test) {
    Screen screen = screen_on(writer->stream, arena);
    show_heading(&screen, "== Database %" PRId64 "%s", writer->written,
                 test->covers.count ? " covers:" : "");
    show_list(&screen, NULL, test->covers);
    show_example(&screen, &test->example);
    show_table_changes(&screen, "afterwards", &test->example, &test->expected);
    show_result(&screen, "expected result", &test->expected, NULL, ' ');
    fputc('\n', writer->stream);
}

/* Writes an object's fields without its braces, and releases it. */
static void write_fields(FILE *stream, json_t *object) {
    json_dumpf(object, stream, JSON_EMBED);
    json_decref(object);
}

static void start_json(SuiteWriter *writer) {
    fputc('{', writer->stream);
    write_fields(writer->stream, suite_head_to_json(writer->workspace));
    fputs(", \"cases\": [", writer->stream);
}

static void add_json(SuiteWriter *writer, G_GNUC_UNUSED Arena *arena, const Case *test) {
    json_auto_t *json = case_to_json(test);
    g_autofree char *text = json_dumps(json, 0);
    fprintf(writer->stream, "%s\n%s", writer->written > 1 ? "," : "", text);
}

/* The query on one line, without comments, and with its parameters and its clock written in. */
static const char *one_line(Arena *arena, const Subject *subject, const Database *database) {
    const Schema *schema = subject->schema;
    const char *sql = subject->staged;
    if (subject->mentions.clock)
        sql = sql_with_clock(arena, schema->dialect, sql,
                             clock_literal(arena, schema->dialect, database->settings.clock));
    TokenList tokens = lex_text(arena, schema->dialect, sql);
    PlaceholderList placeholders = placeholders_find(arena, schema->dialect, tokens);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
        if (token > tokens.items && token[-1].span.end < token->span.start)
            g_string_append_c(line, ' ');
        const Placeholder *parameter = LIST_FIND(each, placeholders, each->token == token);
        int index = parameter ? table_find_column(schema, schema->parameters, parameter->name) : -1;
        if (index < 0) {
            g_string_append_len(line, sql + token->span.start, token->span.end - token->span.start);
            continue;
        }
        g_autoptr(GString) value = g_string_new(NULL);
        type_write_parameter(value, &schema->parameters->columns.items[index].type,
                             database_rows(database, schema->parameters).items[0][index],
                             schema->dialect);
        /* MySQL's LIMIT takes no brackets, and a number needs none after a space. */
        g_string_append_printf(
            line, g_ascii_isdigit(*value->str) && g_str_has_suffix(line->str, " ") ? "%s" : "(%s)",
            value->str);
    }
    return arena_strdup(arena, line->str);
}

static void write_comment(FILE *stream, const char *marker, const char *text) {
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
    fprintf(stream, "%s %s\n", marker, line);
}

static void write_title(const SuiteWriter *writer, const char *marker, const Case *test) {
    fprintf(writer->stream, "%s Database %" PRId64 "%s\n", marker, writer->written,
            test->covers.count ? " covers:" : "");
    LIST_FOREACH (cover, test->covers)
        write_comment(writer->stream, arena_printf(writer->workspace->arena, "%s  ", marker),
                      *cover);
    const char *settings = example_describe_settings(writer->workspace->arena, &test->example);
    if (settings)
        write_comment(writer->stream, marker,
                      arena_printf(writer->workspace->arena, "It needs %s.", settings));
}

static TextList creation_of(const Schema *schema) {
    TextList statements = schema_creation(schema);
    if (schema->is_written && dialect_has(schema->dialect, KEYS_ARE_OPTIONAL))
        LIST_PUSH(schema->arena, &statements, "PRAGMA foreign_keys = ON");
    return statements;
}

static void start_sql(SuiteWriter *writer) {
    TextList statements = creation_of(writer->workspace->schema);
    bool splits_bodies = dialect_has(writer->workspace->schema->dialect, ROUTINES_NEED_DELIMITER);
    LIST_FOREACH (statement, statements)
        if (splits_bodies && strchr(*statement, ';'))
            fprintf(writer->stream, "DELIMITER ;;\n%s ;;\nDELIMITER ;\n", *statement);
        else
            fprintf(writer->stream, "%s;\n", *statement);
}

/* Only MySQL can be told the time. For the others, the query has it written in. */
static TextList settings_of(Arena *arena, const Example *example) {
    const Dialect *dialect = example->database.schema->dialect;
    unsigned settable =
        SETTING_TIME_ZONE | (dialect_has(dialect, CLOCK_IS_A_SETTING) ? SETTING_CLOCK : 0);
    return settings_statements(arena, dialect, example->database.settings,
                               example->settings_needed & settable);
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

/* False if a script cannot test the case, since it cannot stop the clock that the schema reads. */
static bool expect_in_script(Workspace *workspace, Arena *arena, const Case *test,
                             Result *expected) {
    *expected = test->expected;
    return !(test->example.settings_needed & SETTING_CLOCK) ||
           dialect_has(workspace->schema->dialect, CLOCK_IS_A_SETTING) ||
           !workspace->subjects[0].mentions.schema_reads_clock ||
           workspace_free_from_clock(workspace, arena, &test->example.database, expected);
}

static const char UNTESTABLE[] =
    "It is left out, since a script cannot stop the clock that the schema reads.";

static void write_expected(const SuiteWriter *writer, const char *words, const Result *expected) {
    write_comment(writer->stream, "-- Expect", words);
    LIST_FOREACH (row, expected->rows) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (int i = 0; i < expected->width; i++) {
            g_string_append(line, i > 0 ? ", " : "");
            value_write_literal(line, (*row)[i], writer->workspace->schema->dialect);
        }
        write_comment(writer->stream, "--  ", line->str);
    }
}

/* What goes between the rows and the statement. */
static TextList last_preparations(Arena *arena, const Schema *schema) {
    TextList statements = {0};
    if (schema->is_written && dialect_has(schema->dialect, CAN_HASTEN_CHECKS) &&
        schema_has_deferrable_rule(schema))
        LIST_PUSH(arena, &statements, "SET CONSTRAINTS ALL IMMEDIATE");
    return statements;
}

static void write_sql_statements(const SuiteWriter *writer, TextList statements) {
    LIST_FOREACH (statement, statements)
        fprintf(writer->stream, "%s;\n", *statement);
}

static void add_sql(SuiteWriter *writer, Arena *arena, const Case *test) {
    Workspace *workspace = writer->workspace;
    const Database *database = &test->example.database;
    Result expected;
    fputc('\n', writer->stream);
    write_title(writer, "--", test);
    if (!expect_in_script(workspace, arena, test, &expected)) {
        write_comment(writer->stream, "--", UNTESTABLE);
        return;
    }
    fputs("BEGIN;\n", writer->stream);
    write_sql_statements(writer, settings_of(arena, &test->example));
    fputs(test->example.inserts, writer->stream);
    write_sql_statements(writer, last_preparations(arena, workspace->schema));
    if (expected.width > 0 || result_fails(&expected))
        write_expected(writer, describe_expected(arena, &expected, workspace->subjects[0].sorts),
                       &expected);
    fprintf(writer->stream, "%s;\n", one_line(arena, workspace->subjects, database));
    TableChecks checks = list_table_checks(workspace, arena, database, &expected);
    LIST_FOREACH (check, checks) {
        write_expected(writer, describe_expected(arena, &check->expected, false), &check->expected);
        fprintf(writer->stream, "%s;\n", check->sql);
    }
    fputs("ROLLBACK;\n", writer->stream);
    write_sql_statements(writer, schema_sweeps(arena, workspace->schema));
}

static void write_statement(const SuiteWriter *writer, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    fprintf(writer->stream, "statement ok\n%s\n\n",
            logic_sql(arena, writer->workspace->schema->dialect, sql));
}

static void write_statements(const SuiteWriter *writer, TextList statements) {
    LIST_FOREACH (statement, statements)
        write_statement(writer, *statement);
}

static void start_logic_test(SuiteWriter *writer) {
    fputs("hash-threshold 0\n\n", writer->stream);
    write_statements(writer, creation_of(writer->workspace->schema));
}

static void add_logic_test(SuiteWriter *writer, Arena *arena, const Case *test) {
    Workspace *workspace = writer->workspace;
    const Schema *schema = workspace->schema;
    const Database *database = &test->example.database;
    Result expected;
    write_title(writer, "#", test);
    if (!expect_in_script(workspace, arena, test, &expected)) {
        fprintf(writer->stream, "# %s\n\n", UNTESTABLE);
        return;
    }
    write_statement(writer, "BEGIN");
    write_statements(writer, settings_of(arena, &test->example));
    write_statements(writer, schema_first_partitions(arena, schema));
    write_statements(writer,
                     database_inserts(workspace->evaluator, arena, database, true).statements);
    write_statements(writer, schema_refreshes(arena, schema));
    write_statements(writer, database_advances(arena, database));
    write_statements(writer, last_preparations(arena, schema));
    const char *sql = one_line(arena, workspace->subjects, database);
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

static const SuiteFormat FORMATS[] = {
    {"text", start_text, add_text},
    {"json", start_json, add_json},
    {"sql", start_sql, add_sql},
    {"sqllogictest", start_logic_test, add_logic_test},
};

SuiteWriter suite_writer_start(const char *format, FILE *stream, Workspace *workspace) {
    SuiteWriter writer = {FORMATS, stream, workspace};
    while (strcmp(writer.format->name, format) != 0)
        writer.format++;
    writer.format->start(&writer);
    return writer;
}

void suite_writer_add(SuiteWriter *writer, Arena *arena, const Case *test) {
    writer->written++;
    writer->format->add(writer, arena, test);
}

void suite_writer_finish(SuiteWriter *writer, json_t *rest) {
    if (writer->format->start != start_json) {
        json_decref(rest);
        return;
    }
    fputs("\n], ", writer->stream);
    write_fields(writer->stream, rest);
    fputs("}\n", writer->stream);
}
