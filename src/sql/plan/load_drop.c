/* DROP, and what becomes of the dependents. */
#include "sql/plan/loader.h"
#include "sql/syntax/edit.h"

/* The catalog's own, which can be changed. */
static DdlStatement *in_script(const Loader *loader, const DdlStatement *statement) {
    DdlScript script = loader->catalog->script;
    return &script.items[statement - script.items];
}

void forget_table(Loader *loader, const CatalogTable *table) {
    if (!table)
        return;
    LIST_FOREACH (statement, table->statements)
        in_script(loader, *statement)->undone = true;
    LIST_REMOVE_IF(each, &loader->catalog->tables, *each == table);
}

void forget_view(Loader *loader, DdlStatement *view) {
    if (!view)
        return;
    view->undone = true;
    LIST_REMOVE_IF(each, &loader->catalog->views, *each == view);
}

bool forget_named(Loader *loader, CatalogTable *table, Name name) {
    const DdlStatement *statement = table_find_named(loader->catalog, table, name.text);
    if (!statement)
        return false;
    in_script(loader, statement)->undone = true;
    LIST_REMOVE_IF(each, &table->statements, *each == statement);
    LIST_REMOVE_IF(index, &table->constraints, index->span.start == statement->span.start);
    return true;
}

static void drop_view(Loader *loader, DdlStatement *view, const DdlStatement *drop);

static void drop_readers(Loader *loader, const char *relation, const DdlStatement *drop) {
    DdlStatement **reader = NULL;
    while (drop->cascades && dialect_has(loader->catalog->dialect, DROP_TAKES_DEPENDENTS) &&
           (reader = LIST_FIND(view, loader->catalog->views, view_reads(loader, *view, relation))))
        drop_view(loader, *reader, drop);
}

static void drop_view(Loader *loader, DdlStatement *view, const DdlStatement *drop) {
    forget_view(loader, view);
    drop_readers(loader, view->name.text, drop);
}

static bool refers_to(const Loader *loader, const AstConstraint *key, const CatalogTable *table) {
    return key->kind == CONSTRAINT_FOREIGN_KEY &&
           loader_find_table(loader, (AstObject){key->parent_qualifier, key->parent}) == table;
}

/* So that a script of the remaining statements can leave it out. */
static void note_dropped(Loader *loader, const CatalogTable *table, const AstConstraint *key) {
    const DdlStatement **maker =
        LIST_FIND(each, table->statements, span_contains((*each)->span, key->span));
    if (maker && (*maker)->kind == DDL_ALTER && (*maker)->columns.count == 0 &&
        (*maker)->constraints.count == 1)
        in_script(loader, *maker)->undone = true;
    else
        LIST_PUSH(loader->arena, &loader->catalog->dropped_references, key->span);
}

static void drop_references(Loader *loader, const CatalogTable *table) {
    LIST_FOREACH (other, loader->catalog->tables) {
        LIST_FOREACH (key, (*other)->constraints)
            if (refers_to(loader, key, table))
                note_dropped(loader, *other, key);
        LIST_REMOVE_IF(key, &(*other)->constraints, refers_to(loader, key, table));
        LIST_REMOVE_IF(partition, &(*other)->partitions, partition->table == table);
    }
}

static void drop_table(Loader *loader, CatalogTable *table, const DdlStatement *drop) {
    /* It may have been renamed before, and then its dependents are still there. */
    if (table->unmodelled)
        spoil_dependents(loader, table->name, table->unmodelled);
    if (dialect_has(loader->catalog->dialect, DROP_TAKES_DEPENDENTS))
        drop_references(loader, table);
    forget_table(loader, table);
    LIST_FOREACH (partition, table->partitions)
        forget_table(loader, partition->table);
    /* A view that names it may as well mean a table of that name in another schema. */
    if (drop->cascades && catalog_find_table(loader->catalog, NULL, table->name))
        spoil_dependents(loader, table->name, drop);
    else
        drop_readers(loader, table->name, drop);
}

