/* What tokens mean, once their quotes and escapes are taken away. */
#include "pgcover/psql/lexer.h"

/* Reads up to `most` digits, and returns how many there were. */
static int read_digits(const char *text, int base, int most, gunichar *value) {
    int count = 0;
    *value = 0;
    for (int digit;
         count < most && (digit = g_ascii_xdigit_value(text[count])) >= 0 && digit < base; count++)
        *value = *value * (gunichar)base + (gunichar)digit;
    return count;
}

/* `high` holds the first half of a surrogate pair until the second comes. */
static void append_code_point(GString *value, gunichar code, gunichar *high) {
    if (code >= 0xD800 && code < 0xDC00) {
        *high = code;
        return;
    }
    if (*high && code >= 0xDC00 && code < 0xE000)
        code = 0x10000 + ((*high - 0xD800) << 10) + (code - 0xDC00);
    *high = 0;
    g_string_append_unichar(value, code && g_unichar_validate(code) ? code : 0xFFFD);
}

/* `at` follows a backslash in an escape string. Returns the end of the escape. */
static const char *append_escape(GString *value, const char *at, gunichar *high) {
    static const char LETTERS[] = "bfnrt";
    gunichar code = 0;
    int digits = 0;
    if ((*at == 'u' || *at == 'U') &&
        (digits = read_digits(at + 1, 16, *at == 'u' ? 4 : 8, &code))) {
        append_code_point(value, code, high);
        return at + 1 + digits;
    }
    bool is_hex = *at == 'x';
    if ((digits = read_digits(at + is_hex, is_hex ? 16 : 8, is_hex ? 2 : 3, &code))) {
        g_string_append_c(value, (code & 0xFF) ? (char)code : ' ');
        return at + is_hex + digits;
    }
    const char *letter = strchr(LETTERS, *at);
    g_string_append_c(value, letter ? "\b\f\n\r\t"[letter - LETTERS] : *at);
    return at + 1;
}

/* Appends what stands between the quote at `at` and its mate, and returns what follows. */
static const char *append_quoted(GString *value, const char *at, bool backslashes_escape) {
    gunichar high = 0;
    char quote = *at++;
    while (*at && (*at != quote || at[1] == quote)) {
        if (*at == '\\' && backslashes_escape && at[1]) {
            at = append_escape(value, at + 1, &high);
            continue;
        }
        g_string_append_c(value, *at);
        at += *at == quote ? 2 : 1;
    }
    return *at ? at + 1 : at;
}

static const char *skip_gap(const char *at) {
    while (g_ascii_isspace(*at) || *at == '\v' || (at[0] == '-' && at[1] == '-'))
        at += *at == '-' ? strcspn(at, "\r\n") : 1;
    return at;
}

static char *unescape_unicode(Arena *arena, const char *at, char escape) {
    g_autoptr(GString) value = g_string_new(NULL);
    gunichar high = 0;
    while (*at) {
        gunichar code = 0;
        bool is_long = at[1] == '+';
        int wanted = is_long ? 6 : 4;
        if (*at == escape && read_digits(at + 1 + is_long, 16, wanted, &code) == wanted) {
            append_code_point(value, code, &high);
            at += 1 + is_long + wanted;
        } else {
            g_string_append_c(value, *at);
            at += *at == escape && at[1] == escape ? 2 : 1;
        }
    }
    return arena_strdup(arena, value->str);
}

/* `rest` is what a token has after its last quote: nothing, or a UESCAPE clause. */
static char unicode_escape(Arena *arena, const char *rest) {
    PsqlLexer lexer = {rest, (int)strlen(rest), .as_server = true};
    psql_next_code(&lexer);
    PsqlToken escape = psql_next_code(&lexer);
    return escape.kind == PSQL_STRING ? psql_token_value(arena, rest, escape)[0] : '\\';
}

static char *unquote(Arena *arena, const char *spelling, PsqlToken token) {
    g_autoptr(GString) value = g_string_new(NULL);
    const char *at = spelling + strcspn(spelling, "'\"");
    while (*at == '\'' || *at == '"')
        at = skip_gap(append_quoted(value, at, token.quoting == PSQL_ESCAPED));
    if (token.quoting == PSQL_UNICODE)
        return unescape_unicode(arena, value->str, unicode_escape(arena, at));
    return arena_strdup(arena, value->str);
}

static char *undollar(char *spelling, PsqlToken token) {
    size_t tag_length = strcspn(spelling + 1, "$") + 2;
    if (!token.unterminated)
        spelling[(size_t)(token.span.end - token.span.start) - tag_length] = '\0';
    return spelling + tag_length;
}

char *psql_token_value(Arena *arena, const char *text, PsqlToken token) {
    Span span = token.kind == PSQL_COMMAND ? psql_command_name(text, token) : token.span;
    char *spelling = arena_strndup(arena, text + span.start, (size_t)(span.end - span.start));
    switch (token.kind) {
    case PSQL_WORD:
        for (char *at = spelling; *at; at++)
            *at = g_ascii_tolower(*at);
        return spelling;
    case PSQL_QUOTED_NAME:
    case PSQL_STRING:
        return token.quoting == PSQL_DOLLARED ? undollar(spelling, token)
                                              : unquote(arena, spelling, token);
    case PSQL_VARIABLE:
        spelling += strspn(spelling, ":'\"{?");
        spelling[strcspn(spelling, "'\"}")] = '\0';
        return spelling;
    default:
        return spelling;
    }
}
