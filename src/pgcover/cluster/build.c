#include "pgcover/cluster/build.h"

#include "base/files.h"
#include "base/regex.h"
#include "pgcover/cluster/cluster.h"
#include "pgcover/cluster/compile.h"
#include "pgcover/cluster/mirror.h"
#include "pgcover/cluster/workspace.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Raise it when what the cache holds changes; older caches are then passed over. */
enum { CACHE_VERSION = 3, OLDEST_MAJOR = 13 };

/* More than a cluster takes at its start, or asks for at once. */
enum { LEAST_FREE_MEGABYTES = 64 };

#define SCRATCH "scratch"

static const struct {
    const char *program;
    const char *package;
} TOOLS[] = {{"gcc", "gcc"},   {"make", "make"}, {"bison", "bison"},
             {"flex", "flex"}, {"perl", "perl"}, {"bwrap", "bubblewrap"}};

const char *build_path(const Build *build, const char *name) {
    return path_join(build->arena, build->folder, name);
}

static void announce(const BuildRequest *request, const char *step) {
    if (request->announce)
        request->announce(step);
}

static int major_of(const char *version) {
    return (int)g_ascii_strtoll(version, NULL, 10);
}

bool tree_is_postgres(Arena *arena, const char *root, const char **version, Error *error) {
    const char *script = file_read(arena, path_join(arena, root, "configure"));
    const char *found = script && strstr(script, "PACKAGE_NAME='PostgreSQL'")
                            ? regex_find(arena, script, "^PACKAGE_VERSION='([^']*)")
                            : NULL;
    if (!found)
        return error_set(error, ERROR_INPUT, "%s is not the root of a PostgreSQL source tree",
                         root);
    if (version)
        *version = found;
    return major_of(found) >= OLDEST_MAJOR ||
           error_set(error, ERROR_INPUT, "%s holds PostgreSQL %s, and %d or later is needed", root,
                     found, OLDEST_MAJOR);
}

static bool have_tools(Error *error) {
    for (size_t i = 0; i < G_N_ELEMENTS(TOOLS); i++) {
        g_autofree char *path = g_find_program_in_path(TOOLS[i].program);
        if (path)
            continue;
        error_set(error, ERROR_SYSTEM, "measuring PostgreSQL needs %s", TOOLS[i].program);
        return error_hint(error, "install the package %s", TOOLS[i].package);
    }
    return true;
}

/* What would stop every server should be known before minutes of building. */
static bool jail_works(Deadline deadline, Error *error) {
    Jail jail = {.folder = "/", .environment = (const char *const[]){"PATH=/usr/bin:/bin", NULL}};
    if (!jail_run(&jail, "true", deadline, error))
        return false;
    if (jail_run(&jail, "id -un", deadline, &(Error){0}))
        return true;
    error_set(error, ERROR_SYSTEM, "PostgreSQL cannot run as a user who is not in /etc/passwd");
    return error_hint(error, "add a line for the user %s there",
                      geteuid() == 0 ? JAIL_NOBODY : "who runs this");
}

static bool load(Build *build, Error *error) {
    build->map = counter_map_load(build->arena, build->tree, error);
    build->startup = build->map ? coverage_new(build->map) : NULL;
    return build->map != NULL;
}

static bool refresh(Build *build, const BuildRequest *request, const char *stamp, Error *error) {
    if (!jail_works((Deadline){.cancelled = request->cancelled}, error))
        return false;
    folder_remove(build_path(build, BUILD_VARIANTS));
    announce(request, g_file_test(build->install, G_FILE_TEST_EXISTS)
                          ? "Building what changed."
                          : "Making a coverage build of PostgreSQL. This takes minutes, once.");
    build->id = arena_take(build->arena, g_uuid_string_random());
    return compile_tree(build, request, error) && load(build, error) &&
           cluster_make_seed(build, (Deadline){.cancelled = request->cancelled}, error) &&
           coverage_save(build->startup, build_path(build, "startup.counters"), error) &&
           file_write(stamp, build->id, error);
}

static bool wait_for_lock(Build *build, const BuildRequest *request, Error *error) {
    const char *path = build_path(build, "lock");
    for (int tries = 0; (build->lock = file_lock(path, error)) < 0; tries++) {
        if (error->kind != ERROR_NONE ||
            deadline_passed((Deadline){.cancelled = request->cancelled}))
            return error_set(error, ERROR_SYSTEM, "interrupted");
        if (tries == 0)
            announce(request, "Waiting for another run that uses this tree's build.");
        g_usleep(G_USEC_PER_SEC / 5);
    }
    return true;
}

