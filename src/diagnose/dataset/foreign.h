/*
 * Rows in the dialects that SQLite cannot run. The catalog gives their tables, each of which gets a
 * storage table in SQLite, and the reference evaluator computes what is not a plain value.
 */
#pragma once

#include "diagnose/dataset/statements.h"
#include "diagnose/dataset/store.h"

/* Traits, as in sql/syntax/dialect.h. */
enum {
    COUNTERS_FOLLOW_ROWS = MYSQL, /* else a key that is given leaves its sequence as it is */
    HEXADECIMAL_IS_BYTES = MYSQL, /* 0x41 and x'41' are strings */
    ROWS_MAY_BE_SHORT = POSTGRES, /* INSERT gives the columns that it leaves over their defaults */
    ASSIGNS_IN_TURN = MYSQL,      /* in UPDATE, each assignment sees those before it */
};

/* A sequence, or what numbers a column's rows. */
typedef struct {
    int64_t start;
    int64_t step;
    int64_t next;
} Counter;

/* What a server would remember from one statement to the next. */
struct Session {
    DataSet *data;
    const Schema *schema; /* of the scripts' tables; never closed */
    GHashTable *counters; /* by name */
    int64_t last_number;  /* for lastval() and LAST_INSERT_ID() */
    int64_t uuids;        /* how many were drawn */
    const char *now;      /* NULL until the clock is first read */
    bool zero_is_a_key;   /* MySQL's NO_AUTO_VALUE_ON_ZERO */
};

/* foreign_storage.c */

bool storage_create(DataSet *data, const Table *table, Error *error);

/* A value as the column takes it in. False if the model has no such value; it then stays as is. */
bool storage_adopt(Arena *arena, const Dialect *dialect, const Column *column, Value *value);

/* The blob that pairs of hexadecimal digits spell. */
Value storage_read_hex(Arena *arena, const char *digits, Value otherwise);

/* Binds a value of the column so that nothing of it is lost. */
void storage_bind(Cursor *cursor, int index, Arena *arena, const Dialect *dialect,
                  const Column *column, Value value);

/* foreign_counter.c */

/* It is made on first use. */
Counter *counter_named(Session *session, const char *name);

/* NULL if the column does not number itself by its type or an option. */
Counter *counter_of_column(Session *session, const Table *table, const Column *column);

int64_t counter_draw(Session *session, Counter *counter);
void counters_restart(Session *session, const Table *table);

/* Applies what a statement that writes no rows does to counters: START, RESTART, setval(). */
void counters_follow(Session *session, const ScriptStatement *statement);

/* foreign_value.c. A failure is the parser's, and values live in its arena. */

/* Computes the expression that ends before a comma, a closing bracket or the statement's end. */
Value compute_value(Session *session, Parser *parser);

/* The text of the tokens up to the one at `end`, with what the evaluator lacks spelt out. */
const char *compute_text(Session *session, Parser *parser, int end, bool for_many_rows);

/* The same for the WITH clause before a statement; empty if it has none. */
const char *compute_prefix(Session *session, const ScriptStatement *statement);

/* Runs a query on the rows so far. A failure is blamed on `span`. */
Result compute_query(Session *session, Parser *parser, const char *sql, Span span);

/* Fails with the advice to let a server do it. */
void compute_refuse(Parser *parser, Span span, const char *why);

/* foreign_rows.c */

/* Adds rows to one table, and gives the columns that they leave out their defaults. */
typedef struct {
    Session *session;
    const Table *table;
    Cursor insert;
    bool skips_conflicts;
    Value *row; /* the caller fills these two for each row */
    bool *given;
    Parser *defaults; /* for each column; one with no default has no tokens */
    Counter **counters;
    bool has_drawn; /* a number */
} RowWriter;

RowWriter row_writer_open(Session *session, Arena *arena, const Table *table, Error *error);
void row_writer_close(RowWriter *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowWriter, row_writer_close)

static inline void row_writer_set(RowWriter *writer, int column, Value value) {
    writer->row[column] = value;
    writer->given[column] = true;
}

/* A failure is blamed on the row at `span`. */
bool row_writer_add(RowWriter *writer, Arena *scratch, const Source *source, Span span,
                    Error *error);

/* The statements. A failure is the statement's parser's. */

void foreign_insert(Session *session, const Table *table, ScriptStatement *statement);
void foreign_copy(Session *session, const Table *table, ScriptStatement *statement);
void foreign_update(Session *session, const Table *table, ScriptStatement *statement);
void foreign_delete(Session *session, const Table *table, ScriptStatement *statement);
void foreign_truncate(Session *session, const Table *table, ScriptStatement *statement);

/* The index of the column whose name comes next, or -1 on failure. */
int foreign_take_column(const Session *session, const Table *table, Parser *parser);
