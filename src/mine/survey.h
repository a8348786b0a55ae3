/* Learns what each statement of a corpus reaches, running as little as the cache allows. */
#pragma once

#include "lab/lab.h"
#include "mine/reach.h"

typedef struct {
    Corpus *corpus;
    Lineage *lineage;
    Reach *reach;
} Survey;

/*
 * The first survey on a build runs every suite. After the build or the tests have changed, only
 * those files run again that are new or entered the goals' functions. `root` NULL means the built
 * tree's own tests. Free the reach with survey_clear, also after a failure.
 */
bool survey_run(Arena *arena, const Brief *brief, const char *root, Survey *survey, Error *error);

void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)
