#include "pgcover/cluster/workspace.h"

#include "base/files.h"
#include "pgcover/counters/instrument.h"

#include <errno.h>
#include <sys/stat.h>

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
};

/* So that one runaway statement takes neither the machine's memory nor its disk. */
enum { MEMORY_MEGABYTES = 4096, FILE_MEGABYTES = 2048 };

static const char *const *environment_of(Arena *arena, const Build *build) {
    const char **all = ARENA_ARRAY(arena, const char *, G_N_ELEMENTS(ENVIRONMENT) + 2);
    memcpy((void *)all, (const void *)ENVIRONMENT, sizeof ENVIRONMENT);
    all[G_N_ELEMENTS(ENVIRONMENT)] = arena_printf(arena, MUTANT_VARIABLE "=%d", build->mutant);
    return all;
}

BuildWorkspace *build_workspace_open(const Build *build, const char *corpus, Error *error) {
    Arena *arena = arena_new();
    g_autoptr(BuildWorkspace) workspace = ARENA_MAKE(arena, BuildWorkspace, build, .arena = arena);
    char *folder = arena_printf(arena, "%s/XXXXXX", build->scratch);
    if (!folder_make(build->scratch, error))
        return NULL;
    if (!(workspace->folder = g_mkdtemp(folder))) {
        error_set(error, ERROR_SYSTEM, "cannot make %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    workspace->home = path_join(arena, folder, "home");
    const char *counters = path_join(arena, folder, "counters");
    if (!folder_make(workspace->home, error) ||
        !(workspace->counters = counter_files_open(build->map, counters, error)))
        return NULL;
    chmod(workspace->home, 0777);
    chmod(counters, 0755);
    JailMount mounts[] = {
        {MOUNT_READ, JAIL_INSTALL, build->install},
        {MOUNT_READ, JAIL_TREE, build->tree},
        {MOUNT_READ, JAIL_CORPUS, corpus ?: build->tree},
        {MOUNT_READ_IF_PRESENT, JAIL_SEED, build->seed},
        {MOUNT_WRITE, JAIL_COUNTERS, counters},
        {MOUNT_WRITE, JAIL_HOME, workspace->home},
    };
    workspace->jail = (Jail){{mounts, G_N_ELEMENTS(mounts)},
                             JAIL_HOME,
                             environment_of(arena, build),
                             MEMORY_MEGABYTES,
                             FILE_MEGABYTES};
    LIST_KEEP(arena, &workspace->jail.mounts);
    return g_steal_pointer(&workspace);
}

void build_workspace_close(BuildWorkspace *workspace) {
    if (!workspace)
        return;
    counter_files_close(workspace->counters);
    if (workspace->folder)
        folder_remove(workspace->folder);
    arena_free(workspace->arena);
}
