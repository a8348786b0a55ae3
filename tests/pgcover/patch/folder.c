#include "pgcover/patch/folder.h"

#include "base/files.h"

Folder folder_new(void) {
    g_autofree char *root = g_dir_make_tmp("sqlattest-patch-XXXXXX", NULL);
    g_assert_nonnull(root);
    Arena *arena = arena_new();
    return (Folder){arena, arena_strdup(arena, root)};
}

void folder_clear(Folder *folder) {
    folder_remove(folder->root);
    arena_free(folder->arena);
}

const char *folder_path(const Folder *folder, const char *name) {
    return arena_printf(folder->arena, "%s/%s", folder->root, name);
}

const char *folder_write(const Folder *folder, const char *name, const char *text) {
    const char *path = folder_path(folder, name);
    g_assert_true(file_write(path, text, &(Error){0}));
    return path;
}

const char *folder_read(const Folder *folder, const char *name) {
    const char *text = file_read(folder->arena, folder_path(folder, name));
    g_assert_nonnull(text);
    return text;
}

const char *folder_run(const Folder *folder, const char *script) {
    const char *command[] = {"sh", "-ec", script, NULL};
    const char *environment[] = {arena_printf(folder->arena, "PATH=%s", g_getenv("PATH")),
                                 "GIT_CONFIG_NOSYSTEM=1",
                                 "GIT_AUTHOR_NAME=test",
                                 "GIT_COMMITTER_NAME=test",
                                 "EMAIL=test@example.invalid",
                                 "TZ=UTC",
                                 NULL};
    g_autofree char *out = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    g_assert_true(g_spawn_sync(folder->root, (char **)command, (char **)environment,
                               G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &complaint, &status, NULL));
    if (status != 0)
        g_error("%s failed: %s", script, complaint);
    return arena_strdup(folder->arena, out);
}

const char *targets_text(Arena *arena, const Change *change) {
    const char *text = "";
    LIST_FOREACH (target, change->targets)
        text = arena_printf(arena, "%s%s:%d>%d %s\n", text, target->file, target->given_line,
                            target->line, target->code);
    return text;
}
