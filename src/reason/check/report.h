/* A fault as text. */
#pragma once

#include "reason/check/defect.h"

/* Appends each statement with a semicolon, on a line of its own. */
void report_add_statements(GString *out, TextList statements);

/* The statements that create the tables, the views and the design's indexes. */
const char *report_schema(Arena *arena, const Repro *repro);

/* Statements for an empty database, with the engine's version and both results in comments. */
const char *report_script(Arena *arena, const Repro *repro, const DatabaseRun *trial);

/* The discrepancy, and the keywords and functions of the query and the schema in sorted order. */
const char *report_signature(Arena *arena, const Repro *repro);
