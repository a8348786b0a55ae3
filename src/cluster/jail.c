#include "cluster/jail.h"

#include "base/files.h"
#include "counters/instrument.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOBODY "65534"
#define JAIL_COUNTERS "/opt/counters"

static const char *const ENVIRONMENT[] = {
    "PATH=" JAIL_INSTALL "/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
    "HOME=" JAIL_HOME,
    "LC_MESSAGES=C",
    "PGHOST=" JAIL_HOME,
    "PGUSER=" SUPERUSER,
    "PGAPPNAME=pg_regress",
    "PGTZ=America/Los_Angeles",
    "PGDATESTYLE=Postgres, MDY",
    "PGOPTIONS=-c intervalstyle=postgres_verbose",
    COUNTERS_VARIABLE "=" JAIL_COUNTERS,
    NULL,
};

static const char *const SYSTEM_FILES[] = {
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/passwd",
    "/etc/group",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/etc/perl",
    "/etc/protocols",
};

/* No core files, 4 GB of memory a process, and files of at most 2 GB. */
static const char LIMITS[] = "ulimit -c 0; ulimit -v 4194304; ulimit -f 4194304";

static const char *folder_of(Arena *arena, const Jail *jail, const char *name) {
    g_autofree char *parent = g_path_get_dirname(jail->home);
    return path_join(arena, parent, name);
}

Jail *jail_open(const Build *build, const char *corpus, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(Jail) jail = ARENA_NEW(arena, Jail);
    *jail = (Jail){.build = build, .corpus = corpus, .arena = arena};
    char *folder = arena_printf(arena, "%s/XXXXXX", build->scratch);
    if (!folder_make(build->scratch, error))
        return NULL;
    if (!g_mkdtemp(folder)) {
        error_set(error, ERROR_SYSTEM, "cannot make %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    jail->home = path_join(arena, folder, "home");
    const char *counters = folder_of(arena, jail, "counters");
    if (!folder_make(jail->home, error) ||
        !(jail->meter = meter_open(build->atlas, counters, error)))
        return NULL;
    chmod(jail->home, 0777);
    chmod(counters, 0755);
    return g_steal_pointer(&jail);
}

void jail_close(Jail *jail) {
    if (!jail)
        return;
    meter_close(jail->meter);
    if (jail->home)
        folder_remove(folder_of(jail->arena, jail, ""));
    arena_free(jail->arena);
}

#define ADD(...) add_words(arena, &argv, (const char *[]){__VA_ARGS__, NULL})

static void add_words(Arena *arena, TextList *argv, const char *const *words) {
    for (; *words; words++)
        LIST_PUSH(arena, argv, *words);
}

Launch jail_launch(Arena *arena, const Jail *jail, const char *script) {
    const Build *build = jail->build;
    TextList argv = {0};
    ADD("bwrap", "--die-with-parent", "--new-session", "--unshare-net", "--unshare-pid",
        "--unshare-ipc", "--unshare-uts", "--dir", "/etc", "--dir", "/opt");
    for (size_t i = 0; i < G_N_ELEMENTS(SYSTEM_FILES); i++)
        ADD("--ro-bind-try", SYSTEM_FILES[i], SYSTEM_FILES[i]);
    ADD("--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm", "--perms",
        "1777", "--tmpfs", "/tmp");
    ADD("--ro-bind", build->install, JAIL_INSTALL, "--ro-bind", build->tree, JAIL_TREE, "--ro-bind",
        jail->corpus ? jail->corpus : build->tree, JAIL_CORPUS, "--ro-bind-try", build->seed,
        JAIL_SEED);
    ADD("--bind", folder_of(arena, jail, "counters"), JAIL_COUNTERS, "--bind", jail->home,
        JAIL_HOME, "--chdir", JAIL_HOME);
    if (jail->without_contrib)
        ADD("--tmpfs", JAIL_INSTALL "/share/extension");
    /* Root's cache is closed to others, so root sets up the mounts first and steps down after. */
    if (geteuid() == 0)
        ADD("setpriv", "--reuid=" NOBODY, "--regid=" NOBODY, "--clear-groups", "--no-new-privs");
    ADD("sh", "-c", arena_printf(arena, "%s\n%s", LIMITS, script));
    LIST_PUSH(arena, &argv, NULL);
    return (Launch){argv.items, .environment = ENVIRONMENT};
}

bool jail_run(const Jail *jail, const char *script, Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Launch launch = jail_launch(arena, jail, script);
    if (process_succeeds(&launch, deadline, error))
        return true;
    if (strstr(error->message, "bwrap: "))
        error_hint(error, "bubblewrap needs the right to make namespaces, which a container or "
                          "AppArmor may deny");
    return false;
}
