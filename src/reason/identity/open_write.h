/* Whether the tables that a write leaves may turn on the order in which it takes the rows. */
#pragma once

#include "reason/identity/callee.h"

/* Of its change to `target`, which is that table of the catalog. Whether it fails counts too. */
bool write_may_be_open(Callees *callees, const Sketch *sketch, const SketchBlock *write,
                       const SketchTable *target, const CatalogTable *table);

/* These may also be in its upsert, or in a branch of its MERGE. */
bool write_may_insert(const Sketch *sketch, const SketchBlock *write);
bool write_may_update(const Sketch *sketch, const SketchBlock *write);
bool write_may_delete(const Sketch *sketch, const SketchBlock *write, const CatalogTable *table);

/* The place of a column among the values of an INSERT; -1 if it gets none. */
int write_place_of(const Sketch *sketch, const SketchTable *target, const CatalogTable *table,
                   int column);
