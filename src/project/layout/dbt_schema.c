/*
 * The tables that models read. A seed's columns come from its file, a source's from dbt's catalog
 * or its YAML, and a model's from the server, which makes an empty table of its SQL. The tests of
 * dbt that fail a build become constraints.
 */
#include "base/files.h"
#include "base/regex.h"
#include "base/words.h"
#include "diagnose/dataset/sheet.h"
#include "project/layout/dbt.h"
#include "project/layout/yaml.h"
#include "sql/value/value.h"

static const char *quoted(Arena *arena, const char *name) {
    return arena_printf(arena, "\"%s\"", regex_replace_all(arena, name, "\"", "\"\""));
}

static const char *literal(Arena *arena, const char *text) {
    GString *out = g_string_new(NULL);
    value_write_literal(out, value_text(text), dialect_get(POSTGRES));
    return arena_take(arena, g_string_free(out, false));
}

static const char *config_text(const json_t *node, const char *key) {
    return member_text_or_empty(json_object_get(node, "config"), key);
}

static const json_t *catalog_columns(const DbtArtifacts *artifacts, const char *id) {
    return json_object_get(
        json_object_get(json_object_get(artifacts->catalog, "nodes"), id)
            ?: json_object_get(json_object_get(artifacts->catalog, "sources"), id),
        "columns");
}

/* A table keeps its name, which may qualify its columns. Its schema makes that unique. */
DbtInput dbt_input(Arena *arena, const DbtArtifacts *artifacts, const char *id) {
    const json_t *node = dbt_node(artifacts, id);
    const char *name = member_text_or_empty(node, "name"),
               *source = member_text(node, "source_name");
    if (source)
        return (DbtInput){arena_printf(arena, "source('%s', '%s')", source, name), source,
                          member_text(node, "identifier") ?: name,
                          .may_lack_columns = !catalog_columns(artifacts, id)};
    const char *table = member_text(node, "alias") ?: name,
               *version = regex_find(arena, id, "^\\w+\\.\\w+\\.\\w+\\.v(.+)");
    return (DbtInput){version ? arena_printf(arena, "ref('%s', v='%s')", name, version)
                              : arena_printf(arena, "ref('%s')", name),
                      strcmp(table, name) == 0 ? "public" : name, table,
                      strcmp(config_text(node, "materialized"), "ephemeral") == 0};
}

static const char *table_of(Arena *arena, const DbtArtifacts *artifacts, const char *id) {
    DbtInput input = dbt_input(arena, artifacts, id);
    return arena_printf(arena, "%s.%s", quoted(arena, input.qualifier), quoted(arena, input.table));
}

const char *dbt_sql(Arena *arena, const DbtArtifacts *artifacts, const json_t *model) {
    g_autoptr(GString) sql = g_string_new(member_text_or_empty(model, "compiled_code"));
    const json_t *ctes = json_object_get(model, "extra_ctes");
    for (size_t i = 0; i < json_array_size(ctes); i++) {
        const char *pasted = member_text_or_empty(json_array_get(ctes, i), "sql");
        const char *head = regex_find(arena, pasted, "\\A\\s*\\S+ as \\(");
        const char *table =
            table_of(arena, artifacts, member_text_or_empty(json_array_get(ctes, i), "id"));
        if (head)
            g_string_replace(sql, pasted, arena_printf(arena, "%sselect * from %s)", head, table),
                             1);
    }
    TextList ids = member_texts(arena, json_object_get(model, "depends_on"), "nodes");
    LIST_PUSH(arena, &ids, member_text_or_empty(model, "unique_id"));
    LIST_FOREACH (id, ids) {
        const char *relation = member_text(dbt_node(artifacts, *id), "relation_name");
        if (relation)
            g_string_replace(sql, relation, table_of(arena, artifacts, *id), 0);
    }
    return arena_strdup(arena, sql->str);
}

/* The script */

typedef struct {
    const FileView *view;
    Arena *arena;
    const DbtArtifacts *artifacts;
    GHashTable *made;
    TextList statements;
} Script;

/* What fails only leaves a table out, and the models that read it are then not checked. */
static void try(Script *script, const char *sql) {
    LIST_PUSH(
        script->arena, &script->statements,
        arena_printf(script->arena, "DO %s;\n",
                     literal(script->arena,
                             arena_printf(script->arena,
                                          "BEGIN EXECUTE %s; EXCEPTION WHEN OTHERS THEN NULL; END",
                                          literal(script->arena, sql)))));
}

static void add_column(Arena *arena, TextList *columns, const char *name, const char *type) {
    LIST_PUSH(arena, columns, arena_printf(arena, "%s %s", quoted(arena, name), type));
}

