/* Applying changes to a tree in memory. */
#pragma once

#include "pgcover/patch/change.h"

/*
 * Finds out which changes the tree already holds and applies the others, in order, with tree_lay.
 * `overlay` gets the files that then differ from the disk: none if all was applied already, and for
 * a data set or a list of lines. Fails, naming the file and hunk, if a change fits neither way.
 */
bool overlay_plan(Arena *arena, ChangeList changes, Tree *tree, Overlay *overlay, Error *error);

/*
 * The files that a server is built from, as they would be without the changes from `first` up to
 * `end`. The tree holds them all, and stays as it is. False if later edits are in the way.
 */
bool overlay_without(Arena *arena, ChangeList changes, int first, int end, Tree *tree,
                     Overlay *overlay);
