/* A catalog from a script: its statements are applied in order, each by its kind. */
#include "base/language.h"
#include "sql/plan/loader.h"
#include "sql/syntax/limit.h"
#include "sql/syntax/parse.h"

/* A script that was written for a server may still say USE. */
enum { HAS_ONE_NAMESPACE = SQLITE };

bool loader_fail(Loader *loader, Name name, const char *problem) {
    return error_at(loader->error, ERROR_INPUT, loader->catalog->source, name.span, "`%s` %s",
                    name.text, problem);
}

/* The place of the namespace among those where the name is looked up; G_MAXINT if it has none. */
static int distance(const Loader *loader, Name qualifier, const char *namespace) {
    TextList path = qualifier.text ? (TextList){&qualifier.text, 1} : loader->path;
    const char **found =
        LIST_FIND(each, path, catalog_same_namespace(loader->catalog, *each, namespace));
    return found ? (int)(found - path.items) : G_MAXINT;
}

bool loader_reaches(const Loader *loader, Name qualifier, const char *namespace) {
    return distance(loader, qualifier, namespace) < G_MAXINT;
}

CatalogTable *loader_find_table(const Loader *loader, AstObject object) {
    CatalogTable *nearest = NULL;
    int least = G_MAXINT;
    LIST_FOREACH (table, loader->catalog->tables) {
        if (catalog_same_name(loader->catalog, (*table)->name, object.name.text) &&
            distance(loader, object.qualifier, (*table)->qualifier) < least) {
            nearest = *table;
            least = distance(loader, object.qualifier, nearest->qualifier);
        }
    }
    return nearest;
}

DdlStatement *loader_find_view(const Loader *loader, AstObject object) {
    DdlStatement **view =
        LIST_FIND(each, loader->catalog->views,
                  catalog_same_name(loader->catalog, (*each)->name.text, object.name.text) &&
                      loader_reaches(loader, object.qualifier, (*each)->qualifier.text));
    return view ? *view : NULL;
}

/* The parser puts the name of a column's type in lower case. */
CatalogType *loader_find_type(const Loader *loader, AstObject object) {
    CatalogType *nearest = NULL;
    int least = G_MAXINT;
    LIST_FOREACH (type, loader->catalog->types) {
        const DdlStatement *definition = (*type)->definition;
        if (g_ascii_strcasecmp(definition->name.text, object.name.text) == 0 &&
            distance(loader, object.qualifier, definition->qualifier.text) <= least) {
            nearest = *type;
            least = distance(loader, object.qualifier, definition->qualifier.text);
        }
    }
    return least < G_MAXINT || !object.qualifier.text ? nearest : NULL;
}

static void load_view(Loader *loader, DdlStatement *statement) {
    AstObject object = {statement->qualifier, statement->name};
    DdlStatement *old = loader_find_view(loader, object);
    if (old && statement->if_needed) {
        statement->undone = true;
        return;
    }
    /* Dumps define a stand-in first, a view or a table, and the real view later. */
    forget_table(loader, loader_find_table(loader, object));
    forget_view(loader, old);
    if (old)
        spoil_stars(loader, statement->name.text, statement);
    /* Queries find a view by its name alone, so two of one name could be mistaken. */
    LIST_FOREACH (twin, loader->catalog->views) {
        if (catalog_same_name(loader->catalog, (*twin)->name.text, statement->name.text)) {
            statement->unmodelled = _("views of one name in two schemas");
            (*twin)->spoiled_by = statement;
        }
    }
    if (statement->unmodelled)
        statement->spoiled_by = statement;
    else if (statement->if_needed)
        statement->spoiled_by = catalog_find_maker(loader->catalog, statement->name.text);
    LIST_PUSH(loader->arena, &loader->catalog->views, statement);
}

LoadedDatabase *loader_database(Loader *loader, const char *name) {
    LoadedDatabase *database = LIST_FIND(each, loader->databases,
                                         catalog_same_namespace(loader->catalog, each->name, name));
    if (database)
        return database;
    LIST_PUSH(loader->arena, &loader->databases, (LoadedDatabase){name});
    return &loader->databases.items[loader->databases.count - 1];
}

static void load_database(Loader *loader, const DdlStatement *statement) {
    const char *name = statement->name.text ?: loader->path.items[0];
    LoadedDatabase *database = loader_database(loader, name);
    if (database->is_defined && statement->if_needed)
        return;
    database->is_defined = true;
    database->collation = resolve_collation(loader->arena, statement->text, database->collation);
    /* A script with no USE is meant to run in the database that it speaks of. */
    if (!loader->path.items[0])
        loader_database(loader, NULL)->collation = loader_database(loader, name)->collation;
}

static void load_use(Loader *loader, const DdlStatement *statement) {
    if (dialect_has(loader->catalog->dialect, HAS_ONE_NAMESPACE))
        return;
    loader->path = (TextList){0};
    LIST_FOREACH (namespace, statement->others)
        LIST_PUSH(loader->arena, &loader->path, namespace->name.text);
    if (loader->path.count == 0)
        LIST_PUSH(loader->arena, &loader->path, NULL);
}

