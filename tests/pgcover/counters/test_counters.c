/* Builds one small program both our way and gcov's, and compares the count of every line. */
#include "base/files.h"
#include "base/process.h"
#include "pgcover/counters/coverage.h"
#include "pgcover/counters/instrument.h"

static const char PROGRAM[] = "#include <setjmp.h>\n"
                              "#include <signal.h>\n"
                              "#include <sys/wait.h>\n"
                              "#include <unistd.h>\n"
                              "static jmp_buf back;\n"
                              "static void fail(int n) { if (n == 5) longjmp(back, 1); }\n"
                              "static int classify(int n) {\n"
                              "    switch (n % 4) {\n"
                              "    case 0:\n"
                              "        return n > 3 &&\n"
                              "               n < 9;\n"
                              "    case 7:\n"
                              "        return -1;\n"
                              "    }\n"
                              "    for (int i = 0; i < n; i++) n -= i & 1;\n"
                              "    fail(n);\n"
                              "    return n;\n"
                              "}\n"
                              "static void die(void) {\n"
                              "    raise(SIGKILL);\n"
                              "}\n"
                              "int main(int argc, char **argv) {\n"
                              "    if (argc > 1 && fork() == 0)\n"
                              "        die();\n"
                              "    wait(0);\n"
                              "    for (volatile int n = 0; n < 12; n++)\n"
                              "        if (!setjmp(back))\n"
                              "            classify(n);\n"
                              "    return 0;\n"
                              "}\n";
enum { LINES = 30, KILL_LINE = 20 };

typedef struct {
    Arena *arena;
    char *root;
    CounterMap *map;
    CounterFiles *counters;
    Coverage *coverage;
} Fixture;

static const char *shell(Fixture *fixture, const char *script) {
    g_autoptr(GString) output = g_string_new(NULL);
    int status = process_run(&(Launch){(const char *[]){"sh", "-c", script, NULL}, fixture->root},
                             NULL, (Deadline){0}, output, &(Error){0});
    if (status != 0)
        g_error("%s: %s", script, output->str);
    return arena_strdup(fixture->arena, output->str);
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    Error error = {0};
    Arena *arena = fixture->arena = arena_new();
    const char *root = fixture->root = g_dir_make_tmp(NULL, NULL);
    file_write(path_join(arena, root, "tree/src/program.c"), PROGRAM, &error);
    /* PostgreSQL's backend has such an `override` from version 16 on. */
    file_write(path_join(arena, root, "tree/src/Makefile"),
               arena_printf(arena,
                            "CC = gcc\n%soverride LDFLAGS := $(LDFLAGS)\nprogram: program.o\n",
                            instrument_prepare(arena, root, &error)),
               &error);
    shell(fixture, "make -C tree/src");
    fixture->map = counter_map_load(arena, path_join(arena, root, "tree"), &error);
    g_assert_cmpstr(error.message, ==, "");
    fixture->counters = counter_files_open(fixture->map, path_join(arena, root, "counts"), &error);
    fixture->coverage = coverage_new(fixture->map);
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    coverage_free(fixture->coverage);
    counter_files_close(fixture->counters);
    folder_remove(fixture->root);
    g_free(fixture->root);
    arena_free(fixture->arena);
}

static LineSiteList sites_of(Fixture *fixture, int line) {
    return counter_map_sites(fixture->arena, fixture->map, "src/program.c", line);
}

static void test_agrees_with_gcov(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    shell(fixture, COUNTERS_VARIABLE "=counts tree/src/program");
    counter_files_drain(fixture->counters, fixture->coverage);
    g_autoptr(GString) ours = g_string_new(NULL);
    for (int line = 1; line <= LINES; line++)
        if (sites_of(fixture, line).count > 0)
            g_string_append_printf(ours, "%d:%" G_GINT64_FORMAT "\n", line,
                                   coverage_line_count(fixture->coverage, sites_of(fixture, line)));
    g_assert_cmpstr(ours->str, ==,
                    shell(fixture, "cp tree/src/program.c . && gcc --coverage -c program.c && gcc "
                                   "--coverage program.o && ./a.out && "
                                   "gcov --json-format --stdout program.c | jq -r "
                                   "'.files[0].lines[] | \"\\(.line_number):\\(.count)\"'"));
}

static void test_counts_outlive_a_kill(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    shell(fixture, COUNTERS_VARIABLE "=counts tree/src/program fork");
    counter_files_drain(fixture->counters, fixture->coverage);
    g_assert_true(coverage_reaches(fixture->coverage, sites_of(fixture, KILL_LINE)));
    coverage_clear(fixture->coverage);
    shell(fixture, COUNTERS_VARIABLE "=counts tree/src/program");
    counter_files_drain(fixture->counters, fixture->coverage);
    g_assert_false(coverage_reaches(fixture->coverage, sites_of(fixture, KILL_LINE)));
}

/* A bit for each branch of the line that was taken, after a 1. */
static int branches_taken(Fixture *fixture, int line) {
    BranchSitesList branches =
        counter_map_branches(fixture->arena, fixture->map, "src/program.c", line);
    int bits = 1;
    LIST_FOREACH (branch, branches)
        bits = bits * 2 + coverage_reaches(fixture->coverage, *branch);
    return bits;
}

static void test_branches(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    shell(fixture, COUNTERS_VARIABLE "=counts tree/src/program");
    counter_files_drain(fixture->counters, fixture->coverage);
    /* `argc > 1` is false alone, and `fork() == 0` is never asked. */
    g_assert_cmpint(branches_taken(fixture, 23), ==, 0x14);
    g_assert_cmpint(branches_taken(fixture, 27), ==, 0x7);
    g_assert_cmpint(branches_taken(fixture, 25), ==, 0x1);
}

static void test_damaged_notes(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    g_autofree uint8_t *bytes = NULL;
    size_t size = 0;
    g_assert_true(
        g_file_get_contents(path_join(fixture->arena, fixture->root, "tree/src/program.gcno"),
                            (char **)&bytes, &size, NULL));
    int refused = 0;
    for (size_t i = 0; i < size; i++) {
        g_autoptr(Arena) arena = arena_new();
        bytes[i] ^= 0x55;
        refused += !graphs_parse(arena, bytes, size, "src", &(GraphList){0}, &(Error){0});
        bytes[i] ^= 0x55;
    }
    g_assert_cmpint(refused, >, (int)size / 4);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add("/counters/each line has gcov's count", Fixture, NULL, set_up, test_agrees_with_gcov,
               tear_down);
    g_test_add("/counters/a killed child's counts stay", Fixture, NULL, set_up,
               test_counts_outlive_a_kill, tear_down);
    g_test_add("/counters/each branch is counted apart", Fixture, NULL, set_up, test_branches,
               tear_down);
    g_test_add("/counters/damaged notes do no harm", Fixture, NULL, set_up, test_damaged_notes,
               tear_down);
    return g_test_run();
}
