/* A real PostgreSQL tree, and a patch to it. All tests use the one patch, so one build serves. */
#pragma once

#include "base/files.h"
#include "pgcover/cluster/cluster.h"

#define PATCHED_FILE "src/backend/utils/adt/int.c"

/* The lines that the patch adds to abs(integer), by their order. */
typedef enum {
    TEST_FOR_MINED,
    LINE_MINED, /* abs(-41) */
    TEST_FOR_SEARCH,
    LINE_FOR_SEARCH, /* abs(90210) */
    TEST_FOR_MODEL,
    LINE_FOR_MODEL, /* abs(7654321), which the guard does not give away */
    TEST_FOR_CRASH,
    LINE_CRASH, /* abs(-7654321) */
} PatchLine;

/* What `cover` configures with, so that all tests share its build. */
#define CONFIGURE "--enable-cassert"

const char *postgres_tree(void);
const char *postgres_patch(Arena *arena);

/* Its number in the patched file. */
int postgres_line(PatchLine line);

/* The first line with this text, in the tree without the patch. */
int postgres_line_with(const char *file, const char *text);

Build *postgres_build(void);

/* A second tree, whose path has spaces and whose build never gets the patch. */
const char *postgres_base_tree(void);
Build *postgres_base_build(void);
