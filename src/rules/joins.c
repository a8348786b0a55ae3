#include "rules/rule.h"

const Rule JOIN_RULES[] = {
    {0},
};
