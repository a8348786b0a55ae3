/* The elements of a table: columns, keys and other constraints. */
#include "sql/syntax/parse_element.h"

#include "base/language.h"

#include <stdlib.h>

bool at_statement_end(const Parser *parser) {
    return parser_peek(parser, 0)->kind == TOKEN_END || parser_sees(parser, ";");
}

bool at_element_end(const Parser *parser) {
    return at_statement_end(parser) || parser_sees_any(parser, ",|)");
}

bool statement_has(const Parser *parser, const char *phrases) {
    Parser ahead = *parser;
    while (!at_statement_end(&ahead) && !parser_sees_any(&ahead, phrases))
        parser_skip(&ahead);
    return !at_statement_end(&ahead);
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

void parse_subject(Parser *parser, DdlStatement *statement, const char *wanted) {
    statement->name = parse_qualified_name(parser, wanted, &statement->qualifier);
}

void parse_other(Parser *parser, DdlStatement *statement) {
    AstObject other = {0};
    other.name = parse_qualified_name(parser, N_("a name"), &other.qualifier);
    LIST_PUSH(parser->arena, &statement->others, other);
}

static Name parse_collation(Parser *parser) {
    parser_accept(parser, "=");
    return parser_sees(parser, "DEFAULT")
               ? parse_any_name(parser, N_("a collation"))
               : parse_qualified_name(parser, N_("a collation"), &(Name){0});
}

bool parse_text_rule(Parser *parser, AstTextRules *rules) {
    if (parser_accept(parser, "COLLATE"))
        rules->collation = parse_collation(parser);
    else if (parser_choose(parser, "CHARACTER SET|CHAR SET|CHARSET") >= 0)
        rules->charset = parse_collation(parser);
    else
        return false;
    return true;
}

/* The last column of a temporal foreign key. A column may be called `period` too. */
static bool accept_period(Parser *parser) {
    const Token *name = parser_peek(parser, 1);
    return dialect_has(parser->dialect, TEMPORAL_FOREIGN_KEYS) &&
           (name->kind == TOKEN_WORD || name->kind == TOKEN_QUOTED_NAME) &&
           !token_is(name, "ASC") && !token_is(name, "DESC") &&
           token_is(parser_peek(parser, 2), ")") && parser_accept(parser, "PERIOD");
}

/*
 * key_part: (name ['(' number ')'] | expr) [COLLATE name] [operator class] [ASC | DESC]
 *           [WITH operator | WITHOUT OVERLAPS]
 */
static AstKeyPart parse_key_part(Parser *parser, ConstraintKind kind) {
    AstKeyPart part = {.overlaps = kind == CONSTRAINT_FOREIGN_KEY && accept_period(parser)};
    int start = parser_offset(parser);
    const Token *second = parser_peek(parser, 1);
    bool has_prefix = dialect_has(parser->dialect, KEY_PREFIXES) && token_is(second, "(");
    bool is_column = !parser_sees_any(parser, "(|CASE|NOT|NULL") &&
                     parser_peek(parser, 0)->kind != TOKEN_NUMBER &&
                     (token_is(second, ",") || token_is(second, ")") ||
                      (second->kind == TOKEN_WORD && !word_is_reserved(second->text)) ||
                      token_is(second, "COLLATE"));
    if (is_column || has_prefix)
        part.column = parse_any_name(parser, N_("a column name"));
    else
        while (!at_element_end(parser) && !parser_sees_any(parser, "ASC|DESC|COLLATE|NULLS|WITH"))
            parser_skip(parser);
    part.expression = parser_span_from(parser, start);
    if (has_prefix)
        part.prefix = (int)MIN(strtol(parser_peek(parser, 1)->text, NULL, 10), G_MAXINT);
    while (!at_element_end(parser)) {
        if (parser_accept(parser, "COLLATE"))
            part.collation = parse_collation(parser);
        else if (parser_accept(parser, "DESC"))
            part.descending = true;
        else if (parser_choose(parser, "WITH|WITHOUT OVERLAPS") >= 0)
            part.overlaps = !parser_accept(parser, "=") || !at_element_end(parser);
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
        LIST_PUSH(parser->arena, &key->parts, parse_key_part(parser, key->kind));
    while (parser_accept(parser, ","));
    parser_expect(parser, ")");
}

Resolution parse_conflict_resolution(Parser *parser) {
    int form = parser_choose(parser, "IGNORE|REPLACE|ABORT|FAIL|ROLLBACK");
    if (form < 0)
        parser_fail_expecting(parser, N_("IGNORE, REPLACE, ABORT, FAIL or ROLLBACK"));
    return form == 0 ? RESOLVE_IGNORE : form == 1 ? RESOLVE_REPLACE : RESOLVE_FAIL;
}

/* action: NO ACTION | RESTRICT | CASCADE | SET (NULL | DEFAULT) [name_list] */
static ReferenceAction parse_action(Parser *parser, AstConstraint *key) {
    int action = parser_choose(parser, "NO ACTION|RESTRICT|CASCADE|SET NULL|SET DEFAULT");
    if (action >= ACTION_SET_NULL && parser_sees(parser, "("))
        key->reset = parse_name_list(parser);
    return (ReferenceAction)MAX(action, 0);
}

/* references: REFERENCES table [name_list] [MATCH kind] (ON (DELETE | UPDATE) action)* */
static void parse_references(Parser *parser, AstConstraint *key) {
    key->kind = CONSTRAINT_FOREIGN_KEY;
    parser_expect(parser, "REFERENCES");
    key->parent = parse_qualified_name(parser, N_("a table"), &key->parent_qualifier);
    if (parser_sees(parser, "(") && LIST_ANY(part, key->parts, part->overlaps))
        parser_skip(parser);
    else if (parser_sees(parser, "("))
        key->parent_columns = parse_name_list(parser);
    for (;;) {
        if (parser_accept(parser, "MATCH"))
            key->match_full = token_is(parser_take(parser), "FULL") &&
                              dialect_has(parser->dialect, ENFORCES_MATCH_FULL);
        else if (parser_accept(parser, "ON DELETE"))
            key->on_delete = parse_action(parser, key);
        else if (parser_accept(parser, "ON UPDATE"))
            key->on_update = parse_action(parser, key);
        else
            return;
    }
}

void add_constraint(Parser *parser, DdlStatement *statement, AstConstraint constraint, int start) {
    constraint.span = parser_span_from(parser, start);
    LIST_PUSH(parser->arena, &statement->constraints, constraint);
}

void add_change(Parser *parser, DdlStatement *statement, AstChange change) {
    LIST_PUSH(parser->arena, &statement->changes, change);
}

/* What may follow a constraint to say when it is checked. False if there is none here. */
static bool parse_constraint_mode(Parser *parser, AstConstraint *constraint) {
    if (parser_accept(parser, "NOT ENFORCED"))
        constraint->enforcement = NOT_ENFORCED;
    else if (parser_accept(parser, "NOT VALID"))
        constraint->enforcement = MAX(constraint->enforcement, ENFORCED_ON_NEW_ROWS);
    else if (parser_choose(parser, "DEFERRABLE|INITIALLY DEFERRED") >= 0)
        constraint->deferrable = true;
    else if (parser_accept(parser, "ON CONFLICT"))
        constraint->resolution = parse_conflict_resolution(parser);
    else
        return parser_choose(parser, "ENFORCED|NOT DEFERRABLE|INITIALLY IMMEDIATE|NO INHERIT") >= 0;
    return true;
}

static AstConstraint constraint_on(Parser *parser, ConstraintKind kind, Name column) {
    AstConstraint constraint = {kind};
    LIST_PUSH(parser->arena, &constraint.parts, (AstKeyPart){column, column.span});
    return constraint;
}

/* MariaDB dumps a JSON column as text with CHECK (json_valid(column)). */
static bool accept_json_check(Parser *parser, AstColumn *column) {
    if (!dialect_has(parser->dialect, JSON_IS_CHECKED_TEXT) ||
        !parser_sees(parser, "CHECK ( JSON_VALID (") ||
        g_ascii_strcasecmp(parser_peek(parser, 4)->text, column->name.text) != 0 ||
        parser_peek(parser, 1)->closer != parser->next + 6 ||
        strcmp(column->type.name, "longtext") != 0)
        return false;
    parser_take(parser);
    parser_skip(parser);
    column->type.name = "json";
    return true;
}

/* A constraint written beside its column. False if there is none here. */
static bool parse_column_constraint(Parser *parser, DdlStatement *statement, Name column,
                                    Name name) {
    int start = parser_offset(parser);
    AstConstraint constraint = constraint_on(parser, CONSTRAINT_PRIMARY_KEY, column);
    if (parser_choose(parser, "UNIQUE KEY|UNIQUE") >= 0) {
        constraint.kind = CONSTRAINT_UNIQUE;
        constraint.nulls_collide = parser_choose(parser, "NULLS NOT DISTINCT|NULLS DISTINCT") == 0;
    } else if (parser_accept(parser, "CHECK")) {
        constraint = (AstConstraint){CONSTRAINT_CHECK, .condition = take_bracketed(parser)};
    } else if (parser_sees(parser, "REFERENCES")) {
        parse_references(parser, &constraint);
    } else if (parser_choose(parser, "PRIMARY KEY|KEY") < 0) {
        return false;
    }
    int direction =
        constraint.kind == CONSTRAINT_PRIMARY_KEY ? parser_choose(parser, "ASC|DESC") : -1;
    if (direction > 0)
        constraint.parts.items[0].descending = true;
    constraint.name = name;
    constraint.is_inline = true;
    while (parse_constraint_mode(parser, &constraint))
        continue;
    add_constraint(parser, statement, constraint, start);
    return true;
}

/* Words that say nothing about which values are valid. False if there are none here. */
static bool skip_column_noise(Parser *parser) {
    if (parser_choose(parser, "COMMENT|INITIALLY|STORAGE|COMPRESSION|"
                              "COLUMN_FORMAT|USING INDEX TABLESPACE") >= 0) {
        parser_take(parser);
        return true;
    }
    if (parser_sees(parser, "(")) {
        parser_skip(parser);
        return true;
    }
    return parser_choose(parser, "NULL|ASC|DESC|STORED|VIRTUAL|PERSISTENT|NOT DEFERRABLE|"
                                 "DEFERRABLE|VISIBLE|NO INHERIT|AUTOINCREMENT|OPTIONS") >= 0;
}

static void skip_default(Parser *parser) {
    parser_skip(parser);
    while (!at_element_end(parser) &&
           !parser_sees_any(parser, "NOT|PRIMARY|KEY|UNIQUE|CHECK|REFERENCES|COLLATE|CONSTRAINT|"
                                    "GENERATED|AUTO_INCREMENT|COMMENT|INVISIBLE|SRID|FIRST|AFTER|"
                                    "NULL|ON UPDATE"))
        parser_skip(parser);
}

/* An option that sets a field of the column. False if there is none here. */
static bool parse_column_property(Parser *parser, AstColumn *column) {
    if (parser_accept(parser, "NOT NULL")) {
        column->not_null = true;
    } else if (parser_accept(parser, "DEFAULT")) {
        column->has_default = !parser_sees(parser, "NULL");
        int start = parser_offset(parser);
        skip_default(parser);
        column->default_value = parser_span_from(parser, start);
    } else if (parser_accept(parser, "ON UPDATE")) {
        int start = parser_offset(parser);
        parser_take(parser);
        if (parser_sees(parser, "("))
            parser_skip(parser);
        column->on_update = parser_span_from(parser, start);
    } else if (parser_accept(parser, "ON CONFLICT")) {
        column->on_null = parse_conflict_resolution(parser);
    } else if (parser_accept(parser, "GENERATED ALWAYS AS IDENTITY")) {
        column->identity_always = column->has_default = column->not_null = true;
    } else if (parser_accept(parser, "GENERATED BY DEFAULT AS IDENTITY")) {
        column->has_default = column->not_null = true;
    } else if (parser_accept(parser, "AUTO_INCREMENT")) {
        column->numbers_itself = column->has_default = column->not_null = true;
    } else if (parser_choose(parser, "GENERATED ALWAYS AS|AS") >= 0) {
        column->generated = take_bracketed(parser);
    } else if (parser_accept(parser, "BINARY")) {
        column->text.binary = true;
    } else if (parser_accept(parser, "INVISIBLE")) {
        column->invisible = true;
    } else if (parser_accept(parser, "SRID")) {
        column->srid = (unsigned)strtoul(parser_take(parser)->text, NULL, 10);
    } else {
        return parse_text_rule(parser, &column->text) || accept_json_check(parser, column);
    }
    return true;
}

void parse_column_options(Parser *parser, DdlStatement *statement, AstColumn *column) {
    while (!at_element_end(parser)) {
        Name name = {0};
        if (parser_accept(parser, "CONSTRAINT") && !parser_sees(parser, "CHECK"))
            name = parse_any_name(parser, N_("a name for the constraint"));
        if (parser_sees_any(parser, "FIRST|AFTER")) {
            statement->unmodelled = _("a change in the order of columns");
            skip_element(parser);
        } else if (!at_element_end(parser) && !parse_column_property(parser, column) &&
                   !parse_column_constraint(parser, statement, column->name, name) &&
                   !skip_column_noise(parser)) {
            parser_fail_expecting(parser, N_("a constraint, `,` or `)`"));
        }
    }
}

/* column_type: type [unit [TO unit]] [ARRAY ['[' number ']']] */
void parse_column_type(Parser *parser, AstColumn *column) {
    if (token_is(parser_peek(parser, 1), ".")) {
        Parser ahead = *parser;
        column->type_qualifier = parse_any_name(&ahead, N_("a type"));
    }
    AstType *type = &column->type;
    *type = parse_type(parser);
    if (parser_accept(parser, "ARRAY")) {
        type->name = arena_printf(parser->arena, "%s[]", type->name);
        if (parser_accept(parser, "[") && parser_take(parser))
            parser_expect(parser, "]");
    }
    type->span = parser_span_from(parser, type->span.start);
}

/* column: name [column_type] option* */
AstColumn parse_column_definition(Parser *parser, DdlStatement *statement) {
    AstColumn column = {.name = parse_any_name(parser, N_("a column name")), .type = {"", -1, -1}};
    if ((parser_sees_name(parser) && !parser_sees(parser, "GENERATED ALWAYS")) ||
        parser_sees(parser, "SET ("))
        parse_column_type(parser, &column);
    if (dialect_has(parser->dialect, SERIAL_IS_A_KEY) && strcmp(column.type.name, "serial") == 0) {
        column.numbers_itself = column.has_default = true;
        add_constraint(parser, statement, constraint_on(parser, CONSTRAINT_UNIQUE, column.name),
                       column.type.span.start);
    }
    parse_column_options(parser, statement, &column);
    return column;
}

bool sees_table_constraint(const Parser *parser) {
    if (dialect_has(parser->dialect, INDEXES_IN_CREATE_TABLE) &&
        parser_sees_any(parser, "KEY|INDEX|FULLTEXT|SPATIAL"))
        return true;
    return parser_sees_any(parser, "CONSTRAINT|PRIMARY KEY|UNIQUE|FOREIGN KEY|CHECK|"
                                   "EXCLUDE USING|EXCLUDE (|NOT NULL");
}

/* not_null: NOT NULL name. False if nothing is left of it to be a constraint. */
static bool parse_not_null(Parser *parser, DdlStatement *statement) {
    AstColumn column = {parse_any_name(parser, N_("a column name"))};
    parser_accept(parser, "NO INHERIT");
    if (parser_sees(parser, "NOT VALID"))
        return true;
    add_change(parser, statement, (AstChange){CHANGE_SET_NOT_NULL, column});
    return false;
}

/* False if what is here restricts no rows, or has become something else. */
static bool parse_constraint_body(Parser *parser, DdlStatement *statement,
                                  AstConstraint *constraint) {
    static const ConstraintKind KEYS[] = {CONSTRAINT_PRIMARY_KEY, CONSTRAINT_UNIQUE,
                                          CONSTRAINT_INDEX,       CONSTRAINT_INDEX,
                                          CONSTRAINT_FOREIGN_KEY, CONSTRAINT_EXCLUDE};
    if (parser_sees_any(parser, "PRIMARY KEY USING INDEX|UNIQUE USING INDEX")) {
        statement->unmodelled = _("a key made of an index");
        return false;
    }
    int key = parser_choose(parser, "PRIMARY KEY|UNIQUE|KEY|INDEX|FOREIGN KEY|EXCLUDE");
    if (key >= 0) {
        constraint->kind = KEYS[key];
        parse_key(parser, constraint);
        if (constraint->kind == CONSTRAINT_FOREIGN_KEY)
            parse_references(parser, constraint);
    } else if (parser_accept(parser, "CHECK")) {
        constraint->kind = CONSTRAINT_CHECK;
        constraint->condition = take_bracketed(parser);
    } else if (parser_accept(parser, "NOT NULL")) {
        return parse_not_null(parser, statement);
    } else {
        return parser_choose(parser, "FULLTEXT|SPATIAL") < 0 && parser_take(parser);
    }
    return true;
}

/* table_constraint: [CONSTRAINT name] (PRIMARY KEY key | UNIQUE key | CHECK '(' expr ')' | ...) */
void parse_table_constraint(Parser *parser, DdlStatement *statement) {
    int start = parser_offset(parser);
    AstConstraint constraint = {CONSTRAINT_UNKNOWN};
    if (parser_accept(parser, "CONSTRAINT") && !sees_table_constraint(parser))
        constraint.name = parse_any_name(parser, N_("a name for the constraint"));
    if (!parse_constraint_body(parser, statement, &constraint)) {
        skip_element(parser);
        return;
    }
    /* SQLite needs no comma between constraints. */
    while (!at_element_end(parser) && !sees_table_constraint(parser)) {
        if (parser_accept(parser, "WHERE"))
            constraint.condition = take_bracketed(parser);
        else if (!parse_constraint_mode(parser, &constraint))
            parser_skip(parser);
    }
    add_constraint(parser, statement, constraint, start);
}
