/* Findings as cards on a terminal. */
#pragma once

#include "app/cli/show.h"
#include "diagnose/diagnose.h"

/* The place, the problem and its cause, the evidence, the fix, the citation and the limits. */
void show_finding(const Screen *screen, const Source *query, const Finding *finding);

/* A card for each finding, then the verdict. */
void show_diagnosis(const Screen *screen, const Diagnosis *diagnosis);
