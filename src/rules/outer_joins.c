#include "rules/rule.h"

const Rule OUTER_JOIN_RULES[] = {
    {0},
};
