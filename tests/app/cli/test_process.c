/* The program as a process: signals, pipes and half-written files. */
#include <glib.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char *folder;
    GPid pid;
    GIOChannel *output;
} Child;

static void put(const Child *child, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(child->folder, name, NULL);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

/* No solver settles this pair, so only a signal or a time limit ends the job. */
static void start(Child *child, const char *arguments) {
    child->folder = g_dir_make_tmp("sqlattest-XXXXXX", NULL);
    put(child, "schema",
        "CREATE TABLE t (a INT CHECK (a BETWEEN 1 AND 1e6), b INT CHECK (b BETWEEN 1 AND 1e6), c "
        "INT)");
    put(child, "left", "SELECT a FROM t WHERE a * a * a + b * b * b = c * c * c");
    put(child, "right", "SELECT a FROM t WHERE 0");
    g_autofree char *line = g_strdup_printf("'%s' %s", g_getenv("SQLATTEST"), arguments);
    g_auto(GStrv) argv = NULL;
    int output = -1;
    g_assert_true(g_shell_parse_argv(line, NULL, &argv, NULL));
    g_assert_true(g_spawn_async_with_pipes(child->folder, argv, NULL,
                                           G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
                                           NULL, NULL, &child->pid, NULL, &output, NULL, NULL));
    child->output = g_io_channel_unix_new(output);
    g_io_channel_set_close_on_unref(child->output, true);
}

/* Gives the exit status, and checks that the job left no file of its own. */
static int finish(Child *child) {
    int status = 0;
    g_io_channel_unref(child->output);
    g_assert_cmpint(waitpid(child->pid, &status, 0), ==, child->pid);
    static const char *const NAMES[] = {"schema", "left", "right"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *path = g_build_filename(child->folder, NAMES[i], NULL);
        g_assert_cmpint(g_unlink(path), ==, 0);
    }
    g_assert_cmpint(g_rmdir(child->folder), ==, 0);
    g_free(child->folder);
    g_assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static char *read_line(const Child *child) {
    char *line = NULL;
    g_assert_cmpint(g_io_channel_read_line(child->output, &line, NULL, NULL, NULL), ==,
                    G_IO_STATUS_NORMAL);
    return line;
}

/* Only a check of the solver has a second thread. */
static void wait_for_solver(const Child *child) {
    g_autofree char *path = g_strdup_printf("/proc/%d/status", child->pid);
    for (bool inside = false; !inside; g_usleep(1000)) {
        g_autofree char *status = NULL;
        g_assert_true(g_file_get_contents(path, &status, NULL, NULL));
        g_assert_null(strstr(status, "zombie"));
        inside = !strstr(status, "Threads:\t1\n");
    }
}

static void test_interrupt_inside_the_solver(void) {
    Child child = {0};
    start(&child, "diff schema left right --timeout 100000");
    wait_for_solver(&child);
    kill(child.pid, SIGINT);
    g_autofree char *line = read_line(&child);
    g_assert_cmpstr(line, ==, "Unknown: interrupted.\n");
    g_assert_cmpint(finish(&child), ==, 3);
}

static void test_timeout_inside_the_solver(void) {
    Child child = {0};
    start(&child, "diff schema left right --timeout 1 --format json");
    g_autofree char *line = read_line(&child);
    g_assert_true(g_str_has_prefix(line, "{\"verdict\": \"unknown\", \"reason\": "));
    g_assert_cmpint(finish(&child), ==, 3);
}

static void test_a_closed_pipe_ends_an_endless_scope(void) {
    Child child = {0};
    start(&child, "gen schema right --all --rows 9 --ints 0..99");
    g_autofree char *line = read_line(&child);
    g_assert_cmpstr(line, ==, "== Database 1\n");
    g_assert_cmpint(finish(&child), ==, 2);
}

static void test_a_failure_leaves_no_output_file(void) {
    Child child = {0};
    start(&child, "gen schema right --all --ints 0..999999999 -o suite");
    g_assert_cmpint(finish(&child), ==, 2);
}

/* Each table multiplies the rows, and only a bounded proof can hold, so no limit suffices. */
static void test_lack_of_memory_is_no_crash(void) {
    static const char SCRIPT[] =
        "schema='CREATE TABLE t0 (a INT, b INT);' query='SELECT t0.a FROM t0'\n"
        "for i in $(seq 11); do\n"
        "    schema+=\"CREATE TABLE t$i (a INT, b INT);\"\n"
        "    query+=\" JOIN t$i ON t$i.a = t$((i - 1)).b\"\n"
        "done\n"
        "for limit in '-v 400000' '-v 150000' '-v 60000' '-d 100000'; do\n"
        "    (ulimit $limit; \"$SQLATTEST\" diff <(echo \"$schema\") <(echo \"$query\") \\\n"
        "        <(echo \"$query WHERE (SELECT count(*) FROM t5 x WHERE x.a = t5.a) < 5000\") \\\n"
        "        --rows 3 --timeout 100 >&2)\n"
        "    echo -n $?\n"
        "done";
    g_autofree char *statuses = NULL;
    g_assert_true(g_spawn_sync(NULL, (char *[]){"bash", "-c", (char *)SCRIPT, NULL}, NULL,
                               G_SPAWN_SEARCH_PATH, NULL, NULL, &statuses, NULL, NULL, NULL));
    if (!g_regex_match_simple("^[23]{4}$", statuses, 0, 0))
        g_test_fail_printf("the statuses are %s", statuses);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/process/interrupt inside the solver", test_interrupt_inside_the_solver);
    g_test_add_func("/process/timeout inside the solver", test_timeout_inside_the_solver);
    g_test_add_func("/process/a closed pipe ends an endless scope",
                    test_a_closed_pipe_ends_an_endless_scope);
    g_test_add_func("/process/a failure leaves no output file",
                    test_a_failure_leaves_no_output_file);
    /* The sanitizer's own memory is past any limit, so this is for the optimised program. */
    if (g_str_has_suffix(g_getenv("SQLATTEST"), "/build/sqlattest"))
        g_test_add_func("/process/lack of memory is no crash", test_lack_of_memory_is_no_crash);
    return g_test_run();
}
