/* For each block of a build, the few statements of a corpus that are easiest to cut out and enter
 * it. */
#pragma once

#include "lab/goal.h"
#include "mine/lineage.h"

typedef struct Reach Reach;

/* Empty. It keeps the corpus and the atlas, and fills in how the corpus's statements fared. */
Reach *reach_new(const Atlas *atlas, Corpus *corpus);
void reach_free(Reach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reach, reach_free)

/* Rates each statement by the set-up that it needs. Call it before the next two. */
void reach_weigh(Reach *reach, const Lineage *lineage);

int reach_weight(const Reach *reach, int statement);

/* Notes what one statement did. Threads may call it at once. */
void reach_record(Reach *reach, int statement, Tally *tally);

/* A statement, and how near it comes to a goal. */
typedef struct {
    int statement;
    Distance distance;
} Lead;

typedef LIST(Lead) LeadList;

/* At most `most`: the nearest first, and among equals the lightest. */
LeadList reach_leads(Arena *arena, const Reach *reach, const Goal *goal, int most);

/* Whether any statement enters one of the blocks. */
bool reach_has(const Reach *reach, SpotList spots);

/* Whether a file has run, and then whether it enters a routine. */
bool reach_knows_file(const Reach *reach, int file);
bool reach_file_enters(const Reach *reach, int file, int routine);
void reach_mark_file(Reach *reach, int file);

/* Whether the loaded index had a function of this name, in whatever shape. */
bool reach_knew_routine(const Reach *reach, int routine);

/* Drops what is known of a routine's blocks, so that it can be recorded anew. */
void reach_forget(Reach *reach, int routine);

bool reach_save(const Reach *reach, const char *path, const char *build_id, Error *error);

/*
 * Takes from a saved index what still applies: files with the same text, and functions with the
 * same shape. Returns the id of the build that it was made on; NULL if there is no usable index.
 */
const char *reach_load(Arena *arena, Reach *reach, const char *path);
