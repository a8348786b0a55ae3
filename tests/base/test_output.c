/* Each test runs twice: with nameless files, and as on a system that has none. */
#include "base/files.h"
#include "base/output.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_nameless_files;

/* The linker puts this in the place of access(), by which the code asks for /proc. */
int access_in_test(const char *path, int mode);

int access_in_test(const char *path, int mode) {
    return has_nameless_files ? eaccess(path, mode) : -1;
}

typedef struct {
    Arena *arena;
    char *folder;
    const char *path;
    Error error;
} Fixture;

static void set_up(Fixture *fixture, const void *nameless) {
    has_nameless_files = nameless != NULL;
    *fixture = (Fixture){arena_new(), g_dir_make_tmp("output test XXXXXX", NULL)};
    fixture->path = path_join(fixture->arena, fixture->folder, "out");
    g_assert_true(file_write(fixture->path, "old", &fixture->error));
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *nameless) {
    folder_remove(fixture->folder);
    g_free(fixture->folder);
    arena_free(fixture->arena);
}

static void assert_only_file_holds(const Fixture *fixture, const char *text) {
    Arena *arena = fixture->arena;
    g_assert_cmpstr(text_list_join(arena, folder_list(arena, fixture->folder), " "), ==, "out");
    g_assert_cmpstr(file_read(arena, fixture->path), ==, text);
}

static void begin(Fixture *fixture, Output *output, const char *text) {
    g_assert_true(output_open(output, fixture->path, &fixture->error));
    fputs(text, output->stream);
    fflush(output->stream);
}

static void test_discard(Fixture *fixture, G_GNUC_UNUSED const void *nameless) {
    Output output = {0};
    begin(fixture, &output, "half");
    output_discard(&output);
    assert_only_file_holds(fixture, "old");
}

static void test_kill(Fixture *fixture, G_GNUC_UNUSED const void *nameless) {
    pid_t child = fork();
    if (child == 0) {
        Output outputs[2] = {0};
        begin(fixture, &outputs[0], "half");
        begin(fixture, &outputs[1], "half");
        raise(SIGKILL);
    }
    waitpid(child, NULL, 0);
    g_assert_cmpstr(file_read(fixture->arena, fixture->path), ==, "old");
    if (!has_nameless_files)
        g_assert_cmpint(folder_list(fixture->arena, fixture->folder).count, ==, 3);
    g_assert_true(file_write(fixture->path, "new", &fixture->error));
    assert_only_file_holds(fixture, "new");
}

static void test_two_writers(Fixture *fixture, G_GNUC_UNUSED const void *nameless) {
    g_auto(Output) slow = {0};
    begin(fixture, &slow, "slow");
    g_assert_true(file_write(fixture->path, "quick", &fixture->error));
    g_assert_true(output_commit(&slow, &fixture->error));
    assert_only_file_holds(fixture, "slow");
}

static void test_no_room(Fixture *fixture, G_GNUC_UNUSED const void *nameless) {
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    bool written = file_write(fixture->path, "more than fits", &fixture->error);
    setrlimit(RLIMIT_FSIZE, &usual);
    g_assert_false(written);
    g_assert_true(g_str_has_suffix(fixture->error.message, "/out: File too large"));
    assert_only_file_holds(fixture, "old");
}

static void test_link_and_mode(Fixture *fixture, G_GNUC_UNUSED const void *nameless) {
    const char *link = path_join(fixture->arena, fixture->folder, "link");
    g_assert_cmpint(symlink("out", link), ==, 0);
    chmod(fixture->path, 0600);
    g_auto(Output) output = {0};
    g_assert_true(output_open(&output, link, &fixture->error));
    fputs("new", output.stream);
    fflush(output.stream);
    g_assert_cmpstr(file_read(fixture->arena, fixture->path), ==, "old");
    g_assert_true(output_commit(&output, &fixture->error));
    g_assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
    g_assert_cmpstr(file_read(fixture->arena, fixture->path), ==, "new");
    struct stat status;
    stat(fixture->path, &status);
    g_assert_cmpint(status.st_mode & ACCESSPERMS, ==, 0600);
}

static void test_closed_pipe(void) {
    int ends[2];
    g_assert_cmpint(pipe(ends), ==, 0);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[1]);
    Error error = {0};
    g_auto(Output) output = {0};
    g_assert_true(output_open(&output, path, &error));
    close(ends[0]);
    close(ends[1]);
    signal(SIGPIPE, SIG_IGN);
    fputs("unheard", output.stream);
    g_assert_false(output_commit(&output, &error));
    g_assert_true(g_str_has_suffix(error.message, "Broken pipe"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
#define ADD(name, test)                                                            \
    g_test_add("/output/nameless/" name, Fixture, "yes", set_up, test, tear_down); \
    g_test_add("/output/named/" name, Fixture, NULL, set_up, test, tear_down)
    ADD("what is not committed leaves nothing", test_discard);
    ADD("the next write clears what a kill left", test_kill);
    ADD("one writer spares another's draft", test_two_writers);
    ADD("a failed write keeps the old file", test_no_room);
    ADD("a link and a file's mode are kept", test_link_and_mode);
    g_test_add_func("/output/a closed pipe is an error", test_closed_pipe);
    return g_test_run();
}
