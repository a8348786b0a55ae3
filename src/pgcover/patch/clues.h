/* The constants and names in a piece of C, which hint at the SQL that would satisfy it. */
#pragma once

#include "pgcover/patch/context.h"

/* Appends those that the list lacks. */
void clues_add(Arena *arena, const CodeIndex *index, const char *code, int line, ClueList *clues);

/* "number", "string", "char", "message", "constant", "node", "call", "name" */
const char *clue_kind_name(ClueKind kind);
