/* Chinese terms of SQL in English, to search a manual that has no Chinese. */
#pragma once

#include "base/arena.h"

/* With the English in place of each term that is known. All else stays. */
const char *glossary_to_english(Arena *arena, const char *words);
