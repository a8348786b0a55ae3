/*
 * Confines a session by the server's own means: it logs in anew under an account that was made for
 * it, and that has rights to the scratch space alone. SET ROLE would not do, since SQL can undo it.
 */
#pragma once

#include "engine/drivers/server.h"

/* The scratch space must be there. On failure, the session must not be used. */
bool account_confine(ServerEngine *server, Error *error);
