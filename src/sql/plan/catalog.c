/* Tables and views from the statements of a catalog. */
#include "sql/plan/catalog.h"

#include "base/spelling.h"
#include "sql/syntax/limit.h"
#include "sql/syntax/parse.h"

typedef struct {
    Arena *arena;
    Catalog *catalog;
    Error *error;
} Loader;

bool catalog_same_name(const Catalog *catalog, const char *a, const char *b) {
    if (dialect_has(catalog->dialect, FOLDS_NAMES))
        return strcmp(a, b) == 0;
    return (a[0] | 0x20) == (b[0] | 0x20) && g_ascii_strcasecmp(a, b) == 0;
}

static const char *unless_default(const char *qualifier) {
    bool is_default = !qualifier || g_ascii_strcasecmp(qualifier, "public") == 0 ||
                      g_ascii_strcasecmp(qualifier, "main") == 0;
    return is_default ? NULL : qualifier;
}

static bool in_namespace(const Catalog *catalog, const CatalogTable *table, const char *qualifier) {
    qualifier = unless_default(qualifier);
    if (!qualifier || !table->qualifier)
        return qualifier == table->qualifier;
    return catalog_same_name(catalog, qualifier, table->qualifier);
}

static CatalogTable *find_table(const Catalog *catalog, const char *qualifier, const char *name) {
    CatalogTable *elsewhere = NULL;
    LIST_FOREACH (table, catalog->tables) {
        if (!catalog_same_name(catalog, (*table)->name, name))
            continue;
        if (in_namespace(catalog, *table, qualifier))
            return *table;
        /* A dump may leave out the search path, or the name of its own database. */
        if (!elsewhere && (!qualifier || !(*table)->qualifier))
            elsewhere = *table;
    }
    return elsewhere;
}

const CatalogTable *catalog_find_table(const Catalog *catalog, const char *qualifier,
                                       const char *name) {
    return find_table(catalog, qualifier, name);
}

const DdlStatement *catalog_find_view(const Catalog *catalog, const char *name) {
    LIST_FOREACH (view, catalog->views)
        if (catalog_same_name(catalog, (*view)->name.text, name))
            return *view;
    return NULL;
}

bool catalog_has_type(const Catalog *catalog, const char *name) {
    return LIST_ANY(type, catalog->types, g_ascii_strcasecmp((*type)->name.text, name) == 0);
}

int catalog_find_column(const Catalog *catalog, const CatalogTable *table, const char *name) {
    for (int i = 0; i < table->columns.count; i++)
        if (catalog_same_name(catalog, table->columns.items[i].name, name))
            return i;
    return -1;
}

static bool fail(Loader *loader, Name name, const char *problem) {
    return error_at(loader->error, ERROR_INPUT, loader->catalog->source, name.span, "`%s` %s",
                    name.text, problem);
}

/* Enums and domains stand for their base type. A domain's CHECK joins the table's. */
static AstColumn expand_type(Loader *loader, CatalogTable *table, AstColumn syntax) {
    for (int i = loader->catalog->types.count - 1; i >= 0; i--) {
        const DdlStatement *type = loader->catalog->types.items[i];
        if (g_ascii_strcasecmp(type->name.text, syntax.type.name) != 0)
            continue;
        syntax.type = type->columns.items[0].type;
        if (!syntax.collation.text)
            syntax.collation = type->columns.items[0].collation;
        if (span_is_empty(syntax.default_value))
            syntax.default_value = type->columns.items[0].default_value;
        syntax.has_default = syntax.has_default || type->columns.items[0].has_default;
        syntax.not_null = syntax.not_null || type->columns.items[0].not_null;
        LIST_FOREACH (rule, type->constraints) {
            AstConstraint check = *rule;
            LIST_PUSH(loader->arena, &check.parts, (AstKeyPart){syntax.name});
            LIST_PUSH(loader->arena, &table->constraints, check);
        }
    }
    return syntax;
}

static CatalogColumn define_column(Loader *loader, CatalogTable *table, AstColumn written) {
    Catalog *catalog = loader->catalog;
    AstColumn syntax = expand_type(loader, table, written);
    const AstType *type = &syntax.type;
    CatalogColumn column = {
        .name = syntax.name.text,
        .type = type_of_column(catalog->dialect, type->name, type->size, type->scale),
        .not_null = syntax.not_null || g_str_has_suffix(type->name, "serial"),
        .syntax = syntax};
    if (strcmp(type->name, "enum") == 0 && type->labels.count > 0) {
        column.type = type_plain(TYPE_TEXT);
        column.type.labels = type->labels;
    } else if (strcmp(type->name, "set") == 0 || column.type.caseless) {
        column.unmodelled = arena_printf(loader->arena, "the type %s", type->name);
        column.type.labels = type->labels;
    }
    column.type.collation =
collation_default(catalog->dialect);
    if (g_str_has_suffix(type->name, "[]")) {
        const char *name = arena_strndup(loader->arena, type->name, strcspn(type->name, "["));
        Type element = type_of_column(catalog->dialect, name, type->size, type->scale);
        column.type.element = arena_copy(loader->arena, &element, sizeof element);
    }
    Name collation =
        syntax.collation.text ? syntax.collation : table->statements.items[0]->collation;
    bool may_be_text = column.type.kind == TYPE_TEXT || column.type.kind == TYPE_ANY;
    if (collation.text && may_be_text &&
        !collation_find(catalog->dialect, collation.text, &column.type.collation))
        column.unmodelled = arena_printf(loader->arena, "the collation %s", collation.text);
    return column;
}

