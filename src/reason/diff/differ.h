/* What the files of `diff` share. */
#pragma once

#include "reason/diff/diff.h"
#include "reason/workspace/observe.h"

enum {
    USUAL_BOUND = 3, /* a row, a duplicate and one more; the solver's time grows steeply after */
    KEPT_DATABASES =
        24, /* enough to differ from each other, and few enough that each is varied often */
};

/* A found difference is worth showing even if the time is up. */
static const double GRACE_SECONDS = 1;

typedef struct {
    Workspace *workspace;
    Comparison comparison;
    int model;          /* as in DiffOptions */
    bool widths_differ; /* then any row tells the queries apart */
    Diff *diff;
    Error *error;
    Arena *scratch;

    int turn;                      /* of the generator's series */
    Database kept[KEPT_DATABASES]; /* some on which the queries return something, to vary */
    int kept_count;
    struct Tours *tours;    /* diff_search.c's own; NULL until it constructs */
    const Result *on_empty; /* the left result on the empty database */
    Database open;          /* one where they can differ by a choice; no schema if none */
    Database
        extreme; /* one with extreme values that tells them apart, kept while better is sought */
    unsigned settings_allowed; /* that the witness being shrunk may need */
    bool idealised;            /* as in Answer, for any proof so far */
    bool wants_more_steps;     /* the quick attempt at a proof with no bound ran out of them */
    int rejected;              /* witnesses that the engine did not confirm */
    const char *rejection;     /* why not, the first time */
} Differ;

typedef enum {
    LIKENESS_SAME,
    LIKENESS_OPEN, /* they differ under some choices and not under others */
    LIKENESS_DIFFERENT,
    LIKENESS_UNDECIDED, /* the evaluator is unsure, or a query fails in a lenient job */
} Likeness;

/* diff_compare.c */

/* The workspace's deadline, with the grace. */
Deadline differ_grace(const Differ *differ);

/* Makes the loss of an engine the job's error. */
void differ_note_loss(Differ *differ, EngineStatus status, const Error *problem);

/* False unless both queries have outcomes that count. */
bool differ_evaluate(Differ *differ, Arena *arena, const Database *database, Outcome *outcomes);

/* Those that the evaluator or the engine finds to matter. */
unsigned differ_settings_needed(Differ *differ, const Database *database);

/* Looks at every allowed result. `shown` gets two that differ, if there are such. */
Likeness differ_compare(Differ *differ, Arena *arena, const Database *database, Result *shown);

/* Stops at one pair of allowed results that agree. `left` gets a result of the left query. */
Likeness differ_compare_quickly(Differ *differ, Arena *arena, const Database *database,
                                Result *left);

/* diff_witness.c */

/* Shrinks a database that tells the queries apart, replays it, and makes it the answer. */
bool differ_adopt(Differ *differ, const Database *database);

/* Makes differ->open the answer's example. */
void differ_show_open(Differ *differ);

/* diff_search.c. Each tries so many more random databases, or fewer if they are costly. */

/* With no plans: has the solver make seeds from what is modelled. True if one is the answer. */
bool differ_search_guided(Differ *differ);

/* True once there is an answer. */
bool differ_search(Differ *differ, int databases);
bool differ_search_tall(Differ *differ, int databases);

/* True once differ->extreme is there. */
bool differ_search_extremes(Differ *differ, int databases);

/* diff_account.c */

TextList differ_list_assumptions(const Differ *differ);

/* What is unusual about the answer's example, for Diff.only_when. */
const char *differ_describe_extreme(Differ *differ);

/* diff_unbounded.c. A proof becomes the verdict. All but the first need plans over one schema. */

bool differ_prove_identity(Differ *differ);
bool differ_prove_quickly(Differ *differ);
bool differ_prove_thoroughly(Differ *differ);

/* Whether they are the same if the engine chooses alike for both. That is no verdict. */
bool differ_is_same_but_for_choices(Differ *differ);

/* diff_proof.c */

/* `rows`, or more if the numbers in either query call for it. */
int differ_rows_by_numbers(Workspace *workspace, int rows);

/* Gives the verdict for queries that have plans. */
void differ_prove(Differ *differ, int rows);
