/*
 * A data set of PostgreSQL or MySQL on its engine, for this folder alone.
 *
 * Rows from files go to a private database of a throwaway server. A live database keeps its own,
 * and only ever gets queries; a write runs on a copy of its tables in such a private one.
 */
#pragma once

#include "diagnose/dataset/store.h"

/* server.c */

/* The private database, which is made of the scripts on first use. NULL if there can be none. */
Engine *server_engine(DataSet *data);
/* As run_refused, without the private database's name. A lack of rights is RUN_UNSUPPORTED,
 * with `is_withheld`. */
Run server_refusal(Arena *arena, Error *refusal);
/* One statement, whose failure is told as a run's. */
Run server_step(Engine *engine, Arena *arena, const char *sql, Deadline deadline);
/* The statements that a query yields as its first column. Empty if it fails. */
TextList server_list(Engine *engine, Arena *arena, const char *sql);
/* Runs our own statements until one fails. NULL is none. */
bool server_execute_each(Engine *engine, TextList statements, Error *error);

/* server_rows.c: rows that are stored as they are, and so meet no trigger and no foreign key. */

/* Statements that put each counter where it is on `engine` now. */
TextList server_counters(const DataSet *data, Engine *engine, Arena *arena);
/* Gives the statements that server_resume_rules needs. */
TextList server_suspend_rules(DataSet *data, Arena *arena, Error *error);
bool server_resume_rules(DataSet *data, TextList statements, Error *error);
/* The names of `rows` are those of the table's columns. `table` is NULL if it has no declaration.
 */
bool server_insert(DataSet *data, const char *name, const Table *table, const Result *rows,
                   Error *error);

/* run_server.c */

/* Only checks a query or a write, which may have parameters. On success `sql` is as it is to run.
 */
Run server_prepare(DataSet *data, Arena *arena, const char **sql);
/* With no rows in `limits`, it only finds the columns. */
Run server_query(DataSet *data, Arena *arena, const char *sql, RunLimits limits);

/* shared.c */

/* The process's own copy of shared rows, loaded on first use. If NULL, see `copy_problem`. */
DataSet *shared_copy(DataSet *data);

/* live.c */

bool live_open(DataSet *data, const char *address, Deadline deadline, Error *error);
/* Opens a read-only transaction with a time limit, if the query is fit to run in it. */
Run live_begin(DataSet *data, Arena *arena, const char **sql, Deadline deadline);
/* The name of something that a write uses, and a copy cannot stand in for; or NULL. */
const char *live_obstacle(DataSet *data, Arena *arena, const char *sql);
/* Gives the private database the rows that a write to the tables needs, unless it has them. */
Run live_copy(DataSet *data, Arena *arena, TableList tables, Deadline deadline);
