#include "engine/sqlite/quota.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>

/* SQLite passes its allocator no context, so these cannot live anywhere else. */
static sqlite3_mem_methods plain; /* constant once main starts */
static _Thread_local MemoryQuota *current;

MemoryQuota *quota_apply(MemoryQuota *quota) {
    MemoryQuota *last = current;
    current = quota;
    return last;
}

static bool charge(int64_t bytes) {
    if (!current)
        return true;
    if (bytes > 0 && bytes > current->bytes_left)
        return false;
    current->bytes_left -= bytes;
    return true;
}

static void *charged_malloc(int size) {
    return charge(size) ? plain.xMalloc(size) : NULL;
}

static void *charged_realloc(void *block, int size) {
    return charge((int64_t)size - plain.xSize(block)) ? plain.xRealloc(block, size) : NULL;
}

static void charged_free(void *block) {
    charge(-plain.xSize(block));
    plain.xFree(block);
}

/* SQLite takes an allocator only before its first use. */
__attribute__((constructor)) static void install(void) {
    if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plain) != SQLITE_OK)
        return;
    sqlite3_mem_methods charged = plain;
    charged.xMalloc = charged_malloc;
    charged.xRealloc = charged_realloc;
    charged.xFree = charged_free;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &charged);
}
