#include "project/export/logic_test.h"

#include "base/regex.h"
#include "engine/sqlite/text.h"
#include "sql/syntax/lexer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

/* SQL */

/* Whether the runner would end the record inside the text, or drop a line or a carriage return. */
static bool breaks_record(const char *text) {
    return regex_matches(text, "\r\n|\n(?:#|----\n|\\s*\n)");
}

/* A literal with no line break in it. Where there are no escapes, char() stands for them. */
static void write_on_one_line(GString *out, const char *text, const Dialect *dialect) {
    bool is_prefixed = dialect_has(dialect, ESCAPE_STRINGS);
    bool has_escapes = is_prefixed || dialect_has(dialect, BACKSLASH_ESCAPES);
    g_autoptr(GString) body = g_string_new(text);
    g_string_replace(body, "'", "''", 0);
    if (has_escapes)
        g_string_replace(body, "\\", "\\\\", 0);
    g_string_replace(body, "\n", has_escapes ? "\\n" : "' || char(10) || '", 0);
    g_string_replace(body, "\r", has_escapes ? "\\r" : "' || char(13) || '", 0);
    g_string_append_printf(out,
                           is_prefixed   ? " E'%s'"
                           : has_escapes ? "'%s'"
                                         : "('%s')",
                           body->str);
}

const char *logic_sql(Arena *arena, const Dialect *dialect, const char *sql) {
    if (!strchr(sql, '\n'))
        return sql;
    const Source source = {"", sql, (int)strlen(sql)};
    TokenList tokens = {0};
    lex(arena, dialect, &source, source_span(&source), &tokens, &(Error){0});
    g_autoptr(GString) out = g_string_new(NULL);
    int copied = 0;
    LIST_FOREACH (token, tokens) {
        Span span = token->span;
        bool is_text = token->kind == TOKEN_STRING ||
                       (token->quote == '"' && dialect_has(dialect, QUOTED_NAME_MAY_BE_TEXT));
        if (!is_text || !breaks_record(print_span(arena, &source, span)))
            continue;
        g_string_append_len(out, sql + copied, span.start - copied);
        write_on_one_line(out, token->text, dialect);
        copied = span.end;
    }
    return arena_printf(arena, "%s%s", out->str, sql + copied);
}

/* Results */

static char logic_type(const Result *result, int column) {
    char type = 'I';
    LIST_FOREACH (row, result->rows) {
        if ((*row)[column].kind >= VALUE_TEXT)
            return 'T';
        if (value_is_number((*row)[column]) && (*row)[column].kind != VALUE_INTEGER)
            type = 'R';
    }
    /* The runner reads an I column through a 32-bit integer. */
    LIST_FOREACH (row, result->rows)
        if (type == 'I' && (*row)[column].kind == VALUE_INTEGER &&
            (*row)[column].integer != (int32_t)(*row)[column].integer)
            return 'T';
    return type;
}

/* A value as the runner prints it. */
static const char *logic_value(Arena *arena, Value value, char type) {
    if (value_is_null(value))
        return "NULL";
    if (type == 'R' || value.kind == VALUE_REAL)
        return sqlite_format_real(arena, type == 'R' ? "%.3f" : "%!.15g", value_to_double(value));
    char *text =
        arena_strdup(arena, value.kind >= VALUE_TEXT ? value.bytes : value_show(arena, value));
    for (char *p = text; *p; p++)
        if ((unsigned char)*p < ' ' || (unsigned char)*p > '~')
            *p = '@';
    return text[0] ? text : "(empty)";
}

/* Each row as its values on lines of their own. A newline sorts before all that can be printed. */
static TextList printed_rows(Arena *arena, const Result *result, const char *types) {
    TextList rows = {0};
    LIST_FOREACH (row, result->rows) {
        g_autoptr(GString) lines = g_string_new(NULL);
        for (int i = 0; i < result->width; i++)
            g_string_append_printf(lines, "%s\n", logic_value(arena, (*row)[i], types[i]));
        LIST_PUSH(arena, &rows, arena_strdup(arena, lines->str));
    }
    return rows;
}

/* The runner takes a line of spaces for the end of a record, and one after # for a comment. */
static bool can_be_listed(const char *lines) {
    return !regex_matches(lines, "^(?:#| +$)");
}

const char *logic_query(Arena *arena, const Dialect *dialect, const char *sql, const Result *result,
                        bool is_ordered) {
    sql = logic_sql(arena, dialect, sql);
    if (result_fails(result))
        return arena_printf(arena, "statement error\n%s\n\n", sql);
    char *types = arena_alloc(arena, (size_t)result->width + 1);
    for (int i = 0; i < result->width; i++)
        types[i] = logic_type(result, i);
    /* The format has no way to leave only the ties free. */
    bool keeps_order = is_ordered && !result_has_ties(result);
    const char *sort = keeps_order ? "nosort" : "rowsort";
    TextList rows = printed_rows(arena, result, types);
    if (!keeps_order)
        text_list_sort(rows);
    const char *lines = text_list_join(arena, rows, "");
    if (can_be_listed(lines))
        return arena_printf(arena, "query %s %s\n%s\n----\n%s\n", types, sort, sql, lines);

    /* Only more values than the threshold are hashed, and 0 is none, so a lone one needs another.
     */
    int count = result->width * result->rows.count;
    if (count == 1) {
        sql = arena_printf(arena, "SELECT *, 0 FROM (%s) AS lone", sql);
        types = arena_printf(arena, "%sI", types);
        lines = arena_printf(arena, "%s0\n", lines);
        count++;
    }
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, lines, -1);
    return arena_printf(arena,
                        "hash-threshold 1\n\n"
                        "query %s %s\n%s\n----\n%d values hashing to %s\n\n"
                        "hash-threshold 0\n\n",
                        types, sort, sql, count, hash);
}
