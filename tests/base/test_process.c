#include "base/files.h"
#include "base/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char SELF[] = "test-process-self";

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

static void test_capture(void) {
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) errors = g_string_new(NULL);
    Launch launch = {
        (const char *[]){"sh", "-c", "cat; head -c 20000000 /dev/zero; echo no >&2; exit 3", NULL}};
    g_assert_cmpint(process_capture(&launch, (Deadline){0}, output, errors, &(Error){0}), ==, 3);
    g_assert_cmpuint(output->len, ==, 20000000);
    g_assert_cmpstr(errors->str, ==, "no\n");

    Error error = {0};
    launch = (Launch){(const char *[]){"no-such-program", NULL}};
    g_assert_cmpint(process_capture(&launch, (Deadline){0}, output, errors, &error), ==, -1);
    g_assert_cmpint(error.kind, ==, ERROR_SYSTEM);
    g_assert_cmpstr(errors->str, ==, "no\n");
}

static void test_conversation(void) {
    g_auto(Process) process = {0};
    g_autoptr(GString) output = g_string_new(NULL);
    g_assert_true(process_start(&process, &(Launch){(const char *[]){"cat", NULL}}, &(Error){0}));
    g_assert_cmpint(process_exchange(&process, "one\nover\n", "over", (Deadline){0}, output), ==,
                    EXCHANGE_MARK);
    g_assert_cmpint(process_exchange(&process, "two\n", "over", deadline_after(0.05, NULL), output),
                    ==, EXCHANGE_TIMED_OUT);
    g_assert_cmpint(process_exchange(&process, NULL, NULL, (Deadline){0}, output), ==,
                    EXCHANGE_EOF);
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

/* Passes a byte from the shared file to the socket, and then waits to be killed. */
static int act_as_child(void) {
    char byte = 0;
    return fcntl(PROCESS_SHARED_FILE + 1, F_GETFD) < 0 &&
           pread(PROCESS_SHARED_FILE, &byte, 1, 0) == 1 && write(STDIN_FILENO, &byte, 1) == 1 &&
           read(STDIN_FILENO, &byte, 1) == 0;
}

static void expect_byte_and_stop(Process *process, char expected) {
    char byte = 0;
    g_assert_cmpint(read(process->input, &byte, 1), ==, 1);
    g_assert_cmpint(byte, ==, expected);
    g_assert_cmpint(WTERMSIG(process_stop(process)), ==, SIGKILL);
    g_assert_cmpint(process_stop(process), ==, 0);
}

static void test_own_code(void) {
    int file = memfd_create("shared", 0);
    g_assert_cmpint(write(file, "s", 1), ==, 1);
    Process process = {0};
    g_assert_true(process_start_self(&process, (const char *[]){SELF, NULL}, file));
    expect_byte_and_stop(&process, 's');
    descriptor_close(&file);

    g_assert_true(process_fork(&process));
    if (process.pid == 0)
        _exit(write(process.input, "f", 1) == 1 && pause());
    expect_byte_and_stop(&process, 'f');
}

static void test_folders(void) {
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *root = g_dir_make_tmp(NULL, NULL);
    const char *const names[] = {"b/deep/kept", "a", "b/left.o", "skipped/inside"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_true(file_write(path_join(arena, root, names[i]), names[i], &(Error){0}));
    g_assert_cmpstr(text_list_join(arena, folder_walk(arena, root, "*.o skipped"), " "), ==,
                    "a b/deep/kept");
    int lock = file_lock(path_join(arena, root, "a"), &(Error){0});
    g_assert_cmpint(lock, >=, 0);
    g_assert_cmpint(file_lock(path_join(arena, root, "a"), &(Error){0}), ==, -1);
    close(lock);
    folder_remove(root);
    g_assert_false(g_file_test(root, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
    if (strcmp(argv[0], SELF) == 0)
        return act_as_child();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/process/both streams and the status come back", test_output_and_status);
    g_test_add_func("/process/much input does not deadlock", test_input_larger_than_a_pipe);
    g_test_add_func("/process/captured streams are apart and whole", test_capture);
    g_test_add_func("/process/a conversation goes by marks", test_conversation);
    g_test_add_func("/process/the deadline kills", test_deadline_kills);
    g_test_add_func("/process/a missing program is named", test_missing_program);
    g_test_add_func("/process/our own code answers on its socket", test_own_code);
    g_test_add_func("/files/folders are walked, locked and removed", test_folders);
    return g_test_run();
}
