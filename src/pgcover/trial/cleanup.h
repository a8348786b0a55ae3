/* Puts a database back as it was before a case, and says how the case can do so itself. */
#pragma once

#include "pgcover/cluster/cluster.h"

/* A digest of what no DROP can undo: built-in objects, privileges on them, stored settings. */
const char *cleanup_digest(Arena *arena, Cluster *cluster);

/*
 * Call it in the session that ran `statements`. It runs what undoes them and adds that to
 * `cleanup`. False if something is left that it could not drop.
 */
bool cleanup_run(Arena *arena, Cluster *cluster, TextList statements, TextList *cleanup);
