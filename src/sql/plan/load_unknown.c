/* What a statement that is not understood may have touched. In doubt, it has. */
#include "sql/plan/loader.h"
#include "sql/syntax/parse.h"

/* NULL if the parser cannot read it. */
static const AstStatement *parse_view(Arena *arena, const Catalog *catalog,
                                      const DdlStatement *view) {
    return parse_statement(arena, catalog->dialect, catalog->source, view->body, &(Error){0});
}

bool view_reads(const Loader *loader, const DdlStatement *view, const char *relation) {
    const Catalog *catalog = loader->catalog;
    if (!catalog_mentions(catalog, view->body, relation))
        return false;
    g_autoptr(Arena) arena = arena_new();
    const AstStatement *query = parse_view(arena, catalog, view);
    return !query || LIST_ANY(from, query->froms,
                              (*from)->table.text &&
                                  catalog_same_name(catalog, (*from)->table.text, relation));
}

static bool has_star(const Catalog *catalog, const DdlStatement *view) {
    g_autoptr(Arena) arena = arena_new();
    const AstStatement *query = parse_view(arena, catalog, view);
    return query && (LIST_ANY(expr, query->exprs, (*expr)->kind == AST_STAR) ||
                     LIST_ANY(from, query->froms, (*from)->natural));
}

void spoil_stars(Loader *loader, const char *relation, const DdlStatement *cause) {
    if (!dialect_has(loader->catalog->dialect, VIEWS_FIX_THEIR_COLUMNS))
        return;
    LIST_FOREACH (view, loader->catalog->views)
        if (view_reads(loader, *view, relation) && has_star(loader->catalog, *view))
            (*view)->spoiled_by = cause;
}

void spoil_dependents(Loader *loader, const char *relation, const DdlStatement *cause) {
    Catalog *catalog = loader->catalog;
    LIST_FOREACH (view, catalog->views)
        if (view_reads(loader, *view, relation))
            (*view)->spoiled_by = cause;
    LIST_FOREACH (table, catalog->tables)
        if (LIST_ANY(key, (*table)->constraints,
                     key->parent.text && catalog_same_name(catalog, key->parent.text, relation)))
            (*table)->unmodelled = cause;
}

void spoil_users(Loader *loader, const char *name, const DdlStatement *cause) {
    Catalog *catalog = loader->catalog;
    LIST_FOREACH (table, catalog->tables)
        if (LIST_ANY(statement, (*table)->statements,
                     catalog_mentions(catalog, (*statement)->span, name)))
            (*table)->unmodelled = cause;
    LIST_FOREACH (view, catalog->views)
        if (catalog_mentions(catalog, (*view)->body, name))
            (*view)->spoiled_by = cause;
    LIST_FOREACH (type, catalog->types)
        if (catalog_mentions(catalog, (*type)->definition->span, name))
            (*type)->unmodelled = cause;
}

static bool is_unnamed_key(const DdlStatement *statement) {
    return statement->kind == DDL_ALTER && !statement->own_name.text &&
           LIST_ANY(key, statement->constraints,
                    key->kind == CONSTRAINT_UNIQUE && key->span.start == statement->span.start);
}

void spoil_unnamed_indexes(Loader *loader, const DdlStatement *cause) {
    LIST_FOREACH (table, loader->catalog->tables)
        if (LIST_ANY(statement, (*table)->statements, is_unnamed_key(*statement)))
            (*table)->unmodelled = cause;
}

void spoil_all(Loader *loader, const DdlStatement *cause) {
    LIST_FOREACH (table, loader->catalog->tables)
        (*table)->unmodelled = cause;
    LIST_FOREACH (view, loader->catalog->views)
        (*view)->spoiled_by = cause;
    LIST_FOREACH (type, loader->catalog->types)
        (*type)->unmodelled = cause;
}

static bool names_table(const Catalog *catalog, Span text, const CatalogTable *table) {
    return catalog_mentions(catalog, text, table->name) ||
           LIST_ANY(index, table->constraints,
                    index->kind <= CONSTRAINT_UNIQUE && index->name.text &&
                        catalog_mentions(catalog, text, index->name.text));
}

static void spoil_named(Loader *loader, const DdlStatement *cause) {
    Catalog *catalog = loader->catalog;
    LIST_FOREACH (table, catalog->tables)
        if (names_table(catalog, cause->span, *table))
            (*table)->unmodelled = cause;
    LIST_FOREACH (view, catalog->views)
        if (catalog_mentions(catalog, cause->span, (*view)->name.text))
            (*view)->spoiled_by = cause;
    LIST_FOREACH (type, catalog->types)
        if (catalog_mentions(catalog, cause->span, (*type)->definition->name.text))
            (*type)->unmodelled = cause;
    if (catalog_mentions(catalog, cause->span, "index"))
        spoil_unnamed_indexes(loader, cause);
}

static bool calls_routine(const Catalog *catalog, const DdlStatement *statement) {
    return LIST_ANY(routine, catalog->script,
                    routine < statement && routine->kind == DDL_ROUTINE && !routine->undone &&
                        catalog_mentions(catalog, statement->span, routine->name.text));
}

void load_unknown(Loader *loader, DdlStatement *statement) {
    if (statement->kind == DDL_UNKNOWN_NAMED && calls_routine(loader->catalog, statement))
        statement->kind = DDL_UNKNOWN_EARLIER;
    if (statement->kind == DDL_UNKNOWN_NAMED)
        spoil_named(loader, statement);
    else if (statement->kind == DDL_UNKNOWN_EARLIER)
        spoil_all(loader, statement);
    else
        loader->lasting = statement;
    LIST_PUSH(loader->arena, &loader->catalog->unknown, statement);
}
