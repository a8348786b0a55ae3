#include "rules/rule.h"

const Rule AGGREGATE_RULES[] = {
    {0},
};
