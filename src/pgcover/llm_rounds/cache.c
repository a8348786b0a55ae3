#include "pgcover/llm_rounds/cache.h"

#include "base/files.h"
#include "base/json.h"
#include "pgcover/patch/text.h"

enum { CACHE_VERSION = 1 };

static char *path_of(const char *folder, const json_t *key) {
    g_autofree char *text = json_dumps(key, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strdup_printf("%s/%.32s.json", folder, digest);
}

const char *reply_cache_load(Arena *arena, const char *folder, const json_t *key) {
    g_autofree char *path = path_of(folder, key);
    json_auto_t *entry = json_load_file(path, 0, NULL);
    const char *text = member_text(entry, "reply");
    bool known = member_integer(entry, "version") == CACHE_VERSION;
    return known && text ? arena_strdup(arena, text) : NULL;
}

bool reply_cache_save(const char *folder, const json_t *key, const char *prompt,
                      const ModelReply *reply, Error *error) {
    g_autofree char *path = path_of(folder, key);
    json_auto_t *entry = json_pack("{si sO so ss so}", "version", CACHE_VERSION, "key", key,
                                   "prompt", text_to_json(prompt), "reply", reply->text, "usage",
                                   model_usage_to_json(reply->usage));
    g_autofree char *text = json_dumps(entry, JSON_INDENT(2));
    return file_write(path, text, error);
}
