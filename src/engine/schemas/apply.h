/* Runs a user's script in a scratch space, although it was written for a database of its own. */
#pragma once

#include "engine/drivers/engine.h"

/* The function that takes the place of PostgreSQL's clock, and the setting that it reads. */
#define STOPPED_CLOCK "sqlattest.now()"
#define CLOCK_SETTING "sqlattest.clock"

typedef enum {
    APPLY_TO_READ,    /* with its writes, on which later statements may depend */
    APPLY_TO_FILL,    /* with all its rows, and no row-level security */
    APPLY_TO_STAGE,   /* with no rows, no row-level security, and a clock that can be set */
    APPLY_TO_MIGRATE, /* to a stage and its rows; on PostgreSQL, within the caller's transaction */
} ApplyPurpose;

/* What the script said of the world around its tables. */
typedef struct {
    TextList settings;  /* that it gives to every later session, each as it follows SET */
    TextList databases; /* that it makes or uses; the scratch space stands for them all */
    bool picks_database;
    bool names_database; /* in a qualifier */
} ScriptNotes;

/*
 * The engine is embedded or confined, and empty. Statements about owners, rights and the server
 * itself are passed over. A refusal points into the script, and is ERROR_UNMODELLED if another
 * server might well take the statement.
 */
bool script_apply(Arena *arena, Engine *engine, const Source *script, ApplyPurpose purpose,
                  Deadline deadline, ScriptNotes *notes, Error *error);

/* Empties the scratch space of a confined engine of MySQL's, which cannot be reset. */
bool scratch_renew(Engine *engine, Deadline deadline, Error *error);

/* The byte of `sql` that an engine's refusal blames; negative if it does not tell. */
int refusal_offset(const char *sql, const Error *refusal);
