/* state.json: what a run keeps in its folder so that the next can go on. Threads may share it. */
#pragma once

#include "pgcover/harness/harness.h"

enum { RUN_STATE_VERSION = 1 };

typedef struct RunState RunState;

/* Makes the folder and locks it. Fails if another run has it, or if its state cannot be read. */
RunState *run_state_open(const char *folder, Error *error);
void run_state_close(RunState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunState, run_state_close)

/* Each change is saved at once. This fails if one of them could not be. */
bool run_state_is_sound(const RunState *state, Error *error);

/* The cases of all runs so far. They have no goals, and of a comparison only its name: both must be
 * measured again. */
CaseList run_state_cases(Arena *arena, RunState *state);

/* Does nothing for a case that it has. */
void run_state_note_case(RunState *state, const SqlCase *test_case);

/* The same for isolation specs and TAP tests. */
HarnessTestList run_state_scripts(Arena *arena, RunState *state);
void run_state_note_script(RunState *state, const HarnessTest *script);

/* Seconds of search that runs have spent on the job that `key` stands for. */
double run_state_spent(RunState *state, const char *key);
void run_state_note_spent(RunState *state, const char *key, double seconds);

/* Saves the SQL in findings/, unless a few that end alike are there already. */
void run_state_note_incident(RunState *state, bool hang, const char *sql, const char *detail);
void run_state_report_incidents(Arena *arena, RunState *state, CoverReport *report);

/* Call it before writing a test's file, with the path within the folder. */
void run_state_claim(RunState *state, const char *path);

/* Removes the files that earlier runs claimed and this one has not. */
void run_state_remove_unclaimed(RunState *state);
