/*
 * The syntax of writes. Each is a query of the kind QUERY_WRITE, which has its WITH, its WHERE, its
 * ORDER BY and LIMIT, and the items of its RETURNING.
 */
#pragma once

#include "sql/syntax/ddl.h"

typedef enum { WRITE_NOTHING, WRITE_INSERT, WRITE_UPDATE, WRITE_DELETE, WRITE_MERGE } WriteKind;

typedef struct {
    Name table; /* absent unless MySQL's statement names it */
    Name column;
    AstExpr *value; /* NULL for DEFAULT */
    int part;       /* of a subquery that gives several columns their values; else -1 */
    Span span;
} AstAssignment;

/* What is done to a row: by the statement, on a conflict, or by a branch of MERGE. */
typedef struct {
    WriteKind kind;
    Span span;
    AstExpr *condition; /* NULL for the statement's own */
    LIST(AstAssignment) assignments;

    /* Of an insert */
    NameList columns;
    LIST(AstExprList) rows; /* NULL stands for DEFAULT, and an empty row for all defaults */
    AstQuery *source;       /* in place of `rows` */
    bool overrides;         /* OVERRIDING SYSTEM VALUE */
} AstAction;

typedef enum { WHEN_MATCHED, WHEN_NO_TARGET, WHEN_NO_SOURCE } MergeCase;

/* ON CONFLICT, ON DUPLICATE KEY, or a WHEN of MERGE. */
typedef struct {
    AstAction action;
    MergeCase when;
    AstExprList key; /* empty if it is named or is any key */
    AstExpr *key_condition;
    Name key_name;
} AstBranch;

struct AstWrite {
    AstAction action;
    Resolution resolution;
    AstFrom *target; /* in MySQL perhaps a join */
    NameList purged; /* which of its tables MySQL's DELETE empties; none if there is just one */
    AstFrom *others; /* FROM or USING */
    AstExpr *on;     /* of MERGE */
    Name row_alias;  /* what MySQL 8's upsert calls the proposed row */
    LIST(AstBranch) branches;
};
