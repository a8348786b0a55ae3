#include "engine/drivers/mysql_address.h"

static const char *const TLS_MODES[] = {
    [TLS_DISABLED] = "DISABLED",
    [TLS_PREFERRED] = "PREFERRED",
    [TLS_REQUIRED] = "REQUIRED",
    [TLS_VERIFY_CA] = "VERIFY_CA",
    [TLS_VERIFY_IDENTITY] = "VERIFY_IDENTITY",
};

static bool refuse(Error *error) {
    error_set(error, ERROR_INPUT, "cannot read the engine's address");
    return error_hint(error, "write mysql://USER:PASSWORD@HOST:PORT?OPTION=VALUE&..., where the "
                             "options are socket, ssl-mode, ssl-ca, ssl-cert and ssl-key");
}

static const char *keep(Arena *arena, const char *text) {
    return text ? arena_strdup(arena, text) : NULL;
}

static const char *take_option(Arena *arena, GHashTable *options, const char *name) {
    const char *value = keep(arena, g_hash_table_lookup(options, name));
    g_hash_table_remove(options, name);
    return value;
}

static bool find_tls_mode(const char *name, TlsMode *mode, Error *error) {
    for (*mode = 0; *mode < G_N_ELEMENTS(TLS_MODES); ++*mode)
        if (g_ascii_strcasecmp(name, TLS_MODES[*mode]) == 0)
            return true;
    error_set(error, ERROR_INPUT, "the engine's address has an unknown ssl-mode");
    return error_hint(error, "it is DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY");
}

static bool choose_tls(const char *mode, MysqlAddress *address, Error *error) {
    address->tls = address->authority ? TLS_VERIFY_CA : TLS_PREFERRED;
    if (mode && !find_tls_mode(mode, &address->tls, error))
        return false;
    /* The connector would take any of these files as an order to use TLS, or to verify. */
    if (address->tls < TLS_VERIFY_CA)
        address->authority = NULL;
    if (address->tls == TLS_DISABLED)
        address->certificate = address->key = NULL;
    return address->tls != TLS_VERIFY_CA || address->authority ||
           error_set(error, ERROR_INPUT, "ssl-mode=VERIFY_CA needs ssl-ca=FILE");
}

bool mysql_address_read(Arena *arena, const char *text, MysqlAddress *address, Error *error) {
    g_autoptr(GUri) uri =
        g_uri_parse(text, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    g_autoptr(GHashTable) options =
        uri ? g_uri_parse_params(g_uri_get_query(uri) ?: "", -1, "&", G_URI_PARAMS_NONE, NULL)
            : NULL;
    if (!options)
        return refuse(error);
    const char *host = g_uri_get_host(uri);
    *address = (MysqlAddress){
        .host = host && host[0] ? keep(arena, host) : NULL,
        .port = (unsigned)MAX(g_uri_get_port(uri), 0),
        .socket = take_option(arena, options, "socket"),
        .user = keep(arena, g_uri_get_user(uri)),
        .password = keep(arena, g_uri_get_password(uri)),
        .database = strlen(g_uri_get_path(uri)) > 1 ? keep(arena, g_uri_get_path(uri) + 1) : NULL,
        .authority = take_option(arena, options, "ssl-ca"),
        .certificate = take_option(arena, options, "ssl-cert"),
        .key = take_option(arena, options, "ssl-key"),
    };
    const char *mode = take_option(arena, options, "ssl-mode");
    return g_hash_table_size(options) == 0 ? choose_tls(mode, address, error) : refuse(error);
}
