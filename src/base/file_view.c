#include "base/file_view.h"

#include "base/files.h"

#include <fnmatch.h>
#include <sys/stat.h>

enum { DEEPEST = 8 }; /* links may form a circle */

PathKind view_kind(const FileView *view, const char *path) {
    if (view->commit)
        return git_read(view->commit, path).kind;
    struct stat status;
    return stat(path, &status) != 0  ? PATH_MISSING
           : S_ISDIR(status.st_mode) ? PATH_FOLDER
                                     : PATH_FILE;
}

const Source *view_read(const FileView *view, const char *path, Error *error) {
    if (!view->commit)
        return source_read_as(view->arena, path, view->encoding, error);
    GitObject file = git_read(view->commit, path);
    if (file.kind == PATH_FILE)
        return source_decode_file(view->arena, path, file.bytes, file.size, view->encoding, error);
    if (git_check(view->commit, error))
        error_set(error, ERROR_INPUT, "the base has no file %s", path);
    return NULL;
}

static void walk(const FileView *view, const char *folder, const char *within, int depth,
                 TextList *paths) {
    Arena *arena = view->arena;
    const char *here = path_join(arena, folder, within);
    GitObject listed = view->commit ? git_read(view->commit, here)
                                    : (GitObject){.names = folder_list(arena, here)};
    LIST_FOREACH (name, listed.names) {
        const char *path = arena_printf(arena, "%s%s", within, *name);
        if (**name == '.' || strcmp(*name, "node_modules") == 0)
            continue;
        if ((view->commit && !text_list_has(listed.folders, *name)) ||
            view_kind(view, path_join(arena, folder, path)) != PATH_FOLDER)
            LIST_PUSH(arena, paths, path);
        else if (depth > 0)
            walk(view, folder, arena_printf(arena, "%s/", path), depth - 1, paths);
    }
}

TextList view_walk(const FileView *view, const char *folder) {
    TextList paths = {0};
    walk(view, folder, "", DEEPEST, &paths);
    return paths;
}

TextList view_glob(const FileView *view, const char *pattern) {
    Arena *arena = view->arena;
    const char *slash = memrchr(pattern, '/', strcspn(pattern, "*?["));
    const char *start = arena_strndup(arena, pattern, slash ? slash + 1 - pattern : 0);
    TextList paths = view_walk(view, *start ? start : ".");
    LIST_FOREACH (path, paths)
        *path = arena_printf(arena, "%s%s", start, *path);
    LIST_REMOVE_IF(path, &paths, fnmatch(pattern, *path, 0) != 0);
    return paths;
}
