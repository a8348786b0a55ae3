/* pytest. support/sqlattest_support.py reads the project's file as the test runs. */
#include "base/files.h"
#include "base/regex.h"
#include "project/export/cases.h"

/* JSON is Python, but for two words outside its strings. It releases the value. */
enum { LONGEST_NAME = 90 };

static const char *python_value(Arena *arena, json_t *json) {
#define PAST_STRINGS "\"(?:[^\"\\\\]|\\\\.)*+\"(*SKIP)(*FAIL)|"
    return regex_replace_all(
        arena, regex_replace_all(arena, json_text(arena, json), PAST_STRINGS "null", "None"),
        PAST_STRINGS "true", "True");
#undef PAST_STRINGS
}

static const char *python_text(Arena *arena, const char *text) {
    return json_text(arena, text_to_json(text));
}

static void write_list(const SuiteWriter *writer, Arena *arena, const char *indent,
                       const char *name, TextList items) {
    fprintf(writer->stream, "%s%s=[%s", indent, name, items.count > 0 ? "\n" : "");
    LIST_FOREACH (item, items)
        fprintf(writer->stream, "%s    %s,\n", indent, python_text(arena, *item));
    fprintf(writer->stream, "%s],\n", items.count > 0 ? indent : "");
}

static const char *python_source(const SuiteWriter *writer, Arena *arena) {
    const Source *file = writer->statement->file;
    if (writer->holds_statement)
        return python_text(arena, file->text);
    return arena_printf(
        arena, "%s / %s", writer->folder ? "Path(__file__).parent" : "Path()",
        python_text(arena, path_relative(arena, writer->folder ?: ".", file->name)));
}

static void start(SuiteWriter *writer) {
    const Schema *schema = writer->workspace->schema;
    Arena *arena = schema->arena;
    const NamedStatement *statement = writer->statement;
    write_origin(writer, "#");
    if (writer->shares_support)
        fputs("from pathlib import Path\n\nfrom sqlattest_support import Statement\n\n",
              writer->stream);
    else
        fprintf(writer->stream, "%s\n\n",
                strchr(support_text(arena, writer->format->support), '\n') + 1);
    fprintf(writer->stream,
            "STATEMENT = Statement(\n    \"%s\",\n    %s,\n    label=%s,\n    place=%d,\n    "
            "is_script=%s,\n",
            schema->dialect->name, python_source(writer, arena),
            python_text(arena, statement_label_pattern(arena, statement)), statement->place,
            statement->is_script ? "True" : "False");
    if (dialect_has(schema->dialect, IS_EMBEDDED))
        write_list(writer, arena, "    ", "schema", creation_of(writer->workspace));
    fputs(")\n", writer->stream);
}

static void add(SuiteWriter *writer, Arena *arena, const Case *test) {
    Result expected;
    fputs("\n\n", writer->stream);
    if (!case_expect(writer, arena, "#", test, &expected))
        return;
    TextList setup = case_settings(arena, test, true), inserts = case_inserts(writer, arena, test);
    LIST_APPEND(arena, &setup, inserts);
    fprintf(writer->stream, "def test_%s():\n    %s\n    STATEMENT.check(\n",
            case_identifier(writer, arena, test, LONGEST_NAME),
            python_text(arena, case_title(writer, arena, test)));
    write_list(writer, arena, "        ", "setup", setup);
    fprintf(writer->stream, "        replacements=%s,\n        expected=%s,\n    )\n",
            python_value(arena, statement_replacements(writer, arena, &test->example.database)),
            python_value(arena, result_to_json(&expected)));
}

const SuiteFormat PYTEST_FORMAT = {"pytest", ANY_DIALECT, "test_*.py", "sqlattest_support.py",
                                   start,    add};
