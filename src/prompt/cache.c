#include "prompt/cache.h"

#include "base/output.h"

#include <errno.h>
#include <stdlib.h>

enum { CACHE_VERSION = 1 };

static char *path_of(const char *folder, const json_t *key) {
    char *text = json_dumps(key, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    free(text);
    return g_strdup_printf("%s/%.32s.json", folder, digest);
}

const char *reply_cache_load(Arena *arena, const char *folder, const json_t *key) {
    g_autofree char *path = path_of(folder, key);
    json_auto_t *entry = json_load_file(path, 0, NULL);
    const char *text = json_string_value(json_object_get(entry, "reply"));
    bool known = json_integer_value(json_object_get(entry, "version")) == CACHE_VERSION;
    return known && text ? arena_strdup(arena, text) : NULL;
}

bool reply_cache_save(const char *folder, const json_t *key, const char *prompt,
                      const ModelReply *reply, Error *error) {
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_set(error, ERROR_SYSTEM, "cannot make %s: %s", folder, g_strerror(errno));
    g_autofree char *path = path_of(folder, key);
    g_autofree char *valid_prompt = g_utf8_make_valid(prompt, -1);
    json_auto_t *entry =
        json_pack("{si sO ss ss so}", "version", CACHE_VERSION, "key", key, "prompt", valid_prompt,
                  "reply", reply->text, "usage", model_usage_to_json(reply->usage));
    g_auto(Output) output = {0};
    if (!output_open(&output, path, error))
        return false;
    json_dumpf(entry, output.stream, JSON_INDENT(2));
    return output_commit(&output, error);
}
