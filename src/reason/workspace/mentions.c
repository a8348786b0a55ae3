#include "reason/workspace/mentions.h"

#include "base/source.h"
#include "base/words.h"
#include "sql/syntax/parse.h"

static const char ENVIRONMENT_KEYWORDS[] =
    "current_user current_role session_user current_catalog pg_settings";

static const char ENVIRONMENT_FUNCTIONS[] =
    "version sqlite_version sqlite_source_id user system_user database schema current_database "
    "connection_id pg_backend_pid pg_postmaster_start_time pg_conf_load_time inet_client_addr "
    "inet_client_port inet_server_addr inet_server_port txid_current pg_current_xact_id "
    "last_insert_id last_insert_rowid changes total_changes row_count found_rows";

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    Mentions *mentions;
    SourceList sources; /* still to be read, with the span of each */
    SpanList spans;
    int tables_read; /* how many of the words have been looked up as tables that are written to */
} Reader;

bool mentions_has(const Mentions *mentions, const Catalog *catalog, const char *name) {
    return LIST_ANY(word, mentions->words, catalog_same_name(catalog, *word, name));
}

static void read_later(Reader *reader, const Source *source, Span span) {
    LIST_PUSH(reader->arena, &reader->sources, source);
    LIST_PUSH(reader->arena, &reader->spans, span);
}

static void read_name(Reader *reader, const char *name) {
    const Catalog *catalog = reader->catalog;
    if (mentions_has(reader->mentions, catalog, name))
        return;
    LIST_PUSH(reader->arena, &reader->mentions->words, name);
    const DdlStatement *view = catalog_find_view(catalog, name);
    if (view)
        read_later(reader, catalog->source, view->body);
    LIST_FOREACH (routine, catalog->script)
        if (routine->kind == DDL_ROUTINE && !routine->undone &&
            catalog_same_name(catalog, routine->name.text, name))
            read_later(reader, catalog->source, routine->span);
}

/* A write also runs a table's triggers and defaults, and reaches the tables that refer to it. */
static void read_written_table(Reader *reader, const CatalogTable *table) {
    const Catalog *catalog = reader->catalog;
    const Mentions *mentions = reader->mentions;
    bool inserts = LIST_ANY(word, mentions->words, keyword_in(*word, "insert replace default"));
    bool deletes = LIST_ANY(word, mentions->words, keyword_in(*word, "delete replace"));
    bool updates = LIST_ANY(word, mentions->words, keyword_in(*word, "update"));
    LIST_FOREACH (trigger, catalog->script)
        if ((trigger->kind == DDL_TRIGGER || trigger->kind == DDL_CHANGE_TRIGGER) &&
            !trigger->undone && catalog_same_name(catalog, trigger->name.text, table->name))
            read_later(reader, catalog->source, trigger->span);
    LIST_FOREACH (column, table->columns) {
        if (inserts && !span_is_empty(column->syntax.default_value))
            read_later(reader, catalog->source, column->syntax.default_value);
        if (!span_is_empty(column->syntax.on_update))
            read_later(reader, catalog->source, column->syntax.on_update);
    }
    LIST_FOREACH (child, catalog->tables)
        if (LIST_ANY(key, (*child)->constraints,
                     key->kind == CONSTRAINT_FOREIGN_KEY &&
                         (deletes || (updates && key->on_update >= ACTION_CASCADE)) &&
                         catalog_same_name(catalog, key->parent.text, table->name)))
            read_name(reader, (*child)->name);
}

static void read_written_tables(Reader *reader) {
    const Mentions *mentions = reader->mentions;
    for (; mentions->writes && reader->tables_read < mentions->words.count; reader->tables_read++) {
        const CatalogTable *table =
            catalog_find_table(reader->catalog, NULL, mentions->words.items[reader->tables_read]);
        if (table)
            read_written_table(reader, table);
    }
}

