/* CREATE statements. */
#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/parse_element.h"

bool parse_default(Parser *parser, DdlStatement *statement) {
    Parser ahead = *parser;
    parser_accept(&ahead, "DEFAULT");
    if (parse_text_rule(&ahead, &statement->text)) {
        *parser = ahead;
        return true;
    }
    if (parser_choose(parser, "ENGINE =|ENGINE") < 0)
        return false;
    statement->engine = parse_any_name(parser, N_("an engine"));
    /* The others keep no rows, or show those of other tables. */
    if (!keyword_in(statement->engine.text, "innodb myisam aria memory heap csv archive rocksdb"))
        statement->unmodelled =
            arena_printf(parser->arena, _("the engine %s"), statement->engine.text);
    return true;
}

void parse_database_options(Parser *parser, DdlStatement *statement) {
    while (!at_statement_end(parser))
        if (!parse_default(parser, statement))
            parser_skip(parser);
}

static void parse_table_options(Parser *parser, DdlStatement *table) {
    while (!at_statement_end(parser)) {
        if (parser_accept(parser, "INHERITS (")) {
            table->unmodelled = _("inheritance");
            do
                parse_other(parser, table);
            while (parser_accept(parser, ","));
        } else if (parser_sees(parser, "PARTITION BY")) {
            table->partitioning = parse_partitioning(parser);
        } else if (parser_sees_any(parser, "AS|SELECT|( SELECT|SERVER|"
                                           "ON COMMIT DELETE|ON COMMIT DROP")) {
            table->unmodelled = _("a table that is filled or emptied from elsewhere");
            skip_statement(parser);
        } else if (!parse_default(parser, table)) {
            parser_skip(parser);
        }
    }
}

