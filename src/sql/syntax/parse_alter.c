/* ALTER statements. An action that no table here lists leaves its object unmodelled. */
#include "base/language.h"
#include "base/source.h"
#include "base/words.h"
#include "sql/syntax/parse_element.h"

enum { QUOTED_LENGTH = 40 };

/* An action that takes no more than its words, or a name after them. */
typedef struct {
    const char *words;
    ChangeKind kind;
} SimpleChange;

static void parse_unknown_action(Parser *parser, DdlStatement *alter, int start) {
    skip_element(parser);
    alter->unmodelled = arena_printf(parser->arena, "`ALTER ... %s`",
                                     source_quote(parser->arena, parser->source,
                                                  parser_span_from(parser, start), QUOTED_LENGTH));
}

/* What columns and domains have in common. False if there is none of it here. */
static bool parse_value_change(Parser *parser, DdlStatement *alter, AstColumn column) {
    static const SimpleChange CHANGES[] = {
        {"SET NOT NULL", CHANGE_SET_NOT_NULL},   {"DROP NOT NULL", CHANGE_DROP_NOT_NULL},
        {"DROP DEFAULT", CHANGE_DROP_DEFAULT},   {"SET DEFAULT NULL", CHANGE_DROP_DEFAULT},
        {"SET INVISIBLE", CHANGE_SET_INVISIBLE}, {"SET VISIBLE", CHANGE_SET_VISIBLE},
    };
    const SimpleChange *simple = TABLE_FIND(each, CHANGES, parser_accept(parser, each->words));
    if (!simple && !parser_sees_any(parser, "SET DEFAULT|ADD GENERATED"))
        return false;
    if (!simple) {
        parser_take(parser);
        parse_column_options(parser, alter, &column);
    }
    add_change(parser, alter, (AstChange){simple ? simple->kind : CHANGE_OPTIONS, column});
    return true;
}

static void parse_constraint_change(Parser *parser, DdlStatement *alter, ChangeKind kind) {
    parser_accept(parser, "IF EXISTS");
    add_change(parser, alter,
               (AstChange){kind, .name = parse_any_name(parser, N_("a constraint"))});
}

/* Tables */

static void parse_add(Parser *parser, DdlStatement *alter) {
    if (sees_table_constraint(parser)) {
        parse_table_constraint(parser, alter);
    } else if (parser_sees_any(parser, "(|COLUMN (|PARTITION (|PARTITION PARTITIONS|PERIOD FOR|"
                                       "SYSTEM VERSIONING")) {
        parse_unknown_action(parser, alter, parser_peek(parser, -1)->span.start);
    } else {
        parser_accept(parser, "COLUMN");
        alter->if_needed |= parser_accept(parser, "IF NOT EXISTS");
        LIST_PUSH(parser->arena, &alter->columns, parse_column_definition(parser, alter));
    }
}

static void parse_alter_column(Parser *parser, DdlStatement *alter) {
    int start = parser_offset(parser);
    AstColumn column = {parse_any_name(parser, N_("a column name"))};
    if (!parse_value_change(parser, alter, column) &&
        !parser_sees_any(parser,
                         "SET STATISTICS|SET STORAGE|SET COMPRESSION|SET (|RESET (|RESTART"))
        parse_unknown_action(parser, alter, start);
}

static void parse_modify(Parser *parser, DdlStatement *alter) {
    add_change(parser, alter, (AstChange){CHANGE_REDEFINE, parse_column_definition(parser, alter)});
}

static void parse_validate(Parser *parser, DdlStatement *alter) {
    parse_constraint_change(parser, alter, CHANGE_VALIDATE);
}

static void parse_attach(Parser *parser, DdlStatement *alter) {
    parse_other(parser, alter);
    alter->bound = parse_partition_bound(parser);
}

static void parse_inherit(Parser *parser, DdlStatement *alter) {
    alter->unmodelled = _("inheritance");
    parse_other(parser, alter);
}

