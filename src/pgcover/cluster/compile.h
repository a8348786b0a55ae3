/* Runs configure and make in a build's copy of the tree. Private to this folder. */
#pragma once

#include "pgcover/cluster/build.h"

/* Configures the copy unless that was done, builds what changed, and installs it. */
bool compile_tree(const Build *build, const BuildRequest *request, Error *error);

/* The folder that a build is installed under, within its own. */
#define COMPILE_STAGING "staging"

/* Copies that stand in for a build's own folders while make runs, so that no path changes. */
typedef struct {
    const char *tree;
    const char *staging;
    TextList folders; /* only these are made, and nothing is installed; none for all */
    const char *log;
} CompileCopy;

/* Leaves the build as it is, so other threads may use it meanwhile. */
bool compile_copy(const Build *build, const CompileCopy *copy, Deadline deadline, Error *error);

/* A file in the build's folder that is there while a step runs. */
#define COMPILE_MARK "compiling"

/* Whether a step ended with no chance to clean up, so that any of its files may be half-written. */
bool compile_was_cut_off(const Build *build);
