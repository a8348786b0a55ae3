#include "rules/rule.h"

const Rule ORDER_RULES[] = {
    {0},
};
