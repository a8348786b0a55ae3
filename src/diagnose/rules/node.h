/*
 * A query as the rules see it: the syntax tree with parents and types, and with each name linked to
 * what sql/plan/resolve.h says that it means.
 *
 * Rules edit text, so they work on syntax, not on the plan. A query that has no plan has this tree
 * too; it then knows fewer types. The SELECTs of a CTE are there once, however often it is used.
 */
#pragma once

#include "diagnose/findings/analysis.h"
#include "sql/plan/resolve.h"
#include "sql/syntax/write.h"

typedef struct Node Node;
typedef struct Field Field;
typedef struct Range Range;
typedef struct Select Select;
typedef LIST(Node *) NodeList;
typedef LIST(Field *) FieldList;
typedef LIST(Range *) RangeList;
typedef LIST(Select *) SelectList;

/* IN_SET is all that a write stores, and IN_BRANCH the condition of an upsert or of MERGE's WHEN.
 */
typedef enum {
    IN_SELECT,
    IN_SET,
    IN_BRANCH,
    IN_ON,
    IN_WHERE,
    IN_GROUP_BY,
    IN_HAVING,
    IN_ORDER_BY
} Place;

/* An expression. */
struct Node {
    const AstExpr *syntax;
    AstExprKind kind;
    Span span;
    TypeKind type;     /* TYPE_ANY if it is not known */
    const Type *exact; /* with its time zone or its structure; NULL if it is not known */
    Node *parent;      /* NULL at the top of a clause */
    NodeList args;
    Node *left; /* the first two of them, or NULL */
    Node *right;
    NodeList parts; /* the args, then a CASE's operand, a FILTER and a window's terms */
    Select *select;
    Place place;
    const AstFrom *join; /* whose ON this is in */
    Field *field;        /* what a column's name means, */
    Node *alias;         /* or else the item that a name or a position stands for */
    FieldList starred;   /* what a `*` shows */
    SelectList subquery; /* several for a compound */
};

/* A FromColumn, with what the rules know of its values. */
struct Field {
    const char *name;
    Range *range;
    Node *definition;   /* in a derived table, the item that gives it; NULL for a `*` */
    Field *origin;      /* the inner field that a derived table passes on, or NULL */
    const Table *table; /* the stored column behind it, or NULL */
    const Column *column;
    TypeKind type;
    bool nullable; /* within its range, before any outer join of this query pads it */
};

/* A FromItem, with how it is joined. */
struct Range {
    const FromItem *item;
    const AstFrom *syntax;
    Select *select;
    int place;         /* among its ranges */
    const char *name;  /* NULL for a subquery with no alias */
    const char *label; /* that name as the query spells it */
    const Table *table;
    const AstQuery *query; /* of a derived table or a CTE */
    const AstQuery *view;  /* of a view, whose text is not in the query's source */
    SelectList inner;
    FieldList fields;
    bool opaque;            /* it may have other columns, as a function does */
    const AstFrom *join;    /* whose right side it is, or NULL */
    const AstFrom *padding; /* the outer join that can fill it with NULLs, or NULL */
};

/* Two columns that a condition, a USING or a foreign key makes equal. */
typedef struct {
    Field *from;
    Field *to;
    Node *test;          /* NULL unless it is written as `=` */
    const AstFrom *join; /* whose condition it is, or NULL */
} Link;

typedef LIST(Link) LinkList;

/* A value that a write gives a column. */
typedef struct {
    Field *field;            /* NULL if it is not known */
    Node *value;             /* NULL for DEFAULT, and for a part of a subquery's row */
    const AstAction *action; /* the statement's own, or a branch's */
    Span span;
} Setting;
typedef LIST(Setting) SettingList;

/* A SELECT, or a write, whose first range is its target and whose items are its RETURNING. */
struct Select {
    const AstQuery *query;
    const AstSelect *syntax;
    const SelectScope *scope;
    Select *outer; /* whose names it can see */
    Node *host;    /* the expression whose subquery it is, or NULL */
    RangeList ranges;
    NodeList items;
    Node *where;
    NodeList group_by; /* as written: see node_meant */
    Node *having;
    NodeList order;
    NodeList nodes;      /* all its own, parents first */
    NodeList conditions; /* the conjuncts of every ON and of WHERE */
    LinkList links;
    bool grouped; /* by GROUP BY or by an aggregate */

