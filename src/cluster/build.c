#include "cluster/build.h"

#include "base/files.h"
#include "base/process.h"
#include "cluster/cluster.h"
#include "cluster/jail.h"
#include "cluster/mirror.h"
#include "counters/instrument.h"

#include <sys/stat.h>
#include <unistd.h>

/* Raise it when what the cache holds changes; older caches are then passed over. */
enum { CACHE_VERSION = 1, OLDEST_MAJOR = 13 };

static const struct {
    const char *program;
    const char *package;
} TOOLS[] = {{"gcc", "gcc"},   {"make", "make"}, {"bison", "bison"},
             {"flex", "flex"}, {"perl", "perl"}, {"bwrap", "bubblewrap"}};

typedef struct {
    Build *build;
    const BuildRequest *request;
    Deadline deadline;
    Error *error;
} Builder;

static const char *cached(const Build *build, const char *name) {
    return path_join(build->arena, build->folder, name);
}

static void announce(const Builder *builder, const char *step) {
    if (builder->request->announce)
        builder->request->announce(step);
}

bool tree_is_postgres(Arena *arena, const char *root, const char **version, Error *error) {
    static const char KEY[] = "\nPACKAGE_VERSION='";
    const char *script = file_read(arena, path_join(arena, root, "configure"));
    const char *found =
        script && strstr(script, "PACKAGE_NAME='PostgreSQL'") ? strstr(script, KEY) : NULL;
    if (!found)
        return error_set(error, ERROR_INPUT, "%s is not the root of a PostgreSQL source tree",
                         root);
    found += strlen(KEY);
    found = arena_strndup(arena, found, strcspn(found, "'"));
    if (version)
        *version = found;
    return g_ascii_strtoll(found, NULL, 10) >= OLDEST_MAJOR ||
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

static const char *first_complaint(Arena *arena, const char *log) {
    const char *text = file_read(arena, log);
    g_autoptr(GRegex) pattern = g_regex_new("^.*(error: |undefined reference|\\*\\*\\*).*$",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *line =
        text && g_regex_match(pattern, text, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
    return arena_strdup(arena, line ? line : "see the log");
}

/* The user's flags for their own builds must not reach this one. */
static bool run_step(const Builder *builder, const char *const *argv) {
    static const char *const HIDDEN[] = {"CC",        "CFLAGS", "CPPFLAGS", "LDFLAGS", "MAKEFLAGS",
                                         "MAKELEVEL", "COPT",   "PROFILE",  "DESTDIR"};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    for (size_t i = 0; i < G_N_ELEMENTS(HIDDEN); i++)
        environment = g_environ_unsetenv(environment, HIDDEN[i]);
    Launch launch = {argv, builder->build->tree, (const char *const *)environment,
                     cached(builder->build, "build.log")};
    if (process_run(&launch, NULL, builder->deadline, NULL, builder->error) == 0)
        return true;
    if (deadline_cancelled(builder->deadline))
        return error_set(builder->error, ERROR_SYSTEM,
                         "interrupted; the build will go on from here");
    error_set(builder->error, ERROR_INPUT, "PostgreSQL does not build: %s",
              first_complaint(builder->build->arena, launch.log));
    return error_hint(builder->error, "the log is %s", launch.log);
}

static bool configure(const Builder *builder) {
    Arena *arena = builder->build->arena;
    const char *custom = path_join(arena, builder->build->tree, "src/Makefile.custom");
    if (g_file_test(custom, G_FILE_TEST_EXISTS))
        return true;
    announce(builder, "Making a coverage build of PostgreSQL. This takes minutes, once.");
    g_auto(GStrv) words = NULL;
    if (builder->request->configure &&
        !g_shell_parse_argv(builder->request->configure, NULL, &words, NULL))
        return error_set(builder->error, ERROR_INPUT, "cannot read the arguments for configure: %s",
                         builder->request->configure);
    const char *const fixed[] = {"sh",
                                 "./configure",
                                 ("--prefix=" JAIL_INSTALL),
                                 "CC=gcc",
                                 "CFLAGS=-O0",
                                 "--enable-depend",
                                 "--without-icu",
                                 "--without-readline"};
    TextList argv = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        LIST_PUSH(arena, &argv, fixed[i]);
    if (!g_file_test("/usr/include/zlib.h", G_FILE_TEST_EXISTS))
        LIST_PUSH(arena, &argv, "--without-zlib");
    for (char **word = words; word && *word; word++)
        LIST_PUSH(arena, &argv, *word);
    LIST_PUSH(arena, &argv, NULL);
    const char *flags = instrument_prepare(arena, builder->build->folder, builder->error);
    return flags && run_step(builder, argv.items) && file_write(custom, flags, builder->error);
}

static bool compile(const Builder *builder) {
    Arena *arena = builder->build->arena;
    const char *jobs = arena_printf(arena, "-j%u", g_get_num_processors());
    const char *staging = arena_printf(arena, "DESTDIR=%s", cached(builder->build, "staging"));
    const char *const steps[][2] = {
        {".", "all"},
        {"contrib", "all"},
        {"src/test/regress", "all"},
        {"src/test/isolation", "all"},
        {".", "install"},
        {"contrib", "install"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (!run_step(builder, (const char *[]){"make", "-s", jobs, "-C", steps[i][0], steps[i][1],
                                                staging, NULL}))
            return false;
    return true;
}

static bool load(Build *build, Error *error) {
    build->atlas = atlas_load(build->tree, error);
    build->startup = build->atlas ? tally_new(build->atlas) : NULL;
    return build->atlas != NULL;
}

static bool refresh(const Builder *builder, const char *stamp) {
    Build *build = builder->build;
    unlink(cached(build, "build.log"));
    if (g_file_test(build->install, G_FILE_TEST_EXISTS))
        announce(builder, "Building what changed.");
    g_autofree char *id = g_uuid_string_random();
    build->id = arena_strdup(build->arena, id);
    return configure(builder) && compile(builder) && load(build, builder->error) &&
           cluster_make_seed(build, builder->deadline, builder->error) &&
           tally_save(build->startup, cached(build, "startup.counters"), builder->error) &&
           file_write(stamp, id, builder->error);
}

static bool wait_for_lock(const Builder *builder) {
    Build *build = builder->build;
    const char *path = cached(build, "lock");
    for (int tries = 0; (build->lock = file_lock(path, builder->error)) < 0; tries++) {
        if (builder->error->kind != ERROR_NONE || deadline_passed(builder->deadline))
            return error_set(builder->error, ERROR_SYSTEM, "interrupted");
        if (tries == 0)
            announce(builder, "Waiting for another run that uses this tree's build.");
        g_usleep(G_USEC_PER_SEC / 5);
    }
    return true;
}

static bool choose_folder(Build *build, const BuildRequest *request, Error *error) {
    static const char UNSAFE_FOR_MAKE[] = " \t\n'\"$#;&|()<>,:%*?\\`";
    Arena *arena = build->arena;
    g_autofree char *source = realpath(request->source, NULL);
    g_autofree char *key =
        g_compute_checksum_for_string(G_CHECKSUM_SHA1,
                                      arena_printf(arena, "%d\n%s\n%s\n%s", CACHE_VERSION, source,
                                                   request->configure ? request->configure : "",
                                                   request->purpose ? request->purpose : ""),
                                      -1);
    g_autofree char *cache = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    build->folder = arena_printf(arena, "%s/sqlattest/postgres/%d-%.12s", cache, build->major, key);
    build->tree = cached(build, "source");
    build->install = cached(build, "staging" JAIL_INSTALL);
    build->seed = cached(build, "seed");
    build->scratch = cached(build, "scratch");
    if (!strpbrk(build->folder, UNSAFE_FOR_MAKE))
        return folder_make(build->folder, error) && chmod(build->folder, 0700) == 0;
    error_set(error, ERROR_INPUT, "PostgreSQL's makefiles cannot work under the path %s", cache);
    return error_hint(error, "set XDG_CACHE_HOME to a path without spaces or punctuation");
}

Build *build_open(const BuildRequest *request, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(Build) build = ARENA_NEW(arena, Build);
    *build = (Build){.arena = arena, .lock = -1};
    Builder builder = {build, request, {.cancelled = request->cancelled}, error};
    if (!tree_is_postgres(arena, request->source, &build->version, error) || !have_tools(error))
        return NULL;
    build->major = (int)g_ascii_strtoll(build->version, NULL, 10);
    if (!choose_folder(build, request, error) || !wait_for_lock(&builder))
        return NULL;
    folder_remove(build->scratch);

    const char *stamp = cached(build, "built");
    Mirror mirror = {request->source, request->overlay, build->tree, cached(build, "manifest"),
                     stamp};
    if (!mirror_update(&mirror, error))
        return NULL;
    build->id = file_read(arena, stamp);
    bool ready = build->id
                     ? load(build, error) &&
                           tally_load(build->startup, cached(build, "startup.counters"), error)
                     : refresh(&builder, stamp);
    return ready ? g_steal_pointer(&build) : NULL;
}

void build_close(Build *build) {
    if (!build)
        return;
    if (build->lock >= 0) {
        folder_remove(build->scratch);
        close(build->lock);
    }
    tally_free(build->startup);
    atlas_free(build->atlas);
    arena_free(build->arena);
}
