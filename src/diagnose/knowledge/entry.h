/* Reading one entry's file. */
#pragma once

#include "diagnose/knowledge/knowledge.h"

/* NULL on failure, with the error's place in `source`. */
KnowledgeEntry *entry_parse(Arena *arena, const Source *source, Error *error);
