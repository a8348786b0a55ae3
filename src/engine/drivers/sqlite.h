/* An in-memory SQLite database in this process, from the linked library or from another build. */
#pragma once

#include "engine/drivers/engine.h"

/* An initializer, with the traits that depend on how SQLite is reached. */
#define SQLITE_TRAITS(...)                                                                  \
    {                                                                                       \
        .name = "SQLite", .dialect = SQLITE, .analyze = "ANALYZE", .partial_indexes = true, \
        .expression_indexes = true, __VA_ARGS__                                             \
    }

/*
 * `library` is the path of a build from 3.9 on, or NULL for the linked one. Each call with a path
 * takes one of the process's few linker namespaces for good.
 */
Engine *sqlite_open(const char *library, Error *error);
