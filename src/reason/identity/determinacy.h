/*
 * What keys imply about the rows that a block's FROM and WHERE give. Those two clauses are bound
 * on their own, without the conditions that are not modelled, so the block need have no plan.
 */
#pragma once

#include "reason/identity/sketch.h"

/* Rows are "tied" if they agree on `keys`, of which only plain columns count. */
typedef struct {
    const Sketch *sketch;
    const SketchBlock *block;
    PassageList keys;
    const char *same_row; /* a column of a table whose very row they share too; or NULL */
} TiedRows;

bool tied_rows_are_one(const TiedRows *tied);

/* The values must have no aggregate and no window function of that block. */
bool tied_rows_agree(const TiedRows *tied, PassageList values);

/* Adds all in the passage that may read a column of the block's tables, each as a plain column. */
void block_columns_read(const Sketch *sketch, const SketchBlock *block, Passage passage,
                        PassageList *columns);

/* 1.0 and 1.00 sort as equal, and so do '1 day' and '24 hours'. */
bool type_has_respellings(const Type *type);
