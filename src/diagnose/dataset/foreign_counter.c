/* Sequences, and the columns that number themselves. */
#include "diagnose/dataset/foreign.h"

Counter *counter_named(Session *session, const char *name) {
    Arena *arena = session->data->arena;
    const char *dot = strrchr(name, '.');
    g_autoptr(GString) key = g_string_ascii_down(g_string_new(dot ? dot + 1 : name));
    g_string_replace(key, "\"", "", 0);
    Counter *counter = g_hash_table_lookup(session->counters, key->str);
    if (!counter) {
        counter = ARENA_MAKE(arena, Counter, .start = 1, .step = 1, .next = 1);
        g_hash_table_insert(session->counters, arena_strdup(arena, key->str), counter);
    }
    return counter;
}

/* By the name that PostgreSQL gives it, which is how a dump refers to it. */
static Counter *counter_for(Session *session, const char *table, const char *column) {
    g_autofree char *name = g_strdup_printf("%s_%s_seq", table, column);
    return counter_named(session, name);
}

Counter *counter_of_column(Session *session, const Table *table, const Column *column) {
    const AstColumn *syntax = &column->definition->syntax;
    bool counts = span_is_empty(syntax->default_value) &&
                  (syntax->has_default ||
                   (column->type.kind == TYPE_INTEGER && strstr(syntax->type.name, "serial")));
    return counts ? counter_for(session, table->name, column->name) : NULL;
}

int64_t counter_draw(Session *session, Counter *counter) {
    session->last_number = counter->next;
    counter->next = (int64_t)((uint64_t)counter->next + (uint64_t)counter->step);
    return session->last_number;
}

void counters_restart(Session *session, const Table *table) {
    LIST_FOREACH (column, table->columns) {
        Counter *counter = counter_of_column(session, table, column);
        if (counter)
            counter->next = counter->start;
    }
}

static int64_t take_integer(Parser *parser, int64_t otherwise) {
    int sign = parser_accept(parser, "-") ? -1 : 1;
    return parser_peek(parser, 0)->kind == TOKEN_NUMBER
               ? sign * g_ascii_strtoll(parser_take(parser)->text, NULL, 10)
               : otherwise;
}

static void read_options(Parser parser, int end, Counter *counter) {
    while (!statement_at_end(&parser) && parser.next < end) {
        if (parser_choose(&parser, "START WITH|START") >= 0)
            counter->next = counter->start = take_integer(&parser, counter->start);
        else if (parser_choose(&parser, "RESTART WITH|RESTART|AUTO_INCREMENT =") >= 0)
            counter->next = take_integer(&parser, counter->start);
        else if (parser_choose(&parser, "INCREMENT BY|INCREMENT") >= 0)
            counter->step = take_integer(&parser, counter->step);
        else
            parser_skip(&parser);
    }
}

/* The options stand among those of the table, or in the brackets after IDENTITY. */
static void follow_table(Session *session, const ScriptStatement *statement) {
    const Table *table =
        schema_find_table(session->schema, statement->qualifier.text, statement->name.text);
    const Column *column =
        table ? LIST_FIND(each, table->columns, counter_of_column(session, table, each)) : NULL;
    if (!column)
        return;
    Counter *counter = counter_of_column(session, table, column);
    Parser parser = statement->parser;
    read_options(parser, G_MAXINT, counter);
    for (; !statement_at_end(&parser); parser_take(&parser)) {
        int end = parser_peek(&parser, 1)->closer;
        if (parser_accept(&parser, "IDENTITY ("))
            read_options(parser, end, counter);
    }
}

/* setval '(' (name | pg_get_serial_sequence '(' table ',' column ')') ',' value [',' called] ')' */
static void follow_setval(Session *session, Parser parser) {
    Span span = parser_peek(&parser, -1)->span;
    bool by_column = parser_choose(&parser, "PG_GET_SERIAL_SEQUENCE (|"
                                            "PG_CATALOG . PG_GET_SERIAL_SEQUENCE (") >= 0;
    Counter *counter = by_column ? counter_for(session, parser_peek(&parser, 0)->text,
                                               parser_peek(&parser, 2)->text)
                                 : counter_named(session, parser_peek(&parser, 0)->text);
    statement_seek(&parser, by_column ? ")" : ",");
    parser_choose(&parser, ") ,|,");
    int first = parser.next;
    statement_seek(&parser, ",|)");
    int end = parser.next;
    bool called = !parser_sees(&parser, ", FALSE");
    parser.next = first;
    const char *value = compute_text(session, &parser, end, false);
    const char *from = "";
    statement_seek(&parser, "FROM");
    if (parser_sees(&parser, "FROM"))
        from = compute_text(session, &parser, G_MAXINT, true);
    Result result = compute_query(session, &parser,
                                  arena_printf(parser.arena, "SELECT %s %s", value, from), span);
    LIST_FOREACH (row, result.rows) {
        if ((*row)->kind != VALUE_INTEGER)
            continue;
        counter->next = (*row)->integer;
        if (called)
            counter_draw(session, counter);
    }
}

void counters_follow(Session *session, const ScriptStatement *statement) {
    Parser parser = statement->parser;
    if (statement->action == ACTION_OTHER) {
        if (parser_choose(&parser, "SELECT SETVAL (|SELECT PG_CATALOG . SETVAL (") >= 0)
            follow_setval(session, parser);
    } else if (statement->object == OBJECT_SEQUENCE) {
        Counter *counter = counter_named(session, statement->name.text);
        if (statement->action == ACTION_DROP)
            *counter = (Counter){.start = 1, .step = 1, .next = 1};
        read_options(parser, G_MAXINT, counter);
    } else if (statement->object == OBJECT_TABLE && statement->action != ACTION_DROP) {
        follow_table(session, statement);
    }
}
