#include "pgcover/score/submission.h"

#include "base/regex.h"
#include "pgcover/patch/text.h"
#include "pgcover/psql/blocks.h"
#include "pgcover/psql/script.h"

int submission_count_statements(const char *sql) {
    PsqlLexer lexer = {sql, (int)strlen(sql), .as_server = true};
    int count = 0;
    for (PsqlToken token; (token = psql_next(&lexer)).kind != PSQL_END;)
        count += psql_token_is(sql, token, ";");
    return count;
}

static bool has_blank_line_end(const char *text, Span span) {
    for (int at = span.start + 1; at < span.end; at++)
        if (text[at] == '\n' && strchr(" \t\r", text[at - 1]))
            return true;
    return false;
}

bool submission_can_hold(const char *sql) {
    if (strcasestr(sql, "</sql>") || !g_utf8_validate(sql, -1, NULL))
        return false;
    g_autoptr(Arena) arena = arena_new();
    PsqlUnitList units = psql_split(arena, sql);
    LIST_FOREACH (unit, units) {
        const char *data = strchrnul(unit->text + unit->sql_length, '\n');
        if (has_blank_line_end(data, (Span){0, (int)strlen(data)}))
            return false;
        PsqlLexer lexer = {unit->text, unit->sql_length};
        for (PsqlToken token; (token = psql_next_code(&lexer)).kind != PSQL_END;)
            if (token.quoting != PSQL_DOLLARED && has_blank_line_end(unit->text, token.span))
                return false;
    }
    return true;
}

static bool read_entry(Arena *arena, const Source *source, const json_t *entry, size_t index,
                       Submission *submission, Error *error) {
    const json_t *given_id = json_object_get(entry, "id");
    const json_t *tests = json_object_get(entry, "generated_sql_tests");
    if (!json_is_string(given_id) && !json_is_integer(given_id))
        return error_set(error, ERROR_INPUT,
                         "entry %zu of %s has no `id`, a whole number or a string", index + 1,
                         source->name);
    const char *id = json_is_string(given_id) ? arena_strdup(arena, json_string_value(given_id))
                                              : arena_printf(arena, "%" JSON_INTEGER_FORMAT,
                                                             json_integer_value(given_id));
    if (tests && !json_is_string(tests) && !json_is_null(tests))
        return error_set(error, ERROR_INPUT, "in %s, `generated_sql_tests` of %s is not a string",
                         source->name, id);
    const char *text = json_string_value(tests) ?: "";
    if (regex_matches(text, "(?is)<sql>((?!</sql>).)*+\\z"))
        return error_set(error, ERROR_INPUT, "in %s, the last <sql> of %s is not closed",
                         source->name, id);
    TextList blocks = psql_tagged_blocks(arena, text);
    for (int i = 0; i < blocks.count; i++)
        LIST_PUSH(arena, &submission->cases, (SubmittedCase){id, i + 1, blocks.items[i]});
    return true;
}

bool submission_parse(Arena *arena, const Source *source, Submission *submission, Error *error) {
    char first = source->text[strspn(source->text, " \t\r\n")];
    if (first != '[' && first != '{' && !g_str_has_suffix(source->name, ".json")) {
        if (g_regex_match_simple("\\A\\s*```", source->text, G_REGEX_RAW, 0))
            return error_set(error, ERROR_INPUT,
                             "%s starts with a Markdown fence: delete the lines of ```",
                             source->name);
        LIST_PUSH(arena, &submission->cases, (SubmittedCase){source->name, 1, source->text});
        return true;
    }
    json_error_t problem;
    json_auto_t *root = json_loads(source->text, 0, &problem);
    if (!root)
        return error_set(error, ERROR_INPUT, "%s is not valid JSON: %s, at line %d", source->name,
                         problem.text, problem.line);
    if (!json_is_array(root))
        return read_entry(arena, source, root, 0, submission, error);
    for (size_t i = 0; i < json_array_size(root); i++)
        if (!read_entry(arena, source, json_array_get(root, i), i, submission, error))
            return false;
    return true;
}

json_t *submission_entry(json_t *id, TextList descriptions, TextList sql) {
    g_autoptr(GString) tests = g_string_new("<test_cases>\n");
    for (int i = 0; i < MAX(sql.count, 1); i++) {
        g_autofree char *description =
            g_markup_escape_text(sql.count ? descriptions.items[i] : "No case was found.", -1);
        g_autofree char *text = g_strchomp(g_strdup(sql.count ? sql.items[i] : "SELECT 1;"));
        g_string_append_printf(tests,
                               "<test_case id=\"%d\">\n<description>%s</description>\n"
                               "<sql>\n%s\n</sql>\n</test_case>\n",
                               i + 1, description, text);
    }
    g_string_append(tests, "</test_cases>");
    return json_pack("{so so}", "id", id, "generated_sql_tests", text_to_json(tests->str));
}
