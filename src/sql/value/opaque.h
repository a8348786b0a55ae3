/* Valid values for the types that are only stored and compared. */
#pragma once

#include "sql/value/type.h"

/* Of the kind TYPE_OPAQUE. Its prefix is NULL if no value is known. */
Type opaque_type(const char *name);

bool opaque_is_uuid(const Type *type);

/* Whether the known values sort as their text does. */
bool opaque_is_ordered(const Type *type);

/* A value for a column of one of MySQL's spatial types, as it stores it; NULL for other types. */
Value opaque_shape(Arena *arena, const Dialect *dialect, const char *name, unsigned srid);
