/* Markdown in which users' text can be nothing but text. It reads well unrendered too. */
#pragma once

#include "base/arena.h"

/* A code span on one line. */
const char *markdown_code(Arena *arena, const char *text);

/* A fenced block of SQL. */
const char *markdown_sql(Arena *arena, const char *sql);

/*
 * Sentences whose only markup is `code`, on one line. Any other word that Markdown might act on
 * becomes code too. NULL gives the empty text.
 */
const char *markdown_sentences(Arena *arena, const char *text);
