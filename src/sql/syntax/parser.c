#include "sql/syntax/parser.h"

#include "base/language.h"
#include "base/spelling.h"

static Parser parser_start(Arena *arena, const Dialect *dialect, const Source *source, Span span,
                           Error *error) {
    Parser parser = {arena, dialect, source, error,
                     .statement = ARENA_MAKE(arena, AstStatement, .source = source)};
    if (span.end - span.start > LIMIT_QUERY_BYTES) {
        span.end = span.start;
        limit_refuse(error, source, span, LIMIT_QUERY_BYTES, N_("bytes in one query"));
    }
    if (!lex(arena, dialect, source, span, &parser.tokens, error))
        parser.next = parser.tokens.count - 1;
    return parser;
}

const Token *parser_peek(const Parser *parser, int ahead) {
    return &parser->tokens.items[MIN(parser->next + ahead, parser->tokens.count - 1)];
}

const Token *parser_take(Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    parser->next += token->kind != TOKEN_END;
    return token;
}

int parser_offset(const Parser *parser) {
    return parser_peek(parser, 0)->span.start;
}

Span parser_span_from(const Parser *parser, int start) {
    int end = parser->next > 0 ? parser->tokens.items[parser->next - 1].span.end : start;
    return (Span){start, MAX(start, end)};
}

/* How many tokens the phrase covers here, or 0. It ends at a bar or with the string. */
static int match_phrase(const Parser *parser, const char *phrase) {
    for (int count = 0;; count++) {
        const Token *token = parser_peek(parser, count);
        if (token->kind != TOKEN_WORD && token->kind != TOKEN_SYMBOL)
            return 0;
        const char *text = token->text;
        while (*text && g_ascii_toupper(*text) == *phrase) {
            text++;
            phrase++;
        }
        if (*text || (*phrase && *phrase != ' ' && *phrase != '|'))
            return 0;
        if (*phrase++ != ' ')
            return count + 1;
    }
}

bool parser_sees(const Parser *parser, const char *phrase) {
    return match_phrase(parser, phrase) > 0;
}

bool parser_accept(Parser *parser, const char *phrase) {
    int count = match_phrase(parser, phrase);
    parser->next += count;
    return count > 0;
}

void parser_expect(Parser *parser, const char *phrase) {
    if (!parser_accept(parser, phrase))
        parser_fail_expecting(parser, arena_printf(parser->arena, "`%s`", phrase));
}

int parser_choose(Parser *parser, const char *phrases) {
    for (int index = 0;; index++) {
        if (parser_accept(parser, phrases))
            return index;
        phrases = strchr(phrases, '|');
        if (!phrases)
            return -1;
        phrases++;
    }
}

bool parser_sees_any(const Parser *parser, const char *phrases) {
    Parser trial = *parser;
    return parser_choose(&trial, phrases) >= 0;
}

void parser_skip(Parser *parser) {
    const Token *token = parser_take(parser);
    if (!token->closer)
        return;
    parser->next = token->closer;
    if (!parser_accept(parser, ")"))
        parser_fail(parser, ERROR_SYNTAX, token->span, _("this bracket is never closed"));
}

void parser_fail(Parser *parser, ErrorCode code, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_at_va(parser->error, code, parser->source, span, format, arguments);
    va_end(arguments);
    parser->next = parser->tokens.count - 1;
}

/* A misspelt keyword is often read as an alias, and the trouble shows one token later. */
static void hint_at_keyword(Parser *parser) {
    static const char *const KEYWORDS[] = {"SELECT", "FROM",  "WHERE",    "GROUP",   "ORDER",
                                           "HAVING", "JOIN",  "LIMIT",    "UNION",   "BETWEEN",
                                           "CREATE", "TABLE", "DISTINCT", "PRIMARY", "REFERENCES"};
    for (int at = parser->next; at >= MAX(0, parser->next - 1); at--) {
        const Token *token = &parser->tokens.items[at];
        Spelling spelling = {.written = token->text};
        if (token->kind != TOKEN_WORD || word_is_reserved(token->text) || strlen(token->text) < 4)
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(KEYWORDS); i++)
            spelling_offer(&spelling, KEYWORDS[i]);
        if (spelling.best && spelling.distance == 1)
            error_hint(parser->error, _("is `%s` meant to be %s?"), token->text, spelling.best);
    }
    if (parser->next > 0 && token_is(&parser->tokens.items[parser->next - 1], ",") &&
        parser_sees_any(parser, "FROM|WHERE|GROUP|ORDER|HAVING|)"))
        error_hint(parser->error, _("remove the comma before it"));
    if (parser_sees_any(parser, "GROUP|ORDER") && !token_is(parser_peek(parser, 1), "BY"))
        error_hint(parser->error, _("add BY after it"));
}

