/* The user's own statements that create the used part of a schema, for a script that stands alone.
 */
#pragma once

#include "sql/plan/schema.h"

/* In an order that loads, without comments or semicolons. They live in the schema's arena. */
TextList schema_creation(const Schema *schema);
