/* Where a project keeps its schemas and statements, by its tools' files or by its own. */
#pragma once

#include "engine/throwaway/throwaway.h"
#include "project/statements/statement.h"
#include "sql/plan/catalog.h"

#define PROJECT_CONFIG "sqlattest.ini"

typedef enum { LAYOUT_GIVEN, LAYOUT_SQLC, LAYOUT_DBT, LAYOUT_SQLDELIGHT } LayoutKind;

/* A tool's file or folder. */
typedef struct {
    LayoutKind kind;
    const char *path;
} Layout;

/* The caller may fill the first group. What it leaves empty comes from the config file. */
typedef struct {
    const Dialect *dialect;
    TextList schema; /* paths, or the address of a database */
    TextList queries;
    const char *fail_on;
    Throwaways *throwaways; /* NULL forbids servers */
    const atomic_bool *cancelled;

    const char *root;
    const char *focus; /* the file, FILE:NAME or folder to which the job is confined; or NULL */
    LIST(Layout) layouts;
    TextList excluded; /* paths */
    TextList ignored;  /* rules */
    Replacements replacements;
    bool compiles_dbt; /* even where its manifest is up to date */
} Project;

/* `path` is a project's folder, one of its config files, or a part of it. */
bool project_find(Arena *arena, const char *path, Project *project, Error *error);

/* A file of SQL anywhere in the project that creates the function; or NULL. */
const char *project_find_function(Arena *arena, const Project *project, const char *name);

/* Statements that share a schema. */
typedef struct {
    const Dialect *dialect;
    const Source *script; /* that makes the schema */
    SourceList steps;     /* the files of its migrations, in their order */
    bool needs_engine;    /* to be read */
    const Source *schema; /* NULL until package_read_schema, as is the next */
    const Catalog *catalog;
    NamedStatements statements;
} Package;

typedef LIST(Package *) Packages;

/*
 * The packages as the view has them. In a commit, a path that is missing is empty. Having to run
 * dbt sets `compiles_dbt`, so that two versions are compiled alike.
 */
bool project_read(const FileView *view, Project *project, Packages *packages, Error *error);

/* Fills `schema`, and the obstacles of statements whose inputs it lacks. It may start a server. */
bool package_read_schema(Arena *arena, const Project *project, Package *package, Error *error);

/* The steps that only the newer has, as a script. NULL unless it has some, and all the older's. */
const Source *package_migration(Arena *arena, const Package *old, const Package *new);