static const DdlForm TABLE_ACTIONS[] = {
    {"ADD", parse_add, DDL_ALTER},
    {"ALTER COLUMN|ALTER", parse_alter_column, DDL_ALTER},
    {"MODIFY COLUMN|MODIFY", parse_modify, DDL_ALTER},
    {"VALIDATE CONSTRAINT", parse_validate, DDL_ALTER},
    {"ATTACH PARTITION", parse_attach, DDL_ALTER},
    {"INHERIT", parse_inherit, DDL_ALTER},

    /* Harmless. A trigger or a rule that is switched off is still taken to fire. */
    {"OWNER TO|COMMENT|CLUSTER ON|SET WITHOUT|REPLICA IDENTITY|FORCE|NO FORCE"},
    {"RESET|SET TABLESPACE|SET LOGGED|SET UNLOGGED|SET ACCESS METHOD"},
    {"AUTO_INCREMENT|ROW_FORMAT|ALGORITHM|LOCK|ENABLE|DISABLE"},
};

static void parse_table_action(Parser *parser, DdlStatement *alter) {
    static const SimpleChange SWITCHES[] = {
        {"DISABLE TRIGGER ALL", CHANGE_DISABLE_TRIGGERS},
        {"ENABLE TRIGGER ALL", CHANGE_ENABLE_TRIGGERS},
        {"DISABLE ROW LEVEL SECURITY", CHANGE_DISABLE_ROW_SECURITY},
        {"ENABLE ROW LEVEL SECURITY", CHANGE_ENABLE_ROW_SECURITY},
    };
    const SimpleChange *simple = TABLE_FIND(each, SWITCHES, parser_accept(parser, each->words));
    if (simple) {
        add_change(parser, alter, (AstChange){simple->kind});
    } else if (!parser_sees(parser, "SET (") && !parse_default(parser, alter) &&
               !parse_form(parser, TABLE_ACTIONS, G_N_ELEMENTS(TABLE_ACTIONS), alter)) {
        alter->renames |= parser_sees_any(parser, "RENAME|SET SCHEMA");
        parse_unknown_action(parser, alter, parser_offset(parser));
    }
    /* MySQL's options need no commas between them. */
    while (!at_element_end(parser)) {
        if (parser_sees(parser, "PARTITION BY"))
            parse_unknown_action(parser, alter, parser_offset(parser));
        else if (!parse_default(parser, alter))
            parser_skip(parser);
    }
}

/* table: [IF EXISTS] [ONLY] name action (',' action)* */
static void parse_table(Parser *parser, DdlStatement *alter) {
    alter->if_needed = parser_accept(parser, "IF EXISTS");
    alter->only = parser_accept(parser, "ONLY") && dialect_has(parser->dialect, ONLY_BEFORE_TABLE);
    parse_subject(parser, alter, N_("a table"));
    do
        parse_table_action(parser, alter);
    while (parser_accept(parser, ","));
    bool matters = alter->columns.count || alter->constraints.count || alter->changes.count ||
                   alter->others.count || alter->unmodelled || alter->engine.text ||
                   alter->text.collation.text || alter->text.charset.text;
    alter->kind = matters ? DDL_ALTER : DDL_HARMLESS;
}

/* Types */

/* add_label: [IF NOT EXISTS] string [(BEFORE | AFTER) string] */
static void parse_add_label(Parser *parser, DdlStatement *alter) {
    alter->if_needed = parser_accept(parser, "IF NOT EXISTS");
    AstChange change = {CHANGE_ADD_AFTER, .name = parse_any_name(parser, N_("a label"))};
    if (parser_sees(parser, "BEFORE"))
        change.kind = CHANGE_ADD_BEFORE;
    if (parser_choose(parser, "BEFORE|AFTER") >= 0)
        change.other = parse_any_name(parser, N_("a label"));
    add_change(parser, alter, change);
}

static void parse_rename_label(Parser *parser, DdlStatement *alter) {
    AstChange change = {CHANGE_RENAME_TO, .name = parse_any_name(parser, N_("a label"))};
    parser_expect(parser, "TO");
    change.other = parse_any_name(parser, N_("a label"));
    add_change(parser, alter, change);
}

static void parse_add_rule(Parser *parser, DdlStatement *alter) {
    if (statement_has(parser, "NOT NULL"))
        add_change(parser, alter, (AstChange){CHANGE_SET_NOT_NULL});
    else
        parse_table_constraint(parser, alter);
}

static void parse_drop_rule(Parser *parser, DdlStatement *alter) {
    parse_constraint_change(parser, alter, CHANGE_DROP_CONSTRAINT);
}

