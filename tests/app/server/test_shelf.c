/* Which data sets an engine keeps, and who loads them. */
#include "app/server/shelf.h"

enum { MEBIBYTE = 1 << 20 };

static Shelving find(Shelf *shelf, GPid job, const char *id) {
    json_auto_t *record = NULL;
    Shelving shelving = shelf_find(shelf, job, id, &record);
    g_assert_cmpint(record != NULL, ==, shelving == SHELVING_FOUND);
    return shelving;
}

static void put(Shelf *shelf, GPid job, const char *id) {
    shelf_put(shelf, job, id, json_pack("{s:s, s:i}", "space", id, "bytes", 10 * MEBIBYTE));
}

static Shelf *shelf_with_jobs(int count) {
    Shelf *shelf = shelf_new(INT64_C(25) * MEBIBYTE);
    for (GPid job = 1; job <= count; job++)
        shelf_enter(shelf, job);
    return shelf;
}

static void test_one_job_loads_at_a_time(void) {
    Shelf *shelf = shelf_with_jobs(3);
    g_assert_cmpint(find(shelf, 1, "a"), ==, SHELVING_LOAD);
    g_assert_cmpint(find(shelf, 2, "a"), ==, SHELVING_WAIT);
    shelf_leave(shelf, 1);
    g_assert_cmpint(find(shelf, 2, "a"), ==, SHELVING_LOAD);
    shelf_put(shelf, 2, "a", NULL);
    g_assert_cmpint(find(shelf, 3, "a"), ==, SHELVING_LOAD);
    put(shelf, 3, "a");
    g_assert_cmpint(find(shelf, 2, "a"), ==, SHELVING_FOUND);
    shelf_free(shelf);
}

static void test_the_oldest_that_nobody_reads_goes(void) {
    static const char *const IDS[] = {"a", "b", "c", "d"};
    Shelf *shelf = shelf_with_jobs(4);
    for (GPid job = 1; job <= 4; job++) {
        put(shelf, job, IDS[job - 1]);
        if (job > 1)
            shelf_leave(shelf, job);
    }
    g_assert_true(shelf_wants("a", shelf));
    g_assert_false(shelf_wants("b", shelf));
    shelf_leave(shelf, 1);
    g_assert_false(shelf_wants("a", shelf));
    g_assert_true(shelf_wants("c", shelf) && shelf_wants("d", shelf));
    shelf_free(shelf);
}

static void test_nothing_outlasts_its_engine(void) {
    Shelf *shelf = shelf_with_jobs(1);
    g_assert_true(shelf_wants("sqlattest_123456789012_1", shelf));
    g_assert_false(shelf_wants("sqlattest_123456789012_11", shelf));
    put(shelf, 1, "a");
    shelf_clear(shelf);
    put(shelf, 1, "b");
    g_assert_false(shelf_wants("a", shelf) || shelf_wants("b", shelf));
    shelf_free(shelf);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/shelf/one-job-loads-at-a-time", test_one_job_loads_at_a_time);
    g_test_add_func("/shelf/the-oldest-that-nobody-reads-goes",
                    test_the_oldest_that_nobody_reads_goes);
    g_test_add_func("/shelf/nothing-outlasts-its-engine", test_nothing_outlasts_its_engine);
    return g_test_run();
}
