#include "sql/syntax/lexer.h"

#include "base/language.h"
#include "base/words.h"
#include "sql/syntax/limit.h"

#include <stdlib.h>

/* PostgreSQL's limit. */
enum { LONGEST_OPERATOR = 63 };

/* Sorted. Words that every dialect lets through as names, such as KEY or YEAR, are not here. */
static const char *const RESERVED[] = {
    "ALL",     "AND",   "AS",      "BETWEEN",  "CASE",   "CHECK",   "COLLATE",    "CONSTRAINT",
    "CREATE",  "CROSS", "DEFAULT", "DISTINCT", "ELSE",   "EXCEPT",  "EXISTS",     "FETCH",
    "FOREIGN", "FROM",  "FULL",    "GROUP",    "HAVING", "IN",      "INNER",      "INTERSECT",
    "INTO",    "IS",    "JOIN",    "LEFT",     "LIKE",   "LIMIT",   "NATURAL",    "NOT",
    "NULL",    "ON",    "OR",      "ORDER",    "OUTER",  "PRIMARY", "REFERENCES", "RIGHT",
    "SELECT",  "SET",   "TABLE",   "THEN",     "UNION",  "UNIQUE",  "USING",      "VALUES",
    "WHEN",    "WHERE",
};

static int compare_words(const void *word, const void *entry) {
    return g_ascii_strcasecmp(word, *(const char *const *)entry);
}

bool word_is_reserved(const char *word) {
    return bsearch(word, (const void *)RESERVED, G_N_ELEMENTS(RESERVED), sizeof *RESERVED,
                   compare_words) != NULL;
}

bool token_is(const Token *token, const char *text) {
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) &&
           (token->text[0] | 0x20) == (text[0] | 0x20) &&
           g_ascii_strcasecmp(token->text, text) == 0;
}

bool token_is_keyword_in(const Token *token, const char *keywords) {
    return token->kind == TOKEN_WORD && keyword_in(token->text, keywords);
}

static char peek(const Lexer *lexer, int ahead) {
    if (lexer->at + ahead >= lexer->end)
        return '\0';
    return lexer->source->text[lexer->at + ahead];
}

static bool looking_at(const Lexer *lexer, const char *text) {
    size_t length = strlen(text);
    return (size_t)(lexer->end - lexer->at) >= length &&
           g_ascii_strncasecmp(lexer->source->text + lexer->at, text, length) == 0;
}

static bool at_delimiter(const Lexer *lexer) {
    return lexer->delimiter[0] && looking_at(lexer, lexer->delimiter);
}

static char *text_since(const Lexer *lexer, int start) {
    return arena_strndup(lexer->arena, lexer->source->text + start, lexer->at - start);
}

static bool fail(Lexer *lexer, int start, int length, const char *message) {
    lexer->at = lexer->end;
    return error_at(lexer->error, ERROR_SYNTAX, lexer->source, (Span){start, start + length}, "%s",
                    message);
}

/* A carriage return on its own ends a line in an editor, but of the engines only in PostgreSQL. */
static void skip_line(Lexer *lexer) {
    while (peek(lexer, 0) && peek(lexer, 0) != '\n' && peek(lexer, 0) != '\r')
        lexer->at++;
    int start = lexer->at;
    while (peek(lexer, 0) == '\r')
        lexer->at++;
    if (peek(lexer, 0) && peek(lexer, 0) != '\n' &&
        !dialect_has(lexer->dialect, CARRIAGE_RETURN_ENDS_COMMENT)) {
        fail(lexer, start, 1, _("a carriage return alone does not end a comment"));
        error_hint(lexer->error, _("save the file with LF or CRLF line endings"));
    }
}

static void skip_command(Lexer *lexer) {
    skip_line(lexer);
    lexer->command_end = lexer->at;
}

static void skip_block_comment(Lexer *lexer) {
    int start = lexer->at;
    bool nests = dialect_has(lexer->dialect, NESTED_COMMENTS);
    lexer->at += 2;
    for (int depth = 1; depth > 0;) {
        if (!peek(lexer, 0)) {
            fail(lexer, start, 2, _("this comment is never closed"));
            return;
        }
        int change = looking_at(lexer, "*/") ? -1 : nests && looking_at(lexer, "/*");
        depth += change;
        lexer->at += change ? 2 : 1;
    }
}

