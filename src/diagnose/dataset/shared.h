/*
 * Rows that are loaded into a borrowed server once, for many processes to read. Each has an account
 * of its own there, which can change nothing. For what needs more, as a write does, a process loads
 * a copy for itself.
 */
#pragma once

#include "diagnose/dataset/data.h"

/* Whether its rows are on a server, so that data_share may be called. */
bool data_can_share(const DataSet *data);

/*
 * Leaves the rows on the server. The record has "space", their name there, "bytes", and what
 * data_open_shared needs. NULL on failure. Either way the data set can then only be closed.
 */
json_t *data_share(DataSet *data, Deadline deadline, Error *error);

typedef struct {
    /* Opens the data set from its files, to die with `arena`. NULL on failure. */
    DataSet *(*load)(void *context, Arena *arena, Error *error);
    void *context;
} DataLoader;

/* As data_open, where `setup` has no files. The record must last as long as `arena`. */
DataSet *data_open_shared(Arena *arena, const DataSetup *setup, const json_t *record,
                          DataLoader loader, Error *error);
