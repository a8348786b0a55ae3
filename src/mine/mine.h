/* Makes a case for each goal that a statement of the corpus reaches. */
#pragma once

#include "lab/shelf.h"
#include "mine/survey.h"

/* Goals that the shelf reaches already are passed over. */
bool mine_goals(const Brief *brief, const Survey *survey, Shelf *shelf, Error *error);
