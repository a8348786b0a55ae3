/* Scripts that stand inside other text. */
#pragma once

#include "base/arena.h"

/* Without blank lines around it, blanks at the ends of lines, or the indentation that all share. */
char *psql_dedent(Arena *arena, const char *text, size_t length);

/* What stands between each <sql> and </sql>, in any case, dedented and not unescaped. */
TextList psql_tagged_blocks(Arena *arena, const char *text);
