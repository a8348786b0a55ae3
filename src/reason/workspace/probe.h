/*
 * Valid values where neither the type nor the CHECK is modelled. Candidates are tried on the engine
 * once, and those that pass become a list, which the solver and the searches can then respect.
 */
#pragma once

#include "engine/staging/whole.h"
#include "sql/plan/schema.h"

/* The schema is closed. `constants` are those of the queries. */
void probe_values(Schema *schema, WholeSchema *whole, ValueList constants, Deadline deadline);
