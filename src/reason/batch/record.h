/*
 * The record of a pair is the JSON of `diff` with `id` and `line` before it and `format` after.
 * Where there is no answer, its `verdict` is "error", and `error` says why.
 */
#pragma once

#include "base/arena.h"
#include "reason/diff/diff.h"

/* The verdicts, and one more. */
enum { OUTCOME_ERROR = VERDICT_UNKNOWN + 1, OUTCOME_COUNT };

/* The version of a record in JSON. A new member does not change it. */
enum { RECORD_FORMAT = 1 };

typedef struct {
    int64_t pairs;
    int64_t outcomes[OUTCOME_COUNT];
} BatchCounts;

const char *outcome_name(int outcome);
int record_outcome(const json_t *record);

/* Such as "3 same, 1 differ". Free with g_free. */
char *counts_format(const BatchCounts *counts);

const char *record_id(Arena *arena, const json_t *record);

/* What there is to say beside the verdict, in a phrase. */
const char *record_gist(Arena *arena, const json_t *record);

/* Lines with the database and the two results; "" if there is no database. */
const char *record_evidence(Arena *arena, const json_t *record);

/* A line each for the assumptions or the warnings, after a prefix. */
const char *record_assumptions(Arena *arena, const json_t *record, const char *prefix);
const char *record_warnings(Arena *arena, const json_t *record, const char *prefix);