static bool change_column(Loader *loader, CatalogTable *table, const AstColumnChange *change) {
    int index = catalog_find_column(loader->catalog, table, change->column.name.text);
    if (index < 0)
        return fail(loader, change->column.name, "is not a column of this table");
    CatalogColumn *column = &table->columns.items[index];
    if (change->kind == CHANGE_REDEFINE)
        *column = define_column(loader, table, change->column);
    else if (change->kind != CHANGE_OPTIONS && change->kind != CHANGE_DROP_DEFAULT)
        column->not_null = change->kind == CHANGE_SET_NOT_NULL;
    if (change->kind == CHANGE_DROP_DEFAULT) {
        column->syntax.has_default = false;
        column->syntax.default_value = (Span){0};
    }
    if (!span_is_empty(change->column.default_value))
        column->syntax.default_value = change->column.default_value;
    column->syntax.has_default |= change->column.has_default;
    column->syntax.identity_always |= change->column.identity_always;
    return true;
}

static bool shape_table(Loader *loader, CatalogTable *table, const DdlStatement *statement) {
    Arena *arena = loader->arena;
    LIST_PUSH(arena, &table->statements, statement);
    if (statement->unmodelled)
        table->unmodelled = statement;
    CatalogTable *relative = statement->relative.text
                                 ? find_table(loader->catalog, NULL, statement->relative.text)
                                 : NULL;
    if (relative) {
        DdlStatement *tie = arena_copy(arena, statement, sizeof *statement);
        tie->unmodelled = statement->unmodelled ? statement->unmodelled : "ATTACH PARTITION";
        relative->unmodelled = tie;
    }
    LIST_FOREACH (column, statement->columns) {
        if (catalog_find_column(loader->catalog, table, column->name.text) >= 0)
            return fail(loader, column->name, "is a column of this table already");
        if (table->columns.count == LIMIT_COLUMNS)
            return limit_refuse(loader->error, loader->catalog->source, column->name.span,
                                LIMIT_COLUMNS, "columns");
        LIST_PUSH(arena, &table->columns, define_column(loader, table, *column));
    }
    LIST_APPEND(arena, &table->constraints, statement->constraints);
    return LIST_ALL(change, statement->changes,
                    table->unmodelled || change_column(loader, table, change));
}

static void drop(Catalog *catalog, const CatalogTable *table, const DdlStatement *view) {
    for (int i = 0; i < catalog->views.count; i++)
        if (catalog->views.items[i] == view)
            catalog->views.items[i] = catalog->views.items[--catalog->views.count];
    int kept = 0;
    LIST_FOREACH (other, catalog->tables)
        if (*other != table)
            catalog->tables.items[kept++] = *other;
    catalog->tables.count = kept;
}

static bool fail_no_table(Loader *loader, Name name) {
    Spelling spelling = {.written = name.text};
    LIST_FOREACH (table, loader->catalog->tables)
        spelling_offer(&spelling, (*table)->name);
    fail(loader, name, "is not a table so far");
    return spelling.best && error_hint(loader->error, "did you mean `%s`?", spelling.best);
}

static bool load_statement(Loader *loader, const DdlStatement *statement) {
    Catalog *catalog = loader->catalog;
    CatalogTable *table = find_table(catalog, statement->qualifier.text, statement->name.text);
    const DdlStatement *view = catalog_find_view(catalog, statement->name.text);
    bool is_same_table = table && in_namespace(catalog, table, statement->qualifier.text);
    switch (statement->kind) {
    case DDL_TABLE:
        if (is_same_table)
            return statement->if_needed || fail(loader, statement->name, "is a table already");
        table = ARENA_MAKE(loader->arena, CatalogTable, statement->name.text,
                           .qualifier = unless_default(statement->qualifier.text));
        LIST_PUSH(loader->arena, &catalog->tables, table);
        return shape_table(loader, table, statement);
    case DDL_ALTER:
    case DDL_TRIGGER:
        if (table)
            return shape_table(loader, table, statement);
        return view || statement->if_needed || fail_no_table(loader, statement->name);
    case DDL_VIEW:
        /* Dumps define a stand-in first, a view or a table, and the real view later. */
        if (!statement->if_needed || !view) {
            drop(catalog, is_same_table ? table : NULL, view);
            LIST_PUSH(loader->arena, &catalog->views, statement);
        }
        return true;
    case DDL_TYPE:
        LIST_PUSH(loader->arena, &catalog->types, statement);
        return true;
    case DDL_DROP:
        drop(catalog, is_same_table ? table : NULL, view);
        return true;
    }
    g_assert_not_reached();
}

static bool check_size(const Loader *loader, const DdlStatement *last) {
    const Catalog *catalog = loader->catalog;
    return catalog->tables.count + catalog->views.count + catalog->types.count <= LIMIT_TABLES ||
           limit_refuse(loader->error, catalog->source, last->name.span, LIMIT_TABLES,
                        "tables, views and types");
}

const Catalog *catalog_load(Arena *arena, const Dialect *dialect, const Source *source,
                            Error *error) {
    DdlScript script = {0};
    if (!parse_ddl(arena, dialect, source, &script, error))
        return NULL;
    Loader loader = {arena, ARENA_MAKE(arena, Catalog, dialect, source), error};
    LIST_FOREACH (statement, script)
        if (!load_statement(&loader, statement) || !check_size(&loader, statement))
            return NULL;
    return loader.catalog;
}
