#include "sql/plan/schema.h"

static Table *table_new(Arena *arena, const CatalogTable *definition) {
    Table *table = ARENA_MAKE(arena, Table, definition->name, definition, .slot = -1);
    LIST_FOREACH (column, definition->columns)
        LIST_PUSH(arena, &table->columns,
                  (Column){column->name, column->type, column->not_null, column});
    return table;
}

Schema *schema_new(Arena *arena, const Catalog *catalog) {
    Schema *schema = ARENA_MAKE(arena, Schema, arena, catalog, catalog->dialect,
                                settings_unknown(catalog->dialect));
    LIST_FOREACH (table, catalog->tables)
        LIST_PUSH(arena, &schema->tables, table_new(arena, *table));
    LIST_FOREACH (view, catalog->views)
        LIST_PUSH(arena, &schema->views, (View){*view});
    return schema;
}

Schema *schema_load(Arena *arena, const Dialect *dialect, const Source *source, Error *error) {
    const Catalog *catalog = catalog_load(arena, dialect, source, error);
    return catalog ? schema_new(arena, catalog) : NULL;
}

Table *schema_find_table(const Schema *schema, const char *qualifier, const char *name) {
    const CatalogTable *definition = catalog_find_table(schema->catalog, qualifier, name);
    Table **found = LIST_FIND(table, schema->tables, (*table)->definition == definition);
    return found ? *found : NULL;
}

View *schema_find_view(const Schema *schema, const char *name) {
    const DdlStatement *syntax = catalog_find_view(schema->catalog, name);
    return LIST_FIND(view, schema->views, view->syntax == syntax);
}

int table_find_column(const Schema *schema, const Table *table, const char *name) {
    for (int i = 0; i < table->columns.count; i++)
        if (catalog_same_name(schema->catalog, table->columns.items[i].name, name))
            return i;
    return -1;
}

void schema_use(Schema *schema, Table *table) {
    if (table->slot >= 0)
        return;
    table->slot = schema->used.count;
    LIST_PUSH(schema->arena, &schema->used, table);
}

Rel *schema_scan(Schema *schema, Table *table) {
    Rel *scan = rel_attach(schema, rel_new(schema, REL_SCAN), NULL, NULL);
    scan->table = table;
    scan->alias = table->name;
    LIST_FOREACH (column, table->columns)
        rel_add_column(schema, scan, &(Expr){.type = column->type, .claim = CLAIM_COLUMN});
    return scan;
}

int schema_parameter(Schema *schema, const char *name, Type type) {
    static const CatalogTable PARAMETERS = {"parameters"};
    static const CatalogColumn UNDECLARED = {0};
    if (!schema->parameters) {
        schema->parameters = table_new(schema->arena, &PARAMETERS);
        schema_use(schema, schema->parameters);
    }
    Table *table = schema->parameters;
    for (int i = 0; i < table->columns.count; i++)
        if (strcmp(table->columns.items[i].name, name) == 0)
            return i;
    type.affinity = AFFINITY_NONE;
    type.collation = collation_default(schema->dialect);
    LIST_PUSH(schema->arena, &table->columns,
              (Column){name, type, .definition = &UNDECLARED, .queried = true});
    return table->columns.count - 1;
}

bool schema_has_loose_column(const Schema *schema) {
    return LIST_ANY(table, schema->used, LIST_ANY(column, (*table)->columns, column->is_loose));
}

bool schema_has_deferrable_rule(const Schema *schema) {
    return LIST_ANY(table, schema->used,
                    LIST_ANY(rule, (*table)->definition->constraints, rule->deferrable));
}
