#include "project/export/cases.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/language.h"
#include "base/regex.h"
#include "engine/schemas/splitter.h"
#include "sql/plan/creation.h"
#include "sql/syntax/print.h"

enum {
    CLOCK_IS_A_SETTING = MYSQL,
    KEYS_ARE_OPTIONAL = SQLITE,   /* foreign ones are checked only on request */
    CAN_HASTEN_CHECKS = POSTGRES, /* that would wait for a commit */
};

enum { LONGEST_TITLE = 240 };

extern const EmbeddedFile TEST_SUPPORT[];

/* For a runner of sqllogictest, each paragraph of the SQL is a record. */
const char *support_text(Arena *arena, const char *name) {
    if (!g_str_has_suffix(name, ".slt.part"))
        return embedded_find(TEST_SUPPORT, name)->bytes;
    TextList paragraphs =
        regex_find_all(arena, support_text(arena, PGTAP_FORMAT.support), "(?:.+\\n)+");
    LIST_FOREACH (paragraph, paragraphs)
        *paragraph = strstr(*paragraph, "CREATE ")
                         ? arena_printf(arena, "statement ok\n%s", *paragraph)
                         : regex_replace_all(arena, *paragraph, "^--", "#");
    return text_list_join(arena, paragraphs, "\n");
}

void write_comment(FILE *stream, const char *marker, const char *text) {
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');
    fprintf(stream, "%s %s\n", marker, line);
}

void write_title(const SuiteWriter *writer, const char *marker, const Case *test) {
    g_autoptr(Arena) arena = arena_new();
    fprintf(writer->stream, "%s Database %" G_GINT64_FORMAT "%s\n", marker, writer->cases,
            test->covers.count ? " covers:" : "");
    LIST_FOREACH (cover, test->covers)
        write_comment(writer->stream, arena_printf(arena, "%s  ", marker), *cover);
    const char *settings = example_describe_settings(arena, &test->example);
    if (settings)
        write_comment(writer->stream, marker, arena_printf(arena, _("It needs %s."), settings));
}

void write_origin(const SuiteWriter *writer, const char *marker) {
    Arena *arena = writer->workspace->arena;
    if (writer->holds_statement) {
        write_comment(writer->stream, marker, WRITTEN_MARK ".");
        return;
    }
    const char *file = path_relative(arena, writer->root, writer->statement->file->name);
    write_comment(
        writer->stream, marker,
        arena_printf(arena, WRITTEN_MARK " for %s, in %s.", writer->statement->name, file));
}

void case_leave_out(SuiteWriter *writer, const char *marker, const char *why) {
    writer->left_out++;
    fprintf(writer->stream, "%s Database %" G_GINT64_FORMAT " is left out, since %s.\n", marker,
            writer->cases, why);
}

bool case_expect(SuiteWriter *writer, Arena *arena, const char *marker, const Case *test,
                 Result *expected) {
    Workspace *workspace = writer->workspace;
    /* A trigger may read it as the rows are loaded, which only an engine shows. */
    bool may_read_other_clock =
        workspace->subjects[0].mentions.schema_reads_clock || workspace->is_observed;
    *expected = test->expected;
    if (!(test->example.settings_needed & SETTING_CLOCK) ||
        dialect_has(workspace->schema->dialect, CLOCK_IS_A_SETTING) || !may_read_other_clock ||
        workspace_free_from_clock(workspace, arena, &test->example.database, true, expected))
        return true;
    case_leave_out(writer, marker, "a test cannot stop the clock that the schema reads");
    return false;
}

static const char *shortened(Arena *arena, const char *text, int letters, const char *mark) {
    return g_utf8_strlen(text, -1) <= letters
               ? text
               : arena_printf(arena, "%s%s", arena_take(arena, g_utf8_substring(text, 0, letters)),
                              mark);
}

const char *case_title(const SuiteWriter *writer, Arena *arena, const Case *test) {
    const char *title =
        arena_printf(arena, "%s %" G_GINT64_FORMAT "%s%s", writer->statement->name, writer->cases,
                     test->covers.count ? ": " : "", text_list_join(arena, test->covers, "; "));
    return shortened(arena, text_printable(arena, title, " "), LONGEST_TITLE, "...");
}

const char *case_identifier(const SuiteWriter *writer, Arena *arena, const Case *test,
                            int letters) {
    static const char *const SIGNS[][2] = {{"<>|!=", " not "}, {"<=", " le "},  {">=", " ge "},
                                           {" < ", " lt "},    {" > ", " gt "}, {" = ", " eq "}};
    const char *words = arena_printf(arena, "%s %" G_GINT64_FORMAT " %s",
                                     shortened(arena, writer->statement->name, letters / 2, ""),
                                     writer->cases, text_list_join(arena, test->covers, " "));
    for (size_t i = 0; i < G_N_ELEMENTS(SIGNS); i++)
        words = regex_replace_all(arena, words, SIGNS[i][0], SIGNS[i][1]);
    words = text_list_join(arena, regex_find_all(arena, words, "[A-Za-z0-9]+"), "_");
    return shortened(arena, words, letters, "");
}

/* Only MySQL can be told the time. For the others, the statement has it written in. */
TextList case_settings(Arena *arena, const Case *test, bool all) {
    const Example *example = &test->example;
    const Dialect *dialect = example->database.schema->dialect;
    unsigned settable =
        SETTING_TIME_ZONE | (dialect_has(dialect, CLOCK_IS_A_SETTING) ? SETTING_CLOCK : 0);
    return settings_statements(arena, dialect, example->database.settings,
                               all ? settable : example->settings_needed & settable);
}

TextList last_preparations(Arena *arena, const Schema *schema) {
    TextList statements = {0};
    if (schema->is_written && dialect_has(schema->dialect, CAN_HASTEN_CHECKS) &&
        schema_has_deferrable_rule(schema))
        LIST_PUSH(arena, &statements, "SET CONSTRAINTS ALL IMMEDIATE");
    return statements;
}

TextList case_inserts(const SuiteWriter *writer, Arena *arena, const Case *test) {
    const Schema *schema = writer->workspace->schema;
    const Source *script = source_from_text(arena, "", test->example.inserts);
    TextList statements = {0};
    Error ignored = {0};
    g_auto(Splitter) splitter = {0};
    splitter_start(&splitter, schema->dialect, script, &ignored);
    for (SplitStatement statement; splitter_next(&splitter, &statement);)
        LIST_PUSH(arena, &statements, g_strstrip(print_span(arena, script, statement.span)));
    TextList last = last_preparations(arena, schema);
    LIST_APPEND(arena, &statements, last);
    return statements;
}

TextList creation_of(const Workspace *workspace) {
    const Schema *schema = workspace->schema;
    TextList statements = schema_creation(schema);
    /* How a server shows the name of a type depends on the path. */
    const char **last = statements.count > 0 ? &statements.items[statements.count - 1] : NULL;
    if (workspace->whole && last && g_str_has_prefix(*last, "SET search_path"))
        *last = whole_path_statement(workspace->whole, schema->arena);
    if (schema->is_written && dialect_has(schema->dialect, KEYS_ARE_OPTIONAL))
        LIST_PUSH(schema->arena, &statements, "PRAGMA foreign_keys = ON");
    return statements;
}

const char *sql_literal(Arena *arena, const Dialect *dialect, const char *text) {
    GString *out = g_string_new(NULL);
    value_write_literal(out, value_text(text), dialect);
    return arena_take(arena, g_string_free(out, false));
}

const char *json_text(Arena *arena, json_t *json) {
    return arena_take(arena, json_dumps(arena_own_json(arena, json), JSON_ENCODE_ANY));
}
