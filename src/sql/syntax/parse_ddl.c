/* Schemas, as people and the engines' dump programs write them. */
#include "sql/syntax/parse_element.h"

/* Moves on to the script's next statement. False if there is none. */
static bool next_statement(Parser *parser) {
    if (parser->error->kind != ERROR_NONE)
        return false;
    bool found = lexer_next_statement(parser->lexer, parser->scratch, &parser->tokens);
    parser->next = found ? 0 : parser->tokens.count - 1;
    return found;
}

/* A trigger or a routine may hold semicolons between BEGIN and END. */
static void skip_routine(Parser *parser) {
    int depth = 0;
    do {
        for (; !at_statement_end(parser); parser_skip(parser))
            if (!dialect_has(parser->dialect, ROUTINES_NEED_DELIMITER))
                depth += parser_sees_any(parser, "BEGIN|CASE") - parser_sees(parser, "END");
    } while (depth > 0 && next_statement(parser));
}

/* Partitions by a list or a range take only some rows. */
static void parse_partitioning(Parser *parser, DdlStatement *table) {
    int start = parser_offset(parser);
    parser_expect(parser, "PARTITION BY");
    bool takes_all = dialect_has(parser->dialect, PARTITIONS_BY_HASH_TAKE_ALL) &&
                     parser_sees_any(parser, "HASH|KEY|LINEAR");
    while (!at_statement_end(parser) && !parser_sees(parser, "("))
        parser_take(parser);
    take_bracketed(parser);
    if (!takes_all)
        add_constraint(parser, table, (AstConstraint){CONSTRAINT_UNKNOWN}, start);
}

static void parse_table_options(Parser *parser, DdlStatement *table) {
    while (!at_statement_end(parser)) {
        if (parser_accept(parser, "INHERITS (")) {
            table->unmodelled = "inheritance";
            table->relative = parse_qualified_name(parser, "a table", &(Name){0});
            if (parser_sees(parser, ","))
                parser_fail(parser, ERROR_UNMODELLED, table->name.span,
                            "inheriting from several tables is not modelled");
        } else if (parser_sees(parser, "PARTITION BY")) {
            parse_partitioning(parser, table);
        } else if (parser_accept(parser, "COLLATE")) {
            table->collation = parse_collation(parser);
        } else {
            parser_skip(parser);
        }
    }
}

