/* What `cover` prints for people. */
#pragma once

#include "app/cli/show.h"
#include "pgcover/report/report.h"

/* A line in the plain style. Like a heading, it cannot carry commands to the terminal. */
#define SAY(screen, ...) show_heading(&(Screen){(screen)->stream, (screen)->arena}, __VA_ARGS__)

/* For --explain: the groups of a change, with their functions, guards and callers. */
void show_explanation(const Screen *screen, const Change *change, const ChangeContext *context);

/* For --try and --untested. */
void show_attempt(const Screen *screen, const CoverReport *report, const char *transcript);
void show_untested(const Screen *screen, const CoverReport *report);

/* The few lines that end a run. `folder` is where the files were written. */
void show_cover_summary(const Screen *screen, const CoverReport *report, const char *folder);
