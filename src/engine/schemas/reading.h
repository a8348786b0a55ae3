/*
 * A schema as an engine knows it. The result is a script of the plainest kind, with no ALTER that
 * undoes anything and no code that runs, which the catalog's own loader then reads.
 */
#pragma once

#include "engine/throwaway/throwaway.h"

/* How long the script of a schema may run. Its data is no part of it, so this is ample. */
enum { SCRIPT_SECONDS = 120 };

/*
 * What the script leaves in an empty database. It is kept in the cache under a digest, so an engine
 * is needed only once. NULL on failure, which is ERROR_INPUT only if the script is at fault.
 */
const Source *schema_of_script(Arena *arena, Throwaways *throwaways, const Dialect *dialect,
                               const Source *script, const atomic_bool *cancelled, Error *error);

/* The dialect if the text is the address of a database of PostgreSQL or MySQL; else NULL. */
const Dialect *schema_address_dialect(const char *text);

/* The catalog of that database. No row is read and nothing is written. NULL on failure. */
const Source *schema_of_database(Arena *arena, const char *address, const atomic_bool *cancelled,
                                 Error *error);
