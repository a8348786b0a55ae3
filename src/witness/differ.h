/* What the files of `diff` share. */
#pragma once

#include "witness/diff.h"

enum { USUAL_BOUND = 3, KEPT_DATABASES = 24 };

typedef struct {
    Workspace *workspace;
    Comparison comparison;
    bool widths_differ; /* then any row tells the queries apart */
    Diff *diff;
    Error *error;
    Arena *scratch;

    int turn;                      /* of the generator's series */
    Database kept[KEPT_DATABASES]; /* some on which the queries return something, to vary */
    int kept_count;
    const Result *on_empty;  /* the left result on the empty database */
    Database open;           /* one where they can differ by a choice; no schema if none */
    bool needs_one_spelling; /* as in Answer */
    int rejected;            /* witnesses that the engine did not confirm */
    const char *rejection;   /* why not, the first time */
} Differ;

typedef enum {
    LIKENESS_SAME,
    LIKENESS_OPEN, /* they differ under some choices and not under others */
    LIKENESS_DIFFERENT,
    LIKENESS_UNDECIDED, /* a query fails, or the evaluator is unsure */
} Likeness;

/* diff_search.c */

/* Looks at every allowed result. `shown` gets two that differ, if there are such. */
Likeness differ_compare(Differ *differ, Arena *arena, const Database *database, Result *shown);

/* Shrinks a database that tells the queries apart, replays it, and makes it the answer. */
bool differ_adopt(Differ *differ, const Database *database);

/* Makes differ->open the answer's exhibit. */
void differ_show_open(Differ *differ);

/* Tries so many more random databases, or fewer if they are costly. True once there is an answer.
 */
bool differ_search(Differ *differ, int databases);

/* diff_proof.c: gives the verdict for queries that have plans. */
void differ_prove(Differ *differ, int rows);
