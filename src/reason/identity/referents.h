/*
 * What a name may stand for. The rules of scope differ between dialects and clauses, so this lists
 * all that any rule could pick. Two names with one list are bound to the same, whatever the rule.
 */
#pragma once

#include "reason/identity/sketch.h"

typedef struct {
    /* Each referent as the places that lead to it: of blocks, tables, items and columns. */
    IntList path;
    LIST(const SketchBlock *) blocks; /* those with a table that may have it */
    bool is_vague;      /* it may be a column whose name the statement does not give */
    bool is_whole_row;  /* it may be a row whose fields have the statement's own names */
    bool is_unknowable; /* it may be named after the very text of an expression */
} Referents;

/* For a token in ROLE_TABLE. The CTE that it is sure to be; or NULL. */
const SketchCte *referent_cte(const Sketch *sketch, const Token *name);

/* The CTEs that it may be. */
Referents referents_of_table(const Sketch *sketch, const Token *name);

/* For the name before a dot, or one in ROLE_RELATION. */
Referents referents_of_relation(const Sketch *sketch, const Token *name);

/* For a name that stands alone, or after a dot. */
Referents referents_of_column(const Sketch *sketch, const Token *name);

/* The item whose alias is all of a term of the block's ORDER BY, and so hides any column. */
const SketchItem *referent_in_order(const Sketch *sketch, const Token *name);

bool referents_equal(const Referents *a, const Referents *b);
