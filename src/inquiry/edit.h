/* Changes to a user's own text, which leave its layout and comments as they are. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "trace/outline.h"

/* An empty span inserts, and an empty text deletes. */
typedef struct {
    Span span;
    const char *text;
} Edit;

/* In any order; insertions at one place keep theirs. */
typedef LIST(Edit) EditList;

void edits_replace(Arena *arena, EditList *edits, Span span, const char *text);
void edits_insert(Arena *arena, EditList *edits, int at, const char *text);

/* Deletes the span with the blanks before it, and with its line if nothing else is on that. */
void edits_remove(Arena *arena, EditList *edits, const Source *source, Span span);

/* Puts `rest`, which starts with AND, after a condition, and that in brackets if it needs them. */
void edits_conjoin(Arena *arena, EditList *edits, const AstExpr *condition, const char *rest);

/* Puts them in the order of the text. */
void edits_sort(EditList edits);

/* The whole text after the edits. NULL if two of them overlap. */
char *edits_apply(Arena *arena, const Source *source, EditList edits);

/* The text of `part` after those edits that lie inside it. NULL if two of them overlap. */
char *edits_apply_within(Arena *arena, const Source *source, Span part, EditList edits);

/* What it is worth to pair the ith of one sequence with the jth of another; 0 if they differ. */
typedef int Worth(const void *context, int i, int j);

/* For each of the second's `later` elements, its partner in the best common subsequence, or -1. */
int *edits_align(Arena *arena, int earlier, int later, Worth *worth, const void *context);

/* Few edits, word by word and in order, that turn one text into the other. */
EditList edits_between(Arena *arena, const char *before, const char *after);

/* Where a span of the edited text was in the original. `edits` are those of edits_between. */
Span edits_trace_back(EditList edits, Span span);

/* New text on one line and in about `limit` bytes, for a message. */
const char *edit_quote(Arena *arena, const char *text, int limit);

/* Upper-case keywords, put in lower case if the query writes its own so. */
const char *edit_keywords(Arena *arena, const Source *source, const char *keywords);

/* What goes before a new clause at `at`: a space, or a new line where the query has several. */
const char *edit_clause_break(Arena *arena, const Source *source, int at);

static inline bool span_contains(Span outer, Span inner) {
    return outer.start <= inner.start && inner.end <= outer.end;
}

static inline Span span_join(Span a, Span b) {
    return (Span){MIN(a.start, b.start), MAX(a.end, b.end)};
}
