#include "pgcover/cluster/mirror.h"

#include "base/files.h"
#include "base/regex.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char BUILD_PRODUCTS[] =
    ".git .deps .cache autom4te.cache tmp_install tmp_check* results output_iso meson-* *.o *.a "
    "*.so *.so.* *.bc *.pc *.gcda *.gcno objfiles.txt config.status config.log Makefile.global "
    "Makefile.custom pg_config.h pg_config_ext.h pg_config_paths.h ecpg_config.h header-stamp "
    "stamp-h stamp-ext-h";

typedef struct {
    const Mirror *mirror;
    Arena *arena;
    GHashTable *before; /* from a path to its mark, for the files not yet met */
    GString *after;
    bool first;
    Error *error;
} Update;

/* Each line of a manifest is a mark, a tab and a path. */
static void read_manifest(Update *update) {
    const char *text = file_read(update->arena, update->mirror->manifest);
    update->first = !text;
    TextList pairs = regex_find_all(update->arena, text ?: "", "([^\t\n]*)\t([^\n]*)");
    for (int i = 0; i < pairs.count; i += 2)
        g_hash_table_insert(update->before, (char *)pairs.items[i + 1], (char *)pairs.items[i]);
}

/* Notes the file, and says whether it was copied with this mark already. */
static bool is_current(Update *update, const char *path, const char *mark) {
    g_string_append_printf(update->after, "%s\t%s\n", mark, path);
    const char *before = g_hash_table_lookup(update->before, path);
    g_hash_table_remove(update->before, path);
    return before && strcmp(before, mark) == 0;
}

static bool holds(const char *path, const char *bytes, size_t size) {
    g_autofree char *present = NULL;
    size_t present_size = 0;
    return g_file_get_contents(path, &present, &present_size, NULL) && present_size == size &&
           memcmp(present, bytes, size) == 0;
}

/* A later line of the manifest wins, so after a kill this file is compared again. */
static bool begin_change(const Update *update, const char *path) {
    unlink(update->mirror->stale);
    if (update->first)
        return true;
    FILE *manifest = fopen(update->mirror->manifest, "ae");
    bool noted = manifest && fprintf(manifest, "\nchanging\t%s\n", path) > 0;
    return (manifest && fclose(manifest) == 0 && noted) ||
           error_set(update->error, ERROR_SYSTEM, "cannot write %s: %s", update->mirror->manifest,
                     g_strerror(errno));
}

/* `original` is NULL for a file of the overlay. */
static bool put(Update *update, const char *path, const char *bytes, size_t size,
                const struct stat *original) {
    g_autofree char *target = g_build_filename(update->mirror->copy, path, NULL);
    if (holds(target, bytes, size))
        return true;
    if (!begin_change(update, path))
        return false;
    g_autofree char *folder = g_path_get_dirname(target);
    mode_t mode = original && original->st_mode & S_IXUSR ? 0755 : 0644;
    g_autoptr(GError) problem = NULL;
    unlink(target); /* some versions of GLib would leave the end of a longer file */
    if (!folder_make(folder, update->error) ||
        !g_file_set_contents_full(target, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, (int)mode,
                                  &problem))
        return problem && error_set(update->error, ERROR_SYSTEM, "%s", problem->message);
    /* A release carries generated files, which stay good only if they keep their times. */
    if (update->first && original)
        utimensat(AT_FDCWD, target, (struct timespec[]){original->st_atim, original->st_mtim}, 0);
    return true;
}

static bool copy_file(Update *update, const char *path) {
    const char *original = path_join(update->arena, update->mirror->source, path);
    struct stat status;
    if (stat(original, &status) != 0 ||
        is_current(update, path,
                   arena_printf(update->arena, "%jd:%jd.%ld", (intmax_t)status.st_size,
                                (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec)))
        return true;
    g_autofree char *bytes = NULL;
    size_t size = 0;
    g_autoptr(GError) problem = NULL;
    if (!g_file_get_contents(original, &bytes, &size, &problem))
        return error_set(update->error, ERROR_SYSTEM, "%s", problem->message);
    return g_str_has_prefix(bytes, ELFMAG) || put(update, path, bytes, size, &status);
}

static bool lay_file(Update *update, const OverlayFile *file) {
    if (!file->text)
        return true;
    g_autofree char *mark =
        g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)file->text, file->size);
    return is_current(update, file->path, mark) ||
           put(update, file->path, file->text, file->size, NULL);
}

static bool is_overlaid(Overlay overlay, const char *path) {
    return LIST_ANY(file, overlay, strcmp(file->path, path) == 0);
}

static bool remove_unmet_files(const Update *update) {
    GHashTableIter unmet;
    g_hash_table_iter_init(&unmet, update->before);
    for (void *path = NULL; g_hash_table_iter_next(&unmet, &path, NULL);) {
        if (!begin_change(update, path))
            return false;
        unlink(path_join(update->arena, update->mirror->copy, path));
    }
    return true;
}

TextList source_files(Arena *arena, const char *root) {
    return folder_walk(arena, root, BUILD_PRODUCTS);
}

bool mirror_update(const Mirror *mirror, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) before = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) after = g_string_new(NULL);
    Update update = {mirror, arena, before, after, .error = error};
    read_manifest(&update);

    TextList files = source_files(arena, mirror->source);
    LIST_FOREACH (path, files)
        if (!is_overlaid(mirror->overlay, *path) && !copy_file(&update, *path))
            return false;
    return LIST_ALL(file, mirror->overlay, lay_file(&update, file)) &&
           remove_unmet_files(&update) && file_write(mirror->manifest, after->str, error);
}
