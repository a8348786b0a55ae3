/* INSERT and COPY. */
#include "diagnose/dataset/foreign.h"

#include "base/language.h"
#include "base/text.h"

int foreign_take_column(const Session *session, const Table *table, Parser *parser) {
    Name name = parse_any_name(parser, N_("a column"));
    int column = table_find_column(session->schema, table, name.text);
    if (column < 0)
        parser_fail(parser, ERROR_INPUT, name.span, _("`%s` has no such column"), table->name);
    return column;
}

static bool failed(const Parser *parser) {
    return parser->error->kind != ERROR_NONE;
}

static bool sees_columns(const Parser *parser) {
    return parser_sees(parser, "(") && !parser_sees_any(parser, "( SELECT|( WITH|( VALUES|( (");
}

/* columns: ['(' [name (',' name)*] ')'] */
static IntList read_columns(const RowWriter *writer, Parser *parser, bool with_generated) {
    const Table *table = writer->table;
    IntList listed = {0};
    if (parser_accept(parser, "( )") || !sees_columns(parser)) {
        for (int i = 0; i < table->columns.count; i++)
            if (!table->columns.items[i].definition->syntax.invisible &&
                (with_generated ||
                 span_is_empty(table->columns.items[i].definition->syntax.generated)))
                LIST_PUSH(parser->arena, &listed, i);
        return listed;
    }
    while (parser_choose(parser, listed.count == 0 ? "(" : ",") >= 0)
        LIST_PUSH(parser->arena, &listed, foreign_take_column(writer->session, table, parser));
    parser_expect(parser, ")");
    return listed;
}

static void add_row(RowWriter *writer, Parser *parser, Span span) {
    if (!failed(parser))
        row_writer_add(writer, parser->arena, parser->source, span, parser->error);
}

static void check_width(Parser *parser, Span span, int width, IntList listed, bool may_be_short) {
    if (width > listed.count || (width < listed.count && !may_be_short))
        parser_fail(parser, ERROR_INPUT, span, _("this has %s for %s"),
                    count_of(parser->arena, width, "%s value", "%s values"),
                    count_of(parser->arena, listed.count, "%s column", "%s columns"));
}

/* INSERT */

typedef struct {
    int column;
    Value value;
} Field;

typedef struct {
    Span span;
    LIST(Field) fields; /* without those that take their defaults */
} WrittenRow;

static void read_value(Session *session, Parser *parser, WrittenRow *row, int column) {
    if (!parser_accept(parser, "DEFAULT"))
        LIST_PUSH(parser->arena, &row->fields, (Field){column, compute_value(session, parser)});
}

static void add_written(RowWriter *writer, Parser *parser, const WrittenRow *row) {
    if (failed(parser))
        return;
    LIST_FOREACH (field, row->fields)
        row_writer_set(writer, field->column, field->value);
    add_row(writer, parser, row->span);
}

