/* The eight points of an answer, each 0 to 2, from a model that is not told whose answer it is. */
#pragma once

#include "diagnose/agent_eval/cases.h"
#include "llm/model.h"

enum { POINT_COUNT = 8, POINT_MOST = 2 };

typedef struct {
    json_t *points; /* a new object of the eight by name; NULL if the grader gave no valid ones */
    ModelReply reply;
} Marks;

/* `answer` is as from opinion_to_json. False if the request fails, with `marks->reply` filled. */
bool grader_mark(Model *model, Arena *arena, const GradeCase *test, DataSet *data,
                 const json_t *answer, Deadline deadline, Marks *marks, Error *error);
