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

typedef struct {
    const char *name;
    Type type;
    bool not_null;                   /* also by a primary key, once the schema is closed */
    const CatalogColumn *definition; /* blank for a parameter */
    Expr *generated;                 /* over the table's `row`; NULL for a stored column */
    bool queried;                    /* a query reads it */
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

struct Table {
    const char *name;
    const CatalogTable *definition;
    LIST(Column) columns;

    int slot; /* its place among the used tables, or -1 */
    Rel *row; /* the source that the constraints read */
    IntList primary_key;
    ExprList checks;
    LIST(Key) keys;
    LIST(ForeignKey) foreign_keys;
};

typedef struct {
    const DdlStatement *syntax;
    bool used;
    bool binding;
} View;

typedef LIST(Table *) TableList;

struct Schema {
    Arena *arena; /* also holds every plan over this schema */
    const Catalog *catalog;
    const Dialect *dialect; /* the catalog's */
    SettingsRange settings; /* unknown, unless a server settles them */
    bool lenient;           /* no errors, exact arithmetic and no extreme values */
    TableList tables;       /* one for each of the catalog's, in its order */
    LIST(View) views;
    TableList used;
    Table *parameters; /* one row with a column for each parameter; NULL if there are none */
    TextList warnings; /* constraints of used tables that are not modelled */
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

static inline bool column_matters(const Column *column) {
    return column->queried || column->constrained;
}
