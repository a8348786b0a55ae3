/* The inside of a DataSet, for this folder alone. */
#pragma once

#include "base/source.h"
#include "diagnose/dataset/run.h"
#include "diagnose/dataset/shared.h"
#include "engine/sqlite/cursor.h"
#include "engine/sqlite/file.h"
#include "engine/staging/whole.h"

/* The evaluator has no indexes and no deadline, so its input must be small. */
enum { MOST_EVALUATED_ROWS = 5000 };

enum { DATA_USUAL_MEBIBYTES = 2048 }; /* a guess at what any machine can spare */

typedef struct Session Session;

/* A statement of a script that takes a table's rows from a file, which must then be given. */
typedef struct {
    const Source *source;
    Span span;
    const char *table;
} ExpectedSheet;

/*
 * In a foreign dialect, which is one whose engine is not embedded, SQLite has a table for each of
 * the schema's, to describe it. They store the rows, unless a server has those.
 */
struct DataSet {
    Arena *arena;
    const Dialect *dialect;
    Sandbox sandbox;
    bool is_users_file; /* the database is not our copy, and is read-only */
    const Source *schema;
    const Catalog
        *catalog; /* of `schema`; NULL if it is refused, or in SQLite's dialect not needed yet */
    Error catalog_error;
    const Schema *tables; /* see store_schema */
    Session *session;     /* in a foreign dialect alone */
    LIST(ExpectedSheet) expected_sheets;
    GHashTable *answers; /* of breach.c, by question; NULL until it has any */
    bool has_rows;
    TextList notes;
    TextList parameter_names;
    const Value *parameters;
    const char *clock; /* of a generated database; the user's rows live in the present */

    /* For server.h */
    Throwaways *throwaways;
    const atomic_bool *cancelled;
    SourceList scripts; /* that make the private database */
    bool distrusts_files;
    bool prefers_server;
    bool is_served; /* the rows are on a server, and SQLite's tables are empty */
    WholeSchema *server;
    Error server_problem; /* why there is no private database */
    DataLoader loader;    /* is set if that is a shared one, which is only read */
    DataSet *copy;
    Error copy_problem;
    Engine *live;
    TextList barred_functions; /* there */
    TextList copied;           /* the tables whose rows came from there */
};

/* All its tables, and never closed. NULL if the catalog is refused. */
const Schema *store_schema(DataSet *data);
/* The table's name for a query in the data set's own dialect. */
const char *store_sql_name(Arena *arena, const DataSet *data, const Table *table);
/* The same for a name of SQLite's tables, which may be one that a CSV file has made. */
const char *store_sql_name_of(Arena *arena, const DataSet *data, const char *stored);

/* The table of that name in any case, as it was declared; or NULL. */
const char *store_find_table(DataSet *data, Arena *arena, const char *name);

bool store_has_rows(DataSet *data, const char *table);

/* In a foreign dialect, the scripts' table that is stored under that name; else NULL. */
const Table *store_foreign_table(const DataSet *data, const char *name);

/* In lower case, generated columns included. Empty if there is no such table. */
TextList store_column_names(Sandbox *sandbox, Arena *arena, const char *table);

/* What holds the rows of a table of the planner's. */
const char *store_name_of(Arena *arena, const Table *table);

/*
 * Whether a stored value is one of the column's type. In SQLite's dialect it counts as it is, and
 * in the others it is converted.
 */
bool store_adopt(const DataSet *data, Arena *arena, const Column *column, Value *value);

/* The statements that create what the database holds. */
const char *store_ddl(DataSet *data, Arena *arena);

/* Sets `error` from the failure of an INSERT, whose row is at `span`. Returns false. */
bool store_refuse_row(DataSet *data, const Source *source, Span span, Error *error);

/* After a NULL was refused: gives dialect_advice if a type is like SERIAL. Returns false. */
bool store_hint_at_counters(DataSet *data, Error *error);

/* If the last failure was that of a limit, says so of the file `name` and returns true. */
bool store_hit_limit(DataSet *data, const char *name, Error *error);

/* Sets `error` from the last failure, of a limit or not. Both return false. */
bool store_fail(DataSet *data, const char *name, Error *error);
bool store_fail_for_memory(const DataSet *data, const char *name, Error *error);

void store_note(DataSet *data, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A run that has no result. */
Run run_stopped(Arena *arena, RunStatus status, int offset, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* An engine's refusal, which lives in `arena`. */
Run run_refused(Arena *arena, const Error *refusal);
Run run_out_of_time(Arena *arena, Deadline deadline);
Run run_without_value(Arena *arena, const char *parameter);
/* One statement on SQLite, which may write if the connection allows it. */
Run run_in_sandbox(DataSet *data, Arena *arena, const char *sql, Trust trust,
                   const RunLimits *limits);
/* A query or a write on the reference evaluator. */
Run run_on_model(DataSet *data, Arena *arena, const char *sql, bool only_prepare);
/* A write on its engine. */
Run run_write(DataSet *data, Arena *arena, const char *sql, RunLimits limits);
