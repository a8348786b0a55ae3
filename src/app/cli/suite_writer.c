#include "app/cli/suite_writer.h"

#include "app/cli/logic_test.h"
#include "app/cli/show.h"
#include "sql/evaluator/script.h"
#include "sql/plan/creation.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"

#include <inttypes.h>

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

/* The SQL on one line, without comments, and with the values of any parameters written in. */
static const char *one_line(Arena *arena, const Schema *schema, const char *sql,
                            const Database *database) {
    const Source source = {"", sql, (int)strlen(sql)};
    TokenList tokens = {0};
    lex(arena, schema->dialect, &source, source_span(&source), &tokens, &(Error){0});
    g_autoptr(GString) line = g_string_new(NULL);
    const AstStatement *syntax =
        database && schema->parameters
            ? parse_statement(arena, schema->dialect, &source, source_span(&source), &(Error){0})
            : NULL;
    for (int i = 0; i + 1 < tokens.count; i++) {
        Span span = tokens.items[i].span;
        if (i > 0 && tokens.items[i - 1].span.end < span.start)
            g_string_append_c(line, ' ');
        const AstExpr *parameter = NULL;
        for (int e = 0;
             syntax && tokens.items[i].kind == TOKEN_PARAMETER && e < syntax->exprs.count; e++)
            if (syntax->exprs.items[e]->kind == AST_PARAMETER &&
                syntax->exprs.items[e]->span.start <= span.start &&
                span.end <= syntax->exprs.items[e]->span.end)
                parameter = syntax->exprs.items[e];
        int index = parameter ? table_find_column(schema, schema->parameters, parameter->text) : -1;
        if (index < 0) {
            g_string_append_len(line, sql + span.start, span.end - span.start);
            continue;
        }
        g_autoptr(GString) value = g_string_new(NULL);
        type_write_literal(value, &schema->parameters->columns.items[index].type,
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

static void start_sql(SuiteWriter *writer) {
    TextList statements = schema_creation(writer->workspace->schema);
    LIST_FOREACH (statement, statements)
        fprintf(writer->stream, "%s;\n", *statement);
}

/* The statement that sets the time zone of the case for one transaction. NULL if it needs none. */
static const char *time_zone_statement(Arena *arena, const Example *example) {
    if (!(example->settings_needed & SETTING_TIME_ZONE))
        return NULL;
    g_autoptr(GString) sql = g_string_new("SET LOCAL TIME ZONE ");
    value_write_literal(sql, value_text(example->database.settings.time_zone),
                        example->database.schema->dialect);
    return arena_strdup(arena, sql->str);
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

static void add_sql(SuiteWriter *writer, Arena *arena, const Case *test) {
    const Schema *schema = writer->workspace->schema;
    const char *set_zone = time_zone_statement(arena, &test->example);
    fputc('\n', writer->stream);
    write_title(writer, "--", test);
    fputs("BEGIN;\n", writer->stream);
    if (set_zone)
        fprintf(writer->stream, "%s;\n", set_zone);
    fputs(test->example.inserts, writer->stream);
    write_comment(writer->stream, "-- Expect",
                  describe_expected(arena, &test->expected, writer->workspace->subjects[0].sorts));
    LIST_FOREACH (row, test->expected.rows) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (int i = 0; i < test->expected.width; i++) {
            g_string_append(line, i > 0 ? ", " : "");
            value_write_literal(line, (*row)[i], schema->dialect);
        }
        write_comment(writer->stream, "--  ", line->str);
    }
    fprintf(writer->stream, "%s;\nROLLBACK;\n",
            one_line(arena, schema, writer->workspace->subjects[0].sql, &test->example.database));
    TextList deletes = schema_sweeps(arena, schema);
    LIST_FOREACH (statement, deletes)
        fprintf(writer->stream, "%s;\n", *statement);
}

static void write_statement(const SuiteWriter *writer, const char *sql) {
    g_autoptr(Arena) arena = arena_new();
    fprintf(writer->stream, "statement ok\n%s\n\n",
            logic_sql(arena, writer->workspace->schema->dialect, sql));
}

static void start_logic_test(SuiteWriter *writer) {
    fputs("hash-threshold 0\n\n", writer->stream);
    TextList statements = schema_creation(writer->workspace->schema);
    LIST_FOREACH (statement, statements)
        write_statement(writer, *statement);
}

static void add_logic_test(SuiteWriter *writer, Arena *arena, const Case *test) {
    Workspace *workspace = writer->workspace;
    write_title(writer, "#", test);
    write_statement(writer, "BEGIN");
    const char *set_zone = time_zone_statement(arena, &test->example);
    if (set_zone)
        write_statement(writer, set_zone);
    Inserts inserts = database_inserts(workspace->evaluator, arena, &test->example.database, true);
    TextList refreshes = schema_refreshes(arena, workspace->schema);
    LIST_APPEND(arena, &inserts.statements, refreshes);
    LIST_FOREACH (statement, inserts.statements)
        write_statement(writer, *statement);
    const char *sql =
        one_line(arena, workspace->schema, workspace->subjects[0].sql, &test->example.database);
    fputs(logic_query(arena, workspace->schema->dialect, sql, &test->expected,
                      workspace->subjects[0].sorts),
          writer->stream);
    write_statement(writer, "ROLLBACK");
    TextList deletes = schema_sweeps(arena, workspace->schema);
    LIST_FOREACH (statement, deletes)
        write_statement(writer, *statement);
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
