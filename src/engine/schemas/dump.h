/* An engine's catalog, as a script that makes each thing once and has no rows. */
#pragma once

#include "engine/drivers/engine.h"

/* That of the database which the engine's session is in. They return NULL on failure. */
const char *dump_postgres(Arena *arena, Engine *engine, Deadline deadline, Error *error);

/*
 * `script` is what made the tables, or NULL. A collation that only the server's default gave them
 * is then left out, since it is a setting and no part of the schema.
 */
const char *dump_mysql(Arena *arena, Engine *engine, const Source *script, Deadline deadline,
                       Error *error);
