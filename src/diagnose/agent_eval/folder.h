/*
 * The folder of an evaluation, from which it resumes:
 *
 *     run.json                  {"version": 1, "settings"}
 *     transcripts/ID.ARM.json   one answer, its gates, its points and its events
 *     report.json
 */
#pragma once

#include "diagnose/agent_eval/arms.h"

enum { RUN_FOLDER_VERSION = 1 };

/* Makes the folder, or checks that it is one of ours with the same settings. */
bool run_folder_open(const char *folder, json_t *settings, Error *error);

/* NULL if there is none, or the case has changed since. */
json_t *run_folder_find(const char *folder, const GradeCase *test, Arm arm);

bool run_folder_keep(const char *folder, const GradeCase *test, Arm arm, const json_t *transcript,
                     Error *error);

/* Writes a file of the folder, whole or not at all. */
bool run_folder_write(const char *folder, const char *name, const json_t *json, Error *error);
