/* `cover` and `score` as a user runs them, in a folder with the patch and a corpus of a few
 * statements. */
#pragma once

#include "postgres.h"

typedef struct {
    Arena *arena;
    char *root;
    const char *output;
} Fixture;

/* Its name is that of a test which every tree has, and which needs no other. */
#define CORPUS_TEST "src/test/regress/sql/comments.sql"

/* The trees, in a command line. */
#define TREE "\"$1\""
#define BASE "\"$2\""

#define COVER_ALL "cover --source " TREE " --patch abs.patch --corpus corpus"
#define COVER COVER_ALL " --sql-only"
#define ASSERT_HAS(text, part) \
    g_assert_cmpstr(strstr((text) ? (text) : "", part) ? (part) : (text), ==, part)

void set_up(Fixture *fixture, const void *unused);
void tear_down(Fixture *fixture, const void *unused);

void put(const Fixture *fixture, const char *path, const char *text);
const char *get(const Fixture *fixture, const char *path);

Launch launch_of(Fixture *fixture, const char *command, const char *arguments);
void run(Fixture *fixture, int status, const char *command, const char *arguments);

/* Runs a shell script in a jail of the patched build, where `out` is JAIL_CORPUS. It must succeed.
 */
void run_in_jail(Fixture *fixture, const char *script);

#define PG_REGRESS JAIL_TREE "/src/test/regress/pg_regress --temp-instance=instance"

void assert_passes_pg_regress(Fixture *fixture);
