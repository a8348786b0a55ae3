/* Whole files and folders, as bytes. For users' text, see source.h. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

const char *path_join(Arena *arena, const char *folder, const char *name);

/* The shortest way from the folder to the path, by their names alone; "." if they are one. */
const char *path_relative(Arena *arena, const char *folder, const char *path);

/* A path that is relative to the folder, as seen from here, without needless dots. */
const char *path_resolve(Arena *arena, const char *folder, const char *path);

/* The last part of the path, up to its last dot. */
const char *path_stem(Arena *arena, const char *path);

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
