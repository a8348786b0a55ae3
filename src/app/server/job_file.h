/* A file in a request. */
#pragma once

#include "app/server/job.h"

enum { MOST_LOADED_MEBIBYTES = 96 }; /* twice the largest request, and it fits in the cache */

/* Reads a file object. What `file` points to lives as long as the job. False if it is refused. */
bool job_read_file(Job *job, const json_t *object, DataFile *file);

/* Adds all that decides which rows the file gives. */
void job_hash_file(GChecksum *hash, const DataFile *file);