/* elements: '(' (column | table_constraint) (',' ...)* ')' */
static void parse_elements(Parser *parser, DdlStatement *table) {
    int start = parser_offset(parser);
    parser_expect(parser, "(");
    do {
        if (parser_sees(parser, ")") && table->columns.count > 0)
            parser_fail_expecting(parser, N_("a column or a constraint"));
        if (parser_sees(parser, "LIKE")) {
            table->unmodelled = _("a copy of another table's columns");
            skip_element(parser);
        } else if (parser_sees(parser, "PERIOD FOR")) {
            table->unmodelled = _("a period");
            skip_element(parser);
        } else if (!sees_table_constraint(parser) && !parser_sees(parser, ")")) {
            LIST_PUSH(parser->arena, &table->columns, parse_column_definition(parser, table));
        }
        while (sees_table_constraint(parser))
            parse_table_constraint(parser, table);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    table->body = parser_span_from(parser, start);
    /* A new table has no old rows, so NOT VALID means nothing here. */
    LIST_FOREACH (constraint, table->constraints)
        if (constraint->enforcement == ENFORCED_ON_NEW_ROWS)
            constraint->enforcement = ENFORCED;
}

/* partition: PARTITION OF table ['(' rules of its own ')'] bound */
static void parse_partition(Parser *parser, DdlStatement *table) {
    parse_other(parser, table);
    int start = parser_offset(parser);
    if (parser_sees(parser, "(")) {
        parser_skip(parser);
        add_constraint(parser, table, (AstConstraint){CONSTRAINT_UNKNOWN}, start);
    }
    table->bound = parse_partition_bound(parser);
}

/* table: [IF NOT EXISTS] name (elements | partition) option* */
static void parse_table(Parser *parser, DdlStatement *table) {
    table->if_needed = parser_accept(parser, "IF NOT EXISTS");
    parse_subject(parser, table, N_("a name for the table"));
    if (parser_sees_any(parser, "AS|SELECT|LIKE|( LIKE|OF|USING")) {
        table->unmodelled = _("a table that does not list its columns");
        return;
    }
    if (parser_accept(parser, "PARTITION OF"))
        parse_partition(parser, table);
    else
        parse_elements(parser, table);
    parse_table_options(parser, table);
}

/* view: name [name_list] [options] AS query [WITH ... CHECK OPTION | WITH [NO] DATA] */
static void parse_view(Parser *parser, DdlStatement *view) {
    view->if_needed = parser_accept(parser, "IF NOT EXISTS");
    parse_subject(parser, view, N_("a name for the view"));
    if (parser_sees(parser, "("))
        view->view_columns = parse_name_list(parser);
    while (parser_choose(parser, "WITH|USING|TABLESPACE") >= 0)
        parser_skip(parser);
    parser_expect(parser, "AS");
    int start = parser_offset(parser);
    while (!at_statement_end(parser) &&
           !parser_sees_any(parser, "WITH CHECK|WITH LOCAL CHECK|WITH CASCADED|WITH NO DATA") &&
           !(parser_sees(parser, "WITH DATA") && parser_offset(parser) > start))
        parser_skip(parser);
    view->body = parser_span_from(parser, start);
}

static void parse_materialized_view(Parser *parser, DdlStatement *view) {
    view->materialized = true;
    parse_view(parser, view);
}

static void parse_recursive_view(Parser *parser, DdlStatement *view) {
    view->unmodelled = _("a recursive view");
    parse_view(parser, view);
}

/* index: [name] ON [ONLY] table key option* [WHERE expr] */
static void parse_index_of(Parser *parser, DdlStatement *statement, ConstraintKind kind) {
    parser_accept(parser, "CONCURRENTLY");
    statement->if_needed = parser_accept(parser, "IF NOT EXISTS");
    if (!parser_sees(parser, "ON"))
        statement->own_name = parse_qualified_name(parser, N_("a name for the index"), &(Name){0});
    while (!at_statement_end(parser) && !parser_sees(parser, "ON"))
        parser_take(parser);
    parser_expect(parser, "ON");
    statement->only =
        dialect_has(parser->dialect, ONLY_BEFORE_TABLE) && parser_accept(parser, "ONLY");
    parse_subject(parser, statement, N_("a table"));
    AstConstraint index = {kind, .name = statement->own_name};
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

static void parse_index(Parser *parser, DdlStatement *statement) {
    parse_index_of(parser, statement, CONSTRAINT_INDEX);
}

static void parse_unique_index(Parser *parser, DdlStatement *statement) {
    parse_index_of(parser, statement, CONSTRAINT_UNIQUE);
}

static void parse_value_column(Parser *parser, DdlStatement *type) {
    AstColumn value = {.name = {"value", type->name.span}};
    parse_column_type(parser, &value);
    parse_column_options(parser, type, &value);
    LIST_PUSH(parser->arena, &type->columns, value);
}

/* domain: name [AS] type option* */
static void parse_domain(Parser *parser, DdlStatement *domain) {
    parse_subject(parser, domain, N_("a name for the domain"));
    parser_accept(parser, "AS");
    parse_value_column(parser, domain);
}

/* type: name AS ENUM '(' strings ')'. A column of any other is opaque. */
static void parse_type_definition(Parser *parser, DdlStatement *type) {
    parse_subject(parser, type, N_("a name for the type"));
    if (parser_accept(parser, "AS") && parser_sees(parser, "ENUM"))
        parse_value_column(parser, type);
    else
        type->kind = DDL_SUPPORT;
}

static void note_event(DdlStatement *trigger, const Token *event) {
    trigger->fires_on_update |= token_is(event, "UPDATE");
    trigger->fires_on_delete |= token_is(event, "DELETE");
    if (token_is(event, "INSERT"))
        trigger->kind = DDL_TRIGGER;
    else if (trigger->kind != DDL_TRIGGER && (trigger->fires_on_update || trigger->fires_on_delete))
        trigger->kind = DDL_CHANGE_TRIGGER;
}

static void parse_trigger(Parser *parser, DdlStatement *trigger) {
    parser_accept(parser, "IF NOT EXISTS");
    trigger->own_name = parse_qualified_name(parser, N_("a name for the trigger"), &(Name){0});
    while (!at_statement_end(parser) && !parser_sees(parser, "ON"))
        note_event(trigger, parser_take(parser));
    parser_expect(parser, "ON");
    parse_subject(parser, trigger, N_("a table"));
    skip_routine(parser);
}

/* rule: name AS ON event TO table ... One on SELECT turns its table into a view. */
static void parse_rule(Parser *parser, DdlStatement *rule) {
    rule->own_name = parse_any_name(parser, N_("a name for the rule"));
    parser_expect(parser, "AS ON");
    const Token *event = parser_take(parser);
    parser_expect(parser, "TO");
    parse_subject(parser, rule, N_("a table"));
    note_event(rule, event);
    if (token_is(event, "SELECT")) {
        rule->kind = DDL_ALTER;
        rule->unmodelled = _("a rule on SELECT");
    }
}

static void parse_named(Parser *parser, DdlStatement *statement) {
    parser_accept(parser, "IF NOT EXISTS");
    do {
        statement->qualifier = statement->name;
        statement->name = parse_any_name(parser, N_("a name"));
    } while (parser_accept(parser, "."));
}

static void parse_routine(Parser *parser, DdlStatement *routine) {
    parse_named(parser, routine);
    skip_routine(parser);
}

/* PostgreSQL's collation is a setting whatever a script says: the script may run in any database.
 */
static void parse_database(Parser *parser, DdlStatement *database) {
    if (!dialect_has(parser->dialect, SCHEMAS_ARE_DATABASES))
        return;
    database->kind = DDL_DATABASE;
    database->if_needed = parser_sees(parser, "IF NOT EXISTS");
    parse_named(parser, database);
    parse_database_options(parser, database);
}

static void parse_schema(Parser *parser, DdlStatement *schema) {
    if (dialect_has(parser->dialect, SCHEMAS_ARE_DATABASES))
        parse_database(parser, schema);
    else if (statement_has(parser, "CREATE"))
        schema->kind = DDL_UNKNOWN_NAMED;
    else
        parse_named(parser, schema);
}

/* A job that runs on a schedule only changes rows, unless it says otherwise. */
static void parse_event(Parser *parser, DdlStatement *event) {
    if (statement_has(parser, "CREATE|ALTER|DROP|RENAME|EXECUTE"))
        parse_block(parser, event);
    else
        skip_routine(parser);
}

/* A new meaning for an operator that queries use, or a silent conversion, may bear on any. */
static void parse_operator(Parser *parser, DdlStatement *statement) {
    if (token_is(parser_peek(parser, 1), "."))
        parser->next += 2;
    if (parser_sees_any(parser, "= (|<> (|< (|<= (|> (|>= (|+ (|- (|* (|/ (|% (|~~ (") ||
        token_is(parser_peek(parser, 0), "||") || statement_has(parser, "AS IMPLICIT"))
        statement->kind = DDL_UNKNOWN_LASTING;
}

static const DdlForm OBJECTS[] = {
    {"TABLE", parse_table, DDL_TABLE},
    {"VIEW", parse_view, DDL_VIEW},
    {"MATERIALIZED VIEW", parse_materialized_view, DDL_VIEW},
    {"RECURSIVE VIEW", parse_recursive_view, DDL_VIEW},
    {"INDEX", parse_index, DDL_ALTER},
    {"UNIQUE INDEX", parse_unique_index, DDL_ALTER},
    {"TYPE", parse_type_definition, DDL_TYPE},
    {"DOMAIN", parse_domain, DDL_TYPE},
    {"TRIGGER|CONSTRAINT TRIGGER", parse_trigger},
    {"RULE", parse_rule},
    {"DATABASE", parse_database},

    /* Harmless, but a table may not be made without them */
    {"SCHEMA", parse_schema, DDL_SUPPORT},
    {"SEQUENCE|COLLATION|TEXT SEARCH CONFIGURATION", parse_named, DDL_SUPPORT},
    {"FUNCTION|PROCEDURE|AGGREGATE FUNCTION|AGGREGATE", parse_routine, DDL_ROUTINE},
    {"EXTENSION", parse_named, DDL_EXTENSION},

    /* Harmless, or harmless in most forms */
    {"EVENT TRIGGER", NULL, DDL_UNKNOWN_LASTING},
    {"EVENT", parse_event},
    {"OPERATOR|CAST", parse_operator},
    {"POLICY|ROLE|USER|GROUP|PUBLICATION|SUBSCRIPTION|SERVER|FOREIGN DATA|TABLESPACE"},
    {"FULLTEXT|SPATIAL|STATISTICS|TEXT SEARCH|LANGUAGE|PROCEDURAL LANGUAGE|ACCESS METHOD"},
};

void parse_create(Parser *parser, DdlStatement *statement) {
    while (!parse_form(parser, OBJECTS, G_N_ELEMENTS(OBJECTS), statement)) {
        if (parser_choose(parser, "ALGORITHM =|DEFINER =|@|SQL SECURITY") >= 0) {
            parser_take(parser);
            parser_accept(parser, "( )");
        } else if (parser_accept(parser, "OR REPLACE")) {
            statement->replaces = true;
        } else if (parser_accept(parser, "VIRTUAL")) {
            statement->is_virtual = true;
        } else if (parser_choose(parser, "TEMP|TEMPORARY|GLOBAL|LOCAL|UNLOGGED|FOREIGN") < 0) {
            parser_fail_expecting(parser, N_("TABLE, VIEW or INDEX"));
            return;
        }
    }
}
