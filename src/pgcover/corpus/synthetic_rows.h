/* A case may read no file, so it makes rows like those that a test loads from one. */
#pragma once

#include "base/arena.h"

/*
 * For a COPY or \copy from a file in the suite's data/ folder: an INSERT of as many rows, whose
 * columns have a like spread of values. Else NULL. The statement before may be what names the file.
 */
const char *synthetic_rows_for_load(Arena *arena, const char *suite_folder, const char *statement,
                                    const char *previous);
