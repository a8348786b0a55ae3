/* A build with some of its files changed, made by recompiling what differs. */
#pragma once

#include "pgcover/cluster/build.h"

/*
 * It serves clusters as long as `build` is open, counts nothing, and is cached until that build
 * changes. Other threads may use the build meanwhile, but only one may be making a variant. NULL on
 * failure, with ERROR_INPUT if the source does not compile.
 */
const Build *variant_open(Arena *arena, const Build *build, Overlay overlay, Deadline deadline,
                          Error *error);