/* These words may be names too, so it takes what stands beside them. */
static bool starts_write(const Token *token, const Token *before) {
    if (token_is(token, "UPDATE") && token_is(token + 1, "OR"))
        return token_is_keyword_in(token + 2, "ignore replace abort fail rollback");
    if (token_is(token, "UPDATE") || token_is(token, "TRUNCATE"))
        return !token_is_keyword_in(before, "for key before after or of") &&
               (token[1].kind == TOKEN_QUOTED_NAME ||
                (token[1].kind == TOKEN_WORD && !word_is_reserved(token[1].text)));
    /* MySQL needs no INTO, and has other words before FROM. */
    if ((token == before || token_is(before, ";")) && !token_is(token + 1, "("))
        return token_is_keyword_in(token, "insert replace delete merge");
    return (token_is_keyword_in(token, "insert replace merge") &&
            token_is_keyword_in(token + 1, "into ignore or")) ||
           (token_is(token, "DELETE") && token_is(token + 1, "FROM"));
}

static bool tells_of_environment(const Dialect *dialect, const Token *token) {
    /* One with a dot is the application's own. */
    bool reads_setting = token_is(token, "current_setting") && token_is(token + 1, "(") &&
                         !strchr(token[2].text, '.');
    return reads_setting || token_is_keyword_in(token, ENVIRONMENT_KEYWORDS) ||
           (token_is(token, "@") && token_is(token + 1, "@") &&
            dialect_has(dialect, USER_VARIABLES)) ||
           (token_is_keyword_in(token, ENVIRONMENT_FUNCTIONS) && token_is(token + 1, "(")) ||
           (token_is(token, "USER") && dialect_has(dialect, FOLDS_NAMES));
}

static void read_token(Reader *reader, TokenList tokens, const Token *token, bool is_routine) {
    Mentions *mentions = reader->mentions;
    const Dialect *dialect = reader->catalog->dialect;
    const Token *before = token > tokens.items ? token - 1 : token;
    Value number = {0};
    if (token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME)
        read_name(reader, token->text);
    if (token->kind == TOKEN_STRING && is_routine && token_is(before, "AS")) {
        const Source *body = source_from_text(reader->arena, "", token->text);
        read_later(reader, body, source_span(body));
    } else if (token->kind == TOKEN_STRING ||
               (token->quote == '"' && dialect_has(dialect, QUOTED_NAME_MAY_BE_TEXT))) {
        LIST_PUSH(reader->arena, &mentions->constants, value_text(token->text));
    }
    if (token->kind == TOKEN_NUMBER && value_parse_number(token->text, dialect, &number))
        LIST_PUSH(reader->arena, &mentions->constants, number);
    mentions->has_star |=
        token_is(token, "NATURAL") ||
        (token_is(token, "*") && (token_is(before, ".") || token_is(before, ",") ||
                                  token_is(token + 1, ",") || token_is(token + 1, "FROM")));
    mentions->writes |= starts_write(token, before);
    mentions->clock = MAX(mentions->clock, clock_use_at(dialect, tokens, token));
    if (!token_is(before, ".") && !token_is(before, "AS") && tells_of_environment(dialect, token))
        mentions->environment = token_is(token, "@") ? "@@" : token->text;
}

Mentions mentions_of(Arena *arena, const Catalog *catalog, const Source *source, Span span) {
    Mentions mentions = {0};
    Reader reader = {arena, catalog, &mentions};
    read_later(&reader, source, span);
    for (int i = 0; i < reader.spans.count; i++) {
        TokenList tokens =
            lex_tolerantly(arena, catalog->dialect, reader.sources.items[i], reader.spans.items[i]);
        ClockUse before = mentions.clock;
        mentions.clock = CLOCK_UNREAD;
        for (const Token *token = tokens.items; token->kind != TOKEN_END; token++)
            read_token(&reader, tokens, token, i > 0 && token_is(tokens.items, "CREATE"));
        mentions.schema_reads_clock |= i > 0 && mentions.clock;
        mentions.clock = MAX(mentions.clock, before);
        read_written_tables(&reader);
    }
    return mentions;
}

Mentions mentions_of_text(Arena *arena, const Catalog *catalog, const char *sql) {
    const Source *source = source_from_text(arena, "", sql);
    return mentions_of(arena, catalog, source, source_span(source));
}
