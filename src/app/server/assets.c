#include "app/server/assets.h"

extern const EmbeddedFile ASSETS[];

const EmbeddedFile *asset_find(const char *name) {
    return embedded_find(ASSETS, name);
}

static const char *media_type(const char *name) {
    static const struct {
        const char *suffix;
        const char *type;
    } TYPES[] = {
        {".css", "text/css; charset=utf-8"},
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (g_str_has_suffix(name, TYPES[i].suffix))
            return TYPES[i].type;
    return "text/plain; charset=utf-8";
}

bool asset_send(const Http *http, const EmbeddedFile *asset) {
    Head head = {MHD_HTTP_OK, media_type(asset->name)};
    if (!g_str_has_suffix(asset->name, ".html"))
        return http_reply(http, head, asset->bytes, asset->size);
    g_autofree char *nonce = http_new_secret();
    g_autoptr(GString) page = g_string_new(asset->bytes);
    g_string_replace(page, "{{nonce}}", nonce, 0);
    head.nonce = nonce;
    return http_reply(http, head, page->str, page->len);
}
