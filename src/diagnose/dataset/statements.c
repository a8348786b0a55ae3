#include "diagnose/dataset/statements.h"

#include "base/language.h"
#include "base/words.h"

bool statement_at_end(const Parser *parser) {
    return parser_peek(parser, 0)->kind == TOKEN_END || parser_sees(parser, ";");
}

bool statement_seek(Parser *parser, const char *phrases) {
    while (!statement_at_end(parser) && !parser_sees_any(parser, phrases))
        parser_skip(parser);
    return !statement_at_end(parser);
}

bool statement_mentions(const Parser *parser, const char *phrases) {
    Parser rest = *parser;
    while (!statement_at_end(&rest) && !parser_sees_any(&rest, phrases))
        parser_take(&rest);
    return !statement_at_end(&rest);
}

Name statement_take_name(Parser *parser, Name *qualifier) {
    if (!parser_sees_name(parser) && parser_peek(parser, 0)->kind != TOKEN_STRING)
        return (Name){"", parser_peek(parser, 0)->span};
    return parse_qualified_name(parser, N_("a name"), qualifier);
}

const char *statement_key(Arena *arena, Name qualifier, Name name) {
    bool is_default = !qualifier.text || keyword_in(qualifier.text, "public main");
    g_autofree char *whole = g_strjoin(".", name.text, is_default ? NULL : qualifier.text, NULL);
    return arena_take(arena, g_ascii_strdown(whole, -1));
}

/* The heads of statements */

static void read_object(Parser *parser, ScriptStatement *statement) {
    static const ObjectKind KINDS[] = {OBJECT_TABLE,   OBJECT_VIEW,     OBJECT_INDEX,
                                       OBJECT_TRIGGER, OBJECT_SEQUENCE, OBJECT_TYPE,
                                       OBJECT_TYPE,    OBJECT_ROUTINE,  OBJECT_ROUTINE};
    static const char WORDS[] = "TABLE|VIEW|INDEX|TRIGGER|SEQUENCE|TYPE|DOMAIN|FUNCTION|PROCEDURE";
    statement->replaces = parser_accept(parser, "OR REPLACE");
    for (;;) {
        if (parser_choose(parser, "ALGORITHM =|DEFINER =|@|SQL SECURITY") >= 0)
            parser_take(parser);
        else if (parser_choose(parser, "TEMP|TEMPORARY|GLOBAL|LOCAL|UNLOGGED|VIRTUAL|UNIQUE|"
                                       "MATERIALIZED|CONSTRAINT") < 0)
            break;
    }
    int word = parser_choose(parser, WORDS);
    statement->object = word < 0 ? OBJECT_OTHER : KINDS[word];
    statement->if_needed = parser_choose(parser, "IF NOT EXISTS|IF EXISTS") >= 0;
}

static void read_write(Parser *parser, ScriptStatement *statement) {
    parser_choose(parser, "LOW_PRIORITY|HIGH_PRIORITY|DELAYED");
    statement->if_needed = parser_choose(parser, "IGNORE|OR IGNORE") >= 0;
    statement->replaces |= parser_accept(parser, "OR REPLACE");
    if (token_is(parser->tokens.items, "LOAD"))
        statement_seek(parser, "INTO TABLE");
    parser_choose(parser, "INTO TABLE|INTO|FROM|TABLE");
}

static void read_head(ScriptStatement *statement) {
    static const Action ACTIONS[] = {ACTION_CREATE, ACTION_ALTER,    ACTION_DROP, ACTION_INSERT,
                                     ACTION_INSERT, ACTION_COPY,     ACTION_COPY, ACTION_UPDATE,
                                     ACTION_DELETE, ACTION_TRUNCATE, ACTION_MERGE};
    static const char WRITES[] = "INSERT INTO|DELETE FROM|UPDATE";
    Parser *parser = &statement->parser;
    if (parser_sees(parser, "WITH") && statement_mentions(parser, WRITES)) {
        statement->action = ACTION_MERGE;
        statement_seek(parser, WRITES);
        statement->prefix = parser_span_from(parser, statement->span.start);
    }
    statement->replaces = parser_sees(parser, "REPLACE");
    int verb = parser_choose(
        parser, "CREATE|ALTER|DROP|INSERT|REPLACE|COPY|LOAD DATA|UPDATE|DELETE|TRUNCATE|MERGE");
    if (verb < 0)
        return;
    statement->action = ACTIONS[verb];
    (statement_writes(statement) ? read_write : read_object)(parser, statement);
    if (dialect_has(parser->dialect, ONLY_BEFORE_TABLE))
        parser_accept(parser, "ONLY");
    statement->name = statement_take_name(parser, &statement->qualifier);
}

