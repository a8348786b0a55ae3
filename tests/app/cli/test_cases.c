/*
 * Runs the transcripts in cases/, and the `console` blocks of the manual. A line that starts with
 * `$ ` is a shell command, and the lines up to the next are what it prints. In cases/, `> `
 * continues a command and
 * `[N]` gives an exit status other than 0. With SQLATTEST_REWRITE set, the files are brought
 * up to date instead.
 */
#include <glib.h>
#include <glib/gstdio.h>
#include <stdbool.h>
#include <sys/wait.h>

static const char FENCE[] = "```console\n";

/* The versions of the engines vary from machine to machine. */
static char *without_versions(const char *text) {
    g_autoptr(GRegex) sqlite = g_regex_new("SQLite 3(\\.[0-9]+)+", 0, 0, NULL);
    g_autoptr(GRegex) postgres = g_regex_new("PostgreSQL [0-9]+\\.[0-9]+", 0, 0, NULL);
    g_autofree char *first = g_regex_replace_literal(sqlite, text, -1, 0, "SQLite 3.40.1", 0, NULL);
    return g_regex_replace_literal(postgres, first, -1, 0, "PostgreSQL 15.18", 0, NULL);
}

static void run_command(const char *folder, const char *command, bool show_status,
                        GString *transcript) {
    g_autofree char *script =
        g_strconcat("sqlattest() { \"$SQLATTEST\" \"$@\"; }\nexec 2>&1\n", command, NULL);
    const char *argv[] = {"bash", "-c", script, NULL};
    g_autofree char *output = NULL;
    int status = 0;
    g_assert_true(g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                               &output, NULL, &status, NULL));
    g_autofree char *plain = without_versions(output);
    g_string_append(transcript, plain);
    if (status != 0 && show_status)
        g_string_append_printf(transcript, "[%d]\n", WEXITSTATUS(status));
}

/* The same commands with what they print today. */
static char *replay(const char *folder, const char *recorded, bool show_status) {
    GString *transcript = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(recorded, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, "$ "))
            continue;
        g_autoptr(GString) command = g_string_new(*line + 2);
        g_string_append_printf(transcript, "%s\n", *line);
        while (line[1] && g_str_has_prefix(line[1], "> ")) {
            g_string_append_printf(command, "\n%s", *++line + 2);
            g_string_append_printf(transcript, "%s\n", *line);
        }
        run_command(folder, command->str, show_status, transcript);
    }
    return g_string_free(transcript, false);
}

static char *make_folder(void) {
    char *folder = g_dir_make_tmp("sqlattest-XXXXXX", NULL);
    g_autoptr(GString) ignored = g_string_new(NULL);
    run_command(
        folder,
        "ln -s \"$PROJECT/examples\" . && mkdir build && ln -s \"$SQLATTEST\" build/sqlattest",
        true, ignored);
    g_assert_cmpstr(ignored->str, ==, "");
    return folder;
}

static void remove_folder(const char *folder) {
    const char *argv[] = {"rm", "-rf", folder, NULL};
    g_assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, NULL, NULL));
}

static void compare_or_rewrite(const char *path, const char *actual, const char *recorded) {
    if (g_getenv("SQLATTEST_REWRITE"))
        g_assert_true(g_file_set_contents(path, actual, -1, NULL));
    else
        g_assert_cmpstr(actual, ==, recorded);
}

static void test_transcript(const void *path) {
    g_autofree char *recorded = NULL;
    g_assert_true(g_file_get_contents(path, &recorded, NULL, NULL));
    g_autofree char *folder = make_folder();
    g_autofree char *actual = replay(folder, recorded, true);
    remove_folder(folder);
    compare_or_rewrite(path, actual, recorded);
}

static void test_page(const void *path) {
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) parts = g_strsplit(text, FENCE, -1);
    g_autofree char *folder = make_folder();
    for (char **part = parts + 1; *part; part++) {
        g_autofree char *block = *part;
        const char *rest = strstr(block, "```");
        g_autofree char *recorded = g_strndup(block, (size_t)(rest - block));
        g_autofree char *actual = replay(folder, recorded, false);
        *part = g_strconcat(actual, rest, NULL);
    }
    remove_folder(folder);
    g_autofree char *today = g_strjoinv(FENCE, parts);
    compare_or_rewrite(path, today, text);
}

static void add_if_it_has(const char *mark, const char *folder, const char *name,
                          GTestDataFunc test) {
    g_autofree char *path = g_build_filename(g_getenv("PROJECT"), folder, name, NULL);
    g_autofree char *title = g_build_path("/", "/", folder, name, NULL);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    if (strstr(text, mark))
        g_test_add_data_func_full(title, g_steal_pointer(&path), test, g_free);
}

static void add_folder(const char *mark, const char *folder, GTestDataFunc test) {
    g_autofree char *path = g_build_filename(g_getenv("PROJECT"), folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name = g_dir_read_name(listing); name; name = g_dir_read_name(listing))
        add_if_it_has(mark, folder, name, test);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add_folder("$ ", "tests/app/cli/cases", test_transcript);
    add_folder(FENCE, "docs", test_page);
    add_if_it_has(FENCE, "", "README.md", test_page);
    return g_test_run();
}
