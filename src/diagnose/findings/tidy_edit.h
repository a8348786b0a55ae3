/* Edits as a person makes them: with tidy blanks, and the query's own case and line breaks. */
#pragma once

#include "diagnose/trace/outline.h"
#include "sql/syntax/edit.h"
#include "sql/value/value.h"

/* Deletes the span with the blanks before it, and with its line if nothing else is on that. */
void edits_remove(Arena *arena, EditList *edits, const Source *source, Span span);

/* Puts `rest`, which starts with AND, after a condition, and that in brackets if it needs them. */
void edits_conjoin(Arena *arena, EditList *edits, const AstExpr *condition, const char *rest);

/* What it is worth to pair the ith of one sequence with the jth of another; 0 if they differ. */
typedef int Worth(const void *context, int i, int j);

/* For each of the second's `later` elements, its partner in the best common subsequence, or -1. */
int *edits_align(Arena *arena, int earlier, int later, Worth *worth, const void *context);

/* Few edits, word by word and in order, that turn one text into the other. */
EditList edits_between(Arena *arena, const char *before, const char *after);

/* Where a span of the edited text was in the original. `edits` are in order. */
Span edits_trace_back(EditList edits, Span span);

/* New text on one line and in about `limit` bytes, for a message. */
const char *edit_quote(Arena *arena, const char *text, int limit);

const char *edit_literal(Arena *arena, const Dialect *dialect, Value value);

/* SQL with upper-case keywords, put in lower case outside its quotes if the query is. */
const char *edit_keywords(Arena *arena, const Source *source, const char *keywords);

/* What goes before a new clause at `at`: a space, or a new line where the query has several. */
const char *edit_clause_break(Arena *arena, const Source *source, int at);
