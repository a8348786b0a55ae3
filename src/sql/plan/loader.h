/* What the files that load a catalog share. */
#pragma once

#include "sql/plan/catalog.h"

typedef struct {
    const char *name; /* NULL for the one that the script starts in */
    const char *collation;
    bool is_defined;
} LoadedDatabase;

typedef struct {
    Arena *arena;
    Catalog *catalog;
    Error *error;
    TextList
        path; /* where a bare name is looked up; new objects go in the first; NULL is default */
    LIST(LoadedDatabase) databases;
    const DdlStatement *lasting; /* one that is not understood, and bears on all that follows */
} Loader;

/* load.c */
bool loader_fail(Loader *loader, Name name, const char *problem);

/* Whether an object in `namespace` is within reach of a name with this qualifier. */
bool loader_reaches(const Loader *loader, Name qualifier, const char *namespace);

/* What the name means at this point of the script, or NULL. */
CatalogTable *loader_find_table(const Loader *loader, AstObject object);
DdlStatement *loader_find_view(const Loader *loader, AstObject object);
CatalogType *loader_find_type(const Loader *loader, AstObject object);

/* It is added if it is new. */
LoadedDatabase *loader_database(Loader *loader, const char *name);

/* load_table.c */
void load_table(Loader *loader, DdlStatement *statement);
void load_alter(Loader *loader, DdlStatement *statement);
void load_attached_index(Loader *loader, const DdlStatement *statement);

/* False if no constraint has the name. */
bool change_constraint(Loader *loader, AstConstraints *constraints, const AstChange *change);

/* The statement that made the table's index or trigger of that name, or NULL. */
const DdlStatement *table_find_named(const Catalog *catalog, const CatalogTable *table,
                                     const char *name);

/* load_column.c */

/* The name of the collation that the rules ask for, given the one around them; or NULL. */
const char *resolve_collation(Arena *arena, AstTextRules rules, const char *outer);

/* What is fixed when a column is declared. Its type may still be altered. */
CatalogColumn column_declare(Loader *loader, const CatalogTable *table, AstColumn syntax);

/* For any change of a column but its redefinition. */
void column_change(AstColumn *column, const AstChange *change);

/* Once the script has ended: gives each column its Type, and its domain's rules to the table. */
void table_settle_columns(Loader *loader, CatalogTable *table);

/* load_type.c */
void load_type(Loader *loader, const DdlStatement *statement);
void load_alter_type(Loader *loader, const DdlStatement *statement);

/* The enum or domain that the column is of, or is an array of; or NULL. */
CatalogType *loader_type_of(const Loader *loader, const AstColumn *column);

/* The statement by which the type or one under it is not modelled, or NULL. */
const DdlStatement *type_unmodelled(const CatalogType *type);

/* load_drop.c */
void load_drop(Loader *loader, const DdlStatement *statement);

/* Takes it out of the catalog, with no regard for what depends on it. */
void forget_table(Loader *loader, const CatalogTable *table);
void forget_view(Loader *loader, DdlStatement *view);

/* The table's index or trigger of that name. False if it has none. */
bool forget_named(Loader *loader, CatalogTable *table, Name name);

/* load_unknown.c: to spoil something is to make it unmodelled, because of the statement `cause` */
void load_unknown(Loader *loader, DdlStatement *statement);
void spoil_all(Loader *loader, const DdlStatement *cause);

/* The views that read the relation, and the tables that refer to it. */
void spoil_dependents(Loader *loader, const char *relation, const DdlStatement *cause);

/* Whatever has the name in its definition. */
void spoil_users(Loader *loader, const char *name, const DdlStatement *cause);

/* The views whose `*` was spelt out before the relation got other columns. */
void spoil_stars(Loader *loader, const char *relation, const DdlStatement *cause);

/* The tables that have a unique index with no name of its own, which any name might mean. */
void spoil_unnamed_indexes(Loader *loader, const DdlStatement *cause);

bool view_reads(const Loader *loader, const DdlStatement *view, const char *relation);