    const AstWrite *write;
    SettingList assigned; /* by SET */
    SettingList inserted; /* by VALUES, or by the items of one SELECT */
};

/* annotate.c: every SELECT and write of a statement that parses, but for those inside views. */
SelectList annotate_query(const Analysis *analysis);

/* node.c: questions about expressions. A NULL node is never of any kind. */

/* An operator, or a call, of one of these names. */
bool node_is(const Node *node, const char *operators);
bool node_calls(const Node *node, const char *functions);

bool node_is_comparison(const Node *node);
bool node_tests_value(const Node *node); /* also BETWEEN, and IN with a list */
bool node_is_test(const Node *node);     /* those, and LIKE and its kin */
bool node_is_negative(const Node *test); /* <>, NOT IN, IS NOT and so on */
bool node_seeks_null(const Node *node);  /* IS NULL */
bool node_is_condition(const Node *node);
bool node_is_bracketed(const Node *node);

bool node_has_structure(const Node *node, Structure structure);
/* The same in every row: it reads no column, and has no subquery. */
bool node_is_constant(const Node *node);
/* A number, perhaps with a sign, or a text. */
bool node_is_literal(const Node *node);

/* The text of a string, also of one in double quotes; else NULL. */
const char *node_string(const Node *node);

/* An aggregate over a group, not over a window. */
bool node_is_aggregate(const Node *node);
bool node_has_aggregate(const Node *node);
bool node_is_in_aggregate(const Node *node);

/* Whether it is a whole clause, or joined to one by AND alone. */
bool node_is_conjunct(const Node *node);

/* False only if it surely is never NULL. */
bool node_is_nullable(const Node *node);
bool field_is_nullable(const Field *field);

/* The column that a condition tests against constants alone, or NULL. */
Field *node_tested_field(const Node *test);

/* The item that an alias or a position stands for, or else the node itself. */
Node *node_meant(Node *node);

/* The operand of its parent that it is not. */
Node *node_sibling(const Node *node);

/* The same computation, however it is spelt. */
bool node_equal(Node *a, Node *b);

/* Whether its SELECT has nothing equal to it earlier in the text. */
bool node_is_first_of_its_kind(Node *node);

/* The operands of a chain of this operator, through any brackets; nothing for NULL. */
NodeList node_flatten(Arena *arena, Node *node, const char *op);

/* The fields that it reads, each once, those of its subqueries' own ranges aside. */
FieldList node_fields(Arena *arena, const Node *node);

/* The range that all those belong to; NULL if there is none or several. */
Range *node_range(Arena *arena, const Node *node);

bool node_reads(Arena *arena, const Node *node, const Range *range);
bool field_list_has(FieldList fields, const Field *field);
bool range_list_has(RangeList ranges, const Range *range);

static inline bool select_inserts(const Select *select) {
    return select->write && select->write->action.kind == WRITE_INSERT;
}

/* NULL if there is none of that name. */
Field *range_find(const Range *range, const char *name);
Field *select_find(const Select *select, const char *name);

/* keys.c: what the schema's keys imply. */

/* What two rows of one SELECT have in common. Start with {select}. */
typedef struct {
    const Select *select;
    FieldList fields;
    NodeList exprs;
    RangeList ranges; /* those whose very row they share */
} Closure;

/* Adds all that follows by keys and equalities. True if the two rows are then one. */
bool closure_grow(Arena *arena, Closure *closure);
bool closure_covers(Arena *arena, const Closure *closure, Node *node);

/* What the rows of one group have in common, if they also share a row of `range`, or NULL. */
Closure closure_of_group(Arena *arena, const Select *select, Range *range);

/* A column that identifies the range's rows by itself, or NULL. */
Field *range_key(const Range *range);

typedef struct {
    LinkList links; /* from the referring columns to the key */
    bool declared;  /* else only the names suggest it */
} Relation;

typedef LIST(Relation) RelationList;

/* The foreign keys between two ranges, either way round; with none, what the names suggest. */
RelationList ranges_relations(const Schema *schema, const Range *a, const Range *b);

/* What the first of those that has the field makes it equal to, or NULL. */
Field *relations_partner(RelationList relations, const Field *field);
