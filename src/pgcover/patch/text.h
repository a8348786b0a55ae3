/* Small things that this part does with text. */
#pragma once

#include "base/json.h"
#include "base/text.h"

#include <stdint.h>

/* Without their ends, LF or CRLF. A final end starts no new line. */
TextList text_lines(Arena *arena, const char *text);

/* Lines `from` up to but not including `to`, each with a newline. */
char *text_join(Arena *arena, TextList lines, int from, int to);

/* Any bytes as a string, with a space for each zero. */
char *text_without_zeros(Arena *arena, const char *bytes, size_t size);

char *text_trim(Arena *arena, const char *text);

/* With each no-break space as a plain one. */
char *text_plain_spaces(Arena *arena, const char *text);

/* With each run of white space as one space, and none at the ends. */
char *text_on_one_line(Arena *arena, const char *text, size_t length);

/* What follows `prefix`; NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* `prefixes` ends with NULL. */
bool text_starts_with_any(const char *text, const char *const *prefixes);

/* The same for texts that differ only in white space or outside ASCII; 0 for a blank one. */
uint64_t text_hash(const char *text, size_t length);

/* In lower case, also parted at capitals, with a space before and after each: " get oid ". */
char *text_words(Arena *arena, const char *text);

/* The lines of postgresql.conf or its like, less blanks and comments. `text` may be NULL. */
TextList conf_lines(Arena *arena, const char *text);

/* Each with a line end; NULL if there are none. */
const char *conf_text(Arena *arena, TextList lines);

bool text_lists_overlap(TextList some, TextList others);
