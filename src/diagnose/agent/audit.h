/* Checks a model's answer against what ran, and makes the card of what is left. */
#pragma once

#include "diagnose/agent/calls.h"
#include "diagnose/agent/opinion.h"

/* A query with its data, and what the rules make of it. */
typedef struct {
    DiagnoseRequest task;
    Diagnosis rules;
} Baseline;

/*
 * `card->removed` lists the faults, in words fit for the model and for the user; they may quote the
 * baseline's rows. What failed is left out of the card or marked unverified. False only if the
 * system fails.
 */
bool audit_opinion(const Baseline *baseline, const Calls *calls, const Opinion *opinion, Card *card,
                   Error *error);

/* Where a fragment is in the query, whatever its case and spacing. False if it is not there. */
bool audit_locate(const Source *query, const char *fragment, Span *span);
