/* The options of bounded-exhaustive generation. */
#pragma once

#include "cli/command.h"
#include "search/enumerate.h"

typedef struct {
    gboolean all;
    char *rows;
    char *ints;
    char *texts;
} ScopeOptions;

/* Entries for a command's table of options. */
#define SCOPE_OPTION_ENTRIES(options)                                                           \
    {                                                                                           \
        "all", 0, 0, G_OPTION_ARG_NONE, &(options).all, "Take every valid database of a scope", \
        NULL},                                                                                  \
        {"rows",                                                                                \
         0,                                                                                     \
         0,                                                                                     \
         G_OPTION_ARG_FILENAME,                                                                 \
         &(options).rows,                                                                       \
         "Most rows a table (3; with --all, 2 and also MIN..MAX)",                              \
         "N"},                                                                                  \
        {"ints",                                                                                \
         0,                                                                                     \
         0,                                                                                     \
         G_OPTION_ARG_FILENAME,                                                                 \
         &(options).ints,                                                                       \
         "With --all: the range of numbers (0..2)",                                             \
         "LO..HI"},                                                                             \
    {                                                                                           \
        "texts", 0, 0, G_OPTION_ARG_FILENAME, &(options).texts,                                 \
            "With --all: how many anonymous texts (2)", "N"                                     \
    }

void scope_options_clear(ScopeOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScopeOptions, scope_options_clear)

/* Without --all, only `most_rows` means anything, and it is 0 if it was not given. */
bool scope_read(const ScopeOptions *options, EnumerationScope *scope, Error *error);
