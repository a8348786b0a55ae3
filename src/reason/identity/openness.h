/* Whether SQL may leave a result to the engine, on some database. In doubt, it may. */
#pragma once

#include "reason/identity/callee.h"

/* Of the text itself, and not of the views and the routines that it names. */
bool sketch_may_be_open(Callees *callees, const Sketch *sketch);

/* Whether it is of any account which of a query's rows comes first. */
bool block_may_show_order(Callees *callees, const Sketch *sketch, const SketchBlock *block);

/* Whether a query gives, or a write changes, one row at most. */
bool block_has_one_row(Callees *callees, const Sketch *sketch, const SketchBlock *block);
