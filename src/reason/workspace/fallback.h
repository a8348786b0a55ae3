/* What a workspace asks of an engine where its own reading of SQL ends. */
#pragma once

#include "reason/workspace/workspace.h"

/* Replaces the side's schema by an engine's account of it. */
bool fallback_read_schema(Side *side, Arena *arena, const Setup *setup, Error *error);

/* Which to report of `ours`, about a schema or a query, and the failure of the engine's help. */
bool fallback_explain(const Error *ours, const Error *engines, Error *error);

/* The whole schema on the side's server, or else on a throwaway one. NULL on failure. */
WholeSchema *fallback_open_whole(const Side *side, Arena *arena, const Setup *setup,
                                 const Catalog *catalog, Error *error);
