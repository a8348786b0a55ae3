#include "app/server/cache.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

typedef struct {
    char *id;
    int file;
    size_t size;
} Entry;

struct Cache {
    size_t most_bytes;
    unsigned most_entries;
    GMutex lock;
    GQueue entries; /* the most recently used first */
    size_t bytes;
};

Cache *cache_new(size_t most_bytes, unsigned most_entries) {
    Cache *cache = g_new(Cache, 1);
    *cache = (Cache){.most_bytes = most_bytes, .most_entries = most_entries};
    g_mutex_init(&cache->lock);
    return cache;
}

static void drop(Cache *cache, Entry *entry) {
    cache->bytes -= entry->size;
    close(entry->file);
    g_free(entry->id);
    g_free(entry);
}

void cache_free(Cache *cache) {
    while (cache->entries.length > 0)
        drop(cache, g_queue_pop_tail(&cache->entries));
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static Entry *take_out(Cache *cache, const char *id) {
    for (GList *link = cache->entries.head; link; link = link->next) {
        Entry *entry = link->data;
        if (g_str_equal(entry->id, id)) {
            g_queue_delete_link(&cache->entries, link);
            return entry;
        }
    }
    return NULL;
}

void cache_keep(Cache *cache, const char *id, int file) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&cache->lock);
    Entry *older = take_out(cache, id);
    if (older)
        drop(cache, older);
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){g_strdup(id), file, (size_t)lseek(file, 0, SEEK_END)};
    cache->bytes += entry->size;
    g_queue_push_head(&cache->entries, entry);
    while (cache->entries.length > 1 &&
           (cache->bytes > cache->most_bytes || cache->entries.length > cache->most_entries))
        drop(cache, g_queue_pop_tail(&cache->entries));
}

int cache_fetch(Cache *cache, const char *id) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&cache->lock);
    Entry *entry = take_out(cache, id);
    if (!entry)
        return -1;
    g_queue_push_head(&cache->entries, entry);
    return fcntl(entry->file, F_DUPFD_CLOEXEC, 0);
}