void parser_fail_expecting(Parser *parser, const char *wanted) {
    if (parser->error->kind == ERROR_NONE && !parser->lexer)
        parser_fail_if_unmodelled(parser);
    if (parser->error->kind != ERROR_NONE) {
        parser->next = parser->tokens.count - 1;
        return;
    }
    const Token *token = parser_peek(parser, 0);
    if (token->kind == TOKEN_END)
        error_at(parser->error, ERROR_SYNTAX, parser->source, token->span,
                 _("expected %s, but the text ends"), _(wanted));
    else
        error_at(parser->error, ERROR_SYNTAX, parser->source, token->span,
                 _("expected %s, not `%.*s`"), _(wanted),
                 MIN(40, token->span.end - token->span.start),
                 parser->source->text + token->span.start);
    hint_at_keyword(parser);
    parser->next = parser->tokens.count - 1;
}

void parser_restrict(Parser *parser, Span span, unsigned releases, const char *complaint,
                     const char *hint) {
    if (parser->statement && !parser->lexer && (parser->dialect->releases & ~releases))
        LIST_PUSH(parser->arena, &parser->statement->restrictions,
                  (Restriction){releases, complaint, hint, ERROR_SYNTAX, span});
}

int parser_choose_on(Parser *parser, unsigned releases, const char *phrases) {
    int start = parser_offset(parser);
    int index = parser_choose(parser, phrases);
    if (index < 0)
        return index;
    for (int i = 0; i < index; i++)
        phrases = strchr(phrases, '|') + 1;
    int length = (int)strcspn(phrases, "|(");
    length -= phrases[length] == '(';
    parser_restrict(parser, parser_span_from(parser, start), releases,
                    arena_printf(parser->arena, _("has no %.*s"), length, phrases), NULL);
    return index;
}

void parser_limit(Parser *parser, int count, int limit, const char *what) {
    if (count <= limit)
        return;
    limit_refuse(parser->error, parser->source, parser_peek(parser, 0)->span, limit, what);
    parser->next = parser->tokens.count - 1;
}

void parser_descend(Parser *parser) {
    parser_limit(parser, ++parser->depth, LIMIT_NESTING, N_("levels of nesting"));
}

void parser_ascend(Parser *parser) {
    parser->depth--;
}

bool parser_sees_string(const Parser *parser, int ahead) {
    const Token *token = parser_peek(parser, ahead);
    return token->kind == TOKEN_STRING ||
           (token->quote == '"' && dialect_has(parser->dialect, DOUBLE_QUOTES_ARE_TEXT));
}

Name parse_any_name(Parser *parser, const char *wanted) {
    const Token *token = parser_peek(parser, 0);
    if (token->kind != TOKEN_WORD && token->kind != TOKEN_QUOTED_NAME &&
        token->kind != TOKEN_STRING)
        parser_fail_expecting(parser, wanted);
    parser_take(parser);
    Name name = {token->text, token->span, token->quote};
    if (token->kind == TOKEN_WORD && dialect_has(parser->dialect, FOLDS_NAMES))
        name.text = arena_take(parser->arena, g_ascii_strdown(token->text, -1));
    return name;
}

Name parse_name_at(Parser *parser, const char *wanted, NamePlace place) {
    parser_restrict_name(parser, parser_peek(parser, 0), place);
    return parse_any_name(parser, wanted);
}

Name parse_name(Parser *parser, const char *wanted) {
    if (!parser_sees_name(parser))
        parser_fail_expecting(parser, wanted);
    return parse_name_at(parser, wanted, NAME_PLAIN);
}

