/*
 * The typed relational plan: what a query means, with names resolved and conversions explicit.
 *
 * Some operators make *records*, which are arrays of values: a scan, a projection, an aggregate.
 * A *row* of any operator is one record from each of its `sources`, so a join only pairs records,
 * and pads with a missing one. A column names its source, whatever lies between, and therefore a
 * correlated subquery needs nothing special: it reads the record that its outer query is at.
 */
#pragma once

#include "sql/function/aggregate.h"
#include "sql/syntax/ast.h"

typedef struct Expr Expr;
typedef struct Rel Rel;
typedef struct Table Table;
typedef struct Schema Schema;
typedef LIST(Expr *) ExprList;
typedef LIST(Rel *) RelList;

typedef enum {
    EXPR_CONSTANT,
    EXPR_COLUMN,
    EXPR_PARAMETER,
    EXPR_NOT,
    EXPR_AND,
    EXPR_OR,
    EXPR_COMPARE,
    EXPR_CASE, /* condition and value in pairs, then the value otherwise */
    EXPR_COALESCE,
    EXPR_CALL,
    EXPR_EXISTS,
    EXPR_SCALAR, /* args[0] on the only row of rel, or on a padded one if there is none */
    EXPR_ANY,    /* the OR of the condition args[0] over the rows of rel */
    EXPR_FRESH,  /* a new value from the source that `value` names; above args[0], if it has one */
} ExprKind;

typedef enum {
    COMPARE_EQUAL,
    COMPARE_UNEQUAL,
    COMPARE_LESS,
    COMPARE_AT_MOST,
    COMPARE_GREATER,
    COMPARE_AT_LEAST,
    COMPARE_SAME, /* equal, or both NULL; never NULL itself */
} CompareOp;

/* Where two collations meet, the stronger claim wins. */
typedef enum { CLAIM_NONE, CLAIM_COLUMN, CLAIM_EXPLICIT } CollationClaim;

struct Expr {
    ExprKind kind;
    Type type;
    const Source *source; /* the text it came from; NULL if the binder made it up */
    Span span;
    ExprList args;

    Value value;              /* of a constant */
    const Rel *origin;        /* of a column */
    int column;               /* in the origin's record, or among the parameters */
    CompareOp op;             /* of a comparison */
    Collation compares_by;    /* of a comparison or a call */
    const Function *function; /* of a call */
    const Type *arg_types;
    const Type *target;
    bool total;       /* the call yields NULL only for a NULL argument */
    Rel *rel;         /* of a subquery */
    bool correlated;  /* it reads a source outside itself */
    bool only_stored; /* a fresh value that nothing reads again, so that any other would do */

    /* What the binder needs to type the expressions above this one. */
    bool vague; /* its affinity in SQLite depends on the version or the query plan */
    CollationClaim claim;
    bool adaptable; /* a quoted literal, which may take its neighbour's type */
    int weight;     /* its nodes, a shared one counted at each use; 0 until it is weighed */
};

typedef struct {
    Expr *expr;
    bool descending;
    bool nulls_first;
} SortKey;

typedef LIST(SortKey) SortKeyList;

typedef struct {
    AggregateKind kind;
    ExprList args;
    bool distinct;
    Expr *filter;
    SortKeyList order;
    Value separator;
    const Type *collects; /* the array or the document that is made of the text that it joins */
    IntList keys;         /* of GROUPING: which of the aggregate's keys it asks about */
    const Source *source;
    Span span;
} Aggregate;

typedef struct {
    FrameEdgeKind kind;
    Value offset;
} FrameEdge;

typedef struct {
    FrameUnit unit;
    FrameEdge from;
    FrameEdge to;
    FrameExclusion exclusion;
} Frame;

typedef enum {
    REL_SCAN,      /* makes the rows of `table` */
    REL_VALUES,    /* makes `rows` */
    REL_SERIES,    /* makes the numbers from 1 to the greatest of `exprs` that is not NULL */
    REL_FILTER,    /* keeps the rows of `input` for which `condition` is true */
    REL_JOIN,      /* pairs `input` with `right` on `condition` */
    REL_AGGREGATE, /* adds a record of `exprs` (the keys) and `aggregates` to a row of each group */
    REL_WINDOW,    /* adds to each row a record of aggregates[0], partitioned by `exprs` */
    REL_PROJECT,   /* makes a record of `exprs` in place of each row */
    REL_DISTINCT,  /* keeps one row for each value of `exprs` */
    REL_SET,       /* makes the rows of `input` combined with those of `right` */
    REL_ORDER,     /* sorts, cuts, and makes a record of `exprs` in place of each row */
    REL_RECURSION, /* makes the rows of `input`, then of `right` again and again */
    REL_WORK,      /* makes the rows that the last round of `recursion` found */
    REL_SHARED,    /* makes the rows of `input`, which runs only once, each with its position */
} RelKind;

typedef LIST(IntList) GroupingSets;

