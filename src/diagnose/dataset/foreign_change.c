/*
 * UPDATE, DELETE and TRUNCATE of one table. Each becomes a query that gives, for every row in the
 * order of its storage, whether it is hit and its new values.
 */
#include "diagnose/dataset/foreign.h"

#include "base/language.h"
#include "sql/syntax/print.h"

typedef struct {
    Session *session;
    const Table *table;
    ScriptStatement *statement;
    Parser *parser;
    const char *storage;
    const char *from; /* the table with its alias */
    IntList columns;  /* that are assigned, */
    TextList values;  /* and what to */
} Change;

static bool has_rows(const Change *change, const Table *table) {
    Arena *arena = change->parser->arena;
    return store_has_rows(change->session->data, store_name_of(arena, table));
}

static bool span_matches(const Change *change, Span span, const char *pattern) {
    const char *text = print_span(change->parser->arena, change->session->data->schema, span);
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

static bool is_assigned(const Change *change, const char *name) {
    return LIST_HAS(change->columns,
                    table_find_column(change->session->schema, change->table, name));
}

static bool changes_key(const Change *change) {
    return LIST_ANY(key, change->table->definition->constraints,
                    key->kind <= CONSTRAINT_UNIQUE &&
                        LIST_ANY(part, key->parts, is_assigned(change, part->column.text ?: "")));
}

/* The tables with rows that refer to this one, by a key whose text matches. */
static bool is_referred_to(const Change *change, const char *pattern) {
    const Schema *schema = change->session->schema;
    LIST_FOREACH (child, schema->tables)
        LIST_FOREACH (key, (*child)->definition->constraints)
            if (key->kind == CONSTRAINT_FOREIGN_KEY &&
                schema_find_table(schema, key->parent_qualifier.text, key->parent.text) ==
                    change->table &&
                span_matches(change, key->span, pattern) && has_rows(change, *child))
                return true;
    return false;
}

static void refuse(const Change *change, const char *why) {
    compute_refuse(change->parser, change->statement->name.span, why);
}

static Change change_start(Session *session, const Table *table, ScriptStatement *statement) {
    Parser *parser = &statement->parser;
    int start = (statement->qualifier.text ? statement->qualifier : statement->name).span.start;
    parser_accept(parser, "AS");
    if (parser_sees_name(parser) && !parser_sees_any(parser, "SET|RETURNING"))
        parser_take(parser);
    return (Change){session,
                    table,
                    statement,
                    parser,
                    store_name_of(parser->arena, table),
                    print_span(parser->arena, parser->source, parser_span_from(parser, start))};
}

static const char *read_expression(const Change *change) {
    Parser ending = *change->parser;
    statement_seek(&ending, ",|WHERE|FROM|RETURNING|ORDER BY|LIMIT");
    return compute_text(change->session, change->parser, ending.next, true);
}

/* [WHERE condition] [RETURNING ...]. The first column of the result says which rows are hit. */
static Result find_changes(const Change *change) {
    Parser *parser = change->parser;
    const char *condition = parser_accept(parser, "WHERE") ? read_expression(change) : "1 = 1";
    if (!statement_at_end(parser) && !parser_sees(parser, "RETURNING"))
        compute_refuse(parser, parser_peek(parser, 0)->span, _("this clause is not modelled"));
    g_autoptr(GString) sql = g_string_new(compute_prefix(change->session, change->statement));
    g_string_append_printf(sql, " SELECT CASE WHEN %s THEN 1 END", condition);
    LIST_FOREACH (value, change->values)
        g_string_append_printf(sql, ", CASE WHEN %s THEN %s END", condition, *value);
    g_string_append_printf(sql, " FROM %s", change->from);
    return compute_query(change->session, parser, sql->str, change->statement->name.span);
}

/* `sql` has a parameter for each assigned column, and then one for the row. */
static void apply(const Change *change, Result changes, const char *sql) {
    DataSet *data = change->session->data;
    Parser *parser = change->parser;
    Result ids = {0};
    sandbox_select(&data->sandbox, parser->arena, &ids, "SELECT _rowid_ FROM \"%w\" NOT INDEXED",
                   change->storage);
    g_auto(Cursor) cursor = cursor_format(&data->sandbox, "%s WHERE _rowid_ = ?", sql);
    for (int r = 0; r < MIN(changes.rows.count, ids.rows.count); r++) {
        const Value *row = changes.rows.items[r];
        if (value_is_null(row[0]))
            continue;
        for (int i = 0; i < change->columns.count; i++)
            storage_bind(&cursor, i + 1, parser->arena, data->dialect,
                         &change->table->columns.items[change->columns.items[i]], row[i + 1]);
        cursor_bind(&cursor, change->columns.count + 1, ids.rows.items[r][0]);
        if (!cursor_run(&cursor, NULL) &&
            !store_refuse_row(data, parser->source, change->statement->name.span, parser->error))
            return;
    }
}

static GString *start_sql(const Change *change, const char *verb) {
    GString *sql = g_string_new(verb);
    print_name(sql, change->storage, dialect_get(SQLITE));
    return sql;
}

static void read_assignment(Change *change) {
    Parser *parser = change->parser;
    if (token_is(parser_peek(parser, 1), "."))
        parser->next += 2;
    int column = foreign_take_column(change->session, change->table, parser);
    parser_expect(parser, "=");
    const Token *first = parser_peek(parser, 0);
    LIST_PUSH(parser->arena, &change->values, read_expression(change));
    if (dialect_has(parser->dialect, ASSIGNS_IN_TURN) &&
        ARRAY_ANY(token, first, parser_peek(parser, 0) - first,
                  token->kind != TOKEN_STRING && is_assigned(change, token->text)))
        refuse(change, _("one assignment reads the column of another"));
    LIST_PUSH(parser->arena, &change->columns, column);
}

/* update: [[AS] alias] SET name '=' value (',' ...)* [WHERE condition] */
void foreign_update(Session *session, const Table *table, ScriptStatement *statement) {
    Change change = change_start(session, table, statement);
    if (!parser_accept(change.parser, "SET"))
        refuse(&change, _("an UPDATE of several tables is not modelled"));
    do
        read_assignment(&change);
    while (parser_accept(change.parser, ","));
    if (changes_key(&change) && is_referred_to(&change, "ON\\s+UPDATE\\s+(CASCADE|SET)"))
        refuse(&change, _("the change spreads through a foreign key"));
    if (span_matches(&change, table->definition->statements.items[0]->span,
                     "ON\\s+UPDATE\\s+(CURRENT_|NOW|LOCAL)"))
        refuse(&change, _("a column follows the clock on each update"));
    Result changes = find_changes(&change);
    if (change.parser->error->kind != ERROR_NONE)
        return;
    g_autoptr(GString) sql = start_sql(&change, "UPDATE ");
    LIST_FOREACH (column, change.columns) {
        g_string_append(sql, column == change.columns.items ? " SET " : ", ");
        print_name(sql, table->columns.items[*column].name, dialect_get(SQLITE));
        g_string_append(sql, " = ?");
    }
    apply(&change, changes, sql->str);
}

/* delete: [[AS] alias] [WHERE condition] */
void foreign_delete(Session *session, const Table *table, ScriptStatement *statement) {
    Change change = change_start(session, table, statement);
    if (!has_rows(&change, table))
        return;
    if (is_referred_to(&change, "ON\\s+DELETE\\s+(CASCADE|SET)"))
        refuse(&change, _("the change spreads through a foreign key"));
    g_autoptr(GString) sql = start_sql(&change, "DELETE FROM ");
    if (statement_at_end(change.parser))
        sandbox_execute(&session->data->sandbox, "%s", sql->str);
    else
        apply(&change, find_changes(&change), sql->str);
}

/* truncate: (',' name)* [RESTART IDENTITY] [CASCADE] */
void foreign_truncate(Session *session, const Table *table, ScriptStatement *statement) {
    Parser *parser = &statement->parser;
    bool restarts = dialect_has(parser->dialect, COUNTERS_FOLLOW_ROWS) ||
                    statement_mentions(parser, "RESTART IDENTITY");
    LIST(Change) changes = {0};
    while (table) {
        Change change = {session, table, statement, parser, store_name_of(parser->arena, table)};
        LIST_PUSH(parser->arena, &changes, change);
        sandbox_execute(&session->data->sandbox, "DELETE FROM \"%w\"", change.storage);
        if (restarts)
            counters_restart(session, table);
        if (!parser_accept(parser, ","))
            break;
        Name qualifier = {0};
        Name name = statement_take_name(parser, &qualifier);
        if (!(table = schema_find_table(session->schema, qualifier.text, name.text)))
            parser_fail(parser, ERROR_INPUT, name.span, _("there is no such table"));
    }
    LIST_FOREACH (change, changes)
        if (statement_mentions(parser, "CASCADE") && is_referred_to(change, ""))
            refuse(change, _("the change spreads through a foreign key"));
}
