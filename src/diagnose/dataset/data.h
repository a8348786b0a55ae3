/*
 * The user's data, in embedded SQLite or on a server. diagnose/dataset/run.h queries it and
 * diagnose/dataset/describe.h shows it.
 *
 * A DataSet serves one thread at a time. Different ones share nothing, not even their limits.
 * The user's files are opened read-only, and no statement can open or make another.
 */
#pragma once

#include "base/deadline.h"
#include "diagnose/dataset/data_file.h"
#include "engine/throwaway/throwaway.h"
#include "sql/evaluator/database.h"

typedef struct DataSet DataSet;

typedef struct {
    const Dialect *dialect; /* NULL is SQLite */
    DataFile schema;        /* may hold rows too; with a NULL name, the files give the schema */
    DataFileList files;
    Deadline deadline;    /* for loading */
    int mebibytes;        /* the most memory that the loaded rows may take; 0 is 2048 */
    const char *encoding; /* as for source_decode_file */
    /* For the rows of PostgreSQL and MySQL. With NULL, the reference evaluator does what it can. */
    Throwaways *throwaways;
    const char *address; /* of a live database, whose schema is `schema`; there are no files then */
    bool distrusts_files; /* they are not the user's own, so they get no rights of a superuser */
    bool prefers_server;  /* even for a schema with no rows */
} DataSetup;

/*
 * What it hands out lives in `arena`, which must outlive it. NULL on failure: ERROR_INPUT for a
 * fault in a file, placed if the file is a script, and ERROR_SYSTEM for a limit or a failed read.
 */
DataSet *data_open(Arena *arena, const DataSetup *setup, Error *error);

/*
 * A generated database as a data set, to run queries on or trace them. Its idle columns must be
 * filled, as an Example's are. Queries get the database's parameters. NULL on failure.
 */
DataSet *data_of_database(Arena *arena, const Database *database, Throwaways *throwaways,
                          Error *error);

void data_close(DataSet *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataSet, data_close)

const Dialect *data_dialect(const DataSet *data);
/* Those that it was opened with, or NULL. */
Throwaways *data_throwaways(const DataSet *data);
/* Whether a real engine runs all of its statements. */
bool data_is_on_engine(const DataSet *data);

/* Whether it has a connection to a server open. */
bool data_is_connected(const DataSet *data);
/* Whether its rows are those of a live database. */
bool data_is_live(const DataSet *data);

/* The statements that create every table and view, for schema_load and Setup.schema. */
const Source *data_schema(const DataSet *data);

/* That of data_schema. NULL if it is refused. */
const Catalog *data_catalog(DataSet *data);

/* Whether any table has a row. If none does, there is only a schema, and generated data serves. */
bool data_has_rows(const DataSet *data);

/* What people should know of how their files were read, a sentence each. Show these. */
TextList data_notes(const DataSet *data);

/*
 * The whole data set as a SQLite database, which data_open takes back as a DataFile, though without
 * the notes. NULL in the other dialects, or if memory runs out.
 */
GBytes *data_to_image(DataSet *data);

/*
 * The rows of the tables that `schema` uses. It was loaded from data_schema and is closed.
 * False, with ERROR_UNMODELLED, if those tables have more than `most_rows` together, or a column
 * that matters holds a value outside its declared type. Keys and checks are not tested: see
 * database_complete. Parameters are NULL.
 */
bool data_to_database(DataSet *data, Arena *arena, const Schema *schema, int most_rows,
                      Database *database, Error *error);
