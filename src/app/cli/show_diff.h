/* A verdict of `diff`, for people. */
#pragma once

#include "app/cli/show.h"
#include "reason/diff/diff.h"

/* `both` is "queries" or "statements", and `names` are those of the two. */
void show_diff(const Screen *screen, const Diff *diff, const char *both, const char *const *names);
