#include "app/server/guard.h"

#include "base/language.h"
#include "llm/loopback.h"

static bool names_loopback(const char *authority) {
    g_autofree char *address = g_strconcat("http://", authority, NULL);
    g_autofree char *host = NULL;
    return !strpbrk(authority, "@/?#") &&
           g_uri_split_network(address, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) &&
           host_is_loopback(host);
}

/* A proxy in front of the server may have added TLS. */
static bool is_origin_of(const char *origin, const char *authority) {
    return (g_str_has_prefix(origin, "http://") || g_str_has_prefix(origin, "https://")) &&
           g_ascii_strcasecmp(strstr(origin, "//") + 2, authority) == 0;
}

/* A browser sends no Origin when a page fetches an image or a script, but it sends this. */
static bool is_fetched_by_other_site(const Http *http) {
    const char *site = http_header(http, "Sec-Fetch-Site");
    return site && !g_str_equal(site, "same-origin") && !g_str_equal(site, "none") &&
           !g_str_equal(http->path, "/");
}

/* Takes as long wherever the first difference is. */
static bool is_token(const char *given, const char *token) {
    if (!given || strlen(given) != strlen(token))
        return false;
    volatile unsigned difference = 0;
    for (size_t i = 0; token[i]; i++)
        difference |= (guchar)given[i] ^ (guchar)token[i];
    return difference == 0;
}

/* Cookies know no ports, so two servers on one machine need two names. */
static char *cookie_name(const Http *http) {
    const char *authority = http_header(http, "Host");
    return g_strdup_printf("sqlattest-%08x", g_str_hash(authority ? authority : ""));
}

static bool shows_token(const Http *http, const char *token) {
    static const char SCHEME[] = "Bearer ";
    const char *authorization = http_header(http, "Authorization");
    g_autofree char *cookie = cookie_name(http);
    return guard_has_token_in_url(http, token) || is_token(http_cookie(http, cookie), token) ||
           (authorization && g_ascii_strncasecmp(authorization, SCHEME, strlen(SCHEME)) == 0 &&
            is_token(authorization + strlen(SCHEME), token));
}

bool guard_admit(const Http *http, const char *token, Refusal *refusal) {
    const char *authority = http_header(http, "Host");
    const char *origin = http_header(http, "Origin");
    if (!authority || (!token && !names_loopback(authority)))
        return refuse(refusal, REFUSAL_ORIGIN,
                      "this server answers only to the Host localhost or a loopback address");
    if ((origin && !is_origin_of(origin, authority)) || is_fetched_by_other_site(http))
        return refuse(refusal, REFUSAL_ORIGIN, "pages of other sites may not use this server");
    if (!token || shows_token(http, token))
        return true;
    refuse(refusal, REFUSAL_TOKEN, _("this server needs its token"));
    return error_hint(&refusal->error, _("open the whole address that `sqlattest serve` printed"));
}

bool guard_has_token_in_url(const Http *http, const char *token) {
    return token && g_str_equal(http->path, "/") && is_token(http_argument(http, "token"), token);
}

bool guard_move_token_to_cookie(const Http *http, const char *token) {
    g_autofree char *name = cookie_name(http);
    /* With Strict, the cookie would be withheld when a link elsewhere leads to the address. */
    g_autofree char *cookie = g_strdup_printf("%s=%s; Path=/; HttpOnly; SameSite=Lax", name, token);
    Head head = {
        MHD_HTTP_SEE_OTHER, "text/plain", NULL, {{"Location", "/"}, {"Set-Cookie", cookie}}};
    return http_reply(http, head, "", 0);
}
