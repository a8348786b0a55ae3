/* The near misses of a plan: a row that is as the plan wants it, but for one condition. */
#pragma once

#include "sql/plan/plan.h"

/* A set of truth values. */
typedef unsigned Truths;
enum { TRUTH_FALSE = 1 << 0, TRUTH_TRUE = 1 << 1, TRUTH_NULL = 1 << 2, EVERY_TRUTH = (1 << 3) - 1 };

/* An operator or an expression, and those that it lies in. */
typedef struct PlanPath {
    const void *node;
    const struct PlanPath *outer;
} PlanPath;

typedef struct {
    const PlanPath *path; /* from the condition outwards */
    Truths truths;        /* what it is to be */
    CompareOp op;         /* of a comparison: stands in for its own */
} Twist;

typedef LIST(Twist) TwistList;

/* Each condition true, false and NULL; a comparison below, on and above its boundary. */
TwistList twists_of(Arena *arena, const Rel *plan);

/* Whether the operator or the expression is the twist's condition or holds it. NULL has none. */
bool twist_lies_in(const Twist *twist, const void *node);
