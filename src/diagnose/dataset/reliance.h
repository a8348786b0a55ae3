/*
 * A proof holds for the databases that obey the schema, and the user's may not: SQLite enforces no
 * type, and no foreign key unless it is asked to. So what their rows break is taken out of it.
 */
#pragma once

#include "diagnose/dataset/data.h"
#include "reason/diff/diff.h"

/* Three forms of the schema, each weaker than the one before. They are one if nothing is broken. */
typedef struct {
    /* Without broken keys, checks and NOT NULL. A foreign key still says how tables should join. */
    const Source *for_rules;
    /* Without broken foreign keys too. A database that obeys it is as good as the user's. */
    const Source *for_search;
    /*
     * With loose types for columns that hold what theirs do not, and without what could not be
     * tested. It allows far more than the user has, so only a proof counts. NULL if there is none.
     */
    const Source *for_proof;
    TextList notes; /* a sentence on each declaration that is left out */
} Reliance;

/*
 * For the tables that the queries read. `schema` is that of the data, and stays as it is if `data`
 * is NULL or has no rows. `second` may be NULL.
 */
Reliance reliance_find(DataSet *data, Arena *arena, const Source *schema, const Source *first,
                       const Source *second, Deadline deadline);

/* As diff_run, on a workspace that was opened from `setup`, whose schema is `for_search`. */
bool reliance_diff(const Reliance *reliance, const Setup *setup, Workspace *workspace,
                   const DiffOptions *options, Diff *diff, Error *error);
