/* The rows of a schema's used tables. */
#pragma once

#include "sql/plan/schema.h"
#include "sql/value/result.h"

typedef struct {
    const Schema *schema;
    RowList *tables; /* by slot; a row has a value for every column */
    Settings settings;
} Database;

typedef LIST(Database) DatabaseList;

/* The usual settings, and every table empty, even that of the parameters, which a valid database
 * gives one row. */
Database database_new(Arena *arena, const Schema *schema);

/* A copy of the rows that shares the bytes of their values. */
Database database_clone(Arena *arena, const Database *database);

/* A copy that shares nothing. */
Database database_copy(Arena *arena, const Database *database);

/* Appends a row of NULLs. */
Value *database_add_row(Arena *arena, Database *database, const Table *table);
void database_remove_row(Database *database, const Table *table, int index);

/* The rows of all tables; parameters do not count. */
int database_size(const Database *database);

/* The rows of the largest table. */
int database_height(const Database *database);

static inline RowList database_rows(const Database *database, const Table *table) {
    return database->tables[table->slot];
}
