/* Whole files and folders, as bytes. For users' text, see source.h. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

const char *path_join(Arena *arena, const char *folder, const char *name);

/* A place in the program's folder in the user's cache. Neither need exist. */
const char *path_in_cache(Arena *arena, const char *name);

/* The bytes and a zero; NULL if the file cannot be read. */
const char *file_read(Arena *arena, const char *path);

/* False also for a pipe, whose first bytes a look would take. */
bool file_starts_with(const char *path, const char *bytes, size_t size);

/* Atomic. They make the folders that the path needs. */
bool file_write(const char *path, const char *text, Error *error);
bool file_write_bytes(const char *path, const void *bytes, size_t size, Error *error);

/* With its parents. It may exist. */
bool folder_make(const char *path, Error *error);

/* With all that it holds, as far as that is allowed. Links are not followed. */
void folder_remove(const char *path);

/* The names in a folder, sorted. */
TextList folder_list(Arena *arena, const char *path);

/*
 * The regular files under a folder, relative to it, in a fixed order. `skipped` may be NULL, or
 * patterns, with spaces between, for the names of files and folders to leave out.
 */
TextList folder_walk(Arena *arena, const char *root, const char *skipped);

/* Takes a lock that ends with the descriptor or the process. -1 if it is held, or on failure. */
int file_lock(const char *path, Error *error);