static void load_session_path(Loader *loader, const DdlStatement *statement) {
    loader->catalog->path = (TextList){0};
    LIST_FOREACH (namespace, statement->others)
        LIST_PUSH(loader->arena, &loader->catalog->path, namespace->name.text);
}

static bool ends_trigger(const Catalog *catalog, const DdlStatement *statement,
                         const DdlStatement *trigger) {
    bool is_on_table = !statement->name.text ||
                       catalog_same_name(catalog, statement->name.text, trigger->name.text);
    const char *dropped = statement->kind == DDL_DROP_RELATION ? trigger->name.text
                          : statement->kind == DDL_DROP_TRIGGER && is_on_table
                              ? trigger->own_name.text
                              : NULL;
    return dropped && LIST_ANY(object, statement->others,
                               catalog_same_name(catalog, object->name.text, dropped) &&
                                   (statement->kind == DDL_DROP_TRIGGER ||
                                    catalog_same_namespace(catalog, object->qualifier.text,
                                                           trigger->qualifier.text)));
}

/* These shape no table, so they are only statements of the script until they are dropped. */
static void drop_change_triggers(Catalog *catalog, const DdlStatement *drop) {
    for (DdlStatement *earlier = catalog->script.items; earlier < drop; earlier++)
        earlier->undone |=
            earlier->kind == DDL_CHANGE_TRIGGER && ends_trigger(catalog, drop, earlier);
}

static void load_statement(Loader *loader, DdlStatement *statement) {
    DdlKind kind = statement->kind;
    if (kind == DDL_DROP_RELATION || kind == DDL_DROP_TRIGGER)
        drop_change_triggers(loader->catalog, statement);
    bool creates = kind == DDL_TABLE || kind == DDL_VIEW || kind == DDL_TYPE;
    if (creates && !statement->qualifier.text)
        statement->qualifier.text = loader->path.items[0];
    if (kind == DDL_TABLE)
        load_table(loader, statement);
    else if (kind == DDL_ALTER || kind == DDL_TRIGGER)
        load_alter(loader, statement);
    else if (kind == DDL_VIEW)
        load_view(loader, statement);
    else if (kind == DDL_TYPE)
        load_type(loader, statement);
    else if (kind == DDL_ALTER_TYPE)
        load_alter_type(loader, statement);
    else if (kind == DDL_ATTACH_INDEX)
        load_attached_index(loader, statement);
    else if (kind == DDL_DATABASE)
        load_database(loader, statement);
    else if (kind == DDL_USE)
        load_use(loader, statement);
    else if (kind == DDL_SESSION_PATH)
        load_session_path(loader, statement);
    else if (kind >= DDL_UNKNOWN_NAMED)
        load_unknown(loader, statement);
    else if (kind >= DDL_DROP_RELATION)
        load_drop(loader, statement);
}

/* Queries run in the database that the script ends in, so its tables need no qualifier. */
static void settle_qualifier(const Loader *loader, CatalogTable *table) {
    const Catalog *catalog = loader->catalog;
    bool is_written = !span_is_empty(table->statements.items[0]->qualifier.span);
    bool is_default = catalog_same_namespace(catalog, table->qualifier, NULL);
    /* Its bare name may mean another table. */
    if (is_default && catalog->path.count > 0)
        table->qualifier = "public";
    else if (is_default ||
             (dialect_has(catalog->dialect, SCHEMAS_ARE_DATABASES) && !is_written &&
              catalog_same_namespace(catalog, table->qualifier, loader->path.items[0])))
        table->qualifier = NULL;
}

/* A view is bound without the search path that it was made under, which matters among namesakes. */
static void settle_view(const Loader *loader, DdlStatement *view) {
    const Catalog *catalog = loader->catalog;
    if ((!view->qualifier.text && catalog->path.count == 0) || !span_is_empty(view->qualifier.span))
        return;
    LIST_FOREACH (table, catalog->tables) {
        if ((*table)->qualifier &&
            catalog_same_namespace(catalog, (*table)->qualifier, view->qualifier.text) &&
            catalog_find_table(catalog, NULL, (*table)->name) != *table &&
            view_reads(loader, view, (*table)->name)) {
            view->unmodelled = _("a search path");
            view->spoiled_by = view;
        }
    }
}

const Catalog *catalog_load(Arena *arena, const Dialect *dialect, const Source *source,
                            Error *error) {
    Catalog *catalog = ARENA_MAKE(arena, Catalog, dialect, source);
    if (!parse_ddl(arena, dialect, source, &catalog->script, error))
        return NULL;
    Loader loader = {arena, catalog, error};
    LIST_PUSH(arena, &loader.path, NULL);
    LIST_FOREACH (statement, catalog->script) {
        load_statement(&loader, statement);
        if (catalog->tables.count + catalog->views.count + catalog->types.count > LIMIT_TABLES)
            limit_refuse(error, source, statement->name.span, LIMIT_TABLES,
                         N_("tables, views and types"));
        if (error->kind != ERROR_NONE)
            return NULL;
    }
    if (loader.lasting)
        spoil_all(&loader, loader.lasting);
    LIST_FOREACH (table, catalog->tables) {
        settle_qualifier(&loader, *table);
        table_settle_columns(&loader, *table);
    }
    LIST_FOREACH (view, catalog->views)
        settle_view(&loader, *view);
    return catalog;
}
