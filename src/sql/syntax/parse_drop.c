/* DROP statements. */
#include "base/language.h"
#include "sql/syntax/parse_element.h"

/* names: [IF EXISTS] name [arguments] (',' ...)* [ON table] [CASCADE] */
static void parse_names(Parser *parser, DdlStatement *drop) {
    parser_accept(parser, "CONCURRENTLY");
    parser_accept(parser, "IF EXISTS");
    do {
        parse_other(parser, drop);
        if (parser_sees(parser, "("))
            parser_skip(parser);
    } while (parser_accept(parser, ","));
    if (parser_accept(parser, "ON"))
        parse_subject(parser, drop, N_("a table"));
    drop->cascades = parser_accept(parser, "CASCADE");
}

/* In PostgreSQL a script cannot drop the database that it runs in. */
static void parse_database(Parser *parser, DdlStatement *drop) {
    if (!dialect_has(parser->dialect, SCHEMAS_ARE_DATABASES))
        return;
    drop->kind = DDL_DROP_NAMESPACE;
    parse_names(parser, drop);
}

static const DdlForm OBJECTS[] = {
    {"TABLE|TABLES|TEMPORARY TABLE|FOREIGN TABLE|VIEW|MATERIALIZED VIEW", parse_names,
     DDL_DROP_RELATION},
    {"TYPE|DOMAIN", parse_names, DDL_DROP_TYPE},
    {"INDEX", parse_names, DDL_DROP_INDEX},
    {"TRIGGER|RULE", parse_names, DDL_DROP_TRIGGER},
    {"SCHEMA", parse_names, DDL_DROP_NAMESPACE},
    {"DATABASE", parse_database},
    {"FUNCTION|PROCEDURE|ROUTINE|AGGREGATE|SEQUENCE|COLLATION|EXTENSION", parse_names,
     DDL_DROP_SUPPORT},

    /* Harmless */
    {"POLICY|ROLE|USER|GROUP|EVENT|PREPARE|STATISTICS|PUBLICATION|SUBSCRIPTION|TABLESPACE"},
};

void parse_drop(Parser *parser, DdlStatement *statement) {
    if (!parse_form(parser, OBJECTS, G_N_ELEMENTS(OBJECTS), statement))
        statement->kind = DDL_UNKNOWN_EARLIER;
}
