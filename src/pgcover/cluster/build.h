/* A cached, instrumented build of a PostgreSQL tree. The tree itself is only read. */
#pragma once

#include "base/deadline.h"
#include "pgcover/counters/coverage.h"
#include "pgcover/patch/tree.h"

typedef struct {
    const char *source;
    Overlay overlay;       /* a patch that the tree lacks */
    const char *configure; /* more arguments for configure, as a shell would split them; or NULL */
    const char *extension; /* a folder of the overlay that is built with PGXS; or NULL */
    const atomic_bool *cancelled;
    void (*announce)(const char *step); /* called before each slow step; may be NULL */
} BuildRequest;

/* Holds a lock on its cache until it is closed. Threads may share it, but for `startup`. */
typedef struct {
    const char *folder;  /* in $XDG_CACHE_HOME/sqlattest/postgres */
    const char *tree;    /* the configured and built copy */
    const char *install; /* its programs, which must run in a jail */
    const char *seed;    /* a data folder to copy */
    const char *scratch; /* emptied when the build is opened and closed */
    const char *id;      /* differs after each change of the copy */
    const char *version; /* such as "13.23" */
    int major;
    const char *extension; /* as in the request */
    int mutant;            /* see MUTANT_NUMBER; 0 for none */
    CounterMap *map;
    Coverage *startup; /* initdb, a start, a new database, SELECT 1 and a stop */
    Arena *arena;
    int lock;
} Build;

/* Files of a build's folder: one that is written when it is whole, and its variants' folder. */
#define BUILD_STAMP "built"
#define BUILD_VARIANTS "variants"

/* Brings the copy up to date and builds what changed. NULL on failure. */
Build *build_open(const BuildRequest *request, Error *error);
void build_close(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_close)

/* Where that build is kept, whether or not it has been made. NULL if it cannot be. */
const char *build_folder(Arena *arena, const BuildRequest *request, Error *error);

/* A file in the build's folder. It is in the build's arena, so this is not for threads. */
const char *build_path(const Build *build, const char *name);

/* Fails if its disk is nearly full. What a server then says or does tells nothing about the SQL. */
bool build_has_room(const Build *build, Error *error);

/* Fails unless the folder is the source of PostgreSQL 13 or later. `version` may be NULL. */
bool tree_is_postgres(Arena *arena, const char *root, const char **version, Error *error);
