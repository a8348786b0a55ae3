/* What the readers of changes share. */
#pragma once

#include "pgcover/patch/change.h"

enum { MOST_CHANGES = 10000 };

/* Appends a change, with an id made from `name`. Fails past MOST_CHANGES. */
bool changes_add(Arena *arena, ChangeList *changes, Change change, const char *name, Error *error);

/* Takes the targets and the count of meaningful lines from the diff, whose paths are final. */
void change_take_targets(Arena *arena, Change *change);

/* Refuses a path that leaves the tree. `input` names where it was read. */
bool path_check(const char *path, const char *input, Error *error);

/* changes_from_patch, less the file and the tree: the paths are as written, and no targets. */
bool changes_parse_patch(Arena *arena, const char *name, const char *text, ChangeList *changes,
                         Error *error);
