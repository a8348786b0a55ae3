/* pgTAP. psql reads the project's file as the test runs; support/sqlattest.psql does the rest. */
#include "base/files.h"
#include "base/regex.h"
#include "project/export/cases.h"

/* Between dollars, SQL and JSON read as they are. */
static const char *dollar_quoted(Arena *arena, const char *text) {
    const char *tag = "$$";
    for (int i = 1; strstr(arena_printf(arena, "%s$", text), tag); i++)
        tag = arena_printf(arena, "$q%d$", i);
    return arena_printf(arena, "%s%s%s", tag, text, tag);
}

static const char *psql_quoted(Arena *arena, const char *text) {
    return arena_printf(arena, "'%s'",
                        regex_replace_all(arena,
                                          regex_replace_all(arena, text, "['\\\\]", "\\\\\\0"),
                                          "\\n", "\\\\n"));
}

static void start(SuiteWriter *writer) {
    Arena *arena = writer->workspace->arena;
    const NamedStatement *statement = writer->statement;
    write_origin(writer, "--");
    fputs("\\encoding UTF8\nBEGIN;\nSET LOCAL client_min_messages = warning;\nCREATE EXTENSION IF "
          "NOT EXISTS pgtap;\n",
          writer->stream);
    if (writer->shares_support)
        fprintf(writer->stream, "\\ir %s\n", writer->format->support);
    else
        fputs(strstr(support_text(arena, writer->format->support), "\n\n") + 1, writer->stream);
    fputs("CALL pg_temp.start_empty();\nSELECT no_plan();\n\n", writer->stream);
    if (writer->holds_statement)
        fprintf(writer->stream, "\\set text %s\n", psql_quoted(arena, statement->file->text));
    else
        fprintf(writer->stream, "\\set file %s\n\\set text `cat < :'file'`\n",
                psql_quoted(arena, path_relative(arena, writer->root, statement->file->name)));
    fprintf(writer->stream,
            "SELECT pg_temp.statement_in(:'text', %s, %d, %s) AS statement \\gset\n",
            dollar_quoted(arena, statement_label_pattern(arena, statement)), statement->place,
            statement->is_script ? "true" : "false");
}

static void add(SuiteWriter *writer, Arena *arena, const Case *test) {
    Result expected;
    fputc('\n', writer->stream);
    if (!case_expect(writer, arena, "--", test, &expected))
        return;
    TextList setup = case_settings(arena, test, true), inserts = case_inserts(writer, arena, test);
    LIST_APPEND(arena, &setup, inserts);
    /* To a harness, # starts a directive such as SKIP. */
    const char *title = regex_replace_all(arena, case_title(writer, arena, test), "#", "\\\\#");
    fprintf(writer->stream,
            "SELECT is(pg_temp.try_case(:'statement',\n    setup => %s,\n    replacements => %s,\n "
            "   expected => %s\n), NULL, %s);\n",
            dollar_quoted(arena, arena_printf(arena, "\n        %s",
                                              text_list_join(arena, setup, ";\n        "))),
            dollar_quoted(arena, json_text(arena, statement_replacements(writer, arena,
                                                                         &test->example.database))),
            dollar_quoted(arena, json_text(arena, result_to_json(&expected))),
            dollar_quoted(arena, title));
}

static void finish(SuiteWriter *writer) {
    fputs("\nSELECT * FROM finish();\nROLLBACK;\n", writer->stream);
}

const SuiteFormat PGTAP_FORMAT = {"pgtap", POSTGRES, "*.sql", "sqlattest.psql", start, add, finish};