const char *build_folder(Arena *arena, const BuildRequest *request, Error *error) {
    static const char UNSAFE_FOR_MAKE[] = " \t\n'\"$#;&|()<>,:%*?\\`";
    const char *version = NULL;
    if (!tree_is_postgres(arena, request->source, &version, error))
        return NULL;
    const char *builds = path_in_cache(arena, "postgres");
    const char *unsafe = strpbrk(builds, UNSAFE_FOR_MAKE);
    if (unsafe) {
        error_set(error, ERROR_INPUT,
                  "PostgreSQL's makefiles cannot build in %s, since that path holds `%c`", builds,
                  *unsafe);
        error_hint(error, "set XDG_CACHE_HOME to a path without spaces or punctuation");
        return NULL;
    }
    g_autofree char *source = realpath(request->source, NULL);
    g_autofree char *key = g_compute_checksum_for_string(
        G_CHECKSUM_SHA1,
        arena_printf(arena, "%d\n%s\n%s", CACHE_VERSION, source, request->configure ?: ""), -1);
    return arena_printf(arena, "%s/%d-%.12s", builds, major_of(version), key);
}

static bool make_private_folder(const char *path, Error *error) {
    return folder_make(path, error) &&
           (chmod(path, 0700) == 0 ||
            error_set(error, ERROR_SYSTEM, "cannot use %s: %s", path, g_strerror(errno)));
}

/* What killed runs left, on this tree and on any other that no run is using. */
static void clear_scratch(const Build *build) {
    g_autoptr(Arena) arena = arena_new();
    folder_remove(build->scratch);
    const char *builds = path_in_cache(arena, "postgres");
    TextList names = folder_list(arena, builds);
    LIST_FOREACH (name, names) {
        const char *scratch = arena_printf(arena, "%s/%s/" SCRATCH, builds, *name);
        int lock = g_file_test(scratch, G_FILE_TEST_EXISTS)
                       ? file_lock(arena_printf(arena, "%s/%s/lock", builds, *name), &(Error){0})
                       : -1;
        if (lock >= 0) {
            folder_remove(scratch);
            close(lock);
        }
    }
}

/* The manifest goes first, so that it never lists a file that is gone. */
static void discard(const Build *build, const Mirror *mirror) {
    unlink(mirror->stale);
    unlink(mirror->manifest);
    folder_remove(build_path(build, COMPILE_STAGING));
    folder_remove(build->tree);
    unlink(build_path(build, COMPILE_MARK));
}

Build *build_open(const BuildRequest *request, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(Build) build = ARENA_MAKE(arena, Build, .arena = arena, .lock = -1);
    if (!tree_is_postgres(arena, request->source, &build->version, error) || !have_tools(error) ||
        !(build->folder = build_folder(arena, request, error)))
        return NULL;
    build->major = major_of(build->version);
    build->extension = request->extension;
    build->tree = build_path(build, "source");
    build->install = build_path(build, COMPILE_STAGING JAIL_INSTALL);
    build->seed = build_path(build, "seed");
    build->scratch = build_path(build, SCRATCH);
    if (!make_private_folder(build->folder, error) || !wait_for_lock(build, request, error))
        return NULL;
    clear_scratch(build);

    const char *stamp = build_path(build, BUILD_STAMP);
    Mirror mirror = {request->source, request->overlay, build->tree, build_path(build, "manifest"),
                     stamp};
    if (compile_was_cut_off(build)) {
        announce(request, "The last build was cut off, so it starts anew.");
        discard(build, &mirror);
    }
    if (!build_has_room(build, error) || !mirror_update(&mirror, error))
        return NULL;
    build->id = file_read(arena, stamp);
    bool ready =
        build->id ? load(build, error) &&
                        coverage_load(build->startup, build_path(build, "startup.counters"), error)
                  : refresh(build, request, stamp, error);
    return ready ? g_steal_pointer(&build) : NULL;
}

bool build_has_room(const Build *build, Error *error) {
    struct statvfs disk;
    if (statvfs(build->folder, &disk) != 0 || disk.f_blocks == 0 ||
        (uint64_t)disk.f_bavail * disk.f_frsize >= (uint64_t)LEAST_FREE_MEGABYTES << 20)
        return true;
    error_set(error, ERROR_SYSTEM, "the disk of %s is full", build->folder);
    return error_hint(error, "make room there, or set XDG_CACHE_HOME to a folder on another");
}

void build_close(Build *build) {
    if (!build)
        return;
    if (build->lock >= 0) {
        folder_remove(build->scratch);
        close(build->lock);
    }
    coverage_free(build->startup);
    arena_free(build->arena);
}
