#include "engine/drivers/address.h"

/* Each match is a password: \K drops what leads up to it. */
static GRegex *password_pattern(const char *address) {
    const char *pattern = g_ascii_strncasecmp(address, "odbc:", strlen("odbc:")) == 0
                              ? "(?:pwd|password)\\s*=\\s*\\K(?:\\{(?:[^}]|\\}\\})*\\}|[^;]+)"
                              : "://[^:/]*:\\K.+(?=@)|(?:pwd|password)=\\K[^&]+";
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
    g_autoptr(GRegex) pattern = password_pattern(address);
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
