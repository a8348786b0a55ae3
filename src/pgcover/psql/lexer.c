#include "pgcover/psql/lexer.h"

#include "base/words.h"

/* Commands that take the rest of the line, backslashes and all. */
static const char WHOLE_LINE_COMMANDS[] = "! copy ef ev h help sf sf+ sv sv+";
static const char PIPING_COMMANDS[] = "g gx o out w write";

static char peek(const PsqlLexer *lexer, int ahead) {
    return ahead < lexer->length - lexer->offset ? lexer->text[lexer->offset + ahead] : '\0';
}

static bool at_end(const PsqlLexer *lexer) {
    return lexer->offset >= lexer->length;
}

static bool at_pair(const PsqlLexer *lexer, const char *pair) {
    return peek(lexer, 0) == pair[0] && peek(lexer, 1) == pair[1];
}

static bool starts_name(char c) {
    return g_ascii_isalpha(c) || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_tag_part(char c) {
    return starts_name(c) || g_ascii_isdigit(c);
}

static bool is_name_part(char c) {
    return is_tag_part(c) || c == '$';
}

static bool is_digit(char c) {
    return g_ascii_isdigit(c);
}

static bool is_space(char c) {
    return g_ascii_isspace(c) || c == '\v';
}

static bool is_in_line(char c) {
    return c != '\n' && c != '\r';
}

static bool is_operator_part(char c) {
    return c && strchr("~!@#^&|`?+-*/%<>=", c);
}

static bool is_command_name_part(char c) {
    return !is_space(c) && c != '\\';
}

static void skip_while(PsqlLexer *lexer, bool (*wanted)(char)) {
    while (!at_end(lexer) && wanted(lexer->text[lexer->offset]))
        lexer->offset++;
}

static bool skip_block_comment(PsqlLexer *lexer) {
    int depth = 0;
    while (!at_end(lexer)) {
        int step = at_pair(lexer, "/*") - at_pair(lexer, "*/");
        lexer->offset += step ? 2 : 1;
        if ((depth += step) == 0)
            return true;
    }
    return false;
}

/* From an opening quote to just past the closing one. */
static bool skip_quotes(PsqlLexer *lexer, bool backslashes_escape) {
    char quote = lexer->text[lexer->offset++];
    while (!at_end(lexer)) {
        char c = lexer->text[lexer->offset++];
        if (c == quote && peek(lexer, 0) != quote)
            return true;
        if ((c == quote || (c == '\\' && backslashes_escape)) && !at_end(lexer))
            lexer->offset++;
    }
    return false;
}

/* Moves to the quote with which a string goes on in a later line, if there is one. */
static bool find_continuation(PsqlLexer *lexer) {
    PsqlLexer ahead = *lexer;
    bool new_line = false;
    while (is_space(peek(&ahead, 0)) || at_pair(&ahead, "--")) {
        if (at_pair(&ahead, "--"))
            skip_while(&ahead, is_in_line);
        else
            new_line |= !is_in_line(ahead.text[ahead.offset++]);
    }
    if (!new_line || peek(&ahead, 0) != '\'')
        return false;
    *lexer = ahead;
    return true;
}

static PsqlToken scan_quoted(PsqlLexer *lexer, int prefix_length, PsqlQuoting quoting) {
    lexer->offset += prefix_length;
    bool is_string = peek(lexer, 0) == '\'';
    if (is_string && quoting == PSQL_PLAIN && lexer->backslashes_escape)
        quoting = PSQL_ESCAPED;
    bool closed = skip_quotes(lexer, quoting == PSQL_ESCAPED);
    while (closed && is_string && lexer->as_server && find_continuation(lexer))
        closed = skip_quotes(lexer, quoting == PSQL_ESCAPED);
    return (PsqlToken){is_string ? PSQL_STRING : PSQL_QUOTED_NAME, quoting,
                       .unterminated = !closed};
}

static PsqlToken scan_word_or_prefixed(PsqlLexer *lexer) {
    char first = g_ascii_tolower(peek(lexer, 0));
    if (peek(lexer, 1) == '\'' && strchr("ebxn", first))
        return scan_quoted(lexer, 1,
                           first == 'e'   ? PSQL_ESCAPED
                           : first == 'n' ? PSQL_PLAIN
                                          : PSQL_BITS);
    if (first == 'u' && peek(lexer, 1) == '&' && (peek(lexer, 2) == '\'' || peek(lexer, 2) == '"'))
        return scan_quoted(lexer, 2, PSQL_UNICODE);
    skip_while(lexer, is_name_part);
    return (PsqlToken){PSQL_WORD};
}

static PsqlToken scan_dollar(PsqlLexer *lexer) {
    int start = lexer->offset++;
    if (is_digit(peek(lexer, 0))) {
        skip_while(lexer, is_digit);
        return (PsqlToken){PSQL_PARAMETER};
    }
    skip_while(lexer, is_tag_part);
    if (peek(lexer, 0) != '$') {
        lexer->offset = start + 1;
        return (PsqlToken){PSQL_PUNCTUATION};
    }
    int tag_length = ++lexer->offset - start;
    const char *end = lexer->text + lexer->length;
    for (const char *at = lexer->text + lexer->offset;
         (at = memchr(at, '$', (size_t)(end - at))) && end - at >= tag_length; at++)
        if (strncmp(at, lexer->text + start, (size_t)tag_length) == 0) {
            lexer->offset = (int)(at - lexer->text) + tag_length;
            return (PsqlToken){PSQL_STRING, PSQL_DOLLARED};
        }
    lexer->offset = lexer->length;
    return (PsqlToken){PSQL_STRING, PSQL_DOLLARED, .unterminated = true};
}

static PsqlToken scan_number(PsqlLexer *lexer) {
    skip_while(lexer, is_digit);
    if (peek(lexer, 0) == '.' && peek(lexer, 1) != '.') {
        lexer->offset++;
        skip_while(lexer, is_digit);
    }
    int digits = peek(lexer, 1) == '+' || peek(lexer, 1) == '-' ? 2 : 1;
    if (g_ascii_tolower(peek(lexer, 0)) == 'e' && is_digit(peek(lexer, digits))) {
        lexer->offset += digits;
        skip_while(lexer, is_digit);
    }
    return (PsqlToken){PSQL_NUMBER};
}

/* So that `a=-1` has two operators, one made of standard characters cannot end in a sign. */
static PsqlToken scan_operator(PsqlLexer *lexer) {
    enum { LONGEST_NAME = 64 };
    int start = lexer->offset;
    bool standard = true;
    while (is_operator_part(peek(lexer, 0)) && !at_pair(lexer, "--") && !at_pair(lexer, "/*") &&
           lexer->offset - start < LONGEST_NAME)
        standard &= strchr("+-*/<>=", lexer->text[lexer->offset++]) != NULL;
    while (standard && lexer->offset > start + 1 && strchr("+-", lexer->text[lexer->offset - 1]))
        lexer->offset--;
    return (PsqlToken){PSQL_OPERATOR};
}

static bool skip_variable(PsqlLexer *lexer) {
    PsqlLexer ahead = *lexer;
    ahead.offset++;
    char closer = peek(&ahead, 0);
    if (at_pair(&ahead, "{?")) {
        closer = '}';
        ahead.offset += 2;
    } else if (closer == '\'' || closer == '"') {
        ahead.offset++;
    } else {
        closer = '\0';
    }
    /* A digit is taken for the bound of a slice, as in a[1:2]. */
    if (!starts_name(peek(&ahead, 0)))
        return false;
    skip_while(&ahead, is_tag_part);
    if (closer && peek(&ahead, 0) != closer)
        return false;
    lexer->offset = ahead.offset + (closer != '\0');
    return true;
}

/* Arguments end with the line, or at a backslash outside quotes. */
static void skip_arguments(PsqlLexer *lexer, bool whole_line) {
    char quote = '\0';
    int end = lexer->offset;
    while (!at_end(lexer) && peek(lexer, 0) != '\n') {
        char c = peek(lexer, 0);
        if (c == '\\' && !quote && !whole_line)
            break;
        if (c == '\\' && quote == '\'' && peek(lexer, 1) && peek(lexer, 1) != '\n')
            lexer->offset++;
        else if (quote ? c == quote : c == '\'' || c == '"' || c == '`')
            quote = quote ? '\0' : c;
        lexer->offset++;
        if (!is_space(c))
            end = lexer->offset;
    }
    lexer->offset = end;
}

static PsqlToken scan_command(PsqlLexer *lexer) {
    if (peek(lexer, 1) == ';' || peek(lexer, 1) == ':') {
        lexer->offset += 2;
        return (PsqlToken){PSQL_PUNCTUATION};
    }
    const char *name = lexer->text + ++lexer->offset;
    skip_while(lexer, is_command_name_part);
    size_t length = (size_t)(lexer->text + lexer->offset - name);
    int gap = 0;
    while (peek(lexer, gap) == ' ' || peek(lexer, gap) == '\t')
        gap++;
    bool pipes = peek(lexer, gap) == '|' && keyword_n_in(name, length, PIPING_COMMANDS);
    skip_arguments(lexer, pipes || keyword_n_in(name, length, WHOLE_LINE_COMMANDS));
    /* Two backslashes end a command, and SQL may follow them. */
    gap = 0;
    while (is_space(peek(lexer, gap)) && peek(lexer, gap) != '\n')
        gap++;
    if (peek(lexer, gap) == '\\' && peek(lexer, gap + 1) == '\\')
        lexer->offset += gap + 2;
    return (PsqlToken){PSQL_COMMAND};
}

static PsqlToken scan_kind(PsqlLexer *lexer) {
    char c = peek(lexer, 0);
    if (starts_name(c))
        return scan_word_or_prefixed(lexer);
    if (c == '\'' || c == '"')
        return scan_quoted(lexer, 0, PSQL_PLAIN);
    if (is_digit(c) || (c == '.' && is_digit(peek(lexer, 1))))
        return scan_number(lexer);
    if (c == '$')
        return scan_dollar(lexer);
    if (c == '\\' && !lexer->as_server)
        return scan_command(lexer);
    if (at_pair(lexer, "--")) {
        skip_while(lexer, is_in_line);
        return (PsqlToken){PSQL_COMMENT};
    }
    if (at_pair(lexer, "/*"))
        return (PsqlToken){PSQL_COMMENT, .unterminated = !skip_block_comment(lexer)};
    if (is_operator_part(c))
        return scan_operator(lexer);
    if (c == ':' && !lexer->as_server && skip_variable(lexer))
        return (PsqlToken){PSQL_VARIABLE};
    lexer->offset += at_pair(lexer, "::") || at_pair(lexer, ":=") || at_pair(lexer, "..") ? 2 : 1;
    return (PsqlToken){PSQL_PUNCTUATION};
}

static PsqlToken scan(PsqlLexer *lexer) {
    skip_while(lexer, is_space);
    int start = lexer->offset;
    PsqlToken token = at_end(lexer) ? (PsqlToken){PSQL_END} : scan_kind(lexer);
    token.span = (Span){start, lexer->offset};
    return token;
}

static PsqlToken scan_code(PsqlLexer *lexer) {
    PsqlToken token = scan(lexer);
    while (token.kind == PSQL_COMMENT)
        token = scan(lexer);
    return token;
}

PsqlToken psql_next(PsqlLexer *lexer) {
    PsqlToken token = scan(lexer);
    if (token.quoting != PSQL_UNICODE)
        return token;
    PsqlLexer ahead = *lexer;
    if (!psql_token_is(ahead.text, scan_code(&ahead), "uescape"))
        return token;
    PsqlToken escape = scan_code(&ahead);
    if (escape.kind == PSQL_STRING && escape.quoting != PSQL_UNICODE && !escape.unterminated)
        token.span.end = lexer->offset = ahead.offset;
    return token;
}

PsqlToken psql_next_code(PsqlLexer *lexer) {
    PsqlToken token = psql_next(lexer);
    while (token.kind == PSQL_COMMENT)
        token = psql_next(lexer);
    return token;
}

PsqlTokenList psql_tokens(Arena *arena, const char *text) {
    PsqlLexer lexer = {text, (int)strlen(text)};
    PsqlTokenList tokens = {0};
    for (PsqlToken token; (token = psql_next_code(&lexer)).kind != PSQL_END;)
        LIST_PUSH(arena, &tokens, token);
    return tokens;
}

bool psql_token_in(const char *text, PsqlToken token, const char *spellings) {
    return (token.kind == PSQL_WORD || token.kind == PSQL_OPERATOR ||
            token.kind == PSQL_PUNCTUATION) &&
           keyword_n_in(text + token.span.start, (size_t)(token.span.end - token.span.start),
                        spellings);
}

bool psql_token_is(const char *text, PsqlToken token, const char *spelling) {
    return g_ascii_tolower(token.kind == PSQL_END ? '\0' : text[token.span.start]) ==
               g_ascii_tolower(spelling[0]) &&
           psql_token_in(text, token, spelling);
}

Span psql_command_name(const char *text, PsqlToken token) {
    PsqlLexer lexer = {text, token.span.end, .offset = token.span.start + 1};
    skip_while(&lexer, is_command_name_part);
    return (Span){token.span.start + 1, lexer.offset};
}

bool psql_command_in(const char *text, PsqlToken token, const char *names) {
    if (token.kind != PSQL_COMMAND)
        return false;
    Span name = psql_command_name(text, token);
    return keyword_n_in(text + name.start, (size_t)(name.end - name.start), names);
}
