/* The cache of builds, on a tree that only looks like PostgreSQL's. It builds no server. */
#include "base/files.h"
#include "pgcover/cluster/build.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* `slow` is half-written for as long as the file `hold` is in the tree. A sub-make makes it. */
static const char MAKEFILE[] = "install: quick\n\t$(MAKE) slow\n\tfalse\n"
                               "quick:\n\techo $$$$ >$@\n"
                               "slow:\n\techo half >$@; echo $$$$ >pid.new; mv pid.new pid; "
                               "while test -e hold; do sleep 0.05; done; echo whole >$@\n";

typedef struct {
    Arena *arena;
    char *root;
    BuildRequest request;
    const char *folder;
} Fixture;

static const char *at(const Fixture *fixture, const char *path) {
    return path_join(fixture->arena, fixture->root, path);
}

static const char *built(const Fixture *fixture, const char *name) {
    return file_read(fixture->arena,
                     arena_printf(fixture->arena, "%s/source/%s", fixture->folder, name));
}

static void put(const char *path, const char *text) {
    g_assert_true(file_write(path, text, &(Error){0}));
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    *fixture = (Fixture){arena_new(), g_dir_make_tmp(NULL, NULL)};
    put(at(fixture, "a tree/configure"), "PACKAGE_NAME='PostgreSQL'\nPACKAGE_VERSION='13.0'\n");
    put(at(fixture, "a tree/Makefile"), MAKEFILE);
    put(at(fixture, "a tree/hold"), "");
    g_setenv("XDG_CACHE_HOME", at(fixture, "cache"), true);
    fixture->request.source = at(fixture, "a tree");
    fixture->folder = build_folder(fixture->arena, &fixture->request, &(Error){0});
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    folder_remove(fixture->root);
    g_free(fixture->root);
    arena_free(fixture->arena);
}

static void test_folder(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    Error error = {0};
    g_assert_true(g_str_has_prefix(fixture->folder, at(fixture, "cache/sqlattest/postgres/13-")));
    const char *const ignored[] = {"relative", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++) {
        g_setenv("XDG_CACHE_HOME", ignored[i], true);
        g_assert_true(g_str_has_prefix(build_folder(fixture->arena, &fixture->request, &error),
                                       "/home/someone/.cache/sqlattest/postgres/13-"));
    }
    g_setenv("XDG_CACHE_HOME", at(fixture, "my cache"), true);
    g_assert_null(build_open(&fixture->request, &error));
    g_assert_nonnull(
        strstr(error.message, "my cache/sqlattest/postgres, since that path holds ` `"));
    g_assert_nonnull(strstr(error.hint, "XDG_CACHE_HOME"));
    g_assert_false(g_file_test(at(fixture, "my cache"), G_FILE_TEST_EXISTS));
}

static atomic_bool interrupted;

static void note_signal(G_GNUC_UNUSED int number) {
    interrupted = true;
}

/* Returns a process that is in the middle of `slow`. */
static pid_t begin_build(Fixture *fixture) {
    pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, note_signal);
        fixture->request.cancelled = &interrupted;
        build_open(&fixture->request, &(Error){0});
        _exit(0);
    }
    while (!built(fixture, "pid")) {
        g_assert_cmpint(waitpid(child, NULL, WNOHANG), ==, 0);
        g_usleep(10000);
    }
    return child;
}

/* The makefile fails at its end, for there is no server to make a data folder with. */
static void finish_build(Fixture *fixture) {
    Error error = {0};
    unlink(at(fixture, "a tree/hold"));
    g_assert_null(build_open(&fixture->request, &error));
    g_assert_true(g_str_has_prefix(error.message, "PostgreSQL does not build: make: *** "));
    g_assert_cmpstr(built(fixture, "slow"), ==, "whole\n");
}

static void assert_goes_on_after(Fixture *fixture, int number) {
    pid_t child = begin_build(fixture);
    const char *quick = built(fixture, "quick");
    kill(child, number);
    waitpid(child, NULL, 0);
    while (g_file_test(path_join(fixture->arena, fixture->folder, "compiling"), G_FILE_TEST_EXISTS))
        g_usleep(10000);
    g_assert_null(built(fixture, "slow"));
    finish_build(fixture);
    g_assert_cmpstr(built(fixture, "quick"), ==, quick);
}

static void test_interrupt(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    assert_goes_on_after(fixture, SIGINT);
}

static void test_kill(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    assert_goes_on_after(fixture, SIGKILL);
}

static void test_all_killed(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    pid_t child = begin_build(fixture);
    pid_t group = getpgid((pid_t)g_ascii_strtoll(built(fixture, "pid"), NULL, 10));
    g_assert_cmpint(group, >, 1);
    kill(-group, SIGKILL);
    waitpid(child, NULL, 0);
    g_assert_cmpstr(built(fixture, "slow"), ==, "half\n");
    finish_build(fixture);
}

static void test_scratch(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    const char *idle = at(fixture, "cache/sqlattest/postgres/13-idle/scratch/jail");
    const char *busy = at(fixture, "cache/sqlattest/postgres/13-busy/scratch/jail");
    put(idle, "");
    put(busy, "");
    int lock = file_lock(at(fixture, "cache/sqlattest/postgres/13-busy/lock"), &(Error){0});
    finish_build(fixture);
    g_assert_null(file_read(fixture->arena, idle));
    g_assert_nonnull(file_read(fixture->arena, busy));
    close(lock);
}

static void assert_compiler(Fixture *fixture, const char *arguments, const char *expected) {
    fixture->request.configure = arguments;
    fixture->folder = build_folder(fixture->arena, &fixture->request, &(Error){0});
    finish_build(fixture);
    g_assert_cmpstr(built(fixture, "compiler"), ==, expected);
}

static void test_standard(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    put(at(fixture, "a tree/configure"),
        "PACKAGE_NAME='PostgreSQL'\nPACKAGE_VERSION='13.0'\n"
        "for word; do case $word in CC=*) printf %s \"$word\" >compiler; esac; done\n");
    assert_compiler(fixture, NULL, "CC=gcc -std=gnu17");
    assert_compiler(fixture, "CC=gcc-15 CFLAGS=-g", "CC=gcc-15 -std=gnu17");
    assert_compiler(fixture, "'CC=gcc -std=gnu11'", "CC=gcc -std=gnu11");
}

int main(int argc, char **argv) {
    g_setenv("HOME", "/home/someone", true);
    g_test_init(&argc, &argv, NULL);
#define ADD(name, test) g_test_add("/build/" name, Fixture, NULL, set_up, test, tear_down)
    ADD("the cache is where XDG says, or is refused", test_folder);
    ADD("an interrupted build goes on without its half-made file", test_interrupt);
    ADD("so does one whose run was killed", test_kill);
    ADD("one that was killed outright starts anew", test_all_killed);
    ADD("the scratch of dead runs on other trees is cleared", test_scratch);
    ADD("the compiler is held to a standard that old trees compile in", test_standard);
    return g_test_run();
}
