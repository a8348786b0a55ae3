/* Whether a statement has one outcome on each database, under each setting. */
#pragma once

#include "reason/identity/callee.h"
#include "sql/plan/schema.h"

/*
 * False if it, or a view, a routine, a trigger or a default that it sets off, may be volatile or
 * open. A fresh value that is only stored or returned does not count.
 */
bool statement_is_steady(Callees *callees, const Schema *schema, const Sketch *statement);
