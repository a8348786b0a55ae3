/* Tables and views from the statements of a schema. */
#include "plan/schema.h"

#include "base/spelling.h"
#include "plan/binder.h"
#include "sql/parse.h"

#include <string.h>

typedef struct {
    Schema *schema;
    Error *error;
} Loader;

bool schema_same_name(const Schema *schema, const char *a, const char *b) {
    if (schema->dialect->folds_names)
        return strcmp(a, b) == 0;
    return (a[0] | 0x20) == (b[0] | 0x20) && g_ascii_strcasecmp(a, b) == 0;
}

static const char *unless_default(const char *qualifier) {
    bool is_default = !qualifier || g_ascii_strcasecmp(qualifier, "public") == 0 ||
                      g_ascii_strcasecmp(qualifier, "main") == 0;
    return is_default ? NULL : qualifier;
}

static bool in_namespace(const Schema *schema, const Table *table, const char *qualifier) {
    qualifier = unless_default(qualifier);
    if (!qualifier || !table->qualifier)
        return qualifier == table->qualifier;
    return schema_same_name(schema, qualifier, table->qualifier);
}

Table *schema_find_table(const Schema *schema, const char *qualifier, const char *name) {
    Table *elsewhere = NULL;
    LIST_FOREACH (table, schema->tables) {
        if (!schema_same_name(schema, (*table)->name, name))
            continue;
        if (in_namespace(schema, *table, qualifier))
            return *table;
        /* A dump may leave out the search path, or the name of its own database. */
        if (!elsewhere && (!qualifier || !(*table)->qualifier))
            elsewhere = *table;
    }
    return elsewhere;
}

View *schema_find_view(const Schema *schema, const char *name) {
    LIST_FOREACH (view, schema->views)
        if (schema_same_name(schema, view->syntax->name.text, name))
            return view;
    return NULL;
}

bool schema_has_type(const Schema *schema, const char *name) {
    LIST_FOREACH (type, schema->types)
        if (g_ascii_strcasecmp((*type)->name.text, name) == 0)
            return true;
    return false;
}

int table_find_column(const Schema *schema, const Table *table, const char *name) {
    for (int i = 0; i < table->columns.count; i++)
        if (schema_same_name(schema, table->columns.items[i].name, name))
            return i;
    return -1;
}

bool schema_find_collation(const Schema *schema, const char *name, Collation *collation) {
    static const struct {
        unsigned dialects;
        const char *pattern;
        Collation collation;
    } KNOWN[] = {
        {SQLITE | MYSQL, "binary", COLLATION_BINARY},
        {SQLITE, "nocase", COLLATION_NOCASE},
        {SQLITE, "rtrim", COLLATION_RTRIM},
        {POSTGRES, "c", COLLATION_BINARY},
        {POSTGRES, "posix", COLLATION_BINARY},
        {POSTGRES, "default", COLLATION_BINARY},
        {POSTGRES, "ucs_basic", COLLATION_BINARY},
        {MYSQL, "*_0900_bin", COLLATION_BINARY},
        {MYSQL, "*_nopad_bin", COLLATION_BINARY},
        {MYSQL, "*_bin", COLLATION_RTRIM},
        {MYSQL, "*_ci", COLLATION_LOOSE},
    };
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++) {
        if ((KNOWN[i].dialects & schema->dialect->id) &&
            g_pattern_match_simple(KNOWN[i].pattern, lower)) {
            *collation = KNOWN[i].collation;
            return true;
        }
    }
    return false;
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
        rel_add_column(schema, scan,
                       &(Expr){.type = column->type.kind,
                               .affinity = column->type.affinity,
                               .collation = column->collation,
                               .claim = CLAIM_COLUMN,
                               .precision = precision_of_type(&column->type),
                               .declared = &column->type});
    return scan;
}

static Table *table_new(Schema *schema, const char *name) {
    Table *table = ARENA_NEW(schema->arena, Table);
    table->name = name;
    table->slot = -1;
    return table;
}

