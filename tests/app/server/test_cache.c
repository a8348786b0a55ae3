#include "app/server/cache.h"
#include "app/server/channel.h"

#include <glib.h>
#include <unistd.h>

static void keep(Cache *cache, const char *id, off_t size) {
    int file = memory_file_new();
    g_assert_no_errno(ftruncate(file, size));
    cache_keep(cache, id, file);
}

static bool holds(Cache *cache, const char *id) {
    int file = cache_fetch(cache, id);
    bool found = file >= 0;
    descriptor_close(&file);
    return found;
}

static void test_least_recently_used_goes(void) {
    Cache *cache = cache_new(100, 10);
    keep(cache, "a", 40);
    keep(cache, "b", 40);
    keep(cache, "b", 40);
    g_assert_true(holds(cache, "a"));
    keep(cache, "c", 40);
    g_assert_false(holds(cache, "b"));
    g_assert_true(holds(cache, "a"));
    g_assert_true(holds(cache, "c"));
    cache_free(cache);
}

static void test_entries_are_counted(void) {
    Cache *cache = cache_new(100, 2);
    keep(cache, "a", 1);
    keep(cache, "b", 1);
    keep(cache, "c", 1);
    g_assert_false(holds(cache, "a"));
    g_assert_true(holds(cache, "b"));
    cache_free(cache);
}

static void test_fetched_file_outlives_its_entry(void) {
    Cache *cache = cache_new(100, 10);
    keep(cache, "a", 40);
    int file = cache_fetch(cache, "a");
    keep(cache, "huge", 1000);
    g_assert_false(holds(cache, "a"));
    g_assert_true(holds(cache, "huge"));
    g_assert_cmpint(lseek(file, 0, SEEK_END), ==, 40);
    descriptor_close(&file);
    cache_free(cache);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cache/least-recently-used-goes", test_least_recently_used_goes);
    g_test_add_func("/cache/entries-are-counted", test_entries_are_counted);
    g_test_add_func("/cache/fetched-file-outlives-its-entry", test_fetched_file_outlives_its_entry);
    return g_test_run();
}
