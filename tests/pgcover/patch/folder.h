/* A temporary folder that a test fills with files and runs commands in. */
#pragma once

#include "pgcover/patch/change.h"

typedef struct {
    Arena *arena;
    const char *root;
} Folder;

Folder folder_new(void);
void folder_clear(Folder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_clear)

const char *folder_path(const Folder *folder, const char *name);

/* Makes the folders on the way, and returns the file's whole path. */
const char *folder_write(const Folder *folder, const char *name, const char *text);

const char *folder_read(const Folder *folder, const char *name);

/* Runs a shell script there, which must succeed, and returns its output. Git has no user's
 * settings. */
const char *folder_run(const Folder *folder, const char *script);

/* "file:given>line code" for each, a line each. */
const char *targets_text(Arena *arena, const Change *change);

#define ASSERT_HOLDS(text, part)                                            \
    do {                                                                    \
        const char *whole_ = text;                                          \
        if (!strstr(whole_, part))                                          \
            g_error("\"%s\" is not in:\n%s", (const char *)(part), whole_); \
    } while (0)
