/* Where a build's programs run: a jail that has the build, one folder to write in, and counters. */
#pragma once

#include "base/jail.h"
#include "pgcover/cluster/build.h"

/* Paths as seen from inside. */
#define JAIL_INSTALL "/opt/postgres"
#define JAIL_TREE "/opt/source"
#define JAIL_CORPUS "/opt/corpus"
#define JAIL_SEED "/opt/seed"
#define JAIL_HOME "/cluster"

/* No test's output may hold it, since it is another name wherever the test runs next. */
#define SUPERUSER "cover_superuser"

typedef struct {
    const Build *build;
    const char *folder;     /* holds the home, and what the jail must not write */
    const char *home;       /* JAIL_HOME, as seen from outside */
    Jail jail;              /* its environment is the one that pg_regress sets */
    CounterFiles *counters; /* counts all that runs inside */
    Arena *arena;
} BuildWorkspace;

/* `corpus` is a tree whose tests' files are wanted inside, or NULL. NULL on failure. */
BuildWorkspace *build_workspace_open(const Build *build, const char *corpus, Error *error);

/* Removes its folder. */
void build_workspace_close(BuildWorkspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildWorkspace, build_workspace_close)
