#include "pgcover/patch/token.h"

#include "base/words.h"
#include "pgcover/patch/text.h"

static bool is_name_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_';
}

static const char *skip_comment(const char *p, int *line) {
    for (p += 2; *p && !(p[0] == '*' && p[1] == '/'); p++)
        *line += *p == '\n';
    return *p ? p + 2 : p;
}

/* The length of a backslash and the line end after it; 0 if there is none. */
static int splice_length(const char *p) {
    return *p != '\\' ? 0 : p[1] == '\n' ? 2 : p[1] == '\r' && p[2] == '\n' ? 3 : 0;
}

static void skip_space(CLexer *lexer) {
    const char *p = lexer->at;
    for (;;) {
        if (g_ascii_isspace(*p) && !(*p == '\n' && lexer->in_directive)) {
            lexer->line += *p++ == '\n';
        } else if (*p == '\\' && splice_length(p)) {
            p += splice_length(p);
            lexer->line++;
        } else if (p[0] == '/' && p[1] == '*') {
            p = skip_comment(p, &lexer->line);
        } else if (p[0] == '/' && p[1] == '/') {
            p = strchrnul(p, '\n');
        } else {
            break;
        }
    }
    lexer->at = p;
}

/* A quote that is not closed ends with its line, as in the patterns of a lex file. */
static const char *skip_quoted(const char *p, int *line) {
    char quote = *p++;
    while (*p && *p != quote && *p != '\n') {
        *line += splice_length(p) > 0;
        p += splice_length(p) ?: *p == '\\' && p[1] ? 2 : 1;
    }
    return p + (*p == quote);
}

static const char *skip_number(const char *p) {
    bool is_hex = p[0] == '0' && g_ascii_tolower(p[1]) == 'x';
    for (p++; is_name_byte(*p) || *p == '.' ||
              ((*p == '-' || *p == '+') && !is_hex && g_ascii_tolower(p[-1]) == 'e');)
        p++;
    return p;
}

CToken c_next(CLexer *lexer) {
    skip_space(lexer);
    const char *p = lexer->at;
    CToken token = {C_MARK, p, 0, lexer->line};
    if (!*p) {
        token.kind = C_END;
    } else if (g_ascii_isdigit(*p)) {
        token.kind = C_NUMBER;
        p = skip_number(p);
    } else if (is_name_byte(*p)) {
        token.kind = C_NAME;
        while (is_name_byte(*p))
            p++;
    } else if (*p == '"' || *p == '\'') {
        token.kind = *p == '"' ? C_STRING : C_CHAR;
        p = skip_quoted(p, &lexer->line);
    } else if (*p == (lexer->in_directive ? '\n' : '#')) {
        token.kind = lexer->in_directive ? C_DIRECTIVE_END : C_DIRECTIVE;
        lexer->in_directive = !lexer->in_directive;
        lexer->line += *p++ == '\n';
    } else {
        bool doubled = p[0] == p[1] && (*p == '&' || *p == '|' || *p == '=');
        p += doubled || (p[0] == '-' && p[1] == '>') ? 2 : 1;
    }
    token.length = (int)(p - token.start);
    lexer->at = p;
    return token;
}

CToken c_peek(CLexer lexer) {
    return c_next(&lexer);
}

bool c_is(CToken token, const char *text) {
    return token.length > 0 && *token.start == *text &&
           strncmp(token.start, text, token.length) == 0 && !text[token.length];
}

bool c_is_any(CToken token, const char *words) {
    return word_n_in(token.start, (size_t)token.length, words);
}

bool c_is_mark(CToken token, const char *marks) {
    return token.kind == C_MARK && token.length == 1 && strchr(marks, *token.start);
}

int c_nesting(CToken token) {
    return c_is_mark(token, "([{") - c_is_mark(token, ")]}");
}

CToken c_skip_to(CLexer *lexer, const char *marks) {
    for (int depth = 0;;) {
        CToken token = c_next(lexer);
        if (token.kind == C_END || (depth == 0 && c_is_mark(token, marks)))
            return token;
        if ((depth += c_nesting(token)) < 0)
            return token;
    }
}

const char *c_text(Arena *arena, CLexer lexer, const char *end) {
    g_autoptr(GString) text = g_string_new(NULL);
    CToken last = {0};
    for (CToken token; (token = c_next(&lexer)).kind != C_END && token.start < end;) {
        if (lexer.in_directive || token.kind == C_DIRECTIVE_END)
            continue;
        if (last.start && last.start + last.length < token.start && !c_is_mark(last, "("))
            g_string_append_c(text, ' ');
        g_string_append_len(text, token.start, token.length);
        last = token;
    }
    return text_valid(arena, text->str, text->len);
}

/* The character that an escape stands for. Moves `at` from the backslash to its last byte. */
static char read_escape(const char **at) {
    static const char letters[] = "abfnrtv";
    const char *p = *at + 1;
    bool is_hex = *p == 'x';
    int base = is_hex ? 16 : 8;
    int value = 0;
    int digits = 0;
    for (p += is_hex;
         digits < (is_hex ? 2 : 3) && g_ascii_isxdigit(*p) && g_ascii_xdigit_value(*p) < base;
         digits++)
        value = value * base + g_ascii_xdigit_value(*p++);
    *at = digits > 0 ? p - 1 : *at + 1;
    const char *letter = strchr(letters, **at);
    return digits > 0 ? (char)value : letter ? "\a\b\f\n\r\t\v"[letter - letters] : **at;
}

void c_append_unquoted(GString *value, const char *literal, size_t length) {
    for (const char *p = literal + 1; p < literal + length - 1; p++)
        g_string_append_c(value, *p == '\\' ? read_escape(&p) : *p);
}
