/*
 * Shared libraries loaded on first use, so that a command pays only for what it calls.
 *
 * List the functions once, as `#define FUNCTIONS(X) X(Api, first) X(Api, second)`; then
 * `FUNCTIONS(LIBRARY_FIELD)` fills the struct `Api` and `FUNCTIONS(LIBRARY_SYMBOL)` the table.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset;
} LibrarySymbol;

#define LIBRARY_FIELD(Api, function) __typeof__(function) *(function);
/* A header may rename its functions by macros, as ICU's adds its version. */
#define LIBRARY_SYMBOL(Api, function) {G_STRINGIFY(function), offsetof(Api, function)},

typedef struct {
    const char *file;
    const char *package; /* what to install if it is missing; may be NULL */
    const LibrarySymbol *symbols;
    size_t symbol_count;
} Library;

/* Fills `api` with the library's functions. The library stays loaded for good. */
bool library_load(const Library *library, void *api, Error *error);

/*
 * For a library whose name changes from release to release, as libz3.so.4.13 does, though its
 * functions do not. Failing its own `file`, this takes the newest version that has them all.
 */
bool library_load_any_version(const Library *library, void *api, Error *error);
