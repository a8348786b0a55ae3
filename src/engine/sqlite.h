/* An in-memory SQLite database in this process, from the linked library or from another build. */
#pragma once

#include "engine/engine.h"

extern const EngineTraits SQLITE_TRAITS;

/*
 * `library` is the path of a build from 3.9 on, or NULL for the linked one. Each call with a path
 * takes one of the process's few linker namespaces for good.
 */
Engine *sqlite_open(const char *library, Error *error);
