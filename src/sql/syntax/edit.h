/* Changes to a text by its spans, which leave the rest, with its layout and comments, as it is. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* An empty span inserts, and an empty text deletes. */
typedef struct {
    Span span;
    const char *text;
} Edit;

/* In any order; insertions at one place keep theirs. */
typedef LIST(Edit) EditList;

void edits_replace(Arena *arena, EditList *edits, Span span, const char *text);
void edits_insert(Arena *arena, EditList *edits, int at, const char *text);

/* Puts them in the order of the text. */
void edits_sort(EditList edits);

/* The whole text after the edits. NULL if two of them overlap. */
char *edits_apply(Arena *arena, const Source *source, EditList edits);

/* The text of `part` after those edits that lie inside it. NULL if two of them overlap. */
char *edits_apply_within(Arena *arena, const Source *source, Span part, EditList edits);

/* The text of `whole` after one edit inside it. */
char *edit_apply_one(Arena *arena, const Source *source, Span whole, Edit edit);

static inline bool span_contains(Span outer, Span inner) {
    return outer.start <= inner.start && inner.end <= outer.end;
}

static inline bool spans_overlap(Span a, Span b) {
    return a.start < b.end && b.start < a.end;
}

static inline bool span_overlaps(Span a, Span b) {
    return a.start < b.end && b.start < a.end;
}

static inline Span span_join(Span a, Span b) {
    return (Span){MIN(a.start, b.start), MAX(a.end, b.end)};
}