static bool skip_mysql_markup(Lexer *lexer, bool line_start) {
    if (looking_at(lexer, "/*!")) {
        lexer->at += 3;
        int version = lexer->at;
        while (g_ascii_isdigit(peek(lexer, 0)))
            lexer->at++;
        /* A version that no server has hides a command for the client. */
        if (strcmp(text_since(lexer, version), "999999") == 0)
            skip_command(lexer);
        else
            lexer->in_code_comment = true;
    } else if (lexer->in_code_comment && looking_at(lexer, "*/")) {
        lexer->at += 2;
        lexer->in_code_comment = false;
    } else if (line_start && looking_at(lexer, "DELIMITER ")) {
        int start = lexer->at + (int)strlen("DELIMITER ");
        skip_command(lexer);
        const char *delimiter = g_strstrip(text_since(lexer, start));
        g_strlcpy(lexer->delimiter, strcmp(delimiter, ";") == 0 ? "" : delimiter,
                  sizeof lexer->delimiter);
    } else if (peek(lexer, 0) == '#') {
        skip_line(lexer);
    } else {
        return false;
    }
    return true;
}

bool text_is_fence(const char *text) {
    size_t ticks = strspn(text, "`");
    const char *end = text + ticks;
    if (ticks < 3)
        return false;
    end += strspn(end, " ");
    end += strspn(end, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
    end += strspn(end, " \t");
    return !*end || *end == '\r' || *end == '\n';
}

static void skip_psql_command(Lexer *lexer) {
    if (looking_at(lexer, "\\i ") || looking_at(lexer, "\\ir ") || looking_at(lexer, "\\include")) {
        fail(lexer, lexer->at, 2, _("this reads another file, which only psql can do"));
        error_hint(lexer->error, _("put that file's text in its place"));
    } else if (looking_at(lexer, "\\if ") || looking_at(lexer, "\\gexec")) {
        fail(lexer, lexer->at, 2, _("only psql can tell which statements this runs"));
    }
    skip_command(lexer);
}

/* Skips space, comments, Markdown fences and psql's backslash commands. */
static void skip_blanks(Lexer *lexer) {
    bool mysql = dialect_has(lexer->dialect, MYSQL_COMMENTS);
    while (lexer->at < lexer->end) {
        char c = peek(lexer, 0);
        bool line_start = lexer->at == 0 || lexer->source->text[lexer->at - 1] == '\n';
        bool dashes =
            c == '-' && peek(lexer, 1) == '-' && (!mysql || (unsigned char)peek(lexer, 2) <= ' ');
        if (g_ascii_isspace(c))
            lexer->at++;
        else if (dashes)
            skip_line(lexer);
        else if (c == '`' && text_is_fence(lexer->source->text + lexer->at))
            skip_command(lexer);
        else if (line_start && c == '\\')
            skip_psql_command(lexer);
        else if (mysql && skip_mysql_markup(lexer, line_start))
            continue;
        else if (c == '/' && peek(lexer, 1) == '*')
            skip_block_comment(lexer);
        else
            return;
    }
}

static void read_escape(Lexer *lexer, GString *text) {
    static const char LETTERS[] = "nrtb";
    char c = peek(lexer, 1);
    const char *letter = strchr(LETTERS, c);
    bool mysql = dialect_has(lexer->dialect, BACKSLASH_ESCAPES);
    if (!lexer->is_tolerant && strchr(mysql ? "0Z" : "01234567xuUf", c)) {
        error_at(lexer->error, ERROR_UNMODELLED, lexer->source, (Span){lexer->at, lexer->at + 2},
                 _("this escape is not modelled"));
    } else if (letter) {
        g_string_append_c(text, "\n\r\t\b"[letter - LETTERS]);
    } else {
        if (mysql && (c == '%' || c == '_'))
            g_string_append_c(text, '\\');
        g_string_append_c(text, c);
    }
    lexer->at += 2;
}

/* Reads from an opening quote to its partner; doubling the partner escapes it. */
static const char *read_quoted(Lexer *lexer, bool backslashes) {
    int start = lexer->at;
    char closer = (char)(peek(lexer, 0) == '[' ? ']' : peek(lexer, 0));
    g_autoptr(GString) text = g_string_new(NULL);
    lexer->at++;
    while (peek(lexer, 0)) {
        char c = peek(lexer, 0);
        if (c == '\\' && backslashes && peek(lexer, 1)) {
            read_escape(lexer, text);
            continue;
        }
        lexer->at++;
        if (c == closer && (closer == ']' || peek(lexer, 0) != closer))
            return arena_strdup(lexer->arena, text->str);
        lexer->at += c == closer;
        g_string_append_c(text, c);
    }
    fail(lexer, start, 1, _("this quote is never closed"));
    return "";
}

static bool is_word_byte(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

/* Word processors and input methods leave these; engines take them for part of a name. */
static bool refuse_lookalike(Lexer *lexer) {
    const char *here = lexer->source->text + lexer->at;
    gunichar letter = g_utf8_get_char(here);
    int length = (int)(g_utf8_next_char(here) - here);
    if (g_unichar_isspace(letter) || letter == 0x200B || letter == 0xFEFF) {
        fail(lexer, lexer->at, length, _("this is not an ordinary space"));
        return !error_hint(lexer->error, _("replace U+%04X with a space"), letter);
    }
    if ((letter >= 0x2018 && letter <= 0x201D) || letter == 0xFF0C || letter == 0xFF1B) {
        fail(lexer, lexer->at, length, _("SQL does not know this punctuation"));
        return !error_hint(lexer->error, _("use plain quotes, commas and semicolons"));
    }
    return false;
}

static void skip_word(Lexer *lexer) {
    while (is_word_byte(peek(lexer, 0))) {
        if ((peek(lexer, 0) & 0xC0) == 0xC0 && !lexer->is_tolerant && refuse_lookalike(lexer))
            return;
        if (at_delimiter(lexer))
            return;
        lexer->at++;
    }
}

static void skip_digits(Lexer *lexer) {
    bool separators = dialect_has(lexer->dialect, DIGIT_SEPARATORS);
    while (g_ascii_isdigit(peek(lexer, 0)))
        lexer->at += separators && peek(lexer, 1) == '_' && g_ascii_isdigit(peek(lexer, 2)) ? 2 : 1;
}

/* 0x1F, and in some dialects 0b11 or 0o17. */
static bool skip_prefixed_number(Lexer *lexer) {
    static const struct {
        const char *prefix;
        const char *digits;
        unsigned dialects;
    } BASES[] = {
        {"0x", "0123456789abcdefABCDEF_", ANY_DIALECT},
        {"0o", "01234567_", PREFIXED_INTEGERS},
        {"0b", "01_", PREFIXED_INTEGERS | BIT_STRINGS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(BASES); i++) {
        if (!dialect_has(lexer->dialect, BASES[i].dialects) || !looking_at(lexer, BASES[i].prefix))
            continue;
        int length = 2;
        while (peek(lexer, length) && strchr(BASES[i].digits, peek(lexer, length)))
            length++;
        if (length == 2 || is_word_byte(peek(lexer, length)) || peek(lexer, length - 1) == '_')
            return false;
        lexer->at += length;
        return true;
    }
    return false;
}

static TokenKind scan_number(Lexer *lexer) {
    int start = lexer->at;
    if (skip_prefixed_number(lexer))
        return TOKEN_NUMBER;
    skip_digits(lexer);
    bool whole = peek(lexer, 0) != '.';
    if (!whole) {
        lexer->at++;
        skip_digits(lexer);
    }
    int sign = peek(lexer, 1) == '+' || peek(lexer, 1) == '-';
    if (looking_at(lexer, "e") && g_ascii_isdigit(peek(lexer, 1 + sign))) {
        whole = false;
        lexer->at += 1 + sign;
        skip_digits(lexer);
    }
    if (!is_word_byte(peek(lexer, 0)) ||
        (!whole && dialect_has(lexer->dialect, NAMES_START_WITH_DIGITS)))
        return TOKEN_NUMBER;
    skip_word(lexer);
    if (!dialect_has(lexer->dialect, NAMES_START_WITH_DIGITS) && !lexer->is_tolerant)
        fail(lexer, start, lexer->at - start, _("this is neither a number nor a name"));
    return TOKEN_WORD;
}

/* $tag$ ... $tag$; NULL if this dollar sign opens no such string. */
static const char *read_dollar_quoted(Lexer *lexer) {
    int start = lexer->at;
    int length = 1;
    while (peek(lexer, length) != '$' && is_word_byte(peek(lexer, length)))
        length++;
    if (peek(lexer, length) != '$' || g_ascii_isdigit(peek(lexer, 1)))
        return NULL;
    lexer->at += length + 1;
    const char *tag = text_since(lexer, start);
    const char *body = lexer->source->text + lexer->at;
    const char *close = g_strstr_len(body, lexer->end - lexer->at, tag);
    if (!close) {
        fail(lexer, start, length + 1, _("this quote is never closed"));
        return "";
    }
    lexer->at += (int)(close - body) + length + 1;
    return arena_strndup(lexer->arena, body, close - body);
}

/*
 * The length of the run of signs that PostgreSQL takes for one operator. A last + or - belongs to
 * the operand, as in a=-1, but only if the operator is made of the standard's signs.
 */
static int measure_operator(const Lexer *lexer) {
    const char *text = lexer->source->text + lexer->at;
    int length = 0;
    bool standard = true;
    for (char c; (c = peek(lexer, length)) && strchr("+-*/<>=~!@#%^&|", c); length++) {
        if (g_str_has_prefix(text + length, "--") || g_str_has_prefix(text + length, "/*") ||
            length == LONGEST_OPERATOR)
            break;
        standard = standard && strchr("+-*/<>=", c);
    }
    while (standard && length > 1 && strchr("+-", text[length - 1]))
        length--;
    /* No built-in operators, so diagnosis gets these in pieces as in the other dialects. */
    return word_n_in(text, length, "=> =< >< =! !< !> ^= === !== <== >== <>=") ? 0 : length;
}

static void scan_symbol(Lexer *lexer) {
    static const char *const LONGER[] = {"<=>", "->>", "<=", ">=", "<>", "!=", "==", "||",
                                         "&&",  "<<",  ">>", "::", "->", ":=", "@>", "<@"};
    int length = dialect_has(lexer->dialect, DEFINABLE_OPERATORS) ? measure_operator(lexer) : 0;
    for (size_t i = 0; !length && i < G_N_ELEMENTS(LONGER); i++)
        if (LONGER[i][0] == peek(lexer, 0) && looking_at(lexer, LONGER[i]))
            length = (int)strlen(LONGER[i]);
    lexer->at += MAX(length, 1);
}

static bool starts_parameter(const Lexer *lexer) {
    char c = peek(lexer, 0);
    char next = peek(lexer, 1);
    if (c == '$' && !dialect_has(lexer->dialect, NAMED_DOLLAR_PARAMETERS))
        return g_ascii_isdigit(next);
    return c == '?' ||
           (is_word_byte(next) &&
            (c == ':' || c == '$' || (c == '@' && dialect_has(lexer->dialect, AT_PARAMETERS))));
}

/* Reads the token here if it is in quotes of any kind. */
static bool read_literal(Lexer *lexer, Token *token) {
    const Dialect *dialect = lexer->dialect;
    char c = peek(lexer, 0);
    char prefix = (char)(peek(lexer, 1) == '\'' ? g_ascii_tolower(c) : '\0');
    if (c == '\'') {
        *token = (Token){TOKEN_STRING,
                         .text = read_quoted(lexer, dialect_has(dialect, BACKSLASH_ESCAPES))};
    } else if (strchr(dialect->name_quotes, c)) {
        *token = (Token){
            TOKEN_QUOTED_NAME, .quote = c,
            .text = read_quoted(lexer, c == '"' && dialect_has(dialect, BACKSLASH_ESCAPES))};
    } else if (prefix == 'x' || (prefix == 'e' && dialect_has(dialect, ESCAPE_STRINGS)) ||
               (prefix == 'n' && dialect_has(dialect, NATIONAL_STRINGS))) {
        lexer->at++;
        *token = (Token){
            prefix == 'x' ? TOKEN_BLOB : TOKEN_STRING,
            .text = read_quoted(lexer, prefix == 'e' || dialect_has(dialect, BACKSLASH_ESCAPES))};
    } else if (c == '$' && dialect_has(dialect, DOLLAR_QUOTES)) {
        *token = (Token){TOKEN_STRING, .text = read_dollar_quoted(lexer)};
    }
    return token->text != NULL;
}

static Token read_token(Lexer *lexer) {
    int start = lexer->at;
    char c = peek(lexer, 0);
    Token token = {0};
    if (at_delimiter(lexer)) {
        lexer->at += (int)strlen(lexer->delimiter);
        token = (Token){TOKEN_SYMBOL, .text = ";"};
    } else if (lexer->delimiter[0] && c == ';') {
        /* It ends a statement inside a routine, which is one statement to us. */
        lexer->at++;
        token = (Token){TOKEN_SYMBOL, .text = "inner ;"};
    } else if (!read_literal(lexer, &token)) {
        if (g_ascii_isdigit(c) || (c == '.' && g_ascii_isdigit(peek(lexer, 1)))) {
            token.kind = scan_number(lexer);
        } else if (starts_parameter(lexer)) {
            token.kind = TOKEN_PARAMETER;
            lexer->at++;
            (c == '?' ? skip_digits : skip_word)(lexer);
        } else if (is_word_byte(c)) {
            token.kind = TOKEN_WORD;
            skip_word(lexer);
        } else {
            token.kind = TOKEN_SYMBOL;
            scan_symbol(lexer);
        }
        token.text = text_since(lexer, start);
    }
    token.span = (Span){start, lexer->at};
    return token;
}

/* Reads to the end of the text, or with `one_statement` through a semicolon outside brackets. */
static bool read_tokens(Lexer *lexer, Arena *list_arena, bool one_statement, TokenList *tokens) {
    IntList open = {0};
    int last_end = lexer->at;
    tokens->count = 0;
    for (skip_blanks(lexer); lexer->at < lexer->end; skip_blanks(lexer)) {
        Token token = read_token(lexer);
        last_end = lexer->at;
        if (tokens->count == LIMIT_TOKENS) {
            limit_refuse(lexer->error, lexer->source, token.span, LIMIT_TOKENS,
                         N_("tokens in one statement"));
            lexer->at = lexer->end;
            break;
        }
        if (token_is(&token, "("))
            LIST_PUSH(lexer->arena, &open, tokens->count);
        else if (open.count > 0 && token_is(&token, ")"))
            tokens->items[open.items[--open.count]].closer = tokens->count;
        LIST_PUSH(list_arena, tokens, token);
        if (one_statement && open.count == 0 && token_is(&token, ";"))
            break;
    }
    LIST_FOREACH (unclosed, open)
        tokens->items[*unclosed].closer = tokens->count;
    LIST_PUSH(list_arena, tokens, (Token){TOKEN_END, {last_end, last_end}, ""});
    return lexer->error->kind == ERROR_NONE;
}

bool lex(Arena *arena, const Dialect *dialect, const Source *source, Span span, TokenList *tokens,
         Error *error) {
    Lexer lexer = lexer_start(arena, dialect, source, span, error);
    *tokens = (TokenList){0};
    return read_tokens(&lexer, arena, false, tokens);
}

TokenList lex_tolerantly(Arena *arena, const Dialect *dialect, const Source *source, Span span) {
    Error ignored = {0};
    Lexer lexer = lexer_start(arena, dialect, source, span, &ignored);
    lexer.is_tolerant = true;
    TokenList tokens = {0};
    read_tokens(&lexer, arena, false, &tokens);
    return tokens;
}

TokenList lex_text(Arena *arena, const Dialect *dialect, const char *text) {
    int length = (int)strlen(text);
    return lex_tolerantly(arena, dialect, &(Source){"", text, length}, (Span){0, length});
}

Lexer lexer_start(Arena *arena, const Dialect *dialect, const Source *source, Span span,
                  Error *error) {
    return (Lexer){arena, dialect, source, error, .at = span.start, .end = span.end};
}

bool lexer_next_statement(Lexer *lexer, Arena *scratch, TokenList *tokens) {
    Arena *lasting = lexer->arena;
    arena_clear(scratch);
    lexer->arena = scratch;
    skip_blanks(lexer);
    lexer->arena = looking_at(lexer, "INSERT") || looking_at(lexer, "REPLACE") ? scratch : lasting;
    bool read = read_tokens(lexer, lasting, true, tokens);
    lexer->tokens_kept += lexer->arena == lasting ? tokens->count - 1 : 0;
    lexer->arena = lasting;
    if (lexer->tokens_kept > LIMIT_SCHEMA_TOKENS)
        return limit_refuse(lexer->error, lexer->source, tokens->items[0].span, LIMIT_SCHEMA_TOKENS,
                            N_("tokens outside INSERT statements"));
    return read && tokens->count > 1;
}

void lexer_skip_copied_rows(Lexer *lexer) {
    while (lexer->at < lexer->end && !looking_at(lexer, "\n\\.\n") && !looking_at(lexer, "\n\\.\r"))
        lexer->at++;
}
