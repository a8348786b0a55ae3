#include "app/server/shelf.h"

#include "base/json.h"
#include "engine/throwaway/leftovers.h"

enum { LEAST_BYTES = 2 << 20 }; /* that a data set counts for, which bounds their number too */

typedef struct {
    char *id;
    json_t *record;    /* NULL while it is being loaded */
    GHashTable *users; /* the jobs that read it, or the one that loads it */
} Item;

struct Shelf {
    int64_t most_bytes;
    GMutex lock;
    GQueue items; /* the most recently used first */
    GHashTable *jobs;
};

#define HOLD(shelf) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&(shelf)->lock)

Shelf *shelf_new(int64_t most_bytes) {
    Shelf *shelf = g_new(Shelf, 1);
    *shelf = (Shelf){most_bytes, .jobs = g_hash_table_new(NULL, NULL)};
    g_mutex_init(&shelf->lock);
    return shelf;
}

static void drop(Shelf *shelf, Item *item) {
    g_queue_remove(&shelf->items, item);
    g_hash_table_unref(item->users);
    json_decref(item->record);
    g_free(item->id);
    g_free(item);
}

void shelf_clear(Shelf *shelf) {
    HOLD(shelf);
    while (shelf->items.head)
        drop(shelf, shelf->items.head->data);
    g_hash_table_remove_all(shelf->jobs);
}

void shelf_free(Shelf *shelf) {
    shelf_clear(shelf);
    g_hash_table_unref(shelf->jobs);
    g_mutex_clear(&shelf->lock);
    g_free(shelf);
}

static int64_t size_of(const Item *item) {
    int64_t bytes = member_integer(item->record, "bytes");
    return MAX(bytes, LEAST_BYTES) +
           (int64_t)json_string_length(json_object_get(item->record, "ddl"));
}

static void drop_unused(Shelf *shelf) {
    int64_t total = 0;
    for (GList *link = shelf->items.head, *next = NULL; link; link = next) {
        Item *item = link->data;
        next = link->next;
        if (g_hash_table_size(item->users) == 0 &&
            (!item->record || total + size_of(item) > shelf->most_bytes))
            drop(shelf, item);
        else
            total += size_of(item);
    }
}

void shelf_enter(Shelf *shelf, GPid job) {
    HOLD(shelf);
    g_hash_table_add(shelf->jobs, GINT_TO_POINTER(job));
}

bool shelf_leave(Shelf *shelf, GPid job) {
    HOLD(shelf);
    if (!g_hash_table_remove(shelf->jobs, GINT_TO_POINTER(job)))
        return false;
    for (GList *link = shelf->items.head; link; link = link->next)
        g_hash_table_remove(((Item *)link->data)->users, GINT_TO_POINTER(job));
    drop_unused(shelf);
    return true;
}

/* It becomes the first, and is made if there is none. */
static Item *use(Shelf *shelf, const char *id) {
    GList *link = shelf->items.head;
    while (link && !g_str_equal(((Item *)link->data)->id, id))
        link = link->next;
    Item *item = link ? link->data
                      : g_memdup2(&(Item){g_strdup(id), .users = g_hash_table_new(NULL, NULL)},
                                  sizeof *item);
    g_queue_remove(&shelf->items, item);
    g_queue_push_head(&shelf->items, item);
    return item;
}

Shelving shelf_find(Shelf *shelf, GPid job, const char *id, json_t **record) {
    HOLD(shelf);
    if (!g_hash_table_contains(shelf->jobs, GINT_TO_POINTER(job)))
        return SHELVING_LOAD;
    Item *item = use(shelf, id);
    if (!item->record && g_hash_table_size(item->users) > 0)
        return SHELVING_WAIT;
    g_hash_table_add(item->users, GINT_TO_POINTER(job));
    *record = json_deep_copy(item->record);
    return item->record ? SHELVING_FOUND : SHELVING_LOAD;
}

void shelf_put(Shelf *shelf, GPid job, const char *id, json_t *record) {
    HOLD(shelf);
    json_auto_t *offered = record;
    if (!g_hash_table_contains(shelf->jobs, GINT_TO_POINTER(job)))
        return;
    Item *item = use(shelf, id);
    if (offered && !item->record) {
        item->record = json_incref(offered);
        g_hash_table_add(item->users, GINT_TO_POINTER(job));
    } else if (!item->record) {
        g_hash_table_remove(item->users, GINT_TO_POINTER(job));
    }
    drop_unused(shelf);
}

static Item *item_in(const Shelf *shelf, const char *space) {
    for (GList *link = shelf->items.head; link; link = link->next)
        if (g_strcmp0(member_text(((Item *)link->data)->record, "space"), space) == 0)
            return link->data;
    return NULL;
}

bool shelf_wants(const char *name, void *context) {
    Shelf *shelf = context;
    HOLD(shelf);
    return item_in(shelf, name) ||
           g_hash_table_contains(shelf->jobs, GINT_TO_POINTER(leftover_tag(name)));
}

void shelf_resize(const char *space, int64_t bytes, void *context) {
    Shelf *shelf = context;
    HOLD(shelf);
    const Item *item = item_in(shelf, space);
    if (item)
        json_object_set_new(item->record, "bytes", json_integer(bytes));
    drop_unused(shelf);
}
