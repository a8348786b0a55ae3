/*
 * The syntax of schemas. Expressions and views stay spans of text, parsed when a query needs
 * their table, so that one which cannot be modelled costs nothing until it matters.
 */
#pragma once

#include "sql/syntax/ast.h"

typedef LIST(Span) SpanList;

typedef struct {
    Name qualifier;
    Name name;
} AstObject;

typedef struct {
    Name column;     /* absent if the part is an expression */
    Span expression; /* the column or the expression, without its options */
    Name collation;
    int prefix; /* MySQL's name(10); 0 for the whole value */
    bool descending;
    bool overlaps; /* values clash or match by some other test than equality */
} AstKeyPart;

typedef LIST(AstKeyPart) AstKeyParts;

typedef enum {
    CONSTRAINT_PRIMARY_KEY,
    CONSTRAINT_UNIQUE,
    CONSTRAINT_INDEX, /* restricts nothing, but engines react to it */
    CONSTRAINT_FOREIGN_KEY,
    CONSTRAINT_CHECK,
    CONSTRAINT_EXCLUDE,
    CONSTRAINT_UNKNOWN,
} ConstraintKind;

typedef enum {
    ENFORCED,
    ENFORCED_ON_NEW_ROWS, /* NOT VALID */
    NOT_ENFORCED,
} Enforcement;

/* What SQLite and MySQL do with a row that breaks a constraint. */
typedef enum { RESOLVE_AS_DECLARED, RESOLVE_FAIL, RESOLVE_IGNORE, RESOLVE_REPLACE } Resolution;

/* What becomes of a row whose parent goes, or gets another key. */
typedef enum {
    ACTION_NONE,
    ACTION_RESTRICT,
    ACTION_CASCADE,
    ACTION_SET_NULL,
    ACTION_SET_DEFAULT,
} ReferenceAction;

typedef struct {
    ConstraintKind kind;
    Span span;
    AstKeyParts parts;
    Span condition; /* of a CHECK or a partial index; empty if there is none */
    bool nulls_collide;
    Name parent_qualifier;
    Name parent;
    NameList parent_columns;
    bool match_full;
    ReferenceAction on_delete;
    ReferenceAction on_update;
    NameList reset;        /* the columns of ON DELETE SET NULL (...); none for all */
    Resolution resolution; /* SQLite's ON CONFLICT */
    bool is_inline;        /* a part of its column's definition */
    Name name;             /* absent if the engine chooses it */
    Enforcement enforcement;
    bool deferrable;
    int partitions_without; /* of a key that was made on ONLY their parent; the catalog counts */
} AstConstraint;

typedef LIST(AstConstraint) AstConstraints;

/* How text is to compare. Any part may be absent. */
typedef struct {
    Name collation;
    Name charset;
    bool binary; /* MySQL's BINARY after a type: the character set's binary collation */
} AstTextRules;

typedef struct {
    Name name;
    AstType type;
    Name type_qualifier;
    AstTextRules text;
    bool not_null;
    bool has_default; /* or numbers itself */
    bool numbers_itself;
    bool identity_always;
    bool invisible;
    unsigned srid;
    Span default_value; /* empty for one that numbers itself */
    Span on_update;     /* MySQL's ON UPDATE CURRENT_TIMESTAMP */
    Resolution on_null; /* SQLite's NOT NULL ON CONFLICT */
    Span generated;     /* the expression of a computed column */
} AstColumn;

typedef enum {
    /* Of `column`, which in a domain is VALUE */
    CHANGE_REDEFINE,
    CHANGE_SET_NOT_NULL,
    CHANGE_DROP_NOT_NULL,
    CHANGE_OPTIONS, /* a default or an identity */
    CHANGE_DROP_DEFAULT,
    CHANGE_SET_VISIBLE,
    CHANGE_SET_INVISIBLE,

    /* Of the constraint `name` */
    CHANGE_VALIDATE,
    CHANGE_DROP_CONSTRAINT,

    /* Of an enum's label `name` */
    CHANGE_ADD_BEFORE, /* the label `other` */
    CHANGE_ADD_AFTER,  /* that label, or else all */
    CHANGE_RENAME_TO,

    /* Of a table */
    CHANGE_DISABLE_TRIGGERS,
    CHANGE_ENABLE_TRIGGERS,
    CHANGE_DISABLE_ROW_SECURITY,
    CHANGE_ENABLE_ROW_SECURITY,
} ChangeKind;

