#include "app/server/engine_cache.h"

#include "base/json.h"
#include "engine/throwaway/leftovers.h"

enum { LEAST_BYTES = 2 << 20 }; /* that a data set counts for, which bounds their number too */

typedef struct {
    char *id;
    json_t *record;    /* NULL while it is being loaded */
    GHashTable *users; /* the jobs that read it, or the one that loads it */
} Item;

struct EngineCache {
    int64_t most_bytes;
    GMutex lock;
    GQueue items; /* the most recently used first */
    GHashTable *jobs;
};

#define HOLD(cache) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&(cache)->lock)

EngineCache *engine_cache_new(int64_t most_bytes) {
    EngineCache *cache = g_new(EngineCache, 1);
    *cache = (EngineCache){most_bytes, .jobs = g_hash_table_new(NULL, NULL)};
    g_mutex_init(&cache->lock);
    return cache;
}

static void drop(EngineCache *cache, Item *item) {
    g_queue_remove(&cache->items, item);
    g_hash_table_unref(item->users);
    json_decref(item->record);
    g_free(item->id);
    g_free(item);
}

void engine_cache_clear(EngineCache *cache) {
    HOLD(cache);
    while (cache->items.head)
        drop(cache, cache->items.head->data);
    g_hash_table_remove_all(cache->jobs);
}

void engine_cache_free(EngineCache *cache) {
    engine_cache_clear(cache);
    g_hash_table_unref(cache->jobs);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static int64_t size_of(const Item *item) {
    int64_t bytes = member_integer(item->record, "bytes");
    return MAX(bytes, LEAST_BYTES) +
           (int64_t)json_string_length(json_object_get(item->record, "ddl"));
}

static void drop_unused(EngineCache *cache) {
    int64_t total = 0;
    for (GList *link = cache->items.head, *next = NULL; link; link = next) {
        Item *item = link->data;
        next = link->next;
        if (g_hash_table_size(item->users) == 0 &&
            (!item->record || total + size_of(item) > cache->most_bytes))
            drop(cache, item);
        else
            total += size_of(item);
    }
}

void engine_cache_enter(EngineCache *cache, GPid job) {
    HOLD(cache);
    g_hash_table_add(cache->jobs, GINT_TO_POINTER(job));
}

bool engine_cache_leave(EngineCache *cache, GPid job) {
    HOLD(cache);
    if (!g_hash_table_remove(cache->jobs, GINT_TO_POINTER(job)))
        return false;
    for (GList *link = cache->items.head; link; link = link->next)
        g_hash_table_remove(((Item *)link->data)->users, GINT_TO_POINTER(job));
    drop_unused(cache);
    return true;
}

/* It becomes the first, and is made if there is none. */
static Item *use(EngineCache *cache, const char *id) {
    GList *link = cache->items.head;
    while (link && !g_str_equal(((Item *)link->data)->id, id))
        link = link->next;
    Item *item = link ? link->data
                      : g_memdup2(&(Item){g_strdup(id), .users = g_hash_table_new(NULL, NULL)},
                                  sizeof *item);
    g_queue_remove(&cache->items, item);
    g_queue_push_head(&cache->items, item);
    return item;
}

CacheAnswer engine_cache_find(EngineCache *cache, GPid job, const char *id, json_t **record) {
    HOLD(cache);
    if (!g_hash_table_contains(cache->jobs, GINT_TO_POINTER(job)))
        return CACHE_LOAD;
    Item *item = use(cache, id);
    if (!item->record && g_hash_table_size(item->users) > 0)
        return CACHE_WAIT;
    g_hash_table_add(item->users, GINT_TO_POINTER(job));
    *record = json_deep_copy(item->record);
    return item->record ? CACHE_FOUND : CACHE_LOAD;
}

void engine_cache_put(EngineCache *cache, GPid job, const char *id, json_t *record) {
    HOLD(cache);
    json_auto_t *offered = record;
    if (!g_hash_table_contains(cache->jobs, GINT_TO_POINTER(job)))
        return;
    Item *item = use(cache, id);
    if (offered && !item->record) {
        item->record = json_incref(offered);
        g_hash_table_add(item->users, GINT_TO_POINTER(job));
    } else if (!item->record) {
        g_hash_table_remove(item->users, GINT_TO_POINTER(job));
    }
    drop_unused(cache);
}

static Item *item_in(const EngineCache *cache, const char *space) {
    for (GList *link = cache->items.head; link; link = link->next)
        if (g_strcmp0(member_text(((Item *)link->data)->record, "space"), space) == 0)
            return link->data;
    return NULL;
}

bool engine_cache_wants(const char *name, void *context) {
    EngineCache *cache = context;
    HOLD(cache);
    return item_in(cache, name) ||
           g_hash_table_contains(cache->jobs, GINT_TO_POINTER(leftover_tag(name)));
}

void engine_cache_resize(const char *space, int64_t bytes, void *context) {
    EngineCache *cache = context;
    HOLD(cache);
    const Item *item = item_in(cache, space);
    if (item)
        json_object_set_new(item->record, "bytes", json_integer(bytes));
    drop_unused(cache);
}
