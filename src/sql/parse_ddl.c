/* Schemas, as people and the engines' dump programs write them. */
#include "sql/parser.h"

#include <stdlib.h>

static bool at_statement_end(const Parser *parser) {
    return parser_peek(parser, 0)->kind == TOKEN_END || parser_sees(parser, ";");
}

static bool at_element_end(const Parser *parser) {
    return at_statement_end(parser) || parser_sees_any(parser, ",|)");
}

static void skip_element(Parser *parser) {
    while (!at_element_end(parser))
        parser_skip(parser);
}

static Span skip_statement(Parser *parser) {
    int start = parser_offset(parser);
    while (!at_statement_end(parser))
        parser_skip(parser);
    return parser_span_from(parser, start);
}

/* A trigger or a routine may hold semicolons between BEGIN and END. */
static void skip_routine(Parser *parser) {
    int depth = 0;
    while (parser_peek(parser, 0)->kind != TOKEN_END && (depth > 0 || !parser_sees(parser, ";"))) {
        if (parser->dialect->id != MYSQL)
            depth += parser_sees_any(parser, "BEGIN|CASE") - parser_sees(parser, "END");
        parser_skip(parser);
    }
}

static Span take_bracketed(Parser *parser) {
    int start = parser_offset(parser);
    if (!parser_sees(parser, "("))
        parser_fail_expecting(parser, "`(`");
    parser_skip(parser);
    return parser_span_from(parser, start);
}

static Name parse_collation(Parser *parser) {
    Name qualifier = {0};
    parser_accept(parser, "=");
    return parser_sees(parser, "DEFAULT") ? parse_any_name(parser, "a collation")
                                          : parse_qualified_name(parser, "a collation", &qualifier);
}

/* key_part: (name ['(' number ')'] | expr) [COLLATE name] [operator class] [ASC | DESC] */
static AstKeyPart parse_key_part(Parser *parser) {
    AstKeyPart part = {0};
    int start = parser_offset(parser);
    const Token *second = parser_peek(parser, 1);
    bool has_prefix = parser->dialect->id == MYSQL && token_is(second, "(");
    bool is_column = !parser_sees_any(parser, "(|CASE|NOT|NULL") &&
                     parser_peek(parser, 0)->kind != TOKEN_NUMBER &&
                     (token_is(second, ",") || token_is(second, ")") ||
                      (second->kind == TOKEN_WORD && !word_is_reserved(second->text)) ||
                      token_is(second, "COLLATE"));
    if (is_column || has_prefix)
        part.column = parse_any_name(parser, "a column name");
    else
        while (!at_element_end(parser) && !parser_sees_any(parser, "ASC|DESC|COLLATE|NULLS"))
            parser_skip(parser);
    part.expression = parser_span_from(parser, start);
    if (has_prefix)
        part.prefix = (int)MIN(strtol(parser_peek(parser, 1)->text, NULL, 10), G_MAXINT);
    while (!at_element_end(parser)) {
        if (parser_accept(parser, "COLLATE"))
            part.collation = parse_collation(parser);
        else if (parser_accept(parser, "DESC"))
            part.descending = true;
        else
            parser_skip(parser);
    }
    return part;
}

/* key: [NULLS [NOT] DISTINCT] [name] [USING method] '(' key_part (',' key_part)* ')' */
static void parse_key(Parser *parser, AstConstraint *key) {
    while (!parser_sees(parser, "(") && !at_element_end(parser)) {
        if (parser_accept(parser, "NULLS NOT DISTINCT"))
            key->nulls_collide = true;
        else
            parser_take(parser);
    }
    parser_expect(parser, "(");
    do
        LIST_PUSH(parser->arena, &key->parts, parse_key_part(parser));
    while (parser_accept(parser, ","));
    parser_expect(parser, ")");
}

/* references: REFERENCES table [name_list] [MATCH kind] (ON (DELETE | UPDATE) action)* */
static void parse_references(Parser *parser, AstConstraint *key) {
    key->kind = CONSTRAINT_FOREIGN_KEY;
    parser_expect(parser, "REFERENCES");
    key->parent = parse_qualified_name(parser, "a table", &key->parent_qualifier);
    if (parser_sees(parser, "("))
        key->parent_columns = parse_name_list(parser);
    for (;;) {
        if (parser_accept(parser, "MATCH"))
            key->match_full =
                token_is(parser_take(parser), "FULL") && parser->dialect->id == POSTGRES;
        else if (parser_choose(parser, "ON DELETE|ON UPDATE") >= 0)
            parser_choose(parser, "SET NULL|SET DEFAULT|CASCADE|RESTRICT|NO ACTION");
        else
            return;
    }
}

static void add_constraint(Parser *parser, DdlStatement *statement, AstConstraint constraint,
                           int start) {
    constraint.span = parser_span_from(parser, start);
    LIST_PUSH(parser->arena, &statement->constraints, constraint);
}

