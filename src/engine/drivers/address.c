#include "engine/drivers/address.h"

#define KEYWORD "(?:pwd|password)"
#define ODBC_VALUE "(?:\\{(?:[^}]|\\}\\})*\\}|[^;]+)"

/* In these patterns, \K drops from the match what leads up to it. */
typedef struct {
    const char *password;
    const char *clause; /* a password, with the words and signs that are there for it alone */
} Syntax;

static const Syntax *syntax_of(const char *address) {
    static const Syntax ODBC = {KEYWORD "\\s*=\\s*\\K" ODBC_VALUE,
                                "\\w*" KEYWORD "\\s*=\\s*" ODBC_VALUE ";?"};
    static const Syntax URL = {"://[^:/]*:\\K.+(?=@)|" KEYWORD "=\\K[^&]+",
                               "://[^:/]*\\K:.+(?=@)|\\w*" KEYWORD "=[^&]+&?"};
    return g_ascii_strncasecmp(address, "odbc:", strlen("odbc:")) == 0 ? &ODBC : &URL;
}

static GRegex *compile(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
}

bool address_check_url(const char *url, Error *error) {
    const char *authority = strstr(url, "://") + strlen("://");
    const char *last_at = strrchr(authority, '@');
    if (!last_at || last_at == authority + strcspn(authority, "@/?#"))
        return true;
    error_set(error, ERROR_INPUT, "the engine's address is ambiguous");
    return error_hint(error, "in a name or password, write @ as %%40, / as %%2F, ? as %%3F and # "
                             "as %%23");
}

static void hide(GString *text, const char *secret) {
    if (secret && secret[0])
        g_string_replace(text, secret, "***", 0);
}

char *address_hide_passwords(const char *address, const char *text) {
    g_autoptr(GRegex) pattern = compile(syntax_of(address)->password);
    g_autoptr(GMatchInfo) match = NULL;
    GString *shown = g_string_new(text);
    for (g_regex_match(pattern, address, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *written = g_match_info_fetch(match, 0);
        bool braced = written[0] == '{' && g_str_has_suffix(written, "}");
        g_autofree char *decoded = braced ? g_strndup(written + 1, strlen(written) - 2)
                                          : g_uri_unescape_string(written, NULL);
        hide(shown, written);
        hide(shown, decoded);
    }
    return g_string_free(shown, false);
}

const char *address_without_passwords(Arena *arena, const char *address) {
    g_autoptr(GRegex) clause = compile(syntax_of(address)->clause);
    char *bare = arena_take(arena, g_regex_replace_literal(clause, address, -1, 0, "", 0, NULL));
    if (g_str_has_suffix(bare, "?") || g_str_has_suffix(bare, "&"))
        bare[strlen(bare) - 1] = '\0';
    return bare;
}
