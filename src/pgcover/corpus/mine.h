/* Makes a case for each goal that a statement of the corpus reaches. */
#pragma once

#include "pgcover/corpus/profile.h"
#include "pgcover/trial/case_store.h"

/* Goals that the store reaches already are passed over. */
bool mine_goals(const TrialSetup *setup, const CorpusProfile *profile, CaseStore *store,
                Error *error);
