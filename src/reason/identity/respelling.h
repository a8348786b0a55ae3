/* Whether two texts are one statement but for layout, comments, case, quotes and aliases. */
#pragma once

#include "reason/identity/sketch.h"

/* An engine must accept both. False where there is any doubt. */
bool sketches_are_alike(const Sketch *left, const Sketch *right);
