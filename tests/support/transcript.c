#include "support/transcript.h"

typedef struct {
    const TranscriptPlayer *player;
    const char *path;
} TranscriptFile;

static const char *swapped(Arena *arena, const char *text, const char *old, const char *new) {
    g_autoptr(GString) copy = g_string_new(text);
    g_string_replace(copy, old, new, 0);
    return arena_strdup(arena, copy->str);
}

const char *transcript_unfold(Arena *arena, const char *text) {
    return swapped(arena, text, "\\n", "\n");
}

const char *transcript_fold(Arena *arena, const char *text) {
    return swapped(arena, text, "\n", "\\n");
}

static void test_file(const void *data) {
    const TranscriptFile *file = data;
    g_autofree char *recorded = NULL;
    g_assert_true(g_file_get_contents(file->path, &recorded, NULL, NULL));
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    void *state = file->player->start(arena, out);
    g_auto(GStrv) lines = g_strsplit(recorded, "\n", -1);
    for (char **line = lines; line[0] && line[1]; line++) {
        if (g_str_has_prefix(*line, "  "))
            continue;
        g_string_append_printf(out, "%s\n", *line);
        char *rest = *line + strcspn(*line, " ");
        if (*rest)
            *rest++ = '\0';
        file->player->follow(state, (TranscriptLine){*line, rest});
    }
    if (g_getenv("SQLATTEST_REWRITE"))
        g_assert_true(g_file_set_contents(file->path, out->str, -1, NULL));
    else
        g_assert_cmpstr(out->str, ==, recorded);
}

int transcript_main(int argc, char **argv, const TranscriptPlayer *player) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *cases = g_test_build_filename(G_TEST_DIST, "cases", NULL);
    g_autoptr(GDir) listing = g_dir_open(cases, 0, NULL);
    for (const char *name = g_dir_read_name(listing); name; name = g_dir_read_name(listing))
        g_test_add_data_func(
            arena_printf(arena, "/%s/%s", player->name, name),
            ARENA_MAKE(arena, TranscriptFile, player, arena_printf(arena, "%s/%s", cases, name)),
            test_file);
    return g_test_run();
}