/* qualified_name: name ('.' name)* */
Name parse_qualified_name(Parser *parser, const char *wanted, Name *qualifier) {
    bool is_string = parser_peek(parser, 0)->kind == TOKEN_STRING;
    Name name = is_string ? parse_name_at(parser, wanted, NAME_PLAIN) : parse_name(parser, wanted);
    while (parser_accept(parser, ".")) {
        *qualifier = name;
        name = parse_name_at(parser, wanted, NAME_AT_DOT);
    }
    return name;
}

/* name_list: '(' name (',' name)* ')' */
NameList parse_name_list(Parser *parser) {
    NameList names = {0};
    parser_expect(parser, "(");
    do
        LIST_PUSH(parser->arena, &names, parse_name_at(parser, N_("a column name"), NAME_PLAIN));
    while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    return names;
}

/* Whether there was one. */
static bool skip_semicolons(Parser *parser) {
    int before = parser->next;
    while (parser_accept(parser, ";"))
        continue;
    return parser->next > before;
}

static AstQuery *parse_one_statement(Parser *parser) {
    if (!parser_sees_write(parser) &&
        parser_sees_any(parser, "INSERT|UPDATE|DELETE|REPLACE|CREATE|DROP|ALTER|PRAGMA|TRUNCATE"))
        parser_fail(parser, ERROR_SYNTAX, parser_peek(parser, 0)->span,
                    parser->takes_writes
                        ? _("expected a query, INSERT, UPDATE, DELETE or MERGE, but this is none")
                        : _("expected a query, but this statement is not one"));
    return parse_query_or_write(parser);
}

/* script: [BEGIN ';'] (write ';')* (write | query) [';' COMMIT]. It is run as a whole anyway. */
static AstStatement *parse_script(Parser *parser) {
    AstStatement *script = parser->statement;
    skip_semicolons(parser);
    bool is_enclosed =
        parser->takes_writes &&
        parser_choose(parser, "BEGIN ;|BEGIN TRANSACTION ;|START TRANSACTION ;") >= 0;
    script->span.start = parser_offset(parser);
    for (;;) {
        script->query = parse_one_statement(parser);
        script->span.end = script->query->span.end;
        bool ended = skip_semicolons(parser);
        if (ended && is_enclosed && parser_choose(parser, "COMMIT|END") >= 0) {
            is_enclosed = false;
            skip_semicolons(parser);
        }
        const Token *rest = parser_peek(parser, 0);
        if (rest->kind == TOKEN_END)
            return parser->error->kind == ERROR_NONE ? script : NULL;
        if (!ended)
            parser_fail_expecting(parser, script->query->write ? N_("the end of the statement")
                                                               : N_("the end of the query"));
        else if (!script->query->write || script->query->select.items.count > 0)
            parser_fail(parser, ERROR_SECOND_STATEMENT, rest->span,
                        script->writes ? _("only the last statement of a script may return rows")
                                       : _("expected one query, but more follows"));
        LIST_PUSH(parser->arena, &script->earlier, script->query);
        parser_limit(parser, script->earlier.count + 1, LIMIT_STATEMENTS,
                     N_("statements in a script"));
        if (parser->error->kind != ERROR_NONE)
            return NULL;
    }
}

AstStatement *parse_statement(Arena *arena, const Dialect *dialect, const Source *source, Span span,
                              Error *error) {
    Parser parser = parser_start(arena, dialect, source, span, error);
    return parse_script(&parser);
}

AstStatement *parse_statements(Arena *arena, const Dialect *dialect, const Source *source,
                               Error *error) {
    Parser parser = parser_start(arena, dialect, source, source_span(source), error);
    parser.takes_writes = true;
    return parse_script(&parser);
}

AstExpr *parse_lone_expr(Arena *arena, const Dialect *dialect, const Source *source, Span span,
                         Error *error) {
    Parser parser = parser_start(arena, dialect, source, span, error);
    AstExpr *expr = parse_expr(&parser);
    if (parser_peek(&parser, 0)->kind != TOKEN_END)
        parser_fail_expecting(&parser, N_("the end of the expression"));
    return error->kind == ERROR_NONE ? expr : NULL;
}