/* table: [IF NOT EXISTS] name '(' (column | table_constraint) (',' ...)* ')' option* */
static void parse_create_table(Parser *parser, DdlStatement *table) {
    table->kind = DDL_TABLE;
    table->if_needed = parser_accept(parser, "IF NOT EXISTS");
    table->name = parse_qualified_name(parser, "a name for the table", &table->qualifier);
    if (parser_sees_any(parser, "AS|LIKE|( LIKE|OF|PARTITION OF|USING")) {
        table->unmodelled = "a table that does not list its columns";
        skip_statement(parser);
        return;
    }
    parser_expect(parser, "(");
    do {
        if (parser_sees(parser, ")") && table->columns.count > 0)
            parser_fail_expecting(parser, "a column or a constraint");
        if (parser_sees(parser, "LIKE")) {
            table->unmodelled = "a copy of another table's columns";
            skip_element(parser);
        } else if (parser_sees(parser, "PERIOD FOR")) {
            table->unmodelled = "a period";
            skip_element(parser);
        } else if (!sees_table_constraint(parser) && !parser_sees(parser, ")")) {
            LIST_PUSH(parser->arena, &table->columns, parse_column_definition(parser, table));
        }
        while (sees_table_constraint(parser))
            parse_table_constraint(parser, table);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    parse_table_options(parser, table);
}

/* view: name [name_list] [WITH options] AS query [WITH ... CHECK OPTION | WITH NO DATA] */
static void parse_create_view(Parser *parser, DdlStatement *view) {
    view->kind = DDL_VIEW;
    view->if_needed = parser_accept(parser, "IF NOT EXISTS") || view->if_needed;
    view->name = parse_qualified_name(parser, "a name for the view", &view->qualifier);
    if (parser_sees(parser, "("))
        view->view_columns = parse_name_list(parser);
    if (parser_accept(parser, "WITH"))
        parser_skip(parser);
    parser_expect(parser, "AS");
    int start = parser_offset(parser);
    while (!at_statement_end(parser) &&
           !parser_sees_any(parser, "WITH CHECK|WITH LOCAL CHECK|WITH CASCADED|WITH NO DATA"))
        parser_skip(parser);
    view->body = parser_span_from(parser, start);
    skip_statement(parser);
}

/* index: [name] ON [ONLY] table key option* [WHERE expr] */
static void parse_create_index(Parser *parser, DdlStatement *statement, bool unique) {
    statement->kind = DDL_ALTER;
    parser_accept(parser, "CONCURRENTLY");
    parser_accept(parser, "IF NOT EXISTS");
    if (!parser_sees(parser, "ON"))
        statement->index = parse_qualified_name(parser, "a name for the index", &(Name){0});
    while (!at_statement_end(parser) && !parser_sees(parser, "ON"))
        parser_take(parser);
    parser_expect(parser, "ON");
    if (dialect_has(parser->dialect, ONLY_BEFORE_TABLE))
        parser_accept(parser, "ONLY");
    statement->name = parse_qualified_name(parser, "a table", &statement->qualifier);
    AstConstraint index = {.kind = unique ? CONSTRAINT_UNIQUE : CONSTRAINT_INDEX};
    parse_key(parser, &index);
    while (!at_statement_end(parser)) {
        if (parser_accept(parser, "NULLS NOT DISTINCT"))
            index.nulls_collide = true;
        else if (parser_accept(parser, "WHERE"))
            index.condition = skip_statement(parser);
        else
            parser_skip(parser);
    }
    add_constraint(parser, statement, index, statement->span.start);
}

/* type: name AS ENUM '(' strings ')'    domain: name [AS] type option* */
static bool parse_create_type(Parser *parser, DdlStatement *type, bool is_domain) {
    type->kind = DDL_TYPE;
    type->name = parse_qualified_name(parser, "a name for the type", &type->qualifier);
    parser_accept(parser, "AS");
    if (!is_domain && !parser_sees(parser, "ENUM"))
        return false;
    AstColumn value = {.name = {"value", type->name.span}, .type = parse_type(parser)};
    parse_column_options(parser, type, &value);
    LIST_PUSH(parser->arena, &type->columns, value);
    return true;
}

/* Only a trigger that fires on INSERT can change what a test database holds. */
static bool parse_create_trigger(Parser *parser, DdlStatement *trigger) {
    trigger->kind = DDL_TRIGGER;
    bool on_insert = false;
    while (!at_statement_end(parser) && !parser_sees(parser, "ON"))
        on_insert = token_is(parser_take(parser), "INSERT") || on_insert;
    parser_expect(parser, "ON");
    trigger->name = parse_qualified_name(parser, "a table", &trigger->qualifier);
    skip_routine(parser);
    return on_insert;
}

/* False if what is created has no bearing on data. */
static bool parse_create(Parser *parser, DdlStatement *statement) {
    enum { TABLE, VIEW, INDEX, TYPE, DOMAIN, TRIGGER };
    bool unique = false;
    int object = -1;
    while ((object = parser_choose(parser, "TABLE|VIEW|INDEX|TYPE|DOMAIN|TRIGGER")) < 0) {
        if (parser_sees_any(parser, "FUNCTION|PROCEDURE|SEQUENCE|SCHEMA|DATABASE|EXTENSION|RULE|"
                                    "AGGREGATE|POLICY|EVENT|ROLE|USER|COLLATION|OPERATOR|CAST|"
                                    "STATISTICS|PUBLICATION|SUBSCRIPTION|SERVER|TEXT SEARCH|"
                                    "TABLESPACE|LANGUAGE|FOREIGN DATA|FULLTEXT|SPATIAL")) {
            skip_routine(parser);
            return false;
        }
        if (parser_choose(parser, "ALGORITHM =|DEFINER =|@|SQL SECURITY") >= 0) {
            parser_take(parser);
        } else if (parser_accept(parser, "UNIQUE")) {
            unique = true;
        } else if (parser_choose(parser, "OR REPLACE|TEMP|TEMPORARY|GLOBAL|LOCAL|UNLOGGED|VIRTUAL|"
                                         "MATERIALIZED|FOREIGN|CONSTRAINT") < 0) {
            parser_fail_expecting(parser, "TABLE, VIEW or INDEX");
            return false;
        }
    }
    if (object == TYPE || object == DOMAIN)
        return parse_create_type(parser, statement, object == DOMAIN);
    if (object == TRIGGER)
        return parse_create_trigger(parser, statement);
    if (object == INDEX)
        parse_create_index(parser, statement, unique);
    else
        (object == TABLE ? parse_create_table : parse_create_view)(parser, statement);
    return true;
}

/* change: name (SET NOT NULL | DROP NOT NULL | SET DEFAULT expr | ADD GENERATED ... | ...) */
static void parse_column_change(Parser *parser, DdlStatement *alter) {
    AstColumnChange change = {CHANGE_OPTIONS, {.name = parse_any_name(parser, "a column name")}};
    if (parser_accept(parser, "SET NOT NULL"))
        change.kind = CHANGE_SET_NOT_NULL;
    else if (parser_accept(parser, "DROP NOT NULL"))
        change.kind = CHANGE_DROP_NOT_NULL;
    else if (parser_accept(parser, "DROP DEFAULT"))
        change.kind = CHANGE_DROP_DEFAULT;
    else if (parser_sees_any(parser, "SET DEFAULT|ADD GENERATED") && parser_take(parser))
        parse_column_options(parser, alter, &change.column);
    else if (parser_sees_any(parser, "TYPE|SET DATA TYPE"))
        alter->unmodelled = "changing a column's type";
    LIST_PUSH(parser->arena, &alter->changes, change);
}

static void parse_alter_action(Parser *parser, DdlStatement *alter) {
    if (parser_accept(parser, "ADD")) {
        if (sees_table_constraint(parser)) {
            parse_table_constraint(parser, alter);
        } else {
            parser_accept(parser, "COLUMN");
            parser_accept(parser, "IF NOT EXISTS");
            LIST_PUSH(parser->arena, &alter->columns, parse_column_definition(parser, alter));
        }
    } else if (parser_choose(parser, "ALTER COLUMN|ALTER") >= 0) {
        parse_column_change(parser, alter);
    } else if (parser_choose(parser, "MODIFY COLUMN|MODIFY") >= 0) {
        AstColumnChange change = {CHANGE_REDEFINE, parse_column_definition(parser, alter)};
        LIST_PUSH(parser->arena, &alter->changes, change);
    } else if (parser_accept(parser, "ATTACH PARTITION")) {
        alter->relative = parse_qualified_name(parser, "a table", &(Name){0});
    } else if (parser_sees_any(parser, "DROP|RENAME|CHANGE|INHERIT|CONVERT")) {
        alter->unmodelled =
            arena_printf(parser->arena, "ALTER TABLE with %s", parser_take(parser)->text);
    }
    skip_element(parser);
}

/* alter: ALTER TABLE [IF EXISTS] [ONLY] name action (',' action)* */
static bool parse_alter(Parser *parser, DdlStatement *alter) {
    alter->kind = DDL_ALTER;
    alter->if_needed = parser_accept(parser, "IF EXISTS");
    parser_accept(parser, "ONLY");
    alter->name = parse_qualified_name(parser, "a table", &alter->qualifier);
    do
        parse_alter_action(parser, alter);
    while (parser_accept(parser, ","));
    return alter->columns.count || alter->constraints.count || alter->changes.count ||
           alter->unmodelled || alter->relative.text;
}

/* False if the statement has no bearing on data. */
static bool parse_ddl_statement(Parser *parser, DdlStatement *statement) {
    if (parser_accept(parser, "CREATE"))
        return parse_create(parser, statement);
    if (parser_accept(parser, "ALTER TABLE"))
        return parse_alter(parser, statement);
    if (parser_sees(parser, "COPY")) {
        parser_fail(parser, ERROR_INPUT, parser_peek(parser, 0)->span, "COPY cannot be read here");
        return error_hint(parser->error, "run pg_dump with --schema-only, or with --inserts");
    }
    if (!parser_sees_any(parser, "SET|SELECT|COMMENT|GRANT|REVOKE|ALTER|DROP|INSERT|REPLACE|UPDATE|"
                                 "DELETE|PRAGMA|BEGIN|COMMIT|END|START|USE|LOCK|UNLOCK|ANALYZE|"
                                 "VACUUM|TRUNCATE|REFRESH|SECURITY|RESET|DO|FLUSH"))
        parser_fail_expecting(parser, "a statement such as CREATE TABLE");
    return false;
}

/* False if no CREATE INDEX made it. */
static bool forget_index(DdlScript *script, Name index) {
    for (int i = script->count - 1; i >= 0; i--) {
        const char *name = script->items[i].index.text;
        if (name && g_ascii_strcasecmp(name, index.text) == 0) {
            for (script->count--; i < script->count; i++)
                script->items[i] = script->items[i + 1];
            return true;
        }
    }
    return false;
}

/* drop: DROP (TABLE | VIEW | INDEX) [IF EXISTS] name (',' name)* [ON table] */
static void parse_drop(Parser *parser, DdlScript *script) {
    int start = parser_offset(parser);
    bool is_index = parser_choose(parser, "DROP INDEX|DROP TABLE|DROP VIEW") == 0;
    parser_accept(parser, "CONCURRENTLY");
    parser_accept(parser, "IF EXISTS");
    do {
        DdlStatement drop = {DDL_DROP};
        drop.name = parse_qualified_name(parser, "a name", &drop.qualifier);
        if (is_index && (forget_index(script, drop.name) || !parser_accept(parser, "ON")))
            continue;
        if (is_index) {
            drop = (DdlStatement){DDL_ALTER, .unmodelled = "DROP INDEX"};
            drop.name = parse_qualified_name(parser, "a table", &drop.qualifier);
        }
        drop.span = parser_span_from(parser, start);
        LIST_PUSH(parser->arena, script, drop);
    } while (parser_accept(parser, ","));
}

/* With no semicolon before it, a statement would be lost in the ending of the one before. */
static void refuse_swallowed(Parser *parser) {
    Parser inside = *parser;
    inside.next = 0;
    if (parser_sees_any(&inside, "GRANT|REVOKE|CREATE SCHEMA"))
        return;
    bool inserts = parser_sees(&inside, "INSERT");
    for (parser_take(&inside); inside.next < parser->next; parser_take(&inside)) {
        if (parser_sees_any(&inside, "BEGIN|FUNCTION|PROCEDURE|TRIGGER|EVENT|RULE"))
            return;
        if (parser_sees_any(&inside, "CREATE TABLE|CREATE VIEW|CREATE INDEX|CREATE UNIQUE|"
                                     "ALTER TABLE") ||
            (!inserts && parser_sees(&inside, "INSERT INTO"))) {
            parser->next = inside.next;
            parser_fail_expecting(parser, "`;`");
            return;
        }
    }
}

static void parse_script_statement(Parser *parser, DdlScript *script) {
    DdlStatement statement = {.span.start = parser_offset(parser)};
    bool matters = false;
    if (parser_sees_any(parser, "DROP TABLE|DROP VIEW|DROP INDEX"))
        parse_drop(parser, script);
    else if (!parser_sees(parser, ";"))
        matters = parse_ddl_statement(parser, &statement);
    skip_statement(parser);
    refuse_swallowed(parser);
    statement.span = parser_span_from(parser, statement.span.start);
    if (matters)
        LIST_PUSH(parser->arena, script, statement);
}

bool parse_ddl(Arena *arena, const Dialect *dialect, const Source *source, DdlScript *script,
               Error *error) {
    g_autoptr(Arena) scratch = arena_new();
    Lexer lexer = lexer_start(arena, dialect, source, source_span(source), error);
    Parser parser = {arena, dialect, source, error, .lexer = &lexer, .scratch = scratch};
    while (next_statement(&parser))
        parse_script_statement(&parser, script);
    return error->kind == ERROR_NONE;
}