static void parse_type_change(Parser *parser, DdlStatement *alter) {
    static const DdlForm ACTIONS[] = {
        {"ADD VALUE", parse_add_label, DDL_ALTER_TYPE},
        {"RENAME VALUE", parse_rename_label, DDL_ALTER_TYPE},
        {"OWNER TO|ADD ATTRIBUTE"}, /* harmless: a composite type is opaque */
        {"ADD", parse_add_rule, DDL_ALTER_TYPE},
        {"DROP CONSTRAINT", parse_drop_rule, DDL_ALTER_TYPE},
        {"VALIDATE CONSTRAINT", parse_validate, DDL_ALTER_TYPE},
    };
    parse_subject(parser, alter, N_("a type"));
    if (!parse_value_change(parser, alter, (AstColumn){0}) &&
        !parse_form(parser, ACTIONS, G_N_ELEMENTS(ACTIONS), alter))
        alter->kind = DDL_UNKNOWN_NAMED;
}

/* Other objects */

static void parse_index(Parser *parser, DdlStatement *alter) {
    parser_accept(parser, "IF EXISTS");
    parse_subject(parser, alter, N_("an index"));
    if (parser_sees(parser, "ATTACH PARTITION"))
        alter->kind = DDL_ATTACH_INDEX;
    else if (!parser_sees_any(parser, "OWNER TO|SET|RESET|ALTER"))
        alter->kind = DDL_UNKNOWN_NAMED;
}

/* Such a setting holds for every later session. One with a dot is an application's own. */
static void parse_settings(Parser *parser, DdlStatement *alter) {
    while (!at_statement_end(parser) && !parser_sees(parser, "SET"))
        parser_skip(parser);
    if (!parser_accept(parser, "SET"))
        return;
    const char *name = parser_take(parser)->text;
    if (!strchr(name, '.') && !parser_sees(parser, ".") && !g_str_has_suffix(name, "_timeout") &&
        !keyword_in(name, "time timezone search_path tablespace role work_mem client_encoding "
                          "client_min_messages default_transaction_isolation log_statement jit"))
        alter->kind = DDL_UNKNOWN_LASTING;
}

static void parse_database(Parser *parser, DdlStatement *alter) {
    if (!dialect_has(parser->dialect, SCHEMAS_ARE_DATABASES)) {
        parser_take(parser);
        if (parser_choose(parser, "SET SEARCH_PATH =|SET SEARCH_PATH TO") < 0) {
            parse_settings(parser, alter);
            return;
        }
        parse_search_path(parser, alter, false);
        alter->kind = DDL_SESSION_PATH;
        return;
    }
    alter->kind = DDL_DATABASE;
    if (!parser_sees_any(parser, "DEFAULT|COLLATE|CHARACTER SET|CHARSET"))
        alter->name = parse_any_name(parser, N_("a database"));
    parse_database_options(parser, alter);
}

static void parse_schema(Parser *parser, DdlStatement *alter) {
    if (dialect_has(parser->dialect, SCHEMAS_ARE_DATABASES))
        parse_database(parser, alter);
    else if (!statement_has(parser, "OWNER TO"))
        alter->kind = DDL_UNKNOWN_EARLIER;
}

static const DdlForm OBJECTS[] = {
    {"TABLE|IGNORE TABLE|ONLINE TABLE|FOREIGN TABLE|VIEW|MATERIALIZED VIEW", parse_table},
    {"TYPE|DOMAIN", parse_type_change, DDL_ALTER_TYPE},
    {"INDEX", parse_index},
    {"DATABASE", parse_database},
    {"SCHEMA", parse_schema},

    /* Harmless, or harmless in most forms */
    {"ROLE|USER|SYSTEM", parse_settings},
    {"SEQUENCE|FUNCTION|PROCEDURE|ROUTINE|AGGREGATE|OPERATOR|EXTENSION|TEXT SEARCH|STATISTICS"},
    {"DEFAULT PRIVILEGES|POLICY|GROUP|PUBLICATION|SUBSCRIPTION|SERVER|TABLESPACE|LARGE OBJECT"},
};

void parse_alter(Parser *parser, DdlStatement *statement) {
    if (!parse_form(parser, OBJECTS, G_N_ELEMENTS(OBJECTS), statement) &&
        !statement_has(parser, "OWNER TO"))
        statement->kind = DDL_UNKNOWN_NAMED;
}
