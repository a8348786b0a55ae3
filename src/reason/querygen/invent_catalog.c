/* An inventor over the tables of a schema that it did not invent. */
#include "reason/querygen/inventor.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

/* As many as an invented schema has, so that a query meets a table twice as often. */
enum { MOST_TABLES = 4 };

typedef LIST(const CatalogTable *) CatalogTables;

/* SORT_COUNT if no form has a hole for it. */
static Sort sort_of(const Inventor *inventor, const CatalogColumn *column) {
    const Type *type = &column->type;
    if (column->unmodelled || type->labels.count > 0)
        return SORT_COUNT;
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return SORT_TRUTH;
    case TYPE_INTEGER:
    case TYPE_NUMBER:
    case TYPE_ANY:
        return SORT_INTEGER;
    case TYPE_DECIMAL:
    case TYPE_REAL:
        return SORT_FRACTION;
    case TYPE_TEXT:
        return SORT_TEXT;
    case TYPE_DATE:
        return SORT_DATE;
    case TYPE_DATETIME:
        return SORT_MOMENT;
    default:
        break;
    }
    if (!inventor->options.wide)
        return SORT_COUNT;
    if (type->structure == STRUCTURE_ARRAY)
        return type->element->kind == TYPE_INTEGER ? SORT_ARRAY : SORT_COUNT;
    return type->structure == STRUCTURE_UUID    ? SORT_UUID
           : type->structure >= STRUCTURE_JSONB ? SORT_DOCUMENT
                                                : SORT_COUNT;
}

static const char *written_name(const Inventor *inventor, const char *qualifier, const char *name) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (qualifier) {
        print_name(out, qualifier, inventor->options.dialect);
        g_string_append_c(out, '.');
    }
    print_name(out, name, inventor->options.dialect);
    return arena_strdup(inventor->arena, out->str);
}

/* Its primary key, or else its first unique one; none if that is not just some of the fields. */
static InventedColumns key_of(const Inventor *inventor, const CatalogTable *table,
                              InventedColumns fields) {
    const AstConstraint *constraint =
        LIST_FIND(each, table->constraints, each->kind == CONSTRAINT_PRIMARY_KEY)
            ?: LIST_FIND(each, table->constraints, each->kind == CONSTRAINT_UNIQUE);
    InventedColumns key = {0};
    for (int i = 0; constraint && i < constraint->parts.count; i++) {
        const char *column = constraint->parts.items[i].column.text;
        const char *name = column ? written_name(inventor, NULL, column) : "";
        const InventedColumn *field = LIST_FIND(each, fields, strcmp(each->sql, name) == 0);
        if (!field)
            return (InventedColumns){0};
        LIST_PUSH(inventor->arena, &key, *field);
    }
    return key;
}

static void add_table(Inventor *inventor, const CatalogTable *table) {
    InventedTable relation = {written_name(inventor, table->qualifier, table->name)};
    LIST_FOREACH (column, table->columns) {
        InventedColumn field = {written_name(inventor, NULL, column->name),
                                sort_of(inventor, column),
                                .is_computed = !span_is_empty(column->syntax.generated),
                                .is_needed = column->not_null && !column->syntax.has_default};
        if (field.sort != SORT_COUNT)
            LIST_PUSH(inventor->arena, &relation.fields, field);
    }
    relation.key = key_of(inventor, table, relation.fields);
    LIST_PUSH(inventor->arena, &inventor->relations, relation);
    inventor->table_count++;
}

static bool refers_to(const Catalog *catalog, const CatalogTable *child,
                      const CatalogTable *parent) {
    return LIST_ANY(key, child->constraints,
                    key->kind == CONSTRAINT_FOREIGN_KEY &&
                        catalog_same_name(catalog, key->parent.text, parent->name));
}

/* Takes one out of the list: a parent or a child of `last`, if it has one there. */
static const CatalogTable *take_table(Inventor *inventor, const Catalog *catalog,
                                      CatalogTables *tables, const CatalogTable *last) {
    int index = random_below(&inventor->random, tables->count), related = 0;
    for (int i = 0; last && i < tables->count; i++)
        if ((refers_to(catalog, tables->items[i], last) ||
             refers_to(catalog, last, tables->items[i])) &&
            random_below(&inventor->random, ++related) == 0)
            index = i;
    const CatalogTable *table = tables->items[index];
    tables->items[index] = tables->items[--tables->count];
    return table;
}

Inventor *inventor_over(Arena *arena, InventOptions options, uint64_t seed,
                        const Catalog *catalog) {
    Inventor *inventor = inventor_start(arena, options, seed);
    inventor->schema = catalog->source->text;
    CatalogTables tables = {0};
    LIST_FOREACH (table, catalog->tables)
        if (!(*table)->unmodelled && LIST_ANY(column, (*table)->columns,
                                              sort_of(inventor, column) <= SORT_TRUTH &&
                                                  span_is_empty(column->syntax.generated)))
            LIST_PUSH(arena, &tables, *table);
    const CatalogTable *last = NULL;
    for (int left = random_between(&inventor->random, 1, MOST_TABLES); left > 0 && tables.count > 0;
         left--) {
        last = take_table(inventor, catalog, &tables, last);
        add_table(inventor, last);
    }
    return last ? inventor : NULL;
}
