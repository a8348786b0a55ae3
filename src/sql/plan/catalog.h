/*
 * What a schema's statements define: tables, views and types.
 *
 * A catalog never changes once it is loaded, so jobs and threads may share one. Views and the
 * expressions of constraints stay spans of its source until a job needs them; see schema.h.
 */
#pragma once

#include "sql/syntax/ddl.h"
#include "sql/value/type.h"

typedef struct {
    const char *name;
    Type type;
    bool not_null; /* declared so; a primary key does not count */
    AstColumn syntax;
    const char *unmodelled; /* why no query may read it, or NULL */
} CatalogColumn;

typedef LIST(const DdlStatement *) DdlStatementList;

typedef struct {
    const char *name;
    const char *qualifier; /* NULL in the default schema */
    LIST(CatalogColumn) columns;
    LIST(AstConstraint) constraints;
    DdlStatementList statements;    /* all that shape it, in order */
    const DdlStatement *unmodelled; /* one that is not understood, or NULL */
} CatalogTable;

typedef struct {
    const Dialect *dialect;
    const Source *source;
    LIST(CatalogTable *) tables;
    DdlStatementList views;
    DdlStatementList types; /* enums and domains */
} Catalog;

/* It lives in `arena`, and refers to `source`. NULL on failure. */
const Catalog *catalog_load(Arena *arena, const Dialect *dialect, const Source *source,
                            Error *error);

/* NULL if there is none. `qualifier` may be NULL. */
const CatalogTable *catalog_find_table(const Catalog *catalog, const char *qualifier,
                                       const char *name);
const DdlStatement *catalog_find_view(const Catalog *catalog, const char *name);

/* -1 if there is none. */
int catalog_find_column(const Catalog *catalog, const CatalogTable *table, const char *name);

bool catalog_has_type(const Catalog *catalog, const char *name);

bool catalog_same_name(const Catalog *catalog, const char *a, const char *b);