/* The rows are no SQL, so the lexer starts again below them. */
static bool read_copied_rows(ScriptReader *reader, ScriptStatement *statement) {
    const Parser *parser = &reader->parser;
    const char *text = parser->source->text;
    const char *line = strchr(text + statement->span.end, '\n');
    const char *last = line;
    while (last && !(g_str_has_prefix(last, "\n\\.") && strchr("\r\n", last[3])))
        last = strchr(last + 1, '\n');
    if (!last) {
        error_at(parser->error, ERROR_INPUT, parser->source, statement->span,
                 _("the rows of this COPY have no end, so the file may be cut short"));
        return error_hint(parser->error, _("copy the file again, or end them with a line `\\.`"));
    }
    statement->has_rows = true;
    statement->rows = (Span){(int)(line + 1 - text), (int)(last + 1 - text)};
    statement->span.end = statement->rows.end + (int)strlen("\\.");
    reader->lexer = lexer_start(reader->arena, parser->dialect, parser->source,
                                (Span){statement->span.end, reader->end}, parser->error);
    return true;
}

static int nesting_of(Parser parser) {
    int depth = 0;
    for (; !statement_at_end(&parser); parser_take(&parser))
        depth += parser_sees_any(&parser, "BEGIN|CASE") - parser_sees(&parser, "END");
    return depth;
}

ScriptReader *script_open(Arena *arena, const Dialect *dialect, const Source *script, Span span,
                          Error *error) {
    Arena *scratch = arena_new_child(arena);
    return ARENA_MAKE(arena, ScriptReader, arena, lexer_start(arena, dialect, script, span, error),
                      {scratch, dialect, script, error}, span.end);
}

bool script_next(ScriptReader *reader, ScriptStatement *statement) {
    Parser *parser = &reader->parser;
    if (parser->error->kind != ERROR_NONE ||
        !lexer_next_statement(&reader->lexer, parser->arena, &parser->tokens))
        return false;
    TokenList tokens = parser->tokens;
    *statement = (ScriptStatement){
        *parser, {tokens.items->span.start, tokens.items[tokens.count - 1].span.end}, .name = {""}};
    statement->in_routine = reader->depth > 0;
    if (!statement->in_routine)
        read_head(statement);
    bool has_body = statement->object == OBJECT_TRIGGER || statement->object == OBJECT_ROUTINE;
    if ((has_body || statement->in_routine) &&
        !dialect_has(parser->dialect, ROUTINES_NEED_DELIMITER))
        reader->depth = MAX(reader->depth, 0) + nesting_of(*parser);
    if (statement->action == ACTION_COPY && statement_mentions(parser, "FROM STDIN"))
        return read_copied_rows(reader, statement);
    return parser->error->kind == ERROR_NONE;
}

const Dialect *script_dumped_by(const Source *script) {
    enum { HEADING_BYTES = 200 };
    static const struct {
        const char *heading;
        DialectId dialect;
    } DUMPERS[] = {
        {"-- PostgreSQL database", POSTGRES},
        {"-- MySQL dump", MYSQL},
        {"-- MariaDB dump", MYSQL},
        {"-- phpMyAdmin SQL Dump", MYSQL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(DUMPERS); i++)
        if (g_strstr_len(script->text, MIN(script->length, HEADING_BYTES), DUMPERS[i].heading))
            return dialect_get(DUMPERS[i].dialect);
    return NULL;
}
