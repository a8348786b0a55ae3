/* A dbt project, by its manifest. Each model is a statement, and what it refers to is a table. */
#pragma once

#include "base/json.h"
#include "project/layout/project.h"

typedef struct {
    const char *call; /* as a unit test names it: ref('orders'), source('shop', 'orders') or this */
    const char *qualifier;
    const char *table;
    bool is_ephemeral;
    bool may_lack_columns; /* only a YAML file has told them */
} DbtInput;

typedef struct DbtModel {
    LIST(DbtInput) inputs;
    DbtInput output;
    const char *version; /* NULL if it has none */
    bool is_incremental;
    bool reads_itself; /* so it was compiled as an incremental run */
} DbtModel;

/* Appends the package of the project whose dbt_project.yml is at the path. */
bool dbt_read(const FileView *view, Project *project, const char *path, Packages *packages,
              Error *error);

/* Gives an obstacle to each model that lacks an input. `cause` is why no engine read the schema. */
bool dbt_check_inputs(Arena *arena, Package *package, const Error *cause, Error *error);

/* For this folder's files: dbt_manifest.c */

typedef struct {
    const char *folder;
    const json_t *manifest;
    const json_t *catalog; /* from `dbt docs generate`; may be NULL */
} DbtArtifacts;

/* Those in its target folder if they are up to date, and else those of a run in scratch space. */
bool dbt_get_artifacts(const FileView *view, Project *project, const char *path,
                       DbtArtifacts *artifacts, Error *error);

/* A model, a seed, a snapshot or a source; NULL if there is none. */
const json_t *dbt_node(const DbtArtifacts *artifacts, const char *id);

/* Whether it is a model in SQL, of the project itself. */
bool dbt_is_own_model(const DbtArtifacts *artifacts, const json_t *node);

/* dbt_schema.c */

DbtInput dbt_input(Arena *arena, const DbtArtifacts *artifacts, const char *id);

/* The model's compiled SQL, reading the tables of dbt_schema. */
const char *dbt_sql(Arena *arena, const DbtArtifacts *artifacts, const json_t *model);

/* A script for PostgreSQL that makes a table for every node whose columns can be known. */
const Source *dbt_schema(const FileView *view, const DbtArtifacts *artifacts);