/* A constraint written beside its column. False if there is none here. */
static bool parse_column_constraint(Parser *parser, DdlStatement *statement, Name column) {
    int start = parser_offset(parser);
    AstConstraint constraint = {0};
    LIST_PUSH(parser->arena, &constraint.parts, (AstKeyPart){column, column.span});
    if (parser_choose(parser, "PRIMARY KEY|KEY") >= 0) {
        constraint.kind = CONSTRAINT_PRIMARY_KEY;
    } else if (parser_choose(parser, "UNIQUE KEY|UNIQUE") >= 0) {
        constraint.kind = CONSTRAINT_UNIQUE;
        constraint.nulls_collide = parser_accept(parser, "NULLS NOT DISTINCT");
    } else if (parser_accept(parser, "CHECK")) {
        constraint = (AstConstraint){CONSTRAINT_CHECK, .condition = take_bracketed(parser)};
    } else if (parser_sees(parser, "REFERENCES")) {
        parse_references(parser, &constraint);
    } else {
        return false;
    }
    add_constraint(parser, statement, constraint, start);
    return true;
}

/* Words that say nothing about which values are valid. False if there are none here. */
static bool skip_column_noise(Parser *parser) {
    if (parser_choose(parser, "CONSTRAINT|COMMENT|CHARACTER SET|CHARSET|ON CONFLICT|ON UPDATE|"
                              "INITIALLY|STORAGE|COMPRESSION|COLUMN_FORMAT|SRID") >= 0) {
        parser_take(parser);
        return true;
    }
    if (parser_sees(parser, "(")) {
        parser_skip(parser);
        return true;
    }
    return parser_choose(parser,
                         "NULL|ASC|DESC|STORED|VIRTUAL|PERSISTENT|NOT DEFERRABLE|DEFERRABLE|"
                         "VISIBLE|INVISIBLE|NO INHERIT|NOT VALID|ENFORCED|FIRST") >= 0;
}

static void skip_default(Parser *parser) {
    parser_skip(parser);
    while (!at_element_end(parser) &&
           !parser_sees_any(parser, "NOT|PRIMARY|UNIQUE|CHECK|REFERENCES|COLLATE|CONSTRAINT|"
                                    "GENERATED|AUTO_INCREMENT|COMMENT"))
        parser_skip(parser);
}

static void parse_column_options(Parser *parser, DdlStatement *statement, AstColumn *column) {
    while (!at_element_end(parser)) {
        if (parser_accept(parser, "NOT NULL")) {
            column->not_null = true;
        } else if (parser_accept(parser, "DEFAULT")) {
            column->has_default = !parser_sees(parser, "NULL");
            skip_default(parser);
        } else if (parser_accept(parser, "COLLATE")) {
            column->collation = parse_collation(parser);
        } else if (parser_accept(parser, "GENERATED ALWAYS AS IDENTITY")) {
            column->identity_always = column->has_default = column->not_null = true;
        } else if (parser_accept(parser, "GENERATED BY DEFAULT AS IDENTITY")) {
            column->has_default = column->not_null = true;
        } else if (parser_accept(parser, "AUTO_INCREMENT")) {
            column->numbers_itself = column->has_default = column->not_null = true;
        } else if (parser_choose(parser, "GENERATED ALWAYS AS|AS") >= 0) {
            column->generated = take_bracketed(parser);
        } else if (!parser_accept(parser, "AUTOINCREMENT") &&
                   !parse_column_constraint(parser, statement, column->name) &&
                   !skip_column_noise(parser)) {
            parser_fail_expecting(parser, "a constraint, `,` or `)`");
        }
    }
}

/* column: name [type] option* */
static AstColumn parse_column(Parser *parser, DdlStatement *statement) {
    AstColumn column = {.name = parse_any_name(parser, "a column name")};
    if ((parser_sees_name(parser) && !parser_sees(parser, "GENERATED ALWAYS")) ||
        parser_sees(parser, "SET ("))
        column.type = parse_type(parser);
    else
        column.type = (AstType){"", -1, -1};
    parse_column_options(parser, statement, &column);
    return column;
}

static bool sees_table_constraint(const Parser *parser) {
    if (parser->dialect->id == MYSQL && parser_sees_any(parser, "KEY|INDEX|FULLTEXT|SPATIAL"))
        return true;
    return parser_sees_any(parser, "CONSTRAINT|PRIMARY KEY|UNIQUE|FOREIGN KEY|CHECK|"
                                   "EXCLUDE USING|EXCLUDE (");
}

