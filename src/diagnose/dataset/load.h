/* Loading each kind of file into a data set, whose limits are on. */
#pragma once

#include "base/source.h"
#include "diagnose/dataset/store.h"

/* One with no tables. A NULL dialect is SQLite. */
DataSet *data_new(Arena *arena, const Dialect *dialect);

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

/* Refuses rows that left a SERIAL or AUTO_INCREMENT column NULL, as SQLite knows no such type. */
bool load_check_counters(DataSet *data, Error *error);

/*
 * Sets data->schema from scripts in a foreign dialect, and stores their rows: on a server if
 * there may be one, which sets `is_served` even if it fails. With `generated`, the first is only a
 * schema, and the rows of the others are those that the tables are to hold.
 */
bool load_foreign(DataSet *data, SourceList scripts, bool generated, bool expects_sheets,
                  Error *error);

/* The part of that which gives SQLite an empty table for each of data->catalog. */
bool load_foreign_tables(DataSet *data, Error *error);

/*
 * Puts each script after those that create its tables and fill those that it reads. Refuses two
 * that look like versions of one. `schema` is the one that the user gave as such, or NULL.
 */
bool load_arrange(const Dialect *dialect, SourceList scripts, const Source *schema, Error *error);

/* Whether two files that share so many distinct rows of a table are likely to be one file twice. */
static inline bool load_is_repeat(int64_t shared, int64_t before, int64_t after) {
    return shared > 0 && 2 * shared >= MIN(before, after);
}

/* A CSV file, and its text. */
typedef struct {
    const Source *source;
    const DataFile *file;
} SheetFile;

typedef LIST(SheetFile) SheetFiles;

/* Fills a table. If it has to create that, `created` gets the DDL. */
bool load_csv(DataSet *data, const SheetFile *csv, const char *table, GString *created,
              Error *error);

/* Fills the table that each file is named after. Those that it creates join data->schema. */
bool load_sheets(DataSet *data, SheetFiles sheets, Error *error);
