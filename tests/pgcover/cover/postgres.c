#include "postgres.h"

static const char ADDED[] = "\tif (arg1 == -41)\n"
                            "\t\telog(NOTICE, \"mined\");\n"
                            "\tif (arg1 == 90210)\n"
                            "\t\telog(NOTICE, \"searched\");\n"
                            "\tif (arg1 - 7000000L == 654321)\n"
                            "\t\telog(NOTICE, \"told\");\n"
                            "\tif (arg1 + 7000000L == -654321)\n"
                            "\t\tabort();\n";

const char *postgres_tree(void) {
    static const char *tree;
    if (tree)
        return tree;
    g_autoptr(GString) output = g_string_new(NULL);
    int status = process_run(&(Launch){(const char *[]){POSTGRES_SOURCE, NULL}}, NULL,
                             (Deadline){0}, output, &(Error){0});
    if (status != 0)
        g_error("no source of PostgreSQL: %s", output->str);
    const char *last_line = strrchr(g_strchomp(output->str), '\n');
    return tree = g_intern_string(last_line ? last_line + 1 : output->str);
}

/* The text, and the place before the function's first `if`. */
static const char *original(Arena *arena, const char **place) {
    const char *text = file_read(arena, path_join(arena, postgres_tree(), PATCHED_FILE));
    *place = strstr(strstr(text, "\nint4abs("), "\n\tif (") + 1;
    return text;
}

int postgres_line(PatchLine line) {
    g_autoptr(Arena) arena = arena_new();
    const char *place = NULL;
    int number = 1 + (int)line;
    for (const char *at = original(arena, &place); at < place; at++)
        number += *at == '\n';
    return number;
}

int postgres_line_with(const char *file, const char *text) {
    g_autoptr(Arena) arena = arena_new();
    const char *source = file_read(arena, path_join(arena, postgres_tree(), file));
    const char *place = strstr(source, text);
    g_assert_nonnull(place);
    return source_position(&(Source){file, source, (int)strlen(source)}, (int)(place - source))
        .line;
}

const char *postgres_patch(Arena *arena) {
    const char *place = NULL;
    original(arena, &place);
    g_autoptr(GString) added = g_string_new(ADDED);
    g_string_replace(g_string_truncate(added, added->len - 1), "\n", "\n+", 0);
    int line = postgres_line(TEST_FOR_MINED) - 2;
    return arena_printf(arena,
                        "--- a/" PATCHED_FILE "\n+++ b/" PATCHED_FILE
                        "\n@@ -%d,3 +%d,11 @@\n \tint32\t\tresult;\n \n+%s\n %.*s\n",
                        line, line, added->str, (int)strcspn(place, "\n"), place);
}

static void announce(const char *step) {
    g_test_message("%s", step);
}

static Build *open_build(const char *tree, Overlay overlay) {
    Error error = {0};
    Build *build =
        build_open(&(BuildRequest){tree, overlay, CONFIGURE, .announce = announce}, &error);
    g_assert_cmpstr(error.message, ==, "");
    return build;
}

/* `flags` are for cp. The copy takes its name when it is whole. */
static void copy_whole(Arena *arena, const char *flags, const char *from, const char *to) {
    const char *part = arena_printf(arena, "%s.part", to);
    Error error = {0};
    folder_remove(part);
    process_succeeds(&(Launch){(const char *[]){"cp", flags, from, part, NULL}}, (Deadline){0},
                     &error);
    g_assert_cmpstr(error.message, ==, "");
    folder_remove(to);
    g_assert_cmpint(rename(part, to), ==, 0);
}

/* Its build is a copy of the other's before the patch, and serves as long as it is not changed. */
const char *postgres_base_tree(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *tree = postgres_tree();
    const char *twin = g_intern_string(arena_printf(arena, "%s as base", tree));
    if (!g_file_test(twin, G_FILE_TEST_EXISTS))
        copy_whole(arena, "-al", tree, twin);
    const char *folder =
        build_folder(arena, &(BuildRequest){twin, .configure = CONFIGURE}, &(Error){0});
    if (!folder || !g_file_test(path_join(arena, folder, "built"), G_FILE_TEST_EXISTS)) {
        g_autoptr(Build) build = open_build(tree, (Overlay){0});
        copy_whole(arena, "-a", build->folder, folder);
    }
    return twin;
}

Build *postgres_base_build(void) {
    return open_build(postgres_base_tree(), (Overlay){0});
}

Build *postgres_build(void) {
    g_autoptr(Arena) arena = arena_new();
    const char *place = NULL;
    const char *text = original(arena, &place);
    const char *patched = arena_printf(arena, "%.*s%s%s", (int)(place - text), text, ADDED, place);
    OverlayFile file = {PATCHED_FILE, patched, strlen(patched)};
    postgres_base_tree(); /* first, so that the patch is built only once */
    return open_build(postgres_tree(), (Overlay){&file, 1});
}
