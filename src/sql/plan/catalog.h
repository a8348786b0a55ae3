/*
 * What a schema's statements define: tables, views and types.
 *
 * A catalog never changes once it is loaded, so jobs and threads may share one. Views and the
 * expressions of constraints stay spans of its source until a job needs them; see schema.h.
 */
#pragma once

#include "sql/syntax/ddl.h"
#include "sql/value/type.h"

typedef LIST(const DdlStatement *) DdlStatementList;

/* An enum or a domain, as the last statement left it. */
typedef struct CatalogType {
    const DdlStatement *definition; /* with its name */
    AstColumn value;
    AstConstraints checks;
    const struct CatalogType *base; /* if it is a domain over another of these */
    const DdlStatement *unmodelled;
} CatalogType;

typedef struct {
    const char *name;
    Type type;
    bool not_null;                /* declared so; a primary key does not count */
    AstColumn syntax;             /* with the base type in place of an enum or a domain */
    const CatalogType *user_type; /* that one, or an array's element; else NULL */
    const char *collation;  /* its own, its table's or its database's; NULL for the server's */
    Value filler;           /* if not NULL, the only value that is known to be valid */
    const char *unmodelled; /* why no query may read it, or NULL */
} CatalogColumn;

typedef struct {
    AstBound bound;
    const struct CatalogTable *table; /* NULL where a partition is no table */
    const DdlStatement *statement;    /* the one that made it a partition */
} CatalogPartition;

typedef struct CatalogTable {
    const char *name;
    const char *qualifier; /* NULL in the default schema */
    LIST(CatalogColumn) columns;
    AstConstraints constraints;
    DdlStatementList statements;    /* all that shape it, in order */
    const DdlStatement *unmodelled; /* one that may have done to it what is not understood */
    const char *first_collation;    /* its database's, when it was made */
    const char *collation;          /* for new columns */
    LIST(CatalogPartition) partitions;
    bool ignores_foreign_keys; /* by its storage engine */
    bool triggers_disabled;    /* also those that check foreign and deferrable keys */
    bool hides_rows;           /* by row-level security */
} CatalogTable;

/* One that fires on INSERT. */
bool table_has_trigger(const CatalogTable *table);

/* NULL if the table is not partitioned. */
const AstPartitioning *table_partitioning(const CatalogTable *table);

/* It has no partition yet. Its application makes them, so it is taken to have one for every row. */
bool table_awaits_partitions(const CatalogTable *table);

typedef struct {
    const Dialect *dialect;
    const Source *source;
    DdlScript script;
    LIST(CatalogTable *) tables;
    LIST(DdlStatement *) views;
    LIST(CatalogType *) types;
    DdlStatementList unknown;    /* those that are not understood, and may have made something */
    TextList path;               /* where a query looks for a table first, if the script says */
    SpanList dropped_references; /* foreign keys that went with their parent */
} Catalog;

/* It lives in `arena`, and refers to `source`. NULL on failure. */
const Catalog *catalog_load(Arena *arena, const Dialect *dialect, const Source *source,
                            Error *error);

/* NULL if there is none. `qualifier` may be NULL. */
const CatalogTable *catalog_find_table(const Catalog *catalog, const char *qualifier,
                                       const char *name);
const DdlStatement *catalog_find_view(const Catalog *catalog, const char *name);

/* A statement that is not understood, and may have made something of that name; or NULL. */
const DdlStatement *catalog_find_maker(const Catalog *catalog, const char *name);

/* Whether the loader may have missed something, so that an engine would know better. */
bool catalog_has_doubts(const Catalog *catalog);

/* For people: what is not understood in the statement, and where it stands. */
const char *catalog_describe_unmodelled(Arena *arena, const Catalog *catalog,
                                        const DdlStatement *statement);

/* Whether the name stands in the text as a word, in any case. Strings and comments count too. */
bool catalog_mentions(const Catalog *catalog, Span text, const char *name);

/* -1 if there is none. */
int catalog_find_column(const Catalog *catalog, const CatalogTable *table, const char *name);

bool catalog_has_type(const Catalog *catalog, const char *name);

/* NULL unless there is just one of that name. */
const CatalogType *catalog_find_type(const Catalog *catalog, const char *name);

/* For a name as PostgreSQL writes it, such as app."State". An array's is that of its element. */
Type catalog_element_type(Arena *arena, const Catalog *catalog, const char *name);

/* A function, a procedure or an aggregate. */
bool catalog_has_routine(const Catalog *catalog, const char *name);

bool catalog_same_name(const Catalog *catalog, const char *a, const char *b);

/* Either may be NULL, or the default schema's name, for that schema. */
bool catalog_same_namespace(const Catalog *catalog, const char *a, const char *b);
