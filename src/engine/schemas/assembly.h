/* One source made of parts of several files, so that a message still names the user's own line. */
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

void assembly_copy(Assembly *assembly, const Source *file, Span span);

/* Text of our own, which counts as part of the piece before it. */
void assembly_write(Assembly *assembly, const char *text);

const Source *assembly_finish(Assembly *assembly, const char *name);
