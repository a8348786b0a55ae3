/*
 * Text as points on the number line, in the order of its bytes.
 *
 * A date lies at its day number and a time of day just after it, so dates need nothing more than
 * integers. Any other text gets a point between its neighbours when it is first seen. Blobs lie
 * above all text. Since the reals are dense, every set of strings fits into the gaps, and what is
 * proved for all points holds for all text.
 */
#pragma once

#include "sql/value/value.h"

/* A second is this fraction of the line's unit, and a microsecond this fraction of a second. */
enum { TICKS_A_DAY = 1 << 17, STEPS_A_TICK = 1 << 20 };

typedef struct {
    double point;
    Value text; /* NULL in a mark whose text is still to be found */
} Mark;

typedef struct {
    Arena *arena;
    LIST(Mark) marks;   /* ascending */
    LIST(Mark) guesses; /* for the points of one model; nothing is proved from them */
} TextLine;

TextLine text_line_new(Arena *arena);

/* The point of a text or a blob. False if there is no room left between its neighbours. */
bool text_line_place(TextLine *line, Value text, double *point);

/* Places many at once, evenly. Values that are neither text nor blobs are passed over. */
void text_line_place_all(TextLine *line, ValueList values);

/* What has been placed at the point, or the date or moment that is there; else NULL. */
Value text_line_at(const TextLine *line, double point);

/* The guess for the point, or NULL. */
Value text_line_guess_at(const TextLine *line, double point);

/* Finds text for those marks that have none, in order among themselves and the line's own. */
bool text_line_invent(const TextLine *line, Mark *marks, int count);
