/* Where the pairs of a batch come from: a JSON Lines file, or answers to one reference. */
#pragma once

#include "base/arena.h"
#include "reason/batch/lines.h"
#include "sql/syntax/dialect.h"

enum { PART_SCHEMA, PART_LEFT, PART_RIGHT, PART_COUNT };

typedef struct {
    json_t *id;             /* text or a whole number; the caller releases it */
    int64_t line;           /* in a JSON Lines file, else 0 */
    const Dialect *dialect; /* NULL if the pair names none */
    const Source *parts[PART_COUNT];
    Error problem; /* if set, there is nothing to compare */
} Pair;

/* Of every `count` pairs in a row, the one at `index`, from 1. */
typedef struct {
    int index;
    int count;
} Shard;

typedef struct {
    const char *path; /* of the JSON Lines, or NULL for the three below */
    const Source *schema;
    const Source *reference;
    TextList answers; /* paths */

    const Dialect *dialect; /* overrides what the pairs name; may be NULL */
    Shard shard;
    const char *encoding; /* as for source_decode_file */
} PairInput;

typedef struct Pairs Pairs;

/* `input` must outlive the result. NULL on failure. */
Pairs *pairs_open(const PairInput *input, Error *error);
void pairs_close(Pairs *pairs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pairs, pairs_close)

/* As lines_read. A bad pair is no failure: it comes with its `problem`. */
ReadStatus pairs_read(Pairs *pairs, bool patient, Arena *arena, Pair *pair, Error *error);

/* How many pairs the shard has, which takes a pass over a file; 0 for a pipe. */
int64_t pairs_count(const PairInput *input);
