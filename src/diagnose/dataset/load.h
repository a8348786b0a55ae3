/* Loading each kind of file into a data set, whose limits are on. */
#pragma once

#include "diagnose/dataset/store.h"

typedef LIST(const Source *) SourceList;

/* Makes a SQLite database file, on the disk or in memory, the data set's database. */
bool load_database(DataSet *data, const DataFile *file, Error *error);

/* Before anything is added: replaces the user's file with a copy in memory. */
bool load_detach(DataSet *data, const char *name, Error *error);

/* Checks that the loaded database has every table and column that `schema` declares. */
bool load_check_schema(DataSet *data, DataSet *schema, const char *name, Error *error);

/*
 * Runs a script in the SQLite dialect. Without `rows`, it passes over the statements that write
 * rows. `only_creates` is set to whether it had no such statement, nor any that alters or drops.
 */
bool load_script(DataSet *data, const Source *script, bool rows, bool *only_creates, Error *error);

/* Sets data->schema from scripts in a foreign dialect. `rows` is as above, for the first alone. */
bool load_foreign(DataSet *data, SourceList scripts, bool rows, Error *error);

/* Fills the table that the file is named after. If it creates that, `created` gets the DDL. */
bool load_csv(DataSet *data, const Source *csv, GString *created, Error *error);
