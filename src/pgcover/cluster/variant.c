/*
 * make runs in a copy of the built tree, which is put back as it was before each variant. Most
 * changes are to C files alone. Then only their programs are linked anew, and the variant shares
 * all else with the build, its seed too.
 */
#include "pgcover/cluster/variant.h"

#include "base/files.h"
#include "pgcover/cluster/cluster.h"
#include "pgcover/cluster/compile.h"

#include <unistd.h>

/* Files of a variant's folder. The first is there once it is whole, with the compiler's complaint.
 */
#define OUTCOME "outcome"
#define SEED "seed"

/* $1 is the built tree, $2 the copy, and $3 a file that is newer than all that make wrote in $1. */
static const char RESTORE_COPY[] =
    "mkdir -p \"$2\" && find \"$2\" -newer \"$3\" ! -type d -delete && cp -a -u \"$1/.\" \"$2\"";

typedef struct {
    Arena *arena;
    const Build *build;
    Overlay overlay;
    const char *folder;
    const char *copy; /* of the tree */
    Deadline deadline;
    Error *error;
} Maker;

typedef LIST(const Binary *) BinaryList;

static bool run(const Maker *maker, const char *const *argv) {
    return process_succeeds(&(Launch){argv}, maker->deadline, maker->error);
}

static const char *key_of(Arena *arena, Overlay overlay) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    LIST_FOREACH (file, overlay) {
        const char *heading =
            arena_printf(arena, "%s %zd\n", file->path, file->text ? (ssize_t)file->size : -1);
        g_checksum_update(checksum, (const guchar *)heading, -1);
        g_checksum_update(checksum, (const guchar *)file->text, (gssize)file->size);
    }
    return arena_strdup(arena, g_checksum_get_string(checksum));
}

static bool prepare_copy(const Maker *maker) {
    const char *stamp = path_join(maker->arena, maker->build->folder, BUILD_STAMP);
    if (!run(maker, (const char *[]){"sh", "-c", RESTORE_COPY, "sh", maker->build->tree,
                                     maker->copy, stamp, NULL}))
        return false;
    LIST_FOREACH (file, maker->overlay) {
        const char *path = path_join(maker->arena, maker->copy, file->path);
        if (!file->text)
            unlink(path);
        else if (!file_write_bytes(path, file->text, file->size, maker->error))
            return false;
    }
    return true;
}

/* Those that hold the files; none unless all are C files that stay. */
static BinaryList binaries_to_relink(const Maker *maker) {
    const CounterMap *map = maker->build->map;
    BinaryList binaries = {0};
    LIST_FOREACH (file, maker->overlay) {
        IntList routines = counter_map_routines(map, file->path);
        if (!file->text || !g_str_has_suffix(file->path, ".c") || routines.count == 0)
            return (BinaryList){0};
        LIST_FOREACH (routine, routines) {
            const Binary *binary = &map->binaries.items[map->routines.items[*routine].binary];
            if (!LIST_HAS(binaries, binary))
                LIST_PUSH(maker->arena, &binaries, binary);
        }
    }
    return binaries;
}

/* The old file is a link to the build's own, so it must not be written to. */
static bool install_binary(const Maker *maker, const char *install, const Binary *binary) {
    static const char *const PLACES[] = {"bin", "lib"};
    for (size_t i = 0; i < G_N_ELEMENTS(PLACES); i++) {
        const char *path =
            arena_printf(maker->arena, "%s/%s%s", install, PLACES[i], strrchr(binary->path, '/'));
        if (unlink(path) == 0)
            return run(maker,
                       (const char *[]){"cp", path_join(maker->arena, maker->copy, binary->path),
                                        path, NULL});
    }
    return true;
}

static bool make(const Maker *maker, Build *variant) {
    Arena *arena = maker->arena;
    const Build *build = maker->build;
    const char *own_staging = path_join(arena, build->folder, COMPILE_STAGING);
    CompileCopy copy = {maker->copy, path_join(arena, maker->folder, COMPILE_STAGING),
                        .log = path_join(arena, maker->folder, "build.log")};
    BinaryList binaries = build->extension ? (BinaryList){0} : binaries_to_relink(maker);
    LIST_FOREACH (binary, binaries)
        text_list_add(arena, &copy.folders, arena_take(arena, g_path_get_dirname((*binary)->path)));
    folder_remove(maker->folder);
    if (!folder_make(copy.staging, maker->error) || !prepare_copy(maker))
        return false;
    if ((binaries.count > 0 || build->extension) &&
        !run(maker, (const char *[]){"cp", build->extension ? "-aT" : "-alT", own_staging,
                                     copy.staging, NULL}))
        return false;
    if (!compile_copy(build, &copy, maker->deadline, maker->error))
        return false;
    if (binaries.count > 0 || build->extension)
        return LIST_ALL(binary, binaries, install_binary(maker, variant->install, *binary));
    return cluster_make_seed(variant, maker->deadline, maker->error);
}

const Build *variant_open(Arena *arena, const Build *build, Overlay overlay, Deadline deadline,
                          Error *error) {
    const char *folder =
        arena_printf(arena, "%s/" BUILD_VARIANTS "/%s", build->folder, key_of(arena, overlay));
    Build *variant = arena_copy(arena, build, sizeof *build);
    variant->arena = arena;
    variant->install = path_join(arena, folder, COMPILE_STAGING JAIL_INSTALL);
    variant->seed = path_join(arena, folder, SEED);
    variant->map = ARENA_NEW(arena, CounterMap);
    variant->startup = NULL;

    const char *outcome = path_join(arena, folder, OUTCOME);
    const char *complaint = file_read(arena, outcome);
    if (!complaint) {
        Error failure = {0};
        Maker maker = {arena,    build,   overlay, folder, path_join(arena, build->scratch, "copy"),
                       deadline, &failure};
        if (!make(&maker, variant) && failure.kind != ERROR_INPUT) {
            error_copy(error, &failure);
            return NULL;
        }
        if (!file_write(outcome, complaint = arena_strdup(arena, failure.message), error))
            return NULL;
    }
    if (*complaint) {
        error_set(error, ERROR_INPUT, "%s", complaint);
        return NULL;
    }
    if (!g_file_test(variant->seed, G_FILE_TEST_EXISTS))
        variant->seed = build->seed;
    return variant;
}
