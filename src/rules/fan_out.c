#include "rules/rule.h"

const Rule FAN_OUT_RULES[] = {
    {0},
};
