/* Texts such as postgresql.conf, as lists of lines. */
#pragma once

#include "base/arena.h"

/* Those that are not blank and not # comments. `text` may be NULL. */
TextList conf_lines(Arena *arena, const char *text);

/* Each with a line end; NULL if there are none. */
const char *lines_joined(Arena *arena, TextList lines);
