/* The inside of a DataSet, for this folder alone. */
#pragma once

#include "diagnose/dataset/run.h"
#include "engine/sqlite/cursor.h"
#include "engine/sqlite/file.h"

/* The evaluator has no indexes and no deadline, so its input must be small. */
enum { MOST_EVALUATED_ROWS = 5000 };

typedef struct Session Session;

/* A statement of a script that takes a table's rows from a file, which must then be given. */
typedef struct {
    const Source *source;
    Span span;
    const char *table;
} ExpectedSheet;

/* In a foreign dialect, which is one whose engine is not embedded, SQLite only stores the rows. */
struct DataSet {
    Arena *arena;
    const Dialect *dialect;
    Sandbox sandbox;
    bool is_users_file; /* the database is not our copy, and is read-only */
    const Source *schema;
    const Catalog *catalog; /* of `schema`, in a foreign dialect alone; NULL if it is refused */
    Error catalog_error;
    Session *session; /* in a foreign dialect alone */
    LIST(ExpectedSheet) expected_sheets;
    GHashTable *answers; /* of breach.c, by question; NULL until it has any */
    bool has_rows;
    TextList notes;
    TextList parameter_names;
    const Value *parameters;
};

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

extern const char DIALECT_ADVICE[];

/* After a NULL was refused: gives that advice if a type is like SERIAL. Returns false. */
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

/* data_run in a foreign dialect. */
Run run_foreign(DataSet *data, Arena *arena, const char *sql, bool only_prepare);
