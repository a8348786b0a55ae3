/* Checks a model's answer against what ran, and makes the card of what is left. */
#pragma once

#include "agent/calls.h"
#include "agent/opinion.h"

/* A query with its data, and what the rules make of it. */
typedef struct {
    DiagnoseRequest task;
    Diagnosis rules;
} Docket;

/*
 * `card->removed` lists the faults, in words fit for the model and for the user; they may quote the
 * docket's rows. What failed is left out of the card or marked unverified. False only if the system
 * fails.
 */
bool audit_opinion(const Docket *docket, const Calls *calls, const Opinion *opinion, Card *card,
                   Error *error);

/* Where a fragment is in the query, whatever its case and spacing. False if it is not there. */
bool audit_locate(const Source *query, const char *fragment, Span *span);
