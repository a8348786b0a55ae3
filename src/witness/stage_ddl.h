/* The statements that create a schema's used tables and views on one engine. */
#pragma once

#include "witness/stage.h"

typedef struct {
    StageSteps steps;
    TableList tables; /* those that are created, each after the ones it may refer to */
} Blueprint;

/* It lives in the schema's arena. */
bool blueprint_draw(const Schema *schema, const EngineTraits *traits, Blueprint *blueprint,
                    Error *error);
