/*
 * Whole databases in a hardened sandbox: files, and their images in memory. A file is only read,
 * and none is made beside it. Each function that opens replaces the database that was open.
 */
#pragma once

#include "base/arena.h"
#include "engine/sqlite/sandbox.h"

bool sandbox_open_file(Sandbox *sandbox, const char *path);

/* Whether the database is in WAL mode, so that its latest changes may be in another file. */
bool image_uses_log(const char *bytes, size_t size);

/* Read-only, where it lies. The bytes must outlive the sandbox, and not be in WAL mode. */
bool sandbox_open_image(Sandbox *sandbox, const char *bytes, size_t size);

/* A copy that can be changed. False if memory runs out. */
bool sandbox_open_image_copy(Sandbox *sandbox, const char *bytes, size_t size);

/* Replaces the database with a copy in memory that can be changed. NULL, or why it failed. */
const char *sandbox_copy_to_memory(Sandbox *sandbox);

/* NULL if memory runs out. */
GBytes *sandbox_to_image(Sandbox *sandbox);

/* The user's tables in the order of their creation, with or without views. */
TextList sandbox_tables(Sandbox *sandbox, Arena *arena, bool views);

/* The statements that create what the user made, with bytes as stored. NULL on failure. */
char *sandbox_ddl(Sandbox *sandbox, Arena *arena);
