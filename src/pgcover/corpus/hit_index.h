/* For each block of a build, the few corpus statements that enter it with the least set-up. */
#pragma once

#include "pgcover/corpus/dependencies.h"
#include "pgcover/trial/goal.h"

typedef struct HitIndex HitIndex;

/* Empty. It keeps both arguments, and fills in which statements of the corpus failed. */
HitIndex *hit_index_new(const CounterMap *map, Corpus *corpus);
void hit_index_free(HitIndex *hits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HitIndex, hit_index_free)

/* Rates each statement by the set-up that it needs. Call it before the next two. */
void hit_index_weigh(HitIndex *hits, const Dependencies *deps);

int hit_index_weight(const HitIndex *hits, int statement);

/* Notes what one statement did. Threads may call it at once. */
void hit_index_record(HitIndex *hits, int statement, Coverage *coverage);

/* A statement, and how near it comes to a goal. */
typedef struct {
    int statement;
    Distance distance;
} CorpusMatch;

typedef LIST(CorpusMatch) CorpusMatchList;

/* At most `most`: the nearest first, and among equals the lightest. */
CorpusMatchList hit_index_nearest(Arena *arena, const HitIndex *hits, const LineGoal *goal,
                                  int most);

/* Whether any statement enters one of the blocks. */
bool hit_index_has(const HitIndex *hits, LineSiteList sites);

/* Whether any statement enters a routine. */
bool hit_index_enters(const HitIndex *hits, int routine);

/* Whether a file has run, and then whether it enters a routine. */
bool hit_index_knows_file(const HitIndex *hits, int file);
bool hit_index_file_enters(const HitIndex *hits, int file, int routine);
void hit_index_mark_file(HitIndex *hits, int file);

/* Whether the loaded index had a function of this name, in whatever shape. */
bool hit_index_knew_routine(const HitIndex *hits, int routine);

/* Drops what is known of a routine's blocks, so that it can be recorded anew. */
void hit_index_forget(HitIndex *hits, int routine);

bool hit_index_save(const HitIndex *hits, const char *path, const char *build_id, Error *error);

/*
 * Takes from a saved index what still applies: files with the same text, and functions with the
 * same shape. Returns the id of the build that it was made on; NULL if there is no usable index.
 */
const char *hit_index_load(Arena *arena, HitIndex *hits, const char *path);
