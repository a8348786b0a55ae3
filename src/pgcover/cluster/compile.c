#include "pgcover/cluster/compile.h"

#include "base/files.h"
#include "base/process.h"
#include "base/regex.h"
#include "pgcover/cluster/workspace.h"
#include "pgcover/counters/instrument.h"

#include <unistd.h>

/*
 * Runs a step. When we are interrupted or killed this shell gets SIGHUP, and passes it on to all
 * that the step started; each make then removes the files that it was making. With SIGTERM a make
 * could die first, of the second one that its parent sends.
 */
static const char SUPERVISOR[] = "trap 'trap \"\" HUP; kill -HUP 0; wait; rm \"$0\"; exit 1' HUP\n"
                                 ": >\"$0\" || exit\n"
                                 "\"$@\" &\n"
                                 "wait $!; status=$?\n"
                                 "[ $status -gt 128 ] || rm \"$0\"\n"
                                 "exit $status";

typedef struct {
    Arena *arena;
    const Build *build;
    const char *const *prefix; /* the words before each command, and NULL */
    const char *mark;          /* see COMPILE_MARK; NULL for a copy */
    const char *log;
    Deadline deadline;
    Error *error;
} Compiler;

bool compile_was_cut_off(const Build *build) {
    /* The supervisor of a run that was killed a moment ago may still be at work. */
    enum { PAUSES = 20 };
    const char *mark = build_path(build, COMPILE_MARK);
    for (int i = 0; i < PAUSES && g_file_test(mark, G_FILE_TEST_EXISTS); i++)
        g_usleep(G_USEC_PER_SEC / 10);
    return g_file_test(mark, G_FILE_TEST_EXISTS);
}

static bool explain_failure(const Compiler *compiler) {
    const Build *build = compiler->build;
    Error *error = compiler->error;
    if (deadline_cancelled(compiler->deadline))
        return error_set(error, ERROR_SYSTEM, "interrupted; the build will go on from here");
    if (!build_has_room(build, error)) {
        /* make removes a target that was cut short, but not the files written beside it. */
        if (compiler->mark)
            g_file_set_contents_full(compiler->mark, "", 0, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
        return false;
    }
    const char *log = file_read(compiler->arena, compiler->log);
    const char *complaint =
        regex_find(compiler->arena, log ?: "", "^.*(?:error: |undefined reference|\\*\\*\\*).*$");
    error_set(error, ERROR_INPUT, "PostgreSQL does not build: %s", complaint ?: "see the log");
    return error_hint(error, "the log is %s", compiler->log);
}

/* The user's flags for their own builds must not reach this one. */
static char **environment_for(const Build *build) {
    static const char *const HIDDEN[] = {"CC",        "CFLAGS", "CPPFLAGS", "LDFLAGS", "MAKEFLAGS",
                                         "MAKELEVEL", "COPT",   "PROFILE",  "DESTDIR"};
    char **environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    for (size_t i = 0; i < G_N_ELEMENTS(HIDDEN); i++)
        environment = g_environ_unsetenv(environment, HIDDEN[i]);
    return g_environ_setenv(environment, "TMPDIR", build->scratch, true);
}

/* Both lists end with NULL, and the second may be NULL. */
static bool run_step(const Compiler *compiler, const char *const *command,
                     const char *const *more) {
    const Build *build = compiler->build;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)compiler->prefix);
    g_strv_builder_addv(words, (const char **)command);
    if (more)
        g_strv_builder_addv(words, (const char **)more);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_auto(GStrv) environment = environment_for(build);
    Launch launch = {(const char *const *)argv, build->tree, (const char *const *)environment,
                     compiler->log, .tidy = true};
    return process_run(&launch, NULL, compiler->deadline, NULL, compiler->error) == 0 ||
           explain_failure(compiler);
}

/*
 * The compiler, which the user's `words` may name, held to C17. From gcc 15 on the default is C23,
 * and trees from before November 2024 use its keywords as names.
 */
static const char *compiler_setting(Arena *arena, char **words) {
    const char *setting = "CC=gcc";
    for (; words && *words; words++)
        if (g_str_has_prefix(*words, "CC="))
            setting = *words;
    return strstr(setting, " -std=") ? setting : arena_printf(arena, "%s -std=gnu17", setting);
}

