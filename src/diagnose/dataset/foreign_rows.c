/* Adding rows to a storage table, with the defaults and counters of its own table. */
#include "diagnose/dataset/foreign.h"

/* The span of a default runs on over options that could be a part of an expression. */
static Parser open_default(const Session *session, Span span, Arena *arena, Error *error) {
    const Catalog *catalog = session->schema->catalog;
    Parser parser = {arena, catalog->dialect, catalog->source, error};
    if (span_is_empty(span))
        return parser;
    lex(arena, catalog->dialect, catalog->source, span, &parser.tokens, error);
    parser_skip(&parser);
    while (statement_seek(&parser, "ON UPDATE|INVISIBLE|NULL") && parser_sees(&parser, "NULL") &&
           token_is(parser.tokens.items, "CASE"))
        parser_take(&parser);
    parser.tokens.items[parser.next] = parser.tokens.items[parser.tokens.count - 1];
    parser.tokens.count = parser.next + 1;
    parser.next = 0;
    return parser;
}

RowWriter row_writer_open(Session *session, Arena *arena, const Table *table, Error *error) {
    int width = table->columns.count;
    RowWriter writer = {session,
                        table,
                        .row = ARENA_ARRAY(arena, Value, width),
                        .given = ARENA_ARRAY(arena, bool, width),
                        .defaults = ARENA_ARRAY(arena, Parser, width),
                        .counters = ARENA_ARRAY(arena, Counter *, width)};
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; i < width; i++) {
        const Column *column = &table->columns.items[i];
        writer.defaults[i] =
            open_default(session, column->definition->syntax.default_value, arena, error);
        writer.counters[i] = counter_of_column(session, table, column);
        g_string_append(values, i > 0 ? ", ?" : "?");
    }
    const char *name = store_name_of(arena, table);
    writer.insert =
        cursor_format(&session->data->sandbox, "INSERT INTO \"%w\" VALUES (%s)", name, values->str);
    if (writer.insert.failed)
        store_fail(session->data, name, error);
    return writer;
}

void row_writer_close(RowWriter *writer) {
    cursor_close(&writer->insert);
}

/* MySQL also numbers a row that has NULL or 0 there, and goes on from the highest number. */
static void number_row(RowWriter *writer, Arena *scratch, int index) {
    Session *session = writer->session;
    Counter *counter = writer->counters[index];
    Value *value = &writer->row[index];
    const Dialect *dialect = session->data->dialect;
    bool follows = dialect_has(dialect, COUNTERS_FOLLOW_ROWS);
    storage_adopt(scratch, dialect, &writer->table->columns.items[index], value);
    bool is_zero = value->kind == VALUE_INTEGER && value->integer == 0 && !session->zero_is_a_key;
    if (!writer->given[index] || (follows && (value_is_null(*value) || is_zero))) {
        /* LAST_INSERT_ID() is the first number that the statement drew. */
        int64_t first = session->last_number;
        *value = value_integer(counter_draw(session, counter));
        session->last_number = follows && writer->has_drawn ? first : session->last_number;
        writer->has_drawn = true;
    } else if (follows && value->kind == VALUE_INTEGER && value->integer < INT64_MAX) {
        counter->next = MAX(counter->next, value->integer + 1);
    }
}

static bool is_conflict(const Sandbox *sandbox) {
    return g_str_has_prefix(sandbox_failure(sandbox).message, "UNIQUE constraint failed");
}

bool row_writer_add(RowWriter *writer, Arena *scratch, const Source *source, Span span,
                    Error *error) {
    DataSet *data = writer->session->data;
    for (int i = 0; i < writer->table->columns.count; i++) {
        Parser by_default = writer->defaults[i];
        by_default.arena = scratch;
        if (!writer->given[i])
            writer->row[i] = by_default.tokens.count > 0
                                 ? compute_value(writer->session, &by_default)
                                 : value_null();
        if (writer->counters[i])
            number_row(writer, scratch, i);
        storage_bind(&writer->insert, i + 1, scratch, data->dialect,
                     &writer->table->columns.items[i], writer->row[i]);
        writer->given[i] = false;
    }
    if (error->kind != ERROR_NONE)
        return false;
    if (cursor_run(&writer->insert, NULL) ||
        (writer->skips_conflicts && is_conflict(&data->sandbox)))
        return !deadline_passed(data->sandbox.deadline) || store_fail(data, source->name, error);
    return store_refuse_row(data, source, span, error);
}
