#include "base/files.h"
#include "base/process.h"

#include <unistd.h>

static void test_output_and_status(void) {
    g_autoptr(GString) output = g_string_new(NULL);
    Launch launch = {(const char *[]){"sh", "-c", "cat; echo problem >&2; exit 3", NULL}};
    g_assert_cmpint(process_run(&launch, "text\n", (Deadline){0}, output, &(Error){0}), ==, 3);
    g_assert_cmpstr(output->str, ==, "text\nproblem\n");
}

static void test_input_larger_than_a_pipe(void) {
    g_autoptr(GString) output = g_string_new(NULL);
    g_autofree char *input = g_strnfill(3 << 20, 'x');
    g_assert_cmpint(process_run(&(Launch){(const char *[]){"cat", NULL}}, input, (Deadline){0},
                                output, &(Error){0}),
                    ==, 0);
    g_assert_cmpstr(output->str, ==, input);
}

static void test_conversation(void) {
    g_auto(Process) process = {0};
    g_autoptr(GString) output = g_string_new(NULL);
    g_assert_true(process_start(&process, &(Launch){(const char *[]){"cat", NULL}}, &(Error){0}));
    g_assert_cmpint(process_exchange(&process, "one\nover\n", "over", (Deadline){0}, output), ==,
                    HEARD_MARK);
    g_assert_cmpint(process_exchange(&process, "two\n", "over", deadline_after(0.05, NULL), output),
                    ==, HEARD_NOTHING);
    g_assert_cmpint(process_exchange(&process, NULL, NULL, (Deadline){0}, output), ==, HEARD_END);
    g_assert_cmpstr(output->str, ==, "one\nover\ntwo\n");
}

static void test_deadline_kills(void) {
    g_autoptr(GString) output = g_string_new(NULL);
    Launch launch = {(const char *[]){"sleep", "1000", NULL}};
    g_assert_cmpint(process_run(&launch, NULL, deadline_after(0.05, NULL), output, &(Error){0}), ==,
                    -1);
}

static void test_missing_program(void) {
    Error error = {0};
    g_assert_false(process_succeeds(&(Launch){(const char *[]){"no-such-program", NULL}},
                                    (Deadline){0}, &error));
    g_assert_nonnull(strstr(error.message, "cannot run no-such-program"));
}

static void test_folders(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    const char *const names[] = {"b/deep/kept", "a", "b/left.o", "skipped/inside"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_true(file_write(path_join(arena, root, names[i]), names[i], &(Error){0}));
    g_assert_cmpstr(
        text_list_join(arena, folder_walk(arena, root, (const char *[]){"*.o", "skipped", NULL}),
                       " "),
        ==, "a b/deep/kept");
    int lock = file_lock(path_join(arena, root, "a"), &(Error){0});
    g_assert_cmpint(lock, >=, 0);
    g_assert_cmpint(file_lock(path_join(arena, root, "a"), &(Error){0}), ==, -1);
    close(lock);
    folder_remove(root);
    g_assert_false(g_file_test(root, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/process/both streams and the status come back", test_output_and_status);
    g_test_add_func("/process/much input does not deadlock", test_input_larger_than_a_pipe);
    g_test_add_func("/process/a conversation goes by marks", test_conversation);
    g_test_add_func("/process/the deadline kills", test_deadline_kills);
    g_test_add_func("/process/a missing program is named", test_missing_program);
    g_test_add_func("/files/folders are walked, locked and removed", test_folders);
    return g_test_run();
}
