/* The comments by which migration tools divide a file into what applies it and what undoes it. */
#pragma once

#include "base/assembly.h"

/* Copies the parts of the file that apply it. */
void markers_copy_up(Assembly *assembly, const Source *file);

/* Those parts as a source. It is the file itself if that has no marker. */
const Source *markers_up(Arena *arena, const Source *file);
