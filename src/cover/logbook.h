/* What a run keeps in its output folder so that the next can go on: state.json. Threads may share
 * it. */
#pragma once

#include "harness/harness.h"

enum { LOGBOOK_VERSION = 1 };

typedef struct Logbook Logbook;

/* Makes the folder and locks it. Fails if another run has it, or if its state cannot be read. */
Logbook *logbook_open(const char *folder, Error *error);
void logbook_close(Logbook *logbook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Logbook, logbook_close)

/* Each change is saved at once. This fails if one of them could not be. */
bool logbook_is_sound(const Logbook *logbook, Error *error);

/* The cases of all runs so far. They have no goals: those must be measured again. */
CaseList logbook_cases(Arena *arena, Logbook *logbook);

/* Does nothing for a case that it has. */
void logbook_note_case(Logbook *logbook, const Case *test_case);

/* The same for isolation specs and TAP tests. */
HarnessTestList logbook_scripts(Arena *arena, Logbook *logbook);
void logbook_note_script(Logbook *logbook, const HarnessTest *script);

/* Seconds of search that runs have spent on the job that `key` stands for. */
double logbook_spent(Logbook *logbook, const char *key);
void logbook_note_spent(Logbook *logbook, const char *key, double seconds);

/* Saves the SQL in findings/, unless a few that end alike are there already. */
void logbook_note_incident(Logbook *logbook, bool hang, const char *sql, const char *detail);
void logbook_report_incidents(Arena *arena, Logbook *logbook, CoverReport *report);

/* Call it before writing a test's file, with the path within the folder. */
void logbook_claim(Logbook *logbook, const char *path);

/* Removes the files that earlier runs claimed and this one has not. */
void logbook_remove_unclaimed(Logbook *logbook);
