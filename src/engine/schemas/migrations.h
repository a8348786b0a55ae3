/* A folder of migrations, as the tool that keeps it would apply them. */
#pragma once

#include "base/file_view.h"
#include "sql/syntax/dialect.h"

/* Appends the folder's files that are applied, in their order. */
bool migrations_list(const FileView *view, const char *folder, SourceList *files, Error *error);

/* One script, whose pieces are the files. */
const Source *migrations_join(Arena *arena, const Dialect *dialect, const char *name,
                              SourceList files);

/* Both, for a folder on disk. `encoding` is as in source.h. NULL on failure. */
const Source *migrations_read(Arena *arena, const Dialect *dialect, const char *folder,
                              const char *encoding, Error *error);
