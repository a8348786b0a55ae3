/* Runs candidate cases on one cluster, each from an empty database, and says how near they came. */
#pragma once

#include "lab/brief.h"

typedef enum {
    /* As it would run in a test: a new session, each statement committed. */
    PACE_EXACT,
    /* The same in a session that has run others, whose caches are therefore filled. */
    PACE_WARM,
    /*
     * Many times faster: in a transaction that is rolled back, and without running again the first
     * statements if the trial before had them too. It can be wrong both ways, so confirm it.
     */
    PACE_HASTY,
} Pace;

typedef struct {
    bool ran;            /* false if it was refused, or the session or the server did not survive */
    const char *refusal; /* the reason, if screening refused it */
    Distance *distances; /* for each goal of the brief */
    Reply *replies;      /* for each statement */
    int failures;
    bool novel; /* see lab_watch_for_novelty */

    /* Unless it was hasty: what undoes it, and whether that undoes all. */
    TextList cleanup;
    bool tidy;
} Trial;

typedef struct Lab Lab;

/* Use it from the thread that opened it. The cluster starts with the first trial. */
Lab *lab_new(const Brief *brief);
void lab_free(Lab *lab);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lab, lab_free)

const Brief *lab_brief(const Lab *lab);

/* Lines of postgresql.conf for the trials that follow; NULL for none. A change costs a restart. */
void lab_use_settings(Lab *lab, const char *settings);
const char *lab_settings(const Lab *lab);

/* Statements are screened first. A server that crashed or hung is replaced. */
Trial lab_try(Arena *arena, Lab *lab, TextList statements, Pace pace);

/* Whether a hasty trial could run them at all. If not, it is a warm one. */
bool lab_can_hurry(Arena *arena, TextList statements);

/* From now on a trial is novel if it is this lab's first to enter some block of these routines. */
void lab_watch_for_novelty(Lab *lab, IntList routines);

/* What ran in the latest trial that was not hasty. */
Tally *lab_tally(Lab *lab);

/* Set once no cluster can be started. No trial runs after that. */
const Error *lab_error(const Lab *lab);

/* Whether it is worth going on: no such error, and not cancelled. */
bool lab_works(const Lab *lab);

bool trial_reaches_all(const Trial *trial, IntList goals);

/*
 * Runs `work` on a thread for each core, or `most` if that is fewer, each with a lab of its own.
 * Fails if a lab did.
 */
bool labs_run(const Brief *brief, int most, void (*work)(Lab *lab, void *context), void *context,
              Error *error);