static void undo_named(Loader *loader, DdlKind kind, const char *name, const DdlStatement *drop) {
    LIST_FOREACH (earlier, loader->catalog->script)
        if (earlier < drop && earlier->kind == kind &&
            catalog_same_name(loader->catalog, earlier->name.text, name))
            earlier->undone = true;
}

/* A column that is still of the type goes with it, which leaves its table unmodelled. */
static void drop_type(Loader *loader, CatalogType *type, const DdlStatement *drop) {
    type->unmodelled = drop;
    in_script(loader, type->definition)->undone = true;
    undo_named(loader, DDL_ALTER_TYPE, type->definition->name.text, drop);
    LIST_REMOVE_IF(each, &loader->catalog->types, *each == type);
}

static void drop_namespace(Loader *loader, Name name, const DdlStatement *drop) {
    Catalog *catalog = loader->catalog;
    CatalogTable **table = NULL;
    DdlStatement **view = NULL;
    CatalogType **type = NULL;
    while ((table =
                LIST_FIND(each, catalog->tables, loader_reaches(loader, name, (*each)->qualifier))))
        drop_table(loader, *table, drop);
    while ((view = LIST_FIND(each, catalog->views,
                             loader_reaches(loader, name, (*each)->qualifier.text))))
        drop_view(loader, *view, drop);
    while ((type = LIST_FIND(each, catalog->types,
                             loader_reaches(loader, name, (*each)->definition->qualifier.text))))
        drop_type(loader, *type, drop);
    *loader_database(loader, name.text) = (LoadedDatabase){name.text};
    undo_named(loader, DDL_SUPPORT, name.text, drop);
}

/* An index or a trigger. */
static void drop_named(Loader *loader, AstObject object, const DdlStatement *drop) {
    CatalogTable *owner = drop->name.text
                              ? loader_find_table(loader, (AstObject){drop->qualifier, drop->name})
                              : NULL;
    LIST_FOREACH (table, loader->catalog->tables)
        if ((drop->name.text ? *table == owner
                             : loader_reaches(loader, object.qualifier, (*table)->qualifier)) &&
            forget_named(loader, *table, object.name))
            return;
    if (drop->kind == DDL_DROP_INDEX && owner)
        owner->unmodelled = drop;
    else if (drop->kind == DDL_DROP_INDEX)
        spoil_unnamed_indexes(loader, drop);
}

/* With CASCADE it takes along the columns, defaults and rules that use it. */
static void drop_support(Loader *loader, Name name, const DdlStatement *drop) {
    Catalog *catalog = loader->catalog;
    LIST_FOREACH (earlier, catalog->script) {
        if (earlier >= drop || earlier->kind < DDL_ROUTINE || earlier->kind > DDL_SUPPORT ||
            earlier->undone || !catalog_same_name(catalog, earlier->name.text, name.text))
            continue;
        earlier->undone = true;
        if (drop->cascades && earlier->kind == DDL_EXTENSION)
            spoil_all(loader, drop);
        else if (drop->cascades)
            spoil_users(loader, name.text, drop);
    }
}

static void drop_object(Loader *loader, AstObject object, const DdlStatement *drop) {
    bool is_relation = drop->kind == DDL_DROP_RELATION;
    CatalogTable *table = is_relation ? loader_find_table(loader, object) : NULL;
    DdlStatement *view = is_relation ? loader_find_view(loader, object) : NULL;
    CatalogType *type = drop->kind == DDL_DROP_TYPE ? loader_find_type(loader, object) : NULL;
    if (table)
        drop_table(loader, table, drop);
    else if (view)
        drop_view(loader, view, drop);
    else if (type)
        drop_type(loader, type, drop);
    if (drop->kind == DDL_DROP_TYPE || drop->kind == DDL_DROP_SUPPORT)
        drop_support(loader, object.name, drop);
    else if (drop->kind == DDL_DROP_INDEX || drop->kind == DDL_DROP_TRIGGER)
        drop_named(loader, object, drop);
    else if (drop->kind == DDL_DROP_NAMESPACE)
        drop_namespace(loader, object.name, drop);
}

void load_drop(Loader *loader, const DdlStatement *statement) {
    LIST_FOREACH (object, statement->others)
        drop_object(loader, *object, statement);
}
