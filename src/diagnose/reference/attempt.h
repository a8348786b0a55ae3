/* An edited query on its way to being a fix, and what all the ways of finding one share. */
#pragma once

#include "diagnose/reference/change.h"
#include "diagnose/reference/restyle.h"
#include "diagnose/reference/test_set.h"

typedef struct Attempt Attempt;

struct Attempt {
    const Attempt *parent; /* NULL for the user's own text */
    const char *sql;
    QueryChangeList changes; /* to the parent's text */
    int finding;             /* the index of the analysis's finding whose fix this is, or -1 */
    int number;              /* in the order of proposal, which is that of plainness */
    int distance;
    int unlikeness;         /* words apart from the reference */
    Restyled restyled;      /* has no text until it is needed */
    const GoalCheck *check; /* once it has been verified */
};

typedef struct {
    const GoalTarget *target;
    const Analysis *analysis;
    Arena *arena;
    Deadline deadline;
    TestSet *set;
    const ParsedQuery *reference; /* NULL if there is none, or it does not parse */
    IntList reference_words;
    int most_removed; /* words: past these it is another query, not the user's own repaired */
    int most_added;
} Mending;

/* NULL if it does not parse. */
const ParsedQuery *mending_parse(const Mending *mending, const char *sql);

int mending_unlikeness(const Mending *mending, const char *sql);

/* Whether it is right on all the test set's databases. `sql` may be NULL. */
bool mending_passes(const Mending *mending, const char *sql);

/* The parent after the changes. NULL if they overlap. */
Attempt *attempt_new(const Mending *mending, const Attempt *parent, QueryChangeList changes);

/* How much of the user's text it changes. Fills in `restyled`. */
int attempt_size(const Mending *mending, Attempt *attempt);

/* Sets `check`, unless a database shows that it is wrong; that one then joins the test set. */
bool attempt_verify(const Mending *mending, Attempt *attempt);

/* approach.c */

/*
 * The user's query with each part that differs from the reference's changed, unless it is right as
 * it stands. It is verified. NULL if the two are not built alike.
 */
Attempt *approach_reference(const Mending *mending, const Attempt *own);

/* The same changes towards any model, with none tried or left out. NULL if there are none. */
Attempt *approach_model(const Mending *mending, const Attempt *own, const ParsedQuery *model);

/* prune.c */

/* A verified fix without the parts that change nothing; it is verified too. */
Attempt *prune_fix(const Mending *mending, Attempt *fix);

/* How many more tests and full joins it has than the reference, or 0. */
int count_spare_parts(const Mending *mending, const Attempt *fix);

/* beam.c */

typedef struct {
    Attempt *fix;        /* verified and pruned; NULL if none was found */
    const Attempt *lead; /* the one change that comes nearest the goal; may be NULL */
} BeamOutcome;

/* Searches up to `steps` changes deep, for a fix whose size is at most `largest`. */
BeamOutcome beam_search(const Mending *mending, const Attempt *own, int steps, int largest);