int schema_parameter(Schema *schema, const char *name, Type type) {
    if (!schema->parameters) {
        schema->parameters = table_new(schema, "parameters");
        schema_use(schema, schema->parameters);
    }
    Table *table = schema->parameters;
    for (int i = 0; i < table->columns.count; i++)
        if (strcmp(table->columns.items[i].name, name) == 0)
            return i;
    type.affinity = AFFINITY_NONE;
    LIST_PUSH(schema->arena, &table->columns,
              (Column){name, type, schema->dialect->collation, .queried = true});
    return table->columns.count - 1;
}

static bool fail(Loader *loader, Name name, const char *problem) {
    return error_at(loader->error, ERROR_INPUT, loader->schema->source, name.span, "`%s` %s",
                    name.text, problem);
}

/* Enums and domains stand for their base type. A domain's CHECK joins the table's. */
static AstColumn expand_type(Loader *loader, Table *table, AstColumn syntax) {
    for (int i = loader->schema->types.count - 1; i >= 0; i--) {
        const DdlStatement *type = loader->schema->types.items[i];
        if (g_ascii_strcasecmp(type->name.text, syntax.type.name) != 0)
            continue;
        syntax.type = type->columns.items[0].type;
        if (!syntax.collation.text)
            syntax.collation = type->columns.items[0].collation;
        syntax.has_default = syntax.has_default || type->columns.items[0].has_default;
        syntax.not_null = syntax.not_null || type->columns.items[0].not_null;
        LIST_FOREACH (rule, type->constraints) {
            AstConstraint check = *rule;
            LIST_PUSH(loader->schema->arena, &check.parts, (AstKeyPart){syntax.name});
            LIST_PUSH(loader->schema->arena, &table->constraints, check);
        }
    }
    return syntax;
}

static Column define_column(Loader *loader, Table *table, AstColumn written) {
    Schema *schema = loader->schema;
    AstColumn syntax = expand_type(loader, table, written);
    const AstType *type = &syntax.type;
    Column column = {.name = syntax.name.text,
                     .type = type_of_column(schema->dialect, type->name, type->size, type->scale),
                     .collation = schema->dialect->collation,
                     .not_null = syntax.not_null || g_str_has_suffix(type->name, "serial"),
                     .syntax = syntax};
    if (strcmp(type->name, "enum") == 0 && type->labels.count > 0) {
        column.type = type_plain(TYPE_TEXT);
        column.type.labels = type->labels;
    } else if (strcmp(type->name, "set") == 0 || column.type.caseless) {
        column.unmodelled = arena_printf(schema->arena, "the type %s", type->name);
        column.type.labels = type->labels;
    }
    if (column.type.padded && schema->dialect->id == POSTGRES)
        column.collation = COLLATION_RTRIM;
    Name collation =
        syntax.collation.text ? syntax.collation : table->statements.items[0]->collation;
    bool may_be_text = column.type.kind == TYPE_TEXT || column.type.kind == TYPE_ANY;
    if (collation.text && may_be_text &&
        !schema_find_collation(schema, collation.text, &column.collation))
        column.unmodelled = arena_printf(schema->arena, "the collation %s", collation.text);
    return column;
}

static bool change_column(Loader *loader, Table *table, const AstColumnChange *change) {
    int index = table_find_column(loader->schema, table, change->column.name.text);
    if (index < 0)
        return fail(loader, change->column.name, "is not a column of this table");
    Column *column = &table->columns.items[index];
    if (change->kind == CHANGE_REDEFINE)
        *column = define_column(loader, table, change->column);
    else if (change->kind != CHANGE_OPTIONS)
        column->not_null = change->kind == CHANGE_SET_NOT_NULL;
    column->syntax.has_default |= change->column.has_default;
    column->syntax.identity_always |= change->column.identity_always;
    return true;
}

