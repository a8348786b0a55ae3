/*
 * What the names of a query mean, from its syntax and a catalog alone.
 *
 * The binder stops at the first error and yields a plan. This never fails and keeps the syntax, so
 * it serves code that explains or edits a query, right or wrong. What it cannot know is opaque.
 */
#pragma once

#include "sql/plan/catalog.h"

typedef struct FromColumn FromColumn;
typedef struct FromItem FromItem;
typedef struct SelectScope SelectScope;
typedef LIST(FromColumn *) FromColumnList;
typedef LIST(const FromItem *) FromItemList;
typedef LIST(const SelectScope *) SelectScopeList;

struct FromColumn {
    const char *name; /* an expression with no alias goes by its text */
    const FromItem *owner;
    int place;                 /* among its columns */
    const AstExpr *definition; /* the item of a select list that gives it; NULL for a `*` */
    const FromColumn *origin;  /* the inner column that it passes on, or NULL */
};

/* A table, view, CTE or subquery in a FROM clause. */
struct FromItem {
    const AstFrom *from;
    const SelectScope *scope;
    const char *name;          /* its alias, or else its own; NULL for a subquery with no alias */
    const char *label;         /* that name as the query spells it */
    const CatalogTable *table; /* if it is one; the columns then match by their places */
    const AstQuery *query;     /* of a subquery or a CTE */
    const AstQuery *view;      /* of a view; its spans are in the catalog's source */
    SelectScopeList inner;     /* the SELECTs that give its rows; the first names the columns */
    FromColumnList columns;
    TextList names;   /* of those, as they are written; empty for an expression with no alias */
    bool opaque;      /* it may have other columns too */
    bool is_proposed; /* it is the new row of an upsert */
};

struct SelectScope {
    const Catalog *catalog;
    const AstQuery *query;
    FromItemList items;
    FromItem result;          /* only its columns and their names, and whether it is opaque */
    const SelectScope *outer; /* the next whose names it sees, or NULL; */
    int outer_items;          /* and how many of its items: after LATERAL, only the earlier ones */
    int depth;                /* how many outer ones there are */
    bool is_in_view;
};

typedef enum {
    RESOLVE_ALL,
    /*
     * Only the columns that lead back to a modelled table or an expression. VALUES and a CTE that
     * is used before its end are opaque, and have none. The scopes inside views are listed too.
     */
    RESOLVE_TRACEABLE,
} ResolveMode;

/* A scope for each SELECT and each write of the statement. They live in `arena`. */
SelectScopeList resolve_names(Arena *arena, const Catalog *catalog, const AstStatement *syntax,
                              ResolveMode mode);

/* The innermost around a span, or NULL. A WITH clause lies outside its SELECT. */
const SelectScope *scopes_at(SelectScopeList scopes, Span span);

/* That of a query's first SELECT. NULL if it starts with VALUES. */
const SelectScope *scopes_first(SelectScopeList scopes, const AstQuery *query);

/* Whether a name may mean an alias of the select list, and if so before or after a column. */
typedef enum { ALIASES_UNSEEN, ALIASES_LAST, ALIASES_FIRST } AliasRule;

/* All zeroes if the name means nothing. */
typedef struct {
    const FromColumn *column; /* the first of that name, in the nearest SELECT that has one */
    int owners;               /* how many items of that SELECT have one */
    const AstItem *alias;     /* or else the item that it stands for */
    bool uncertain;           /* an opaque item of a nearer SELECT may have the name */
} Referent;

/* In these, `scope` may be NULL, and then sees nothing. Only an AST_COLUMN is a name. */
Referent scope_resolve(const SelectScope *scope, const AstExpr *name, AliasRule aliases);

/* The item that has the column of this name, or NULL. */
const FromItem *scope_find_owner(const SelectScope *scope, const AstExpr *name);

/* The nearest item of this name, or NULL. */
const FromItem *scope_find_item(const SelectScope *scope, const char *name);

/* All that it sees, the nearest first. */
FromItemList scope_visible_items(Arena *arena, const SelectScope *scope);

/* What `*` or `t.*` shows. A column that USING merges is there for each side. */
FromColumnList scope_expand_star(Arena *arena, const SelectScope *scope, const AstExpr *star);

/* The column on the left that USING or NATURAL merges with this one on the right, or NULL. */
const FromColumn *join_find_merged(const AstFrom *join, const FromColumn *column);

/* NULL if there is none. */
const FromColumn *from_item_find(const FromItem *item, const char *name);

/* The item that a number in GROUP BY or ORDER BY stands for, or NULL. */
const AstItem *select_item_at(const AstSelect *select, const AstExpr *term);
