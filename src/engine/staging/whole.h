/*
 * A whole schema on an engine, made by its own script, with its functions, triggers and all. Any
 * SQL may be run on it, so a server's session must be confined. Rows last until the next are
 * loaded.
 */
#pragma once

#include "engine/drivers/engine.h"
#include "engine/staging/values.h"
#include "sql/plan/schema.h"

typedef struct WholeSchema WholeSchema;

/* It lives in `arena`, and takes over a confined engine even if this fails, which gives NULL. */
WholeSchema *whole_open(Arena *arena, const Catalog *catalog, Engine *engine,
                        const atomic_bool *cancelled, Error *error);
/*
 * The same, made by a script that holds rows too. They are committed, so the caller runs its own
 * statements on whole_engine, as whole_prepare gives them, and does not use whole_load.
 */
WholeSchema *whole_open_filled(Arena *arena, const Catalog *catalog, Engine *engine,
                               const Source *script, Deadline deadline, Error *error);
/* Adds the rows of another script, which unlike the first never runs as a superuser. */
bool whole_fill(WholeSchema *whole, const Source *script, Deadline deadline, Error *error);
/* As engine_share. The record has "space" and "bytes", and what whole_open_shared needs. */
json_t *whole_share(WholeSchema *whole, Deadline deadline, Error *error);
/* As whole_open_filled, with an engine that reads the space of such a record. */
WholeSchema *whole_open_shared(Arena *arena, const Catalog *catalog, Engine *engine,
                               const json_t *record, Deadline deadline, Error *error);
void whole_close(WholeSchema *whole);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WholeSchema, whole_close)

Engine *whole_engine(const WholeSchema *whole);

/* A collation that is unlike the engine's, under which rows can be loaded too. NULL if none can. */
const NamedCollation *whole_other_collation(WholeSchema *whole);

/* `inserts` is a script. Any collation but that other one stands for the engine's own. */
EngineStatus whole_load(WholeSchema *whole, const char *inserts, Settings settings,
                        Deadline deadline, Error *error);

/* Variation 0 is the planner as it comes. Each other number makes it avoid some kinds of plan. */
EngineStatus whole_run(WholeSchema *whole, const char *sql, int variation, Deadline deadline,
                       Arena *arena, Result *result, Error *error);

/*
 * The same for a write or a script over the schema, which is taken back. The result has the tables
 * that it changed.
 */
EngineStatus whole_write(WholeSchema *whole, const Schema *schema, const char *sql, int variation,
                         Deadline deadline, Arena *arena, Result *result, Error *error);

/*
 * Makes each load end with the migration, which must pass on empty tables. If it fails on the rows,
 * the load's error has its place in the script.
 */
bool whole_add_migration(WholeSchema *whole, const Source *migration, Error *error);

/*
 * What a write to the old schema would have changed by now, had it run before the migration.
 * `schema` is the new one. The result has only the changes.
 */
EngineStatus whole_write_before_migration(WholeSchema *whole, const Schema *schema, const char *sql,
                                          Deadline deadline, Arena *arena, Result *result,
                                          Error *error);

typedef struct {
    /* For this engine. Each parameter has its name, and a cast if the engine gives it a type. */
    const char *sql;
    TextList names;
    TextList types; /* as the engine calls them; none if it does not tell */
} Prepared;

/* False if the engine refuses a statement. error->span is then in `sql`, as in engine_run. */
bool whole_prepare(WholeSchema *whole, Arena *arena, const char *sql, Prepared *prepared,
                   Error *error);

/* PostgreSQL's: what gives another session the search path that its statements have run with. */
const char *whole_path_statement(const WholeSchema *whole, Arena *arena);
