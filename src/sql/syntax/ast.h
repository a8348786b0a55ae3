/* The syntax of queries, as written. Every node has a start and an end. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/syntax/release.h"

typedef struct AstExpr AstExpr;
typedef struct AstFrom AstFrom;
typedef struct AstQuery AstQuery;
typedef struct AstWrite AstWrite;
typedef LIST(AstExpr *) AstExprList;

typedef struct {
    const char *text; /* NULL if absent; in lower case if the dialect folds it */
    Span span;
    char quote;
} Name;

typedef LIST(Name) NameList;

typedef struct {
    const char *name; /* in lower case and without the brackets, as "character varying" */
    int size;         /* the numbers in the brackets, or -1 */
    int scale;
    bool scale_is_negative;
    TextList labels; /* of ENUM('a', 'b') */
    Span span;
} AstType;

typedef enum { NULLS_DEFAULT, NULLS_FIRST, NULLS_LAST } NullsOrder;

typedef struct {
    AstExpr *expr;
    bool descending;
    NullsOrder nulls;
    Span span;
} AstOrderTerm;

typedef LIST(AstOrderTerm) AstOrder;

typedef enum { FRAME_RANGE, FRAME_ROWS, FRAME_GROUPS } FrameUnit;
typedef enum { EDGE_UNBOUNDED, EDGE_PRECEDING, EDGE_CURRENT, EDGE_FOLLOWING } FrameEdgeKind;
typedef enum { EXCLUDE_NOTHING, EXCLUDE_CURRENT_ROW, EXCLUDE_GROUP, EXCLUDE_TIES } FrameExclusion;

typedef struct {
    FrameEdgeKind kind;
    AstExpr *offset;
} AstFrameEdge;

typedef struct {
    Name name; /* in a WINDOW clause */
    Name base;
    AstExprList partition;
    AstOrder order;
    bool has_frame;
    FrameUnit unit;
    AstFrameEdge from;
    AstFrameEdge to;
    FrameExclusion exclusion;
    Span span;
} AstWindow;

typedef enum {
    AST_NULL,
    AST_NUMBER,     /* text */
    AST_STRING,     /* text */
    AST_BLOB,       /* text */
    AST_PARAMETER,  /* text, with each bare ? numbered */
    AST_COLUMN,     /* table, name; TRUE and FALSE too, since SQLite lets columns hide them */
    AST_STAR,       /* table */
    AST_UNARY,      /* text: not - + ~ */
    AST_BINARY,     /* text: and or xor, a comparison, is, or an operator's function name */
    AST_TRUTH,      /* args[0] IS [NOT] text, which is true, false or unknown */
    AST_BETWEEN,    /* three args */
    AST_IN_LIST,    /* args[0] IN (the other args) */
    AST_QUANTIFIED, /* args[0] text ANY or ALL (query, or the array args[1]); also IN (query) */
    AST_PATTERN, /* text: like ilike glob regexp iregexp similar; args: text, pattern[, escape] */
    AST_EXISTS,
    AST_SUBQUERY,
    AST_CASE, /* operand; args: WHEN and THEN in pairs, then ELSE if their number is odd */
    AST_CAST,
    AST_COLLATE, /* name */
    AST_CALL,    /* name, in lower case */
    AST_ROW,
    AST_ARRAY,    /* args, or a query */
    AST_INTERVAL, /* args[0] of the unit in text, which is NULL if the string holds it */
    AST_ROLLUP,
    AST_CUBE,
    AST_GROUPING_SETS,
} AstExprKind;

struct AstExpr {
    AstExprKind kind;
    Span span;    /* with any brackets around it */
    Span keyword; /* the operator, or a call's DISTINCT */
    const char *text;
    Name qualifier; /* of the table */
    Name table;
    Name name;
    AstExprList args;
    AstExpr *operand;
    AstQuery *query;
    AstType *type;
    bool bracketed;
    bool negated;
    bool all; /* ALL rather than ANY */

    /* Of a call */
    bool distinct;
    bool star;
    AstOrder order;
    AstExpr *filter;
    AstWindow *window;
};

/* Whether it is a whole number with no sign, such as may stand for a column. */
static inline bool ast_is_digits(const AstExpr *expr) {
    return expr->kind == AST_NUMBER && !expr->text[strspn(expr->text, G_CSET_DIGITS)];
}

typedef enum { JOIN_INNER, JOIN_LEFT, JOIN_RIGHT, JOIN_FULL } JoinKind;
typedef enum { FROM_TABLE, FROM_QUERY, FROM_CALL, FROM_JOIN } AstFromKind;

struct AstFrom {
    AstFromKind kind;
    Span span;
    Name alias;
    NameList column_aliases;

    Name qualifier;
    Name table;

    AstQuery *query;
    bool lateral;

    AstExpr *call; /* its name is also in `table` */
    bool with_ordinality;

    JoinKind join;
    Span keyword; /* from NATURAL or LEFT to JOIN, or the comma */
    bool natural;
    AstFrom *left;
    AstFrom *right;
    AstExpr *on;
    NameList using;
};

typedef struct {
    AstExpr *expr;
    Name alias;
} AstItem;

/* With its alias. */
static inline Span ast_item_span(const AstItem *item) {
    return (Span){item->expr->span.start, MAX(item->expr->span.end, item->alias.span.end)};
}

typedef struct {
    Span keyword; /* SELECT with its DISTINCT or ALL */
    bool distinct;
    AstExprList distinct_on;
    LIST(AstItem) items;
    AstFrom *from;
    AstExpr *where;
    AstExprList group_by;
    bool distinct_sets; /* GROUP BY DISTINCT */
    AstExpr *having;
    LIST(AstWindow *) windows;
} AstSelect;

typedef struct {
    Name name;
    NameList columns;
    AstQuery *query;
} AstCte;

typedef enum { QUERY_SELECT, QUERY_VALUES, QUERY_SET, QUERY_NESTED, QUERY_WRITE } AstQueryKind;
typedef enum { SET_UNION, SET_INTERSECT, SET_EXCEPT } SetOperator;

struct AstQuery {
    AstQueryKind kind;
    Span span;
    LIST(AstCte) ctes;
    bool recursive;

    AstSelect select; /* of a write: its WHERE, and the items of its RETURNING */
    AstWrite *write;  /* see write.h */
    AstExprList rows; /* each an AST_ROW */
    SetOperator set;
    bool all;
    Span keyword;   /* the set operator with its ALL */
    AstQuery *left; /* also what QUERY_NESTED has in its brackets */
    AstQuery *right;

    AstOrder order;
    AstExpr *limit;
    AstExpr *offset;
    bool with_ties;

    Span lock;       /* FOR UPDATE or its like; empty if there is none */
    NameList locked; /* the tables after its OF */
};

/* The table whose column MySQL's VALUES(name) reads. No name in a statement is spelt so. */
#define PROPOSED_ROW "VALUES()"

/* A parsed statement, with flat lists of its nodes for code that visits them all. */
typedef struct {
    const Source *source;
    Span span;
    AstQuery *query;
    LIST(AstQuery *) earlier; /* the statements of a script before that one */
    bool writes;
    AstExprList exprs;
    LIST(AstFrom *) froms;
    LIST(AstQuery *) queries;
    NameList indexes;             /* that its hints name */
    RestrictionList restrictions; /* those that the tree does not show */
} AstStatement;
