/*
 * Schemas, as people and the engines' dump programs write them.
 *
 * A statement is passed over only if a table of forms, here or for its verb, says that it is
 * harmless. One that is not understood stays in the script, with how far it may reach.
 */
#include "base/language.h"
#include "base/regex.h"
#include "base/words.h"
#include "sql/syntax/parse_element.h"
#include "sql/syntax/print.h"

/* Moves on to the script's next statement. False if there is none. */
static bool next_statement(Parser *parser) {
    if (parser->error->kind != ERROR_NONE)
        return false;
    bool found = lexer_next_statement(parser->lexer, parser->scratch, &parser->tokens);
    parser->next = found ? 0 : parser->tokens.count - 1;
    return found;
}

void skip_routine(Parser *parser) {
    int depth = 0;
    do {
        for (; !at_statement_end(parser); parser_skip(parser))
            if (!dialect_has(parser->dialect, ROUTINES_NEED_DELIMITER))
                depth += parser_sees_any(parser, "BEGIN|CASE") - parser_sees(parser, "END");
    } while (depth > 0 && next_statement(parser));
}

bool parse_form(Parser *parser, const DdlForm *forms, size_t count, DdlStatement *statement) {
    const DdlForm *form = ARRAY_FIND(each, forms, count, parser_choose(parser, each->openers) >= 0);
    if (!form)
        return false;
    statement->kind = form->kind;
    if (form->parse)
        form->parse(parser, statement);
    return true;
}

void parse_block(Parser *parser, DdlStatement *statement) {
    /* What hides which objects it reaches: computed SQL, other code, and dependents. */
    static const char HIDDEN[] = "(?i)\\b(execute(?!\\s+(function|procedure)\\b)|perform|call|"
                                 "language(?!\\W+plpgsql)|(?<!delete |update )cascade|"
                                 "(alter|drop)\\s+(schema|database|owned)|"
                                 "(update|into)\\s+pg_\\w+)\\b";
    int start = parser_offset(parser);
    skip_routine(parser);
    Span span = parser_span_from(parser, start);
    const char *code = print_span(parser->arena, parser->source, span);
    statement->kind = regex_matches(code, HIDDEN) ? DDL_UNKNOWN_EARLIER : DDL_UNKNOWN_NAMED;
}

/* search_path: name (',' name)*, where a string may hold several, or none */
void parse_search_path(Parser *parser, DdlStatement *use, bool is_one_string) {
    use->kind = DDL_USE;
    do {
        Name name = parse_any_name(parser, N_("a schema"));
        g_auto(GStrv) parts = g_strsplit(name.text, ",", is_one_string ? -1 : 1);
        for (char **part = parts; *part; part++) {
            name.text = arena_strdup(parser->arena, g_strstrip(g_strdelimit(*part, "\"", ' ')));
            if (!word_in(name.text, "$user pg_catalog default"))
                LIST_PUSH(parser->arena, &use->others, (AstObject){.name = name});
        }
    } while (!is_one_string && parser_accept(parser, ","));
}

/* A session's settings end with the script, so only those that shape later tables count. */
static void parse_set(Parser *parser, DdlStatement *statement) {
    parser_choose(parser, "SESSION|LOCAL");
    if (parser_choose(parser, "SEARCH_PATH =|SEARCH_PATH TO|SCHEMA") >= 0) {
        parse_search_path(parser, statement, false);
        return;
    }
    /* A routine keeps the mode that it was made in. */
    if (parser_sees(parser, "SQL_MODE =") && !token_is(parser_peek(parser, 2), "@")) {
        statement->kind = DDL_SUPPORT;
        statement->name.text = "sql_mode";
    }
    bool is_global = statement_has(parser, "GLOBAL|PERSIST|PERSIST_ONLY") &&
                     !statement_has(parser, "GTID_PURGED|GTID_SLAVE_POS");
    bool shapes = statement_has(parser, "DEFAULT_STORAGE_ENGINE|STORAGE_ENGINE|COLLATION_SERVER|"
                                        "CHARACTER_SET_SERVER|DEFAULT_COLLATION_FOR_UTF8MB4") &&
                  !statement_has(parser, "INNODB");
    if (is_global || shapes || parser_sees(parser, "STATEMENT"))
        statement->kind = DDL_UNKNOWN_LASTING;
}

static void parse_reset(Parser *parser, DdlStatement *statement) {
    if (parser_sees_any(parser, "SEARCH_PATH|ALL"))
        statement->kind = DDL_USE;
}

