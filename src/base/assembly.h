/* One source made of parts of files, so that a message still names the user's own line. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Start with {arena}. */
typedef struct {
    Arena *arena;
    TextList texts;
    LIST(SourcePiece) pieces;
    int length;
} Assembly;

/* `file` may itself have been put together. */
void assembly_copy(Assembly *assembly, const Source *file, Span span);

/* Text of our own, which counts as part of the piece before it. */
void assembly_write(Assembly *assembly, const char *text);

/* Text that stands for the span, such as what a macro becomes. */
void assembly_replace(Assembly *assembly, const Source *file, Span span, const char *text);

const Source *assembly_finish(Assembly *assembly, const char *name);
