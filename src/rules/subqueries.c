#include "rules/rule.h"

const Rule SUBQUERY_RULES[] = {
    {0},
};
