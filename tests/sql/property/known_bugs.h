/* Wrong answers of the engines that the tests run on. The evaluator must never follow them. */
#pragma once

#include "engine/drivers/engine.h"

/* Whether the engine has a known bug that SQL of this shape can run into. */
bool known_bug_explains(const Engine *engine, const char *sql);

/* Asserts that the evaluator has the right result for each bug in the engine's dialect. */
void known_bugs_check(Engine *engine);
