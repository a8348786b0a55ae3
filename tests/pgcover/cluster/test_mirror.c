#include "base/files.h"
#include "pgcover/cluster/mirror.h"

typedef struct {
    Arena *arena;
    const char *root;
    Mirror mirror;
} Fixture;

static const char *at(const Fixture *fixture, const char *path) {
    return path_join(fixture->arena, fixture->root, path);
}

static void put(const Fixture *fixture, const char *path, const char *text) {
    g_assert_true(file_write(at(fixture, path), text, &(Error){0}));
}

/* Whether the copy changed. */
static bool update(const Fixture *fixture) {
    put(fixture, "built", "");
    g_assert_true(mirror_update(&fixture->mirror, &(Error){0}));
    return !g_file_test(fixture->mirror.stale, G_FILE_TEST_EXISTS);
}

static const char *copy_of(const Fixture *fixture, const char *name) {
    return file_read(fixture->arena, path_join(fixture->arena, fixture->mirror.copy, name));
}

static void test_mirror(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    Fixture fixture = {arena, root};
    fixture.mirror = (Mirror){at(&fixture, "tree"),
                              {0},
                              at(&fixture, "copy"),
                              at(&fixture, "manifest"),
                              at(&fixture, "built")};
    put(&fixture, "tree/src/a.c", "one");
    put(&fixture, "tree/src/a.o", "an object");
    put(&fixture, "tree/src/gram.c", "as released");
    g_assert_true(update(&fixture));
    g_assert_null(copy_of(&fixture, "src/a.o"));

    put(&fixture, "tree/src/a.c", "one");
    put(&fixture, "copy/src/gram.c", "made anew");
    g_assert_false(update(&fixture));
    g_assert_cmpstr(copy_of(&fixture, "src/gram.c"), ==, "made anew");

    LIST_PUSH(arena, &fixture.mirror.overlay, (OverlayFile){"src/a.c", "longer", 6});
    LIST_PUSH(arena, &fixture.mirror.overlay, (OverlayFile){"src/new.c", "new", 3});
    g_assert_true(update(&fixture));
    g_assert_false(update(&fixture));
    g_assert_cmpstr(copy_of(&fixture, "src/a.c"), ==, "longer");
    g_assert_cmpstr(file_read(arena, at(&fixture, "tree/src/a.c")), ==, "one");

    fixture.mirror.overlay.count = 0;
    g_assert_true(update(&fixture));
    g_assert_cmpstr(copy_of(&fixture, "src/a.c"), ==, "one");
    g_assert_null(copy_of(&fixture, "src/new.c"));

    /* An update that stops halfway is undone as well. */
    fixture.mirror.overlay.count = 2;
    LIST_PUSH(arena, &fixture.mirror.overlay, (OverlayFile){"src/new.c/under_a_file.c", "", 0});
    g_assert_false(mirror_update(&fixture.mirror, &(Error){0}));
    g_assert_cmpstr(copy_of(&fixture, "src/a.c"), ==, "longer");
    fixture.mirror.overlay.count = 0;
    g_assert_true(update(&fixture));
    g_assert_cmpstr(copy_of(&fixture, "src/a.c"), ==, "one");
    g_assert_null(copy_of(&fixture, "src/new.c"));
    folder_remove(root);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mirror/only what changed is touched", test_mirror);
    return g_test_run();
}
