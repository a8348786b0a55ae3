/* Reading one entry's file. */
#pragma once

#include "knowledge/knowledge.h"

typedef struct {
    const char *name;
    const char *text;
} EntryFile;

/* The files of knowledge/, by name; the last has no name. The build writes this. */
extern const EntryFile BUILT_IN_ENTRIES[];

/* NULL on failure, with the error's place in `source`. */
KnowledgeEntry *entry_parse(Arena *arena, const Source *source, Error *error);