struct Rel {
    RelKind kind;
    int id; /* unique among the plans over one schema */
    const Source *source;
    Span span;
    Rel *input;
    Rel *right;
    RelList sources;
    ExprList columns; /* references to the record that this operator makes, if it makes one */
    ExprList exprs;
    Expr *condition;

    Table *table;        /* of a scan, or of an operator that shares one */
    const char *alias;   /* what the query calls these rows; may be NULL */
    LIST(ExprList) rows; /* of VALUES */
    JoinKind join;
    bool lateral; /* `right` reads the row of `input` */
    LIST(Aggregate) aggregates;
    GroupingSets sets; /* indexes into the keys; a plain GROUP BY has one set of them all */
    ExprList bare;     /* columns of the input that are read above a group or a DISTINCT */
    int deciding;      /* the MIN or MAX whose row the bare columns come from, or -1 */
    SortKeyList order;
    Frame frame;
    SetOperator set;
    bool all;
    Expr *limit;
    Expr *offset;
    bool with_ties;
    bool stored; /* a derived table with groups, which an engine cannot merge into its query */
    const Rel *recursion;
    RelList effects; /* of a write's root: its other plans, so that a walk meets them */
};

/* Building plans, for the binder and for code that derives one plan from another. */

/* Its type is the usual one of that kind. */
Expr *expr_new(Schema *schema, ExprKind kind, TypeKind type);
Expr *expr_constant(Schema *schema, Value value);
Expr *expr_boolean(Schema *schema, bool truth);
Expr *expr_not(Schema *schema, Expr *operand);

/* `kind` is EXPR_AND or EXPR_OR. A NULL operand is left out. */
Expr *expr_connect(Schema *schema, ExprKind kind, Expr *left, Expr *right);

/* The operands are compared as they are, with no conversion. */
Expr *expr_compare(Schema *schema, CompareOp op, Expr *left, Expr *right, Collation collation);
Expr *expr_is_null(Schema *schema, Expr *operand);
Expr *expr_subquery(Schema *schema, ExprKind kind, Rel *rel, Expr *argument);

/* A copy of the tree, which shares its subqueries. */
Expr *expr_copy(Schema *schema, const Expr *expr);

/* An operator with no record and no inputs yet. */
Rel *rel_new(Schema *schema, RelKind kind);

/* Gives an operator its inputs, and so its sources. */
Rel *rel_attach(Schema *schema, Rel *rel, Rel *input, Rel *right);

/* Adds a column that holds values like `prototype` to the operator's record; gives a reference. */
Expr *rel_add_column(Schema *schema, Rel *rel, const Expr *prototype);

/* `input` itself if the condition is NULL. */
Rel *rel_filter(Schema *schema, Rel *input, Expr *condition);
Rel *rel_join(Schema *schema, JoinKind kind, Rel *left, Rel *right, Expr *condition);
Rel *rel_project(Schema *schema, Rel *input, ExprList exprs);

/*
 * A reader of `input`, which is not correlated. All its readers see the same rows after the same
 * choices, and a row has the same last column, its position, in each.
 */
Rel *rel_share(Schema *schema, Rel *input);

/* Adds a call to an aggregate or a window, and gives a reference to its value. */
Expr *rel_add_aggregate(Schema *schema, Rel *rel, Aggregate aggregate, TypeKind type);

/* Asking about plans. */

/* The columns of an operator with one source, as every whole query is. */
ExprList rel_output(const Rel *rel);

bool rel_has_source(const Rel *rel, const Rel *source);

/* The collation that sorts this expression, and the one that groups it. Both may be the setting. */
Collation expr_sort_collation(const Expr *expr);
Collation expr_collation(const Expr *expr);

/* What an EXPR_CALL asks of its function, for these values of its arguments. */
Call expr_call(Arena *arena, const Dialect *dialect, Settings settings, const Expr *expr,
               const Value *args);

/* Its value, if it is made of nothing but constants, the clock and other calls. */
bool expr_fixed_value(Arena *arena, const Dialect *dialect, Settings settings, const Expr *expr,
                      Value *value);

/* The same computation. Two subqueries are equal only if they are one. */
bool expr_equal(const Expr *a, const Expr *b);

/* Appends the operands of nested ANDs, or the condition itself. NULL has none. */
void expr_conjuncts(Arena *arena, Expr *condition, ExprList *conjuncts);

/* Whether its kind alone makes it true, false or NULL. */
static inline bool expr_is_condition(const Expr *expr) {
    return (expr->kind >= EXPR_NOT && expr->kind <= EXPR_COMPARE) || expr->kind == EXPR_EXISTS ||
           expr->kind == EXPR_ANY;
}

static inline bool compare_orders(CompareOp op) {
    return op >= COMPARE_LESS && op <= COMPARE_AT_LEAST;
}

/* Whether a comparison holds, given the sign of left minus right. */
bool compare_holds(CompareOp op, int order);

/* Whether the window's value for a row can depend on how tied rows are ordered. */
bool window_sees_ties(const Rel *window);

/* The value of GROUPING in the rows of one grouping set. */
Value aggregate_grouping_bits(const Aggregate *aggregate, IntList set);
