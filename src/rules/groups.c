#include "rules/rule.h"

const Rule GROUP_RULES[] = {
    {0},
};
