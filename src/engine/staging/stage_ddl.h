/* The statements that create a schema's used tables and views on one engine. */
#pragma once

#include "engine/staging/stage.h"

typedef struct {
    StageSteps steps;
    TableList tables; /* those that are created, each after the ones it may refer to */
} DdlPlan;

/* It lives in the schema's arena. */
bool stage_plan_ddl(const Schema *schema, const EngineTraits *traits, DdlPlan *plan, Error *error);
