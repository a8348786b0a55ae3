/* The elements of a table: columns, keys and other constraints. */
#include "sql/syntax/parse_element.h"

#include <stdlib.h>

bool at_statement_end(const Parser *parser) {
    return parser_peek(parser, 0)->kind == TOKEN_END || parser_sees(parser, ";");
}

static bool at_element_end(const Parser *parser) {
    return at_statement_end(parser) || parser_sees_any(parser, ",|)");
}

void skip_element(Parser *parser) {
    while (!at_element_end(parser))
        parser_skip(parser);
}

Span skip_statement(Parser *parser) {
    int start = parser_offset(parser);
    while (!at_statement_end(parser))
        parser_skip(parser);
    return parser_span_from(parser, start);
}

Span take_bracketed(Parser *parser) {
    int start = parser_offset(parser);
    if (!parser_sees(parser, "("))
        parser_fail_expecting(parser, "`(`");
    parser_skip(parser);
    return parser_span_from(parser, start);
}

Name parse_collation(Parser *parser) {
    parser_accept(parser, "=");
    return parser_sees(parser, "DEFAULT") ? parse_any_name(parser, "a collation")
                                          : parse_qualified_name(parser, "a collation", &(Name){0});
}

/* key_part: (name ['(' number ')'] | expr) [COLLATE name] [operator class] [ASC | DESC] */
static AstKeyPart parse_key_part(Parser *parser) {
    AstKeyPart part = {0};
    int start = parser_offset(parser);
    const Token *second = parser_peek(parser, 1);
    bool has_prefix = dialect_has(parser->dialect, KEY_PREFIXES) && token_is(second, "(");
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
void parse_key(Parser *parser, AstConstraint *key) {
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
            key->match_full = token_is(parser_take(parser), "FULL") &&
                              dialect_has(parser->dialect, ENFORCES_MATCH_FULL);
        else if (parser_choose(parser, "ON DELETE|ON UPDATE") >= 0)
            parser_choose(parser, "SET NULL|SET DEFAULT|CASCADE|RESTRICT|NO ACTION");
        else
            return;
    }
}

void add_constraint(Parser *parser, DdlStatement *statement, AstConstraint constraint, int start) {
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

void parse_column_options(Parser *parser, DdlStatement *statement, AstColumn *column) {
    while (!at_element_end(parser)) {
        if (parser_accept(parser, "NOT NULL")) {
            column->not_null = true;
        } else if (parser_accept(parser, "DEFAULT")) {
            column->has_default = !parser_sees(parser, "NULL");
            int start = parser_offset(parser);
            skip_default(parser);
            column->default_value = parser_span_from(parser, start);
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
AstColumn parse_column_definition(Parser *parser, DdlStatement *statement) {
    AstColumn column = {.name = parse_any_name(parser, "a column name")};
    if ((parser_sees_name(parser) && !parser_sees(parser, "GENERATED ALWAYS")) ||
        parser_sees(parser, "SET ("))
        column.type = parse_type(parser);
    else
        column.type = (AstType){"", -1, -1};
    parse_column_options(parser, statement, &column);
    return column;
}

bool sees_table_constraint(const Parser *parser) {
    if (dialect_has(parser->dialect, INDEXES_IN_CREATE_TABLE) &&
        parser_sees_any(parser, "KEY|INDEX|FULLTEXT|SPATIAL"))
        return true;
    return parser_sees_any(parser, "CONSTRAINT|PRIMARY KEY|UNIQUE|FOREIGN KEY|CHECK|"
                                   "EXCLUDE USING|EXCLUDE (");
}

/* table_constraint: [CONSTRAINT name] (PRIMARY KEY key | UNIQUE key | CHECK '(' expr ')' | ...) */
void parse_table_constraint(Parser *parser, DdlStatement *statement) {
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
