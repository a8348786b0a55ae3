/*
 * What a write does, as plans over the database before it. README.md explains how they are made.
 *
 * Its outcome is decided by the first caveat that has a row. If none has, the tables hold their
 * `contents`, and the statement returns the rows of its query's root.
 */
#pragma once

#include "sql/plan/plan.h"
#include "sql/syntax/write.h"

/* A trait, as in dialect.h. The others check foreign keys at the end of a statement. */
enum { CHECKS_REFERENCES_BY_ROW = MYSQL };

/* A way in which a write may not go through. */
typedef struct Caveat {
    Rel *rows;
    const char *sqlstate; /* NULL if what the engine then does is not known */
    const char *message;
} Caveat;

typedef LIST(Caveat) CaveatList;

typedef LIST(const AstConstraint *) ConstraintList;

/* Some rows of one table that are inserted, updated or deleted, or that are passed over. */
typedef struct {
    WriteKind kind;
    Table *table;
    const AstWrite *syntax;  /* NULL for the action of a foreign key */
    const char *cause;       /* for people, such as "on a conflict"; may be NULL */
    bool is_further;         /* the same action again, in a later round of a cycle */
    IntList assigned;        /* the columns that get a value */
    IntList fresh;           /* those that get a fresh one in every row */
    IntList blank;           /* and those that get NULL */
    ConstraintList resolved; /* the keys on which its rows are known to clash with no other */
    Rel *rows;               /* see change_read */
    Rel *among;              /* all the table's rows before, to be shared */
} RowChange;

typedef LIST(RowChange) RowChangeList;

/* A reader of a change. What does not apply, such as `before` in an insert, is NULL in each row. */
typedef struct {
    Rel *rel;
    ExprList before;
    Expr *position; /* of the row in `among` */
    ExprList after;
    ExprList carried; /* from other tables, for RETURNING */
    Expr *number;     /* its own position */
} ChangedRows;

ChangedRows change_read(Schema *schema, const RowChange *change);

/* A reader of a table's rows at some moment. */
typedef struct {
    Rel *rel;
    ExprList columns;
    Expr *position;
} TableRows;

TableRows table_read(Schema *schema, Table *table, Rel *rows);

typedef struct {
    Table *table;
    Rel *rows;
} Contents;

typedef LIST(Contents) ContentsList;

typedef struct Write {
    CaveatList caveats;
    ContentsList contents; /* readers, for the tables that may change */
    RowChangeList changes;
    RelList written;  /* the plans that the user wrote; they end where they read shared rows */
    SpanList skipped; /* the values that a partial plan leaves out */
} Write;

/* Whether rows of the table get a value in the column from a sequence if they are given none. */
bool column_has_sequence(const Schema *schema, const Table *table, int index);