static bool shape_table(Loader *loader, Table *table, const DdlStatement *statement) {
    Arena *arena = loader->schema->arena;
    LIST_PUSH(arena, &table->statements, statement);
    if (statement->unmodelled)
        table->unmodelled = statement;
    Table *relative = statement->relative.text
                          ? schema_find_table(loader->schema, NULL, statement->relative.text)
                          : NULL;
    if (relative) {
        DdlStatement *tie = arena_copy(arena, statement, sizeof *statement);
        tie->unmodelled = statement->unmodelled ? statement->unmodelled : "ATTACH PARTITION";
        relative->unmodelled = tie;
    }
    LIST_FOREACH (column, statement->columns) {
        if (table_find_column(loader->schema, table, column->name.text) >= 0)
            return fail(loader, column->name, "is a column of this table already");
        if (table->columns.count == LIMIT_COLUMNS)
            return limit_refuse(loader->error, loader->schema->source, column->name.span,
                                LIMIT_COLUMNS, "columns");
        LIST_PUSH(arena, &table->columns, define_column(loader, table, *column));
    }
    LIST_FOREACH (constraint, statement->constraints)
        LIST_PUSH(arena, &table->constraints, *constraint);
    LIST_FOREACH (change, statement->changes)
        if (!table->unmodelled && !change_column(loader, table, change))
            return false;
    return true;
}

static void drop(Schema *schema, const Table *table, const View *view) {
    if (view)
        schema->views.items[view - schema->views.items] =
            schema->views.items[--schema->views.count];
    int kept = 0;
    LIST_FOREACH (other, schema->tables)
        if (*other != table)
            schema->tables.items[kept++] = *other;
    schema->tables.count = kept;
}

static bool fail_no_table(Loader *loader, Name name) {
    Spelling spelling = {.written = name.text};
    LIST_FOREACH (table, loader->schema->tables)
        spelling_offer(&spelling, (*table)->name);
    fail(loader, name, "is not a table so far");
    return spelling.best && error_hint(loader->error, "did you mean `%s`?", spelling.best);
}

static bool load_statement(Loader *loader, const DdlStatement *statement) {
    Schema *schema = loader->schema;
    Table *table = schema_find_table(schema, statement->qualifier.text, statement->name.text);
    View *view = schema_find_view(schema, statement->name.text);
    bool is_same_table = table && in_namespace(schema, table, statement->qualifier.text);
    switch (statement->kind) {
    case DDL_TABLE:
        if (is_same_table)
            return statement->if_needed || fail(loader, statement->name, "is a table already");
        table = table_new(schema, statement->name.text);
        table->qualifier = unless_default(statement->qualifier.text);
        LIST_PUSH(schema->arena, &schema->tables, table);
        return shape_table(loader, table, statement);
    case DDL_ALTER:
    case DDL_TRIGGER:
        if (table)
            return shape_table(loader, table, statement);
        return view || statement->if_needed || fail_no_table(loader, statement->name);
    case DDL_VIEW:
        /* Dumps define a stand-in first, a view or a table, and the real view later. */
        if (!statement->if_needed || !view) {
            drop(schema, is_same_table ? table : NULL, view);
            LIST_PUSH(schema->arena, &schema->views, (View){statement});
        }
        return true;
    case DDL_TYPE:
        LIST_PUSH(schema->arena, &schema->types, statement);
        return true;
    case DDL_DROP:
        drop(schema, is_same_table ? table : NULL, view);
        return true;
    }
    g_assert_not_reached();
}

static bool check_size(const Loader *loader, const DdlStatement *last) {
    const Schema *schema = loader->schema;
    return schema->tables.count + schema->views.count + schema->types.count <= LIMIT_TABLES ||
           limit_refuse(loader->error, schema->source, last->name.span, LIMIT_TABLES,
                        "tables, views and types");
}

Schema *schema_load(Arena *arena, const Dialect *dialect, const Source *source, Error *error) {
    DdlScript script = {0};
    if (!parse_ddl(arena, dialect, source, &script, error))
        return NULL;
    Loader loader = {ARENA_NEW(arena, Schema), error};
    *loader.schema = (Schema){.arena = arena, .dialect = dialect, .source = source};
    LIST_FOREACH (statement, script)
        if (!load_statement(&loader, statement) || !check_size(&loader, statement))
            return NULL;
    return loader.schema;
}
