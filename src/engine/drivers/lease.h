/*
 * Tells the scratch space of a live run from one that a killed run left, and drops the latter.
 *
 * Before a run makes its space, it marks the name in an idle session of its own. The server ends
 * that session with the process, however that ends. A name that was marked ends in a checksum, so
 * that nothing else on the server can be taken for one.
 */
#pragma once

#include "engine/drivers/server.h"

/* A random name for a scratch space, without the checksum. */
const char *lease_random_name(Arena *arena);

/*
 * Drops the spaces that are abandoned, then marks the server's name and gives it its checksum.
 * NULL if the server does not allow that: the name then stays as it is, and no run will drop it.
 */
ServerEngine *lease_take(ServerEngine *server);

/* Marks the name again if the session that `lease_take` gave has ended, as at a restart. */
void lease_renew(ServerEngine *holder, Deadline deadline);
