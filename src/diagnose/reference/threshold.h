/* The number or date that a person would write to part two neighbouring values. */
#pragma once

#include "sql/value/value.h"

typedef struct {
    const char *literal; /* NULL unless the two are numbers or dates */
    int oddness;         /* 1 for 50 or for a year's first day, and more for each further digit */
    bool is_low;         /* it is the lower value itself, */
    bool is_high;        /* or the higher */
} Threshold;

Threshold threshold_between(Arena *arena, Value low, Value high);

/* The operator that keeps the values on one side. It is `liked`, if that will do. */
const char *threshold_sign(Threshold threshold, bool keeps_high, const char *liked);
