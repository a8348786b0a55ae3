/* What runner.c shares with runner_whole.c. */
#pragma once

#include "reason/check/runner.h"

Deadline runner_patience(const Runner *runner);

/* Empties the engine. */
EngineStatus runner_reset(Runner *runner, Error *problem);

/* Runs a design's statements, and passes over those that the engine refuses. */
EngineStatus runner_apply(Runner *runner, Engine *engine, TextList changes, Error *problem);

void runner_note_failure(Runner *runner, Arena *arena, EngineStatus status, const Error *problem,
                         DatabaseRun *trial);

/* For a failure before any has run. */
void runner_note_failures(Runner *runner, Arena *arena, EngineStatus status, const Error *problem,
                          DatabaseRun *trials, int count);

/* runner_run, for a query that has no stage. */
void runner_run_whole(Runner *runner, const CheckedQuery *checked, const PhysicalDesign *design,
                      Arena *arena, DatabaseRun *trials, int count);
