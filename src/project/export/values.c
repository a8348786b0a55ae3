/* A case's parameters and clock, as SQL in the place of the statement's own. */
#include "base/words.h"
#include "project/export/cases.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/placeholders.h"
#include "sql/syntax/print.h"
#include "sql/value/structure.h"

enum { INFERS_PARAMETERS = POSTGRES }; /* as a type that a literal number need not have */

/* NULL if the statement has no such parameter. */
static const char *parameter_literal(Arena *arena, const Database *database, const char *name,
                                     bool is_typed) {
    const Schema *schema = database->schema;
    int index = schema->parameters ? table_find_column(schema, schema->parameters, name) : -1;
    if (index < 0)
        return NULL;
    const Column *column = &schema->parameters->columns.items[index];
    g_autoptr(GString) value = g_string_new(NULL);
    type_write_parameter(value, &column->type,
                         database_rows(database, schema->parameters).items[0][index],
                         schema->dialect);
    const char *type = column->type_name
                           ?: column->type.kind == TYPE_TEXT || column->type.kind == TYPE_BLOB ||
                                  type_is_array(&column->type)
                              ? NULL
                              : type_postgres_name(&column->type);
    return is_typed && type && dialect_has(schema->dialect, INFERS_PARAMETERS)
               ? arena_printf(arena, "CAST(%s AS %s)", value->str, type)
               : arena_strdup(arena, value->str);
}

const char *statement_with_values(Arena *arena, const Subject *subject, const Database *database) {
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
        const char *value = parameter ? parameter_literal(arena, database, parameter->name,
                                                          subject->staged == subject->sql)
                                      : NULL;
        /* MySQL's LIMIT takes no brackets, and a number needs none after a space. */
        if (value)
            g_string_append_printf(
                line, g_ascii_isdigit(*value) && g_str_has_suffix(line->str, " ") ? "%s" : "(%s)",
                value);
        else
            g_string_append_len(line, sql + token->span.start, token->span.end - token->span.start);
    }
    return arena_strdup(arena, line->str);
}

static EditList value_edits(Arena *arena, const Source *sql, const Database *database) {
    const Dialect *dialect = database->schema->dialect;
    TokenList tokens = lex_text(arena, dialect, sql->text);
    PlaceholderList placeholders = placeholders_find(arena, dialect, tokens);
    EditList edits = {0};
    LIST_FOREACH (use, placeholders) {
        const char *value = parameter_literal(arena, database, use->name, true);
        if (value)
            edits_replace(arena, &edits, use->token->span,
                          *value == '-' ? arena_printf(arena, "(%s)", value) : value);
    }
    clock_replace(arena, dialect, tokens, clock_literal(arena, dialect, database->settings.clock),
                  &edits);
    return edits;
}

static void add_replacement(json_t *all, const char *written, const char *sql) {
    bool is_positional = word_in(written, "? %s %b %t");
    if (is_positional && !json_object_get(all, written))
        json_object_set_new(all, written, json_array());
    if (is_positional)
        json_array_append_new(json_object_get(all, written), text_to_json(sql));
    else
        json_object_set_new(all, written, text_to_json(sql));
}

/* A reading of the clock is in lower case, which stands for any. */
static const char *plain_spelling(Arena *arena, const char *written) {
    return g_ascii_isalpha(*written) ? arena_take(arena, g_ascii_strdown(written, -1)) : written;
}

json_t *statement_replacements(const SuiteWriter *writer, Arena *arena, const Database *database) {
    const NamedStatement *statement = writer->statement;
    EditList values = value_edits(arena, statement->sql, database), places = {0};
    LIST_FOREACH (macro, statement->macros)
        edits_replace(arena, &places, macro->span, macro->written);
    LIST_FOREACH (value, values)
        if (!LIST_ANY(macro, statement->macros, span_contains(macro->span, value->span)))
            edits_replace(arena, &places, value->span,
                          plain_spelling(arena, print_span(arena, statement->sql, value->span)));
    edits_sort(places);
    json_t *all = json_object();
    LIST_FOREACH (place, places)
        add_replacement(all, place->text,
                        edits_apply_within(arena, statement->sql, place->span, values));
    return all;
}

const char *statement_label_pattern(Arena *arena, const NamedStatement *statement) {
    g_autofree char *name = g_regex_escape_string(statement->name, -1);
    return span_is_empty(statement->label) ? ""
           : statement->style == STYLE_SQLDELIGHT
               ? arena_printf(arena, "(?:^|\\n)[ \\t]*%s\\s*[:{]", name)
               : arena_printf(arena, "name[ \\t]*:[ \\t]*%s(?![A-Za-z0-9_.?-])[^\\n]*", name);
}