/* As dbt guesses it. */
static const char *type_of_cells(const Sheet *sheet, int column) {
    static const char *const TYPES[][2] = {
        {"integer", "\\A-?\\d*\\z"},
        {"float8", "\\A-?[\\d.]*(?:[eE][-+]?\\d+)?\\z"},
        {"date", "\\A\\d{4}-\\d\\d-\\d\\d\\z"},
        {"timestamp", "\\A\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d"},
        {"boolean", "(?i)\\A(?:true|false)\\z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++) {
        g_autoptr(GRegex) form = g_regex_new(TYPES[i][1], G_REGEX_RAW, 0, NULL);
        if (!ARRAY_ANY(row, sheet->rows.items + 1, sheet->rows.count - 1,
                       !word_in(sheet_cell(row, column) ?: "null", "null") &&
                           !g_regex_match(form, sheet_cell(row, column), 0, NULL)))
            return TYPES[i][0];
    }
    return "text";
}

static TextList columns_of_seed(const Script *script, const json_t *node) {
    Arena *arena = script->arena;
    const Source *file = view_read(script->view,
                                   path_join(arena, script->artifacts->folder,
                                             member_text_or_empty(node, "original_file_path")),
                                   &(Error){0});
    TextList columns = {0};
    Sheet sheet = {0};
    if (!file || !sheet_split(arena, file, (TextList){0}, &sheet, &(Error){0}))
        return columns;
    const json_t *declared = json_object_get(json_object_get(node, "config"), "column_types");
    for (int i = 0; i < sheet.rows.items[0].used; i++) {
        const char *name = sheet_cell(sheet.rows.items, i) ?: "";
        add_column(arena, &columns, name, member_text(declared, name) ?: type_of_cells(&sheet, i));
    }
    return columns;
}

/* None unless each has a type. */
static TextList columns_listed(Arena *arena, const json_t *listed, const char *type_key) {
    TextList columns = {0};
    const char *name;
    json_t *column;
    json_object_foreach((json_t *)listed, name, column) {
        if (!member_text(column, type_key))
            return (TextList){0};
        add_column(arena, &columns, name, member_text(column, type_key));
    }
    return columns;
}

static void add_declared(Script *script, const char *table, TextList columns) {
    if (columns.count > 0)
        try(script, arena_printf(script->arena, "CREATE TABLE IF NOT EXISTS %s (%s)", table,
                                 text_list_join(script->arena, columns, ", ")));
}

/* Each way counts only if those before it have failed. */
static void add_table(Script *script, const char *id) {
    Arena *arena = script->arena;
    const json_t *node = dbt_node(script->artifacts, id);
    const char *kind = member_text_or_empty(node, "resource_type");
    if (!word_in(kind, "model seed source snapshot") || !g_hash_table_add(script->made, (char *)id))
        return;
    TextList parents = member_texts(arena, json_object_get(node, "depends_on"), "nodes");
    LIST_FOREACH (parent, parents)
        add_table(script, *parent);
    const char *table = table_of(arena, script->artifacts, id);
    try(script, arena_printf(arena, "CREATE SCHEMA IF NOT EXISTS %s",
                             quoted(arena, dbt_input(arena, script->artifacts, id).qualifier)));
    if (strcmp(kind, "model") == 0)
        try(script, arena_printf(arena, "CREATE TABLE %s AS (%s\n) WITH NO DATA", table,
                                 dbt_sql(arena, script->artifacts, node)));
    if (strcmp(kind, "seed") == 0)
        add_declared(script, table, columns_of_seed(script, node));
    add_declared(script, table,
                 columns_listed(arena, catalog_columns(script->artifacts, id), "type"));
    if (strcmp(kind, "source") == 0)
        add_declared(script, table,
                     columns_listed(arena, json_object_get(node, "columns"), "data_type"));
}

static const char *accepted_values(Arena *arena, const json_t *values) {
    TextList literals = {0};
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        LIST_PUSH(arena, &literals,
                  literal(arena, json_string_value(value)
                                     ?: arena_take(arena, json_dumps(value, JSON_ENCODE_ANY))));
    }
    return text_list_join(arena, literals, ", ");
}

/* A test's nodes are what it refers to, and then its own. */
static void add_constraint(Script *script, const json_t *test, bool takes_references) {
    Arena *arena = script->arena;
    const json_t *metadata = json_object_get(test, "test_metadata"),
                 *arguments = json_object_get(metadata, "kwargs");
    const char *name = member_text_or_empty(metadata, "name"),
               *column = member_text(arguments, "column_name");
    TextList nodes = member_texts(arena, json_object_get(test, "depends_on"), "nodes");
    if (!column || nodes.count == 0 || member_text(metadata, "namespace") ||
        *config_text(test, "where") || !keyword_in(config_text(test, "severity"), "error") ||
        strcmp(config_text(test, "error_if"), "!= 0") != 0 ||
        takes_references != (strcmp(name, "relationships") == 0))
        return;
    const char *action =
        takes_references ? arena_printf(arena, "ADD FOREIGN KEY (%s) REFERENCES %s (%s)", column,
                                        table_of(arena, script->artifacts, nodes.items[0]),
                                        member_text_or_empty(arguments, "field"))
        : strcmp(name, "unique") == 0   ? arena_printf(arena, "ADD UNIQUE (%s)", column)
        : strcmp(name, "not_null") == 0 ? arena_printf(arena, "ALTER %s SET NOT NULL", column)
        : strcmp(name, "accepted_values") == 0
            ? arena_printf(arena, "ADD CHECK (%s IN (%s))", column,
                           accepted_values(arena, json_object_get(arguments, "values")))
            : NULL;
    if (action)
        try(script, arena_printf(arena, "ALTER TABLE %s %s",
                                 table_of(arena, script->artifacts,
                                          member_text(test, "attached_node")
                                              ?: nodes.items[nodes.count - 1]),
                                 action));
}

const Source *dbt_schema(const FileView *view, const DbtArtifacts *artifacts) {
    Arena *arena = view->arena;
    Script script = {view, arena, artifacts, arena_new_table(arena, g_str_hash, g_str_equal)};
    TextList ids = {0};
    const char *key;
    json_t *node;
    json_object_foreach(json_object_get(artifacts->manifest, "nodes"), key, node)
        LIST_PUSH(arena, &ids, key);
    text_list_sort(ids);
    LIST_FOREACH (id, ids)
        add_table(&script, *id);
    /* A foreign key needs its parent's key first. */
    for (int pass = 0; pass < 2; pass++)
        LIST_FOREACH (id, ids)
            add_constraint(&script, dbt_node(artifacts, *id), pass == 1);
    return source_from_text(arena, artifacts->folder, text_list_join(arena, script.statements, ""));
}
