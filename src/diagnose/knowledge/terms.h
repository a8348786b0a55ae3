/* Splitting English, Chinese and SQL into the terms that a search matches. */
#pragma once

#include "base/arena.h"

/* In lower case. Terms hold only letters and digits, so none can be read as FTS5's syntax. */
TextList terms_of_text(Arena *arena, const char *text);
/* The same, but only the first few dozen. */
TextList terms_of_question(Arena *arena, const char *words);

bool term_is_chinese(const char *term);
/* Such as "how" and "the". */
bool term_is_filler(const char *term);
/* It stands for a sign such as `<>`. */
bool term_is_operator(const char *term);
