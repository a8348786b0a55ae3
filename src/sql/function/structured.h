/* What the functions of arrays, documents and intervals share. Private to this folder. */
#pragma once

#include "sql/function/builtin.h"
#include "sql/value/array.h"
#include "sql/value/document.h"
#include "sql/value/interval.h"

/* A table's entry for a function whose types its prototype gives; see Function. */
#define TYPED(name, dialects, least, most, letters, ...) \
    { name, dialects, least, most, .prototype = letters, __VA_ARGS__ }

/* Beside those of builtin.h. A lenient function sees NULL, and may yield it for any value. */
#define LENIENT .strict = false, .total = false, .fallible = false
#define SEES_NULL_FALLIBLE .strict = false, .total = true, .fallible = true

/* The result is of the target's type. */
SignatureStatus check_typed(Signature *signature);

/* cast_structured.c. An argument that is NULL has no elements. */

ValueList array_argument(Call *call, int index);
Document *document_argument(Call *call, int index);
Interval interval_argument(Call *call, int index);

/* Text that is NULL could not be written, which makes the call unsure. */
CallStatus yield_written(Call *call, const char *text);

/* These write it as the result's type does. A document that is NULL is SQL's. */
CallStatus yield_array(Call *call, ValueList elements);
CallStatus yield_document(Call *call, const Document *document);
CallStatus yield_interval(Call *call, Interval interval);

/* A cast that is part of the call, and shares its problems. */
Value cast_part(Call *call, Value value, const Type *from, const Type *to);

/* For casts from or to a type with a structure. */
SignatureStatus check_structured_cast(const Type *from, const Type *to);
CallStatus apply_structured_cast(Call *call);