/* table_constraint: [CONSTRAINT name] (PRIMARY KEY key | UNIQUE key | CHECK '(' expr ')' | ...) */
static void parse_table_constraint(Parser *parser, DdlStatement *statement) {
    int start = parser_offset(parser);
    if (parser_accept(parser, "CONSTRAINT") && !sees_table_constraint(parser))
        parser_take(parser);
    AstConstraint constraint = {.kind = CONSTRAINT_UNKNOWN};
    int key = parser_choose(parser, "PRIMARY KEY|UNIQUE|KEY|INDEX");
    if (key >= 0) {
        constraint.kind = (ConstraintKind)MIN(key, CONSTRAINT_INDEX);
        parse_key(parser, &constraint);
    } else if (parser_accept(parser, "FOREIGN KEY")) {
        parse_key(parser, &constraint);
        parse_references(parser, &constraint);
    } else if (parser_accept(parser, "CHECK")) {
        constraint = (AstConstraint){CONSTRAINT_CHECK, .condition = take_bracketed(parser)};
    } else if (parser_sees_any(parser, "FULLTEXT|SPATIAL")) {
        skip_element(parser);
        return;
    } else {
        parser_take(parser);
    }
    bool enforced = true;
    /* SQLite needs no comma between constraints. */
    while (!at_element_end(parser) && !sees_table_constraint(parser)) {
        enforced = enforced && !parser_sees(parser, "NOT ENFORCED");
        parser_skip(parser);
    }
    if (enforced)
        add_constraint(parser, statement, constraint, start);
}

static void parse_table_options(Parser *parser, DdlStatement *table) {
    while (!at_statement_end(parser)) {
        if (parser_sees(parser, "CREATE"))
            parser_fail_expecting(parser, "`;`");
        else if (parser_sees(parser, "INHERITS"))
            table->unmodelled = "a table that inherits";
        if (parser_accept(parser, "COLLATE"))
            table->collation = parse_collation(parser);
        else
            parser_skip(parser);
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
        if (!sees_table_constraint(parser) && !parser_sees(parser, ")"))
            LIST_PUSH(parser->arena, &table->columns, parse_column(parser, table));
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
    while (!at_statement_end(parser) && !parser_sees(parser, "ON"))
        parser_take(parser);
    parser_expect(parser, "ON");
    if (parser->dialect->id == POSTGRES)
        parser_accept(parser, "ONLY");
    statement->name = parse_qualified_name(parser, "a table", &statement->qualifier);
    AstConstraint index = {.kind = unique ? CONSTRAINT_UNIQUE : CONSTRAINT_INDEX};
    parse_key(parser, &index);
    while (!at_statement_end(parser)) {
        if (parser_sees(parser, "CREATE"))
            parser_fail_expecting(parser, "`;`");
        else if (parser_accept(parser, "NULLS NOT DISTINCT"))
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
            LIST_PUSH(parser->arena, &alter->columns, parse_column(parser, alter));
        }
    } else if (parser_choose(parser, "ALTER COLUMN|ALTER") >= 0) {
        parse_column_change(parser, alter);
    } else if (parser_choose(parser, "MODIFY COLUMN|MODIFY") >= 0) {
        AstColumnChange change = {CHANGE_REDEFINE, parse_column(parser, alter)};
        LIST_PUSH(parser->arena, &alter->changes, change);
    } else if (parser_sees_any(parser, "DROP|RENAME|CHANGE|INHERIT|ATTACH|CONVERT")) {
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
           alter->unmodelled;
}

/* False if the statement has no bearing on data. */
static bool parse_ddl_statement(Parser *parser, DdlStatement *statement) {
    if (parser_accept(parser, "CREATE"))
        return parse_create(parser, statement);
    if (parser_accept(parser, "ALTER TABLE"))
        return parse_alter(parser, statement);
    if (parser_choose(parser, "DROP TABLE|DROP VIEW") >= 0) {
        statement->kind = DDL_DROP;
        parser_accept(parser, "IF EXISTS");
        statement->name = parse_qualified_name(parser, "a table", &statement->qualifier);
        return true;
    }
    if (!parser_sees_any(parser, "SET|SELECT|COMMENT|GRANT|REVOKE|ALTER|DROP|INSERT|REPLACE|UPDATE|"
                                 "DELETE|PRAGMA|BEGIN|COMMIT|END|START|USE|LOCK|UNLOCK|ANALYZE|"
                                 "VACUUM|TRUNCATE|REFRESH|SECURITY|RESET|DO|FLUSH"))
        parser_fail_expecting(parser, "a statement such as CREATE TABLE");
    return false;
}

bool parse_ddl(Arena *arena, const Dialect *dialect, const Source *source, DdlScript *script,
               Error *error) {
    Parser parser = parser_start(arena, dialect, source, source_span(source), error);
    while (parser_peek(&parser, 0)->kind != TOKEN_END) {
        if (parser_accept(&parser, ";"))
            continue;
        DdlStatement statement = {.span.start = parser_offset(&parser)};
        bool matters = parse_ddl_statement(&parser, &statement);
        skip_statement(&parser);
        statement.span = parser_span_from(&parser, statement.span.start);
        if (matters)
            LIST_PUSH(arena, script, statement);
    }
    return error->kind == ERROR_NONE;
}
