/* Small things that the readers of this folder do with text. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* Without their ends, LF or CRLF. A final end starts no new line. */
TextList text_lines(Arena *arena, const char *text);

/* Lines `from` up to but not including `to`, each with a newline. */
char *text_join(Arena *arena, TextList lines, int from, int to);

/* Valid UTF-8: a byte that is not is read as Latin-1, and a zero as a space. */
char *text_mend(Arena *arena, const char *bytes, size_t size);

char *text_trim(Arena *arena, const char *text);

/* With each no-break space as a plain one. */
char *text_plain_spaces(Arena *arena, const char *text);

/* With each run of white space as one space, and none at the ends. */
char *text_on_one_line(Arena *arena, const char *text, size_t length);

/* What follows `prefix`; NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* `prefixes` ends with NULL. */
bool text_starts_with_any(const char *text, const char *const *prefixes);

/* The same for texts that differ only in white space; 0 for a blank one. */
uint64_t text_print(const char *text, size_t length);

/* Whether the `length` bytes at `word` are one of `words`, which ends with NULL. */
bool text_is_one_of(const char *word, size_t length, const char *const *words);
