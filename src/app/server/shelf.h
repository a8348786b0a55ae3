/*
 * The data sets that one engine holds for all jobs, within a total size. The least recently used
 * goes first, unless a job reads it. Jobs are known by their processes. Thread-safe.
 */
#pragma once

#include "app/server/channel.h"

typedef struct Shelf Shelf;

Shelf *shelf_new(int64_t most_bytes);
void shelf_free(Shelf *shelf);

/* Forgets every job and data set, as when the engine has gone. */
void shelf_clear(Shelf *shelf);

/* From the one until the other, what has the job's tag is wanted. False if it had not entered. */
void shelf_enter(Shelf *shelf, GPid job);
bool shelf_leave(Shelf *shelf, GPid job);

/* With SHELVING_FOUND, `record` is a new one, and the data set stays until the job leaves. */
Shelving shelf_find(Shelf *shelf, GPid job, const char *id, json_t **record);

/*
 * Takes over a record of data_share; or with NULL, only lets others load. It is passed over if the
 * shelf has that data set, or was cleared since the job entered.
 */
void shelf_put(Shelf *shelf, GPid job, const char *id, json_t *record);

/* A NameTest and a SizeReport, whose context is the shelf. */
bool shelf_wants(const char *name, void *context);
void shelf_resize(const char *space, int64_t bytes, void *context);