/* row: [ROW] '(' [value (',' value)*] ')' */
static WrittenRow read_row(Session *session, Parser *parser, IntList listed, bool may_be_short) {
    parser_accept(parser, "ROW");
    WrittenRow row = {parser_peek(parser, 0)->span};
    if (parser_accept(parser, "( )"))
        return row;
    int width = 0;
    parser_expect(parser, "(");
    do {
        read_value(session, parser, &row, width < listed.count ? listed.items[width] : -1);
        width++;
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    check_width(parser, row.span, width, listed, may_be_short);
    return row;
}

/* All are computed before any is added, since a subquery sees the tables as they were. */
static void read_rows(RowWriter *writer, Parser *parser, IntList listed, bool may_be_short) {
    LIST(WrittenRow) rows = {0};
    do
        LIST_PUSH(parser->arena, &rows, read_row(writer->session, parser, listed, may_be_short));
    while (parser_accept(parser, ","));
    LIST_FOREACH (row, rows)
        add_written(writer, parser, row);
}

/* assignments: name '=' value (',' ...)* */
static void read_assignments(RowWriter *writer, Parser *parser, Span span) {
    WrittenRow row = {span};
    do {
        int column = foreign_take_column(writer->session, writer->table, parser);
        parser_expect(parser, "=");
        read_value(writer->session, parser, &row, column);
    } while (parser_accept(parser, ","));
    add_written(writer, parser, &row);
}

static const char ENDINGS[] = "ON CONFLICT|ON DUPLICATE|RETURNING";

static void read_query(RowWriter *writer, ScriptStatement *statement, IntList listed,
                       bool may_be_short) {
    Parser *parser = &statement->parser;
    Parser ending = *parser;
    statement_seek(&ending, ENDINGS);
    Span span = parser_span_from(&ending, parser_offset(parser));
    const char *prefix = compute_prefix(writer->session, statement);
    const char *query = compute_text(writer->session, parser, ending.next, true);
    Result result = compute_query(writer->session, parser,
                                  arena_printf(parser->arena, "%s %s", prefix, query), span);
    check_width(parser, span, result.width, listed, may_be_short);
    for (int r = 0; r < result.rows.count && !failed(parser); r++) {
        for (int i = 0; i < result.width; i++)
            row_writer_set(writer, listed.items[i], result.rows.items[r][i]);
        add_row(writer, parser, span);
    }
}

static bool was_widened(const Table *table) {
    return LIST_ANY(change, table->definition->statements,
                    (*change)->kind == DDL_ALTER && (*change)->columns.count > 0);
}

/*
 * insert: [AS alias] columns [OVERRIDING SYSTEM VALUE] (VALUES rows | DEFAULT VALUES | query)
 *       | SET assignments
 * A row that would replace or change another is refused, as one with no such clause is.
 */
void foreign_insert(Session *session, const Table *table, ScriptStatement *statement) {
    Parser *parser = &statement->parser;
    g_auto(RowWriter) writer = row_writer_open(session, parser->arena, table, parser->error);
    Parser ending = *parser;
    writer.skips_conflicts = statement->if_needed || statement_seek(&ending, "DO NOTHING");
    if (parser_accept(parser, "AS"))
        parser_take(parser);
    bool may_be_short = !sees_columns(parser) &&
                        (dialect_has(parser->dialect, ROWS_MAY_BE_SHORT) || was_widened(table));
    IntList listed = read_columns(&writer, parser, true);
    parser_accept(parser, "OVERRIDING SYSTEM VALUE");
    if (failed(parser))
        return;
    if (parser_accept(parser, "DEFAULT VALUES"))
        add_row(&writer, parser, statement->name.span);
    else if (parser_accept(parser, "SET"))
        read_assignments(&writer, parser, statement->name.span);
    else if (parser_choose(parser, "VALUES|VALUE") >= 0)
        read_rows(&writer, parser, listed, may_be_short);
    else
        read_query(&writer, statement, listed, may_be_short);
    if (!statement_at_end(parser) && !parser_sees_any(parser, ENDINGS))
        parser_fail_expecting(parser, "`;`");
}

/* COPY, in PostgreSQL's text format */

/* `at` is past the backslash, and is left at the escape's last byte. */
static char read_escape(const char **at) {
    static const char LETTERS[] = "bfnrtv";
    const char *letter = strchr(LETTERS, **at);
    if (letter)
        return "\b\f\n\r\t\v"[letter - LETTERS];
    bool is_hex = **at == 'x' && g_ascii_isxdigit((*at)[1]);
    char digits[4] = "";
    g_strlcpy(digits, *at + is_hex, sizeof digits - is_hex);
    size_t length = strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "01234567");
    if (length == 0)
        return **at;
    *at += is_hex + length - 1;
    return (char)g_ascii_strtoull(digits, NULL, is_hex ? 16 : 8);
}

static Value read_field(Arena *arena, const char *field, size_t length) {
    if (length == strlen("\\N") && g_str_has_prefix(field, "\\N"))
        return value_null();
    char *text = arena_alloc(arena, length + 1);
    int size = 0;
    for (const char *at = field; at < field + length; at++)
        text[size++] = *at == '\\' && at + 1 < field + length ? (at++, read_escape(&at)) : *at;
    return g_utf8_validate(text, size, NULL) ? value_text(text) : value_blob(text, size);
}

static void copy_row(RowWriter *writer, Parser *parser, IntList listed, Span line) {
    const char *text = parser->source->text;
    int width = 0;
    for (int at = line.start, length = 0; at <= line.end; at += length + 1, width++) {
        length = (int)strcspn(text + at, "\t\r\n");
        if (width < listed.count)
            row_writer_set(writer, listed.items[width],
                           read_field(parser->arena, text + at, (size_t)length));
    }
    check_width(parser, line, width, listed, false);
    add_row(writer, parser, line);
}

/* copy: columns FROM STDIN */
void foreign_copy(Session *session, const Table *table, ScriptStatement *statement) {
    Parser *parser = &statement->parser;
    g_auto(RowWriter) writer = row_writer_open(session, parser->arena, table, parser->error);
    IntList listed = read_columns(&writer, parser, false);
    parser_expect(parser, "FROM STDIN");
    if (!statement_at_end(parser)) {
        parser_fail(parser, ERROR_INPUT, parser_peek(parser, 0)->span,
                    _("only COPY's own format is read, with no options"));
        error_hint(parser->error, _("save these rows as %s.csv, and give that file as data"),
                   table->name);
    }
    g_autoptr(Arena) scratch = arena_new();
    Parser rows = *parser;
    rows.arena = scratch;
    const char *text = parser->source->text;
    for (int at = statement->rows.start; at < statement->rows.end && !failed(parser);
         at += (int)strcspn(text + at, "\n") + 1) {
        copy_row(&writer, &rows, listed, (Span){at, at + (int)strcspn(text + at, "\r\n")});
        arena_clear(scratch);
    }
}
