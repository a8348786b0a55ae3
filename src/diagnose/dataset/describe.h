/* A data set as people want to see it: tables, types, keys, row counts and a few rows. */
#pragma once

#include "diagnose/dataset/data.h"

typedef struct {
    const char *name;
    const char *type; /* as declared; may be empty */
    bool not_null;
    bool primary_key; /* it is the key, or a part of it */
    bool unique;      /* by itself */
} DataColumn;

typedef struct {
    TextList columns;
    const char *parent;
    TextList parent_columns;
} DataReference;

typedef struct {
    const char *name;
    bool is_view;
    LIST(DataColumn) columns;
    LIST(DataReference) references;
    int64_t rows;  /* -1 for a view, or if time ran out */
    Result sample; /* the first rows of a table */
} DataTable;

typedef struct {
    const DataSet *data;
    LIST(DataTable) tables;
} DataDescription;

/* With `sample_rows` 0, no table's value is in it, though data_notes may quote some. */
DataDescription data_describe(DataSet *data, Arena *arena, int sample_rows, Deadline deadline);

/*
 * {"dialect", "ddl", "notes": [text], "tables": [{"name", "view": bool, "rows": count or null,
 *  "columns": [{"name", "type", "not_null", "primary_key", "unique"}],
 *  "foreign_keys": [{"columns", "table", "references"}], "sample": {"columns", "rows"}}]}
 */
json_t *data_description_to_json(const DataDescription *description);
