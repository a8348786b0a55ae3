/* Which data sets an engine keeps, and who loads them. */
#include "app/server/engine_cache.h"

enum { MEBIBYTE = 1 << 20 };

static CacheAnswer find(EngineCache *cache, GPid job, const char *id) {
    json_auto_t *record = NULL;
    CacheAnswer shelving = engine_cache_find(cache, job, id, &record);
    g_assert_cmpint(record != NULL, ==, shelving == CACHE_FOUND);
    return shelving;
}

static void put(EngineCache *cache, GPid job, const char *id) {
    engine_cache_put(cache, job, id, json_pack("{s:s, s:i}", "space", id, "bytes", 10 * MEBIBYTE));
}

static EngineCache *engine_cache_with_jobs(int count) {
    EngineCache *cache = engine_cache_new(INT64_C(25) * MEBIBYTE);
    for (GPid job = 1; job <= count; job++)
        engine_cache_enter(cache, job);
    return cache;
}

static void test_one_job_loads_at_a_time(void) {
    EngineCache *cache = engine_cache_with_jobs(3);
    g_assert_cmpint(find(cache, 1, "a"), ==, CACHE_LOAD);
    g_assert_cmpint(find(cache, 2, "a"), ==, CACHE_WAIT);
    engine_cache_leave(cache, 1);
    g_assert_cmpint(find(cache, 2, "a"), ==, CACHE_LOAD);
    engine_cache_put(cache, 2, "a", NULL);
    g_assert_cmpint(find(cache, 3, "a"), ==, CACHE_LOAD);
    put(cache, 3, "a");
    g_assert_cmpint(find(cache, 2, "a"), ==, CACHE_FOUND);
    engine_cache_free(cache);
}

static void test_the_oldest_that_nobody_reads_goes(void) {
    static const char *const IDS[] = {"a", "b", "c", "d"};
    EngineCache *cache = engine_cache_with_jobs(4);
    for (GPid job = 1; job <= 4; job++) {
        put(cache, job, IDS[job - 1]);
        if (job > 1)
            engine_cache_leave(cache, job);
    }
    g_assert_true(engine_cache_wants("a", cache));
    g_assert_false(engine_cache_wants("b", cache));
    engine_cache_leave(cache, 1);
    g_assert_false(engine_cache_wants("a", cache));
    g_assert_true(engine_cache_wants("c", cache) && engine_cache_wants("d", cache));
    engine_cache_free(cache);
}

static void test_nothing_outlasts_its_engine(void) {
    EngineCache *cache = engine_cache_with_jobs(1);
    g_assert_true(engine_cache_wants("sqlattest_123456789012_1", cache));
    g_assert_false(engine_cache_wants("sqlattest_123456789012_11", cache));
    put(cache, 1, "a");
    engine_cache_clear(cache);
    put(cache, 1, "b");
    g_assert_false(engine_cache_wants("a", cache) || engine_cache_wants("b", cache));
    engine_cache_free(cache);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/engine-cache/one-job-loads-at-a-time", test_one_job_loads_at_a_time);
    g_test_add_func("/engine-cache/the-oldest-that-nobody-reads-goes",
                    test_the_oldest_that_nobody_reads_goes);
    g_test_add_func("/engine-cache/nothing-outlasts-its-engine", test_nothing_outlasts_its_engine);
    return g_test_run();
}
