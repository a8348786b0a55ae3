/* macOS and PDF files write é as e and a combining accent, which no engine takes for é. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* The offset of the first such accent, or -1. */
int accent_find_loose(const char *text);

/* The text in Unicode's form NFC if it has one; else `source` itself. */
const Source *accent_compose(Arena *arena, const Source *source);
