#include "base/files.h"

#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(Arena *arena, const char *folder, const char *name) {
    return arena_printf(arena, "%s/%s", folder, name);
}

static TextList path_parts(Arena *arena, char *path) {
    TextList parts = {0};
    for (const char *part; (part = strsep(&path, "/"));)
        if (*part)
            LIST_PUSH(arena, &parts, part);
    return parts;
}

const char *path_relative(Arena *arena, const char *folder, const char *path) {
    g_autofree char *here = getcwd(NULL, 0);
    g_autofree char *from = g_canonicalize_filename(folder, here);
    g_autofree char *to = g_canonicalize_filename(path, here);
    TextList up = path_parts(arena, from), down = path_parts(arena, to);
    int shared = 0;
    while (shared < MIN(up.count, down.count) && strcmp(up.items[shared], down.items[shared]) == 0)
        shared++;
    TextList steps = {0};
    for (int i = shared; i < up.count; i++)
        LIST_PUSH(arena, &steps, "..");
    for (int i = shared; i < down.count; i++)
        LIST_PUSH(arena, &steps, down.items[i]);
    return steps.count > 0 ? text_list_join(arena, steps, "/") : ".";
}

const char *path_resolve(Arena *arena, const char *folder, const char *path) {
    const char *joined = g_path_is_absolute(path) ? path : path_join(arena, folder, path);
    return g_path_is_absolute(joined) ? arena_take(arena, g_canonicalize_filename(joined, NULL))
                                      : path_relative(arena, ".", joined);
}

const char *path_stem(Arena *arena, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    const char *dot = strrchr(name, '.');
    return arena_strndup(arena, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

/* g_get_user_cache_dir would accept a relative path. */
const char *path_in_cache(Arena *arena, const char *name) {
    const char *home = g_getenv("XDG_CACHE_HOME");
    if (!home || !g_path_is_absolute(home))
        home = path_join(arena, g_get_home_dir(), ".cache");
    g_autofree char *cache = g_canonicalize_filename(home, NULL);
    return arena_printf(arena, "%s/sqlattest/%s", cache, name);
}

const char *file_read(Arena *arena, const char *path) {
    g_autofree char *bytes = NULL;
    size_t size = 0;
    return g_file_get_contents(path, &bytes, &size, NULL) ? arena_strndup(arena, bytes, size)
                                                          : NULL;
}

bool file_starts_with(const char *path, const char *bytes, size_t size) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    g_autofree char *start = g_malloc(size);
    bool matches = fread(start, size, 1, file) == 1 && memcmp(start, bytes, size) == 0;
    fclose(file);
    return matches;
}

bool file_write(const char *path, const char *text, Error *error) {
    return file_write_bytes(path, text, strlen(text), error);
}

bool file_write_bytes(const char *path, const void *bytes, size_t size, Error *error) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_auto(Output) output = {0};
    if (!folder_make(folder, error) || !output_open(&output, path, error))
        return false;
    fwrite(bytes, 1, size, output.stream);
    return output_commit(&output, error);
}

bool folder_make(const char *path, Error *error) {
    return g_mkdir_with_parents(path, 0777) == 0 ||
           error_set(error, ERROR_SYSTEM, "cannot make the folder %s: %s", path, g_strerror(errno));
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

TextList folder_list(Arena *arena, const char *path) {
    TextList names = {0};
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        LIST_PUSH(arena, &names, arena_strdup(arena, name));
    text_list_sort(names);
    return names;
}

static bool matches_any(const char *name, const char *const *patterns) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

static void walk(Arena *arena, const char *folder, size_t root_length, const char *const *skipped,
                 TextList *files) {
    TextList names = folder_list(arena, folder);
    LIST_FOREACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        struct stat status;
        if (matches_any(*name, skipped) || lstat(path, &status) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            walk(arena, path, root_length, skipped, files);
        else if (S_ISREG(status.st_mode))
            LIST_PUSH(arena, files, path + root_length + 1);
    }
}

TextList folder_walk(Arena *arena, const char *root, const char *skipped) {
    g_auto(GStrv) patterns = g_strsplit(skipped ?: "", " ", -1);
    TextList files = {0};
    walk(arena, root, strlen(root), (const char *const *)patterns, &files);
    return files;
}

int file_lock(const char *path, Error *error) {
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0)
        return file;
    if (errno != EWOULDBLOCK)
        error_set(error, ERROR_SYSTEM, "cannot lock %s: %s", path, g_strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}
