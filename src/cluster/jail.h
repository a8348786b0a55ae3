/*
 * Where PostgreSQL's programs run: under bubblewrap, as an unprivileged user, with no network and
 * no sight of the user's files. Only one folder, the jail's own, can be written.
 */
#pragma once

#include "base/process.h"
#include "cluster/build.h"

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
    const char *corpus;   /* a tree whose tests' files are wanted inside; or NULL */
    const char *home;     /* JAIL_HOME, as seen from outside */
    Meter *meter;         /* counts all that runs inside */
    bool without_contrib; /* hides the extensions' control files */
    Arena *arena;
} Jail;

/* NULL on failure. */
Jail *jail_open(const Build *build, const char *corpus, Error *error);

/* Removes its folder. */
void jail_close(Jail *jail);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Jail, jail_close)

/* How to run a shell script of our own inside. Its environment is the one that pg_regress sets. */
Launch jail_launch(Arena *arena, const Jail *jail, const char *script);

/* On failure the error holds the end of its output. */
bool jail_run(const Jail *jail, const char *script, Deadline deadline, Error *error);
