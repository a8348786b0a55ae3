/* Cutting what a model is sent to the room there is. Every cut is marked. Room is in tokens. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

/* The start and the end of a text that is too long. */
const char *fit_text(Arena *arena, const char *text, int room);

/* Compact JSON, without timings and empty members. It loses rows before anything else. */
const char *fit_json(Arena *arena, const json_t *json, int room);

/* What it takes to send some messages or tools. */
int fit_measure(const json_t *json);

/*
 * Shrinks `steps`, an array of the model's messages each followed by its tools' results. The oldest
 * results lose their text, and then the oldest steps go. The last step stays.
 */
void fit_steps(json_t *steps, int room);

/* Text that is not ours, between fences that nothing in it can close. */
const char *fit_fence(Arena *arena, const char *text, int room);
