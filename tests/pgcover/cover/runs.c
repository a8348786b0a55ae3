#include "runs.h"

static const char CORPUS[] = "CREATE TABLE noise (a int);\n"
                             "CREATE TABLE t (a int);\n"
                             "INSERT INTO t VALUES (-41);\n"
                             "SELECT abs(a) FROM t;\n"
                             "DROP TABLE t;\n";

void put(const Fixture *fixture, const char *path, const char *text) {
    g_assert_true(file_write(path_join(fixture->arena, fixture->root, path), text, &(Error){0}));
}

const char *get(const Fixture *fixture, const char *path) {
    return file_read(fixture->arena, path_join(fixture->arena, fixture->root, path));
}

void set_up(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    *fixture = (Fixture){arena_new(), g_dir_make_tmp("cover test XXXXXX", NULL)};
    put(fixture, "abs.patch", postgres_patch(fixture->arena));
    put(fixture, "corpus/configure", "PACKAGE_NAME='PostgreSQL'\nPACKAGE_VERSION='13.0'\n");
    put(fixture, "corpus/src/test/regress/parallel_schedule", "test: comments\n");
    put(fixture, "corpus/" CORPUS_TEST, CORPUS);
}

void tear_down(Fixture *fixture, G_GNUC_UNUSED const void *unused) {
    folder_remove(fixture->root);
    g_free(fixture->root);
    arena_free(fixture->arena);
}

Launch launch_of(Fixture *fixture, const char *command, const char *arguments) {
    const char *script = arena_printf(fixture->arena, "exec \"$0\" %s %s", command, arguments);
    const char *argv[] = {
        "sh", "-c", script, g_getenv("SQLATTEST"), postgres_tree(), postgres_base_tree(), NULL};
    return (Launch){arena_copy(fixture->arena, argv, sizeof argv), fixture->root};
}

void run(Fixture *fixture, int status, const char *command, const char *arguments) {
    g_autoptr(GString) output = g_string_new(NULL);
    Launch launch = launch_of(fixture, command, arguments);
    int actual = process_run(&launch, NULL, (Deadline){0}, output, &(Error){0});
    if (actual != status)
        g_error("status %d from %s %s:\n%s", actual, command, arguments, output->str);
    fixture->output = arena_strdup(fixture->arena, output->str);
}

void run_in_jail(Fixture *fixture, const char *script) {
    Error error = {0};
    g_autoptr(Build) build = postgres_build();
    g_autoptr(BuildWorkspace) workspace =
        build_workspace_open(build, path_join(fixture->arena, fixture->root, "out"), &error);
    jail_run(&workspace->jail, script, (Deadline){0}, &error);
    g_assert_cmpstr(error.message, ==, "");
}

void assert_passes_pg_regress(Fixture *fixture) {
    run_in_jail(fixture,
                PG_REGRESS " --inputdir=" JAIL_CORPUS " abs || cat regression.diffs no-file");
}
