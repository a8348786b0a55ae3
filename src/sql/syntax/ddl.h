/*
 * The syntax of schemas. Expressions and views stay spans of text, parsed when a query needs
 * their table, so that one which cannot be modelled costs nothing until it matters.
 */
#pragma once

#include "sql/syntax/ast.h"

typedef struct {
    Name column;     /* absent if the part is an expression */
    Span expression; /* the column or the expression, without its options */
    Name collation;
    int prefix; /* MySQL's name(10); 0 for the whole value */
    bool descending;
} AstKeyPart;

typedef enum {
    CONSTRAINT_PRIMARY_KEY,
    CONSTRAINT_UNIQUE,
    CONSTRAINT_INDEX, /* restricts nothing, but engines react to it */
    CONSTRAINT_FOREIGN_KEY,
    CONSTRAINT_CHECK,
    CONSTRAINT_UNKNOWN,
} ConstraintKind;

typedef struct {
    ConstraintKind kind;
    Span span;
    LIST(AstKeyPart) parts;
    Span condition; /* of a CHECK or a partial index; empty if there is none */
    bool nulls_collide;
    Name parent_qualifier;
    Name parent;
    NameList parent_columns;
    bool match_full;
} AstConstraint;

typedef struct {
    Name name;
    AstType type;
    Name collation;
    bool not_null;
    bool has_default; /* or numbers itself */
    bool numbers_itself;
    bool identity_always;
    Span default_value; /* empty for one that numbers itself */
    Span generated;     /* the expression of a computed column */
} AstColumn;

typedef enum {
    CHANGE_REDEFINE,
    CHANGE_SET_NOT_NULL,
    CHANGE_DROP_NOT_NULL,
    CHANGE_OPTIONS, /* a default or an identity */
    CHANGE_DROP_DEFAULT,
} ColumnChangeKind;

typedef struct {
    ColumnChangeKind kind;
    AstColumn column;
} AstColumnChange;

typedef enum {
    DDL_TABLE,
    DDL_ALTER, /* CREATE INDEX too */
    DDL_VIEW,
    DDL_TYPE, /* an enum or a domain: one column, named VALUE */
    DDL_TRIGGER,
    DDL_DROP,
} DdlKind;

typedef struct {
    DdlKind kind;
    Span span;
    Name qualifier;
    Name name; /* of the table, also for an index or a trigger */
    bool if_needed;
    LIST(AstColumn) columns;
    LIST(AstConstraint) constraints;
    LIST(AstColumnChange) changes;
    Name index;     /* the one that it creates */
    Name relative;  /* a table that shares rows with this one, by inheritance or as a partition */
    Name collation; /* the default of a table's columns */
    NameList view_columns;
    Span body;              /* a view's query */
    const char *unmodelled; /* what this statement does that is not understood, or NULL */
} DdlStatement;

typedef LIST(DdlStatement) DdlScript;