/* Dumps call a few functions that define nothing. Any other might. */
static void parse_select(Parser *parser, DdlStatement *statement) {
    static const char HARMLESS[] =
        "set_config setval nextval currval current_setting version now count min max sum avg "
        "cast any coalesce greatest pg_get_serial_sequence pg_advisory_lock pg_advisory_unlock "
        "pg_advisory_xact_lock lo_create lo_open lo_close lowrite database concat";
    Parser ahead = *parser;
    parser_accept(&ahead, "PG_CATALOG .");
    if (parser_accept(&ahead, "SET_CONFIG (") &&
        strcmp(parser_take(&ahead)->text, "search_path") == 0 && parser_accept(&ahead, ",")) {
        *parser = ahead;
        parse_search_path(parser, statement, true);
        return;
    }
    if (!dialect_has(parser->dialect, QUERIES_MAY_DEFINE))
        return;
    while (!at_statement_end(parser)) {
        bool calls = parser_sees_name(parser) && token_is(parser_peek(parser, 1), "(");
        const Token *token = parser_take(parser);
        if (calls && !keyword_in(token->text, HARMLESS))
            statement->kind = DDL_UNKNOWN_EARLIER;
        else if (token_is(token, "INTO"))
            statement->kind = MAX(statement->kind, DDL_UNKNOWN_NAMED);
    }
}

/* Tables start empty, so a write matters only if it goes to the engine's own catalog. */
static void parse_write(Parser *parser, DdlStatement *statement) {
    parser_choose(parser, "INTO|FROM");
    const char *table = parser_peek(parser, 0)->text;
    bool is_catalog = keyword_in(table, "pg_catalog pg_attribute pg_class pg_constraint pg_enum "
                                        "pg_index pg_trigger pg_type pg_database");
    /* SQLite's .dump inserts its virtual tables there. */
    bool is_insert = token_is(&parser->tokens.items[0], "INSERT");
    if (is_catalog || (!is_insert && keyword_in(table, "sqlite_master sqlite_schema")))
        statement->kind = DDL_UNKNOWN_EARLIER;
}

static void parse_copy(Parser *parser, G_GNUC_UNUSED DdlStatement *statement) {
    if (statement_has(parser, "FROM STDIN"))
        lexer_skip_copied_rows(parser->lexer);
}

static void parse_compound(Parser *parser, G_GNUC_UNUSED DdlStatement *statement) {
    parser->next = 0;
    skip_routine(parser);
}

static const DdlForm STATEMENTS[] = {
    {"CREATE", parse_create},
    {"ALTER", parse_alter},
    {"DROP", parse_drop},
    {"USE", parse_other, DDL_USE},

    /* Harmless, or harmless in most forms */
    {"SET", parse_set},
    {"RESET", parse_reset},
    {"SELECT|VALUES", parse_select},
    {"INSERT|REPLACE|UPDATE|DELETE|MERGE", parse_write},
    {"COPY", parse_copy},
    {"BEGIN NOT ATOMIC", parse_compound, DDL_UNKNOWN_EARLIER},
    {"BEGIN|START TRANSACTION|COMMIT|END|SAVEPOINT|RELEASE|LOCK|UNLOCK"},
    {"GRANT|REVOKE|REASSIGN OWNED|COMMENT|SECURITY LABEL"},
    {"TRUNCATE|LOAD DATA|REFRESH|ANALYZE|VACUUM|REINDEX|CLUSTER|OPTIMIZE|CHECKPOINT|FLUSH"},
    {"PRAGMA|SHOW|DESCRIBE|DESC|NOTIFY|PREPARE|DEALLOCATE"},

    /* Not understood */
    {"DO", parse_block},
    {"RENAME", NULL, DDL_UNKNOWN_NAMED},
    {"CALL|EXECUTE|WITH|EXPLAIN|ROLLBACK|ABORT|IMPORT|ATTACH|DETACH|LOAD|DISCARD|SOURCE|IF|XA",
     NULL, DDL_UNKNOWN_EARLIER},
};

/* With no semicolon before it, a statement would be lost in the ending of the one before. */
static void refuse_swallowed(Parser *parser) {
    Parser inside = *parser;
    inside.next = 0;
    if (parser_sees_any(&inside, "GRANT|REVOKE|CREATE SCHEMA|SHOW|PREPARE|IF"))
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
    if (!parser_sees(parser, ";") &&
        !parse_form(parser, STATEMENTS, G_N_ELEMENTS(STATEMENTS), &statement))
        parser_fail_expecting(parser, N_("a statement such as CREATE TABLE"));
    skip_statement(parser);
    refuse_swallowed(parser);
    statement.span = parser_span_from(parser, statement.span.start);
    if (statement.kind != DDL_HARMLESS)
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
