/* Gives each file of a folder to a target as a test, for builds without libFuzzer. */
#include "base/files.h"
#include "fuzz.h"

static void replay(const void *path) {
    g_autofree char *contents = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
    /* Without the zero after it, so that a read past the end is caught. */
    g_autofree uint8_t *bytes = g_memdup2(contents, size);
    LLVMFuzzerTestOneInput(size > 0 ? bytes : (const uint8_t *)"", size);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_assert_cmpint(argc, ==, 2);
    g_autoptr(Arena) arena = arena_new();
    TextList names = folder_list(arena, argv[1]);
    g_assert_cmpint(names.count, >, 0);
    LIST_FOREACH (name, names)
        g_test_add_data_func(arena_printf(arena, "/%s", *name), path_join(arena, argv[1], *name),
                             replay);
    return g_test_run();
}
