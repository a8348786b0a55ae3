/* What the files of whole.h share. Private to this folder. */
#pragma once

#include "engine/staging/whole.h"
#include "engine/staging/writing.h"
#include "sql/syntax/edit.h"
#include "sql/syntax/lexer.h"

enum { PREPARE_SECONDS = 20 };

struct WholeSchema {
    Arena *arena;
    const Catalog *catalog;
    const atomic_bool *cancelled;
    Engine *engine;
    Engine *loaded; /* that one or the other */
    TextList databases;
    TextList path;
    TextList session_settings; /* as in ScriptNotes */
    TextList rewinds;
    int loads;
    const Source *migration; /* that follows each load, or NULL */

    /* Of the rows that were loaded last */
    Arena *load_arena;
    const char *inserts;
    Settings settings;
    const Snapshot *snapshot; /* NULL until a write needs it */

    bool has_tried_other;
    Engine *other;
    const NamedCollation *other_collation;
};

/* whole.c */

/* Applies the schema's script to an empty engine. */
bool whole_build(WholeSchema *whole, Engine *engine, Error *error);
bool whole_set_path(const WholeSchema *whole, Engine *engine, Error *error);

/* The scratch space stands for each of MySQL's databases. */
void whole_drop_qualifiers(const WholeSchema *whole, Arena *arena, TokenList tokens,
                           EditList *edits);

/* Appends the statements of a script, without those qualifiers. */
void whole_split(const WholeSchema *whole, Arena *arena, const char *text, TextList *statements);

/* Puts in the rows that were given last, and leaves their transaction open. */
EngineStatus whole_insert(WholeSchema *whole, Deadline deadline, Error *error);

/* Takes the snapshot of the loaded rows, unless there is one. */
EngineStatus whole_snapshot(WholeSchema *whole, const Schema *schema, Deadline deadline,
                            Error *error);

/* whole_migration.c */

/* As whole_insert, followed by the statements and then the migration. */
EngineStatus whole_insert_and_migrate(WholeSchema *whole, TextList statements, Deadline deadline,
                                      Error *error);
