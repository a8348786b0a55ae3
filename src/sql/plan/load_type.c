/* Enums and domains. Columns point at theirs, so what alters one holds for them too. */
#include "base/language.h"
#include "sql/plan/loader.h"

CatalogType *loader_type_of(const Loader *loader, const AstColumn *column) {
    g_autofree char *name = g_strndup(column->type.name, strcspn(column->type.name, "["));
    return loader_find_type(loader, (AstObject){column->type_qualifier, {name}});
}

const DdlStatement *type_unmodelled(const CatalogType *type) {
    while (type && !type->unmodelled)
        type = type->base;
    return type ? type->unmodelled : NULL;
}

/* PostgreSQL calls a domain's checks price_check, price_check1 and so on. */
static void add_checks(Loader *loader, CatalogType *type, const DdlStatement *statement) {
    LIST_FOREACH (written, statement->constraints) {
        AstConstraint check = *written;
        for (int n = 0; !check.name.text; n++) {
            const char *name =
                arena_printf(loader->arena, "%s_check%.0d", type->definition->name.text, n);
            if (!LIST_ANY(other, type->checks, strcmp(other->name.text, name) == 0))
                check.name.text = name;
        }
        LIST_PUSH(loader->arena, &type->checks, check);
    }
}

void load_type(Loader *loader, const DdlStatement *statement) {
    const AstColumn *value = &statement->columns.items[0];
    CatalogType *type = ARENA_MAKE(loader->arena, CatalogType, statement, *value,
                                   .base = loader_type_of(loader, value));
    LIST_KEEP(loader->arena, &type->value.type.labels);
    add_checks(loader, type, statement);
    LIST_PUSH(loader->arena, &loader->catalog->types, type);
}

/* -1, with an error, if there is none. */
static int find_label(Loader *loader, TextList labels, Name label) {
    const char **found = LIST_FIND(each, labels, strcmp(*each, label.text) == 0);
    if (!found)
        loader_fail(loader, label, _("is not a label of this type"));
    return found ? (int)(found - labels.items) : -1;
}

static void add_label(Loader *loader, TextList *labels, const AstChange *change) {
    int place = labels->count;
    if (change->other.text)
        place = find_label(loader, *labels, change->other) + (change->kind == CHANGE_ADD_AFTER);
    if (loader->error->kind != ERROR_NONE)
        return;
    LIST_PUSH(loader->arena, labels, NULL);
    for (int i = labels->count - 1; i > place; i--)
        labels->items[i] = labels->items[i - 1];
    labels->items[place] = change->name.text;
}

static bool has_label_in_rule(const Loader *loader, const CatalogTable *table, const char *label) {
    const Catalog *catalog = loader->catalog;
    return LIST_ANY(rule, table->constraints, catalog_mentions(catalog, rule->span, label)) ||
           LIST_ANY(column, table->columns,
                    catalog_mentions(catalog, column->syntax.generated, label)) ||
           LIST_ANY(partition, table->partitions,
                    catalog_mentions(catalog, partition->statement->span, label));
}

/* The engine keeps a label in a rule or a view by its number, so their text is now out of date. */
static void spoil_old_label(Loader *loader, const char *label, const DdlStatement *cause) {
    Catalog *catalog = loader->catalog;
    const char *literal = arena_printf(loader->arena, "'%s'", label);
    LIST_FOREACH (table, catalog->tables)
        if (has_label_in_rule(loader, *table, literal))
            (*table)->unmodelled = cause;
    LIST_FOREACH (view, catalog->views)
        if (catalog_mentions(catalog, (*view)->body, literal))
            (*view)->spoiled_by = cause;
    LIST_FOREACH (type, catalog->types)
        if (LIST_ANY(check, (*type)->checks, catalog_mentions(catalog, check->span, literal)))
            (*type)->unmodelled = cause;
}

static void change_labels(Loader *loader, TextList *labels, const DdlStatement *statement,
                          const AstChange *change) {
    bool renames = change->kind == CHANGE_RENAME_TO;
    Name new_label = renames ? change->other : change->name;
    if (text_list_has(*labels, new_label.text)) {
        if (!statement->if_needed)
            loader_fail(loader, new_label, _("is a label of this type already"));
    } else if (!renames) {
        add_label(loader, labels, change);
    } else if (find_label(loader, *labels, change->name) >= 0) {
        labels->items[find_label(loader, *labels, change->name)] = new_label.text;
        spoil_old_label(loader, change->name.text, statement);
    }
}

void load_alter_type(Loader *loader, const DdlStatement *statement) {
    CatalogType *type =
        loader_find_type(loader, (AstObject){statement->qualifier, statement->name});
    if (!type || type->unmodelled)
        return;
    add_checks(loader, type, statement);
    LIST_FOREACH (change, statement->changes) {
        if (change->kind >= CHANGE_ADD_BEFORE)
            change_labels(loader, &type->value.type.labels, statement, change);
        else if (change->kind < CHANGE_VALIDATE)
            column_change(&type->value, change);
        else if (!change_constraint(loader, &type->checks, change))
            type->unmodelled = statement;
    }
}
