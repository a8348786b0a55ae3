/* What `cover` prints for people. */
#pragma once

#include "app/cli/show.h"
#include "pgcover/report/report.h"

/* For --explain: the groups of a change, with their functions, guards and callers. */
void show_explanation(const Screen *screen, const Change *change, const ChangeContext *context);

/* The few lines that end a run. `folder` is where the files were written. */
void show_cover_summary(const Screen *screen, const CoverReport *report, const char *folder);