typedef struct {
    ChangeKind kind;
    AstColumn column;
    Name name;
    Name other;
} AstChange;

typedef enum { BOUND_NONE, BOUND_RANGE, BOUND_LIST, BOUND_HASH, BOUND_DEFAULT } BoundKind;

/* The rows that a partition takes. A tuple has a value for each part of the partition key. */
typedef struct {
    BoundKind kind;
    SpanList from; /* empty if the range has no lower end */
    SpanList to;
    LIST(SpanList) values;
    int modulus;
} AstBound;

typedef struct {
    Span span; /* empty if the table has no partitions */
    AstKeyParts key;
    LIST(AstBound) bounds; /* of those that the table's own statement lists */
    bool is_by_hash;
} AstPartitioning;

typedef enum {
    DDL_HARMLESS, /* never in a script */
    DDL_TABLE,
    DDL_ALTER, /* of a table or a view; CREATE INDEX too */
    DDL_VIEW,
    DDL_TYPE, /* an enum or a domain: one column, named VALUE */
    DDL_ALTER_TYPE,
    DDL_TRIGGER,        /* or a rule; it fires on INSERT, and so when rows are loaded */
    DDL_CHANGE_TRIGGER, /* one that fires only on UPDATE or DELETE */
    DDL_ATTACH_INDEX,
    DDL_DATABASE,     /* sets the default collation of one; with no name, of the current one */
    DDL_USE,          /* `others` are where names are looked up from now on */
    DDL_SESSION_PATH, /* and these, where they are in every later session */
    DDL_ROUTINE,
    DDL_EXTENSION,
    DDL_SUPPORT, /* another thing that a table may need: a schema, a sequence, a collation */

    /* These drop each of `others`. */
    DDL_DROP_RELATION,
    DDL_DROP_TYPE,
    DDL_DROP_INDEX,   /* of the table `name`, if that is given */
    DDL_DROP_TRIGGER, /* likewise */
    DDL_DROP_NAMESPACE,
    DDL_DROP_SUPPORT,

    /* These are not understood, and may touch: */
    DDL_UNKNOWN_NAMED,   /* whatever their text names */
    DDL_UNKNOWN_EARLIER, /* all that is defined so far */
    DDL_UNKNOWN_LASTING, /* and all that is defined later */
} DdlKind;

typedef struct DdlStatement {
    DdlKind kind;
    Span span;
    Name qualifier;
    Name name;     /* of the table, also for an index or a trigger */
    Name own_name; /* of an index or a trigger */
    bool if_needed;
    bool replaces;
    bool cascades;
    bool is_virtual;
    bool only;    /* it leaves out the table's partitions */
    bool renames; /* so it makes a name too */
    bool materialized;
    bool fires_on_update;
    bool fires_on_delete;
    LIST(AstColumn) columns;
    AstConstraints constraints;
    LIST(AstChange) changes;
    LIST(AstObject) others; /* for a table, those that share rows with it */
    AstTextRules text;      /* the default of a table's columns, or of a database's */
    Name engine;
    AstPartitioning partitioning;
    AstBound bound; /* CREATE TABLE is a partition of its `others`; ALTER TABLE attaches them */
    NameList view_columns;
    Span body;              /* a view's query, or a table's bracketed elements */
    const char *unmodelled; /* what this statement does that is not understood, or NULL */

    /* What later statements did to it. The catalog fills these in. */
    bool undone;
    const struct DdlStatement *spoiled_by; /* of a view */
} DdlStatement;

typedef LIST(DdlStatement) DdlScript;
