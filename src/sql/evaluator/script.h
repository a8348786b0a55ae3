/* A database as INSERT statements. */
#pragma once

#include "sql/evaluator/eval.h"

/*
 * Gives a value to each column that nothing reads but that may not be NULL. Searches leave such
 * columns alone; call this before showing or loading a database.
 */
void database_fill_idle(Arena *arena, Database *database);

typedef struct {
    TextList statements; /* without semicolons; parents come before the rows that refer to them */
    bool has_cycle;      /* no order does that, so the keys must be checked at the end */
} Inserts;

/* `qualified` writes each table with its schema's name, if it has one. */
Inserts database_inserts(Evaluator *evaluator, Arena *arena, const Database *database,
                         bool qualified);

/* Statements that bring the used materialized views up to date, once the rows are in. */
TextList schema_refreshes(Arena *arena, const Schema *schema);

/* Statements that move each sequence that a write draws from past the keys of the rows. */
TextList database_advances(Arena *arena, const Database *database);

/* Statements that empty the used tables which a rollback does not, such as MyISAM's. */
TextList schema_sweeps(Arena *arena, const Schema *schema);

/* The statement that makes a partition for all rows; NULL unless table_awaits_partitions. */
const char *table_first_partition(Arena *arena, const Dialect *dialect, const CatalogTable *table);

/* Those for the used tables, and for any that a trigger or a function might write. */
TextList schema_first_partitions(Arena *arena, const Schema *schema);

/*
 * The statements for the real schema, one a line. First partitions come first. Around the rows is
 * what a cycle needs, and what lifts a lapsed rule that they break. Refreshes and advances come
 * last.
 */
char *database_script(Evaluator *evaluator, Arena *arena, const Database *database);

/* The columns that an INSERT must list: all but the computed ones and those that are left NULL. */
IntList database_listed_columns(Arena *arena, const Database *database, const Table *table);

/* The used tables, each after those that it refers to, as far as cycles allow. */
TableList schema_parents_first(Arena *arena, const Schema *schema);

/* As `SELECT *` shows these rows of the table. It shares their bytes. */
Result table_show(Arena *arena, const Schema *schema, const Table *table, RowList rows);

/* With its schema's name, if it has one: with no quotes, and as SQL spells it. */
const char *table_full_name(Arena *arena, const Table *table);
const char *table_sql_name(Arena *arena, const Schema *schema, const Table *table);

/* The table's rows for people, with the columns that matter. It shares their bytes. */
Result database_shown(Arena *arena, const Database *database, const Table *table);

/* The same with the columns that an INSERT lists, in the forms that the engine shows. */
Result database_listed(Arena *arena, const Database *database, const Table *table);
