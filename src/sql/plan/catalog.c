/* Looking things up in a catalog. */
#include "sql/plan/catalog.h"

#include "base/language.h"
#include "base/source.h"
#include "base/words.h"
#include "sql/syntax/parse.h"

enum { QUOTED_LENGTH = 40 };

bool catalog_same_name(const Catalog *catalog, const char *a, const char *b) {
    if (dialect_has(catalog->dialect, FOLDS_NAMES))
        return strcmp(a, b) == 0;
    return (a[0] | 0x20) == (b[0] | 0x20) && g_ascii_strcasecmp(a, b) == 0;
}

static bool is_default_namespace(const char *qualifier) {
    return !qualifier || keyword_in(qualifier, "public main");
}

bool catalog_same_namespace(const Catalog *catalog, const char *a, const char *b) {
    if (is_default_namespace(a) || is_default_namespace(b))
        return is_default_namespace(a) && is_default_namespace(b);
    return catalog_same_name(catalog, a, b);
}

const CatalogTable *catalog_find_table(const Catalog *catalog, const char *qualifier,
                                       const char *name) {
    const CatalogTable *elsewhere = NULL;
    for (int i = 0; !qualifier && i < catalog->path.count; i++) {
        CatalogTable **first = LIST_FIND(
            table, catalog->tables,
            catalog_same_name(catalog, (*table)->name, name) &&
                catalog_same_namespace(catalog, (*table)->qualifier, catalog->path.items[i]));
        if (first)
            return *first;
    }
    LIST_FOREACH (table, catalog->tables) {
        if (!catalog_same_name(catalog, (*table)->name, name))
            continue;
        if (catalog_same_namespace(catalog, (*table)->qualifier, qualifier))
            return *table;
        /* A dump may leave out the search path, or the name of its own database. */
        if (!elsewhere && (!qualifier || !(*table)->qualifier))
            elsewhere = *table;
    }
    const DdlStatement *view = elsewhere ? catalog_find_view(catalog, name) : NULL;
    return view && catalog_same_namespace(catalog, view->qualifier.text, qualifier) ? NULL
                                                                                    : elsewhere;
}

const DdlStatement *catalog_find_view(const Catalog *catalog, const char *name) {
    LIST_FOREACH (view, catalog->views)
        if (catalog_same_name(catalog, (*view)->name.text, name))
            return *view;
    return NULL;
}

static bool is_type_called(const CatalogType *type, const char *name) {
    return g_ascii_strcasecmp(type->definition->name.text, name) == 0;
}

bool catalog_has_type(const Catalog *catalog, const char *name) {
    return LIST_ANY(type, catalog->types, is_type_called(*type, name));
}

const CatalogType *catalog_find_type(const Catalog *catalog, const char *name) {
    CatalogType **found = LIST_FIND(type, catalog->types, is_type_called(*type, name));
    return found && !LIST_ANY(twin, catalog->types, twin != found && is_type_called(*twin, name))
               ? *found
               : NULL;
}

Type catalog_element_type(Arena *arena, const Catalog *catalog, const char *name) {
    const char *start = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    char *bare =
        g_strstrip(g_strdelimit(arena_strndup(arena, start, strcspn(start, "[")), "\"", ' '));
    const CatalogType *own = catalog_find_type(catalog, bare);
    if (!own || own->value.type.labels.count == 0)
        return type_of_column(catalog->dialect, own ? own->value.type.name : bare, -1, -1);
    Type type = type_plain(TYPE_TEXT);
    type.labels = own->value.type.labels;
    return type;
}

bool catalog_has_routine(const Catalog *catalog, const char *name) {
    return LIST_ANY(statement, catalog->script,
                    statement->kind == DDL_ROUTINE &&
                        catalog_same_name(catalog, statement->name.text, name));
}

static bool is_word_byte(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

bool catalog_mentions(const Catalog *catalog, Span text, const char *name) {
    const char *bytes = catalog->source->text;
    int length = (int)strlen(name);
    for (int at = text.start; at + length <= text.end; at++)
        if ((bytes[at] | 0x20) == (name[0] | 0x20) &&
            (at == text.start || !is_word_byte(bytes[at - 1])) &&
            !is_word_byte(bytes[at + length]) &&
            g_ascii_strncasecmp(bytes + at, name, (size_t)length) == 0)
            return true;
    return false;
}

const DdlStatement *catalog_find_maker(const Catalog *catalog, const char *name) {
    const DdlStatement **maker =
        LIST_FIND(each, catalog->unknown, catalog_mentions(catalog, (*each)->span, name))
            ?: LIST_FIND(each, catalog->unknown, (*each)->kind >= DDL_UNKNOWN_EARLIER);
    return maker ? *maker : NULL;
}

bool catalog_has_doubts(const Catalog *catalog) {
    return catalog->unknown.count > 0 || LIST_ANY(table, catalog->tables, (*table)->unmodelled) ||
           LIST_ANY(view, catalog->views, (*view)->spoiled_by) ||
           LIST_ANY(type, catalog->types, (*type)->unmodelled);
}

const char *catalog_describe_unmodelled(Arena *arena, const Catalog *catalog,
                                        const DdlStatement *statement) {
    const Source *source = catalog->source;
    const char *what =
        statement->unmodelled
            ?: arena_printf(arena, "`%s`",
                            source_quote(arena, source, statement->span, QUOTED_LENGTH));
    return arena_printf(arena, _("%s at %s"), what,
                        source_place(arena, source, statement->span.start));
}

int catalog_find_column(const Catalog *catalog, const CatalogTable *table, const char *name) {
    for (int i = 0; i < table->columns.count; i++)
        if (catalog_same_name(catalog, table->columns.items[i].name, name))
            return i;
    return -1;
}

bool table_has_trigger(const CatalogTable *table) {
    return LIST_ANY(statement, table->statements, (*statement)->kind == DDL_TRIGGER);
}

const AstPartitioning *table_partitioning(const CatalogTable *table) {
    const AstPartitioning *own =
        table->statements.count > 0 ? &table->statements.items[0]->partitioning : NULL;
    return own && !span_is_empty(own->span) ? own : NULL;
}

bool table_awaits_partitions(const CatalogTable *table) {
    return table_partitioning(table) && table->partitions.count == 0 && !table->unmodelled;
}
