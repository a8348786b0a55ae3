/*
 * One job's use of a catalog: which tables and columns it reads, and the plans over them.
 *
 * Binding a query marks the tables it reads as used. `schema_close` then binds their constraints
 * and draws in the tables that those refer to. Everything after works on the used tables alone,
 * so a large catalog costs no more than reading it.
 */
#pragma once

#include "sql/plan/catalog.h"
#include "sql/plan/plan.h"
#include "sql/value/result.h"

typedef struct {
    const char *name;
    Type type;
    bool not_null;                   /* also by a primary key, once the schema is closed */
    const CatalogColumn *definition; /* blank for a parameter */
    Expr *generated;                 /* over the table's `row`; NULL for a stored column */
    const char *type_name;           /* what a server calls a parameter's type; or NULL */
    bool awaits_type;                /* a parameter that has so far only been tested for NULL */
    bool queried;                    /* a query reads it */
    bool is_loose;                   /* a part of a query that has no plan may read it */
    bool is_drawn;                   /* a write may draw its value from a sequence */
    bool constrained;                /* a key, a reference or a CHECK reads it */
} Column;

/* No two rows that meet `condition` agree on all of `parts`. */
typedef struct {
    ExprList parts;
    Expr *condition; /* NULL for all rows */
    bool nulls_collide;
    IntList columns; /* if the key is just these columns, in every row; else empty */
} Key;

typedef struct {
    IntList columns;
    ExprList values; /* those columns as the parent compares them */
    Table *parent;
    IntList parent_columns;
    bool match_full;
} ForeignKey;

/* How far a rule can be relied on. Each is weaker than the one before. */
typedef enum {
    RULE_TRUSTED,        /* every real database meets it, so a proof may assume it */
    RULE_NEEDED,         /* rows that break it may exist, but are not known to load */
    RULE_LAPSED,         /* declared, and not enforced: rows break it only where they must */
    RULE_LEFT_TO_ENGINE, /* as RULE_NEEDED, where an engine can try the rows instead */
} RuleStanding;

/* A constraint, or a stricter one that stands in for one that is not modelled. */
typedef struct {
    RuleStanding standing;
    Span span;   /* in the schema's source */
    Expr *check; /* it is one of these three */
    Key *key;
    ForeignKey *reference;
    const AstConstraint *syntax; /* of a lapsed rule */
    const char *doubt;           /* for people: why it is no more than needed */
    bool bars;                   /* no row meets it */
    bool stands_in;
    Span condition;         /* of the CHECK that it stands in for, or a part of that */
    const char *value_name; /* the column that a domain's CHECK calls VALUE */
} RowRule;

typedef struct {
    const DdlStatement *syntax;
    bool used;
    bool binding;
} View;

/* From where a query reads a table. NULL is from the query itself. */
typedef struct {
    const View *view;     /* the innermost */
    const View *snapshot; /* the innermost that is materialized */
} Viewpoint;

struct Table {
    const char *name;
    const CatalogTable *definition;
    LIST(Column) columns;

    int slot; /* its place among the used tables, or -1 */
    Rel *row; /* the source that the constraints read */
    IntList primary_key;
    LIST(RowRule) rules;

    /* The rules that are in force; see schema_hold. */
    ExprList checks;
    LIST(Key) keys;
    LIST(ForeignKey) foreign_keys;

    bool is_read;
    const View *first_reader;
};

typedef LIST(Table *) TableList;

struct Schema {
    Arena *arena; /* also holds every plan over this schema */
    const Catalog *catalog;
    const Dialect *dialect; /* the catalog's */
    SettingsRange settings; /* unknown, unless a server settles them */
    bool lenient;           /* no errors, exact arithmetic and no extreme values */
    bool has_server;        /* one holds the whole schema, and can try rows */
    bool is_approximate;    /* plans only guide the search, and an engine gives the results */
    bool reads_clock;       /* a statement may, so an engine's must be stopped */
    bool is_written;        /* a statement changes rows */
    bool fits_parameters;   /* one that is stored as it is takes only values that fit its column */

    TableList tables; /* one for each of the catalog's, in its order */
    LIST(View) views;
    TableList used;
    Table *parameters; /* one row with a column for each parameter; NULL if there are none */
    TextList warnings; /* constraints of used tables that are not modelled */
    RuleStanding held;
    const char *distrust; /* why no proof can be relied on, such as a stale view; or NULL */
    bool has_read;
    Viewpoint first_read;
    int rel_count;
    int64_t node_count; /* of the expressions over this schema */
};

/* With nothing used yet. The catalog must outlive it. */
Schema *schema_new(Arena *arena, const Catalog *catalog);

/* The same over a catalog of its own. NULL on failure. */
Schema *schema_load(Arena *arena, const Dialect *dialect, const Source *source, Error *error);

/* As their likes in catalog.h. */
Table *schema_find_table(const Schema *schema, const char *qualifier, const char *name);
View *schema_find_view(const Schema *schema, const char *name);
int table_find_column(const Schema *schema, const Table *table, const char *name);

void schema_use(Schema *schema, Table *table);

/* A new scan of the table. */
Rel *schema_scan(Schema *schema, Table *table);

/* The index of the parameter, which is added with this type if it is new. */
int schema_parameter(Schema *schema, const char *name, Type type);

/* Call once, after binding the queries. Later queries may read only what the earlier ones did. */
bool schema_close(Schema *schema, Error *error);

/*
 * Puts in force the rules of this standing and the stronger ones. A schema is closed with the
 * trusted ones, under which a proof holds. Rows that are to be shown must be made under more.
 */
void schema_hold(Schema *schema, RuleStanding weakest);
bool schema_has_rules(const Schema *schema, RuleStanding standing);

/* Whether a rule that stands in for one that is not modelled keeps rows from a query. */
bool schema_is_narrowed(const Schema *schema);

/* Lets the stand-in for a CHECK pass these values of these columns too. Call schema_hold. */
void rule_admit(Schema *schema, Table *table, RowRule *rule, IntList columns, RowList tuples);

/* False if a rule that is in force leaves a table that the plan scans without any row. */
bool schema_admits_rows(const Schema *schema, Rel *plan, Error *error);

/* Plans take every view for fresh, and every row for visible. This notes where that matters. */
void schema_note_read(Schema *schema, Table *table, Viewpoint viewpoint);

bool schema_has_loose_column(const Schema *schema);
bool schema_has_deferrable_rule(const Schema *schema);

static inline bool column_matters(const Column *column) {
    return column->queried || column->constrained;
}

/* Whether it is a table's column that `*` leaves out. */
static inline bool expr_is_invisible(const Expr *expr) {
    return expr->kind == EXPR_COLUMN && expr->origin->table &&
           expr->column < expr->origin->table->columns.count &&
           expr->origin->table->columns.items[expr->column].definition->syntax.invisible;
}
