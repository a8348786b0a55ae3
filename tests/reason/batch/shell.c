#include "reason/batch/shell.h"

#include <sys/wait.h>

typedef struct {
    void (*run)(Shell *shell);
} Test;

void shell_write(const Shell *shell, const char *name, const char *text) {
    g_autofree char *path = g_build_filename(shell->folder, name, NULL);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

void shell_run(Shell *shell, int status, const char *script) {
    g_autofree char *programs = g_path_get_dirname(g_getenv("SQLATTEST"));
    g_autofree char *path = g_strconcat(programs, ":", g_getenv("PATH"), NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PATH", path, true);
    /* A sanitizer's usual status would pass for "differ". */
    environment = g_environ_setenv(environment, "ASAN_OPTIONS", "exitcode=99", true);
    const char *command[] = {"bash", "-c", script, NULL};
    g_clear_pointer(&shell->out, g_free);
    g_clear_pointer(&shell->err, g_free);
    int ending = 0;
    g_assert_true(g_spawn_sync(shell->folder, (char **)command, environment, G_SPAWN_SEARCH_PATH,
                               NULL, NULL, &shell->out, &shell->err, &ending, NULL));
    if (!WIFEXITED(ending) || WEXITSTATUS(ending) != status)
        g_error("%s\nended with %d, not %d:\n%s%s", script, WEXITSTATUS(ending), status, shell->out,
                shell->err);
}

void shell_expect(Shell *shell, const char *script, const char *expected) {
    shell_run(shell, 0, script);
    g_assert_cmpstr(shell->out, ==, expected);
}

static void run_in_folder(const void *data) {
    const Test *test = data;
    Shell shell = {g_dir_make_tmp("sqlattest-test-XXXXXX", NULL)};
    g_assert_nonnull(shell.folder);
    shell_write(&shell, "schema.sql", SCHEMA);
    shell_write(&shell, "old.sql", OLD);
    shell_write(&shell, "same.sql", SAME);
    shell_write(&shell, "differ.sql", DIFFER);
    shell_write(&shell, "broken.sql", "SELECT b FROM t");
    test->run(&shell);
    shell_run(&shell, 0, "rm -r \"$PWD\"");
    g_free(shell.folder);
    g_free(shell.out);
    g_free(shell.err);
}

void shell_add_test(const char *path, void (*test)(Shell *shell)) {
    g_test_add_data_func_full(path, g_memdup2(&(Test){test}, sizeof(Test)), run_in_folder, g_free);
}