static bool configure(const Compiler *compiler, const char *arguments) {
    const Build *build = compiler->build;
    const char *custom = path_join(build->arena, build->tree, "src/Makefile.custom");
    if (g_file_test(custom, G_FILE_TEST_EXISTS))
        return true;
    g_auto(GStrv) words = NULL;
    if (arguments && !g_shell_parse_argv(arguments, NULL, &words, NULL))
        return error_set(compiler->error, ERROR_INPUT,
                         "cannot read the arguments for configure: %s", arguments);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (words)
        g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add(builder, compiler_setting(build->arena, words)); /* the last one counts */
    g_auto(GStrv) more = g_strv_builder_end(builder);
    bool has_zlib = g_file_test("/usr/include/zlib.h", G_FILE_TEST_EXISTS);
    const char *const command[] = {"sh",
                                   "./configure",
                                   ("--prefix=" JAIL_INSTALL),
                                   "CFLAGS=-O0 -w -pipe",
                                   "--enable-depend",
                                   "--without-icu",
                                   "--without-readline",
                                   has_zlib ? NULL : "--without-zlib",
                                   NULL};
    const char *flags = instrument_prepare(build->arena, build->folder, compiler->error);
    return flags && run_step(compiler, command, (const char *const *)more) &&
           file_write(custom, flags, compiler->error);
}

static bool make_in(const Compiler *compiler, const char *folder, const char *const *words) {
    const char *jobs = arena_printf(compiler->arena, "-j%u", g_get_num_processors());
    return run_step(compiler, (const char *[]){"make", "-s", jobs, "-C", folder, NULL}, words);
}

static bool make_server(const Compiler *compiler) {
    static const char *const STEPS[][2] = {
        {".", "install"},
        {"contrib", "install"},
        {"src/test/regress", "all"},
        {"src/test/isolation", "all"},
    };
    const char *staging =
        arena_printf(compiler->arena, "DESTDIR=%s/" COMPILE_STAGING, compiler->build->folder);
    for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++)
        if (!make_in(compiler, STEPS[i][0], (const char *[]){STEPS[i][1], staging, NULL}))
            return false;
    return true;
}

/* PGXS finds the installed server through pg_config, and does not know of our flags. */
static bool make_extension(const Compiler *compiler) {
    const Build *build = compiler->build;
    const char *config =
        arena_printf(compiler->arena, "PG_CONFIG=%s/bin/pg_config", build->install);
    const char *flags = path_join(compiler->arena, build->install, "lib/pgxs/src");
    return run_step(compiler, (const char *[]){"cp", "src/Makefile.custom", flags, NULL}, NULL) &&
           make_in(compiler, build->extension,
                   (const char *[]){"USE_PGXS=1", config, "all", NULL}) &&
           make_in(compiler, build->extension,
                   (const char *[]){"USE_PGXS=1", config, "install", NULL});
}

bool compile_tree(const Build *build, const BuildRequest *request, Error *error) {
    const char *mark = build_path(build, COMPILE_MARK);
    Compiler compiler = {build->arena,
                         build,
                         (const char *[]){"sh", "-c", SUPERVISOR, mark, NULL},
                         mark,
                         build_path(build, "build.log"),
                         {.cancelled = request->cancelled},
                         error};
    unlink(compiler.log);
    return folder_make(build->scratch, error) && configure(&compiler, request->configure) &&
           make_server(&compiler) && (!build->extension || make_extension(&compiler));
}

bool compile_copy(const Build *build, const CompileCopy *copy, Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const char *staging = path_join(arena, build->folder, COMPILE_STAGING);
    const char *const in_place_of_build[] = {
        "bwrap",    "--die-with-parent", "--unshare-pid", "--dev-bind",  "/",     "/", "--bind",
        copy->tree, build->tree,         "--bind",        copy->staging, staging, NULL};
    Compiler compiler = {arena, build, in_place_of_build, NULL, copy->log, deadline, error};
    if (build->extension)
        return make_extension(&compiler);
    return copy->folders.count == 0
               ? make_server(&compiler)
               : LIST_ALL(folder, copy->folders, make_in(&compiler, *folder, NULL));
}
