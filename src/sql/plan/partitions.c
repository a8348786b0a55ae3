/* A partitioned table takes only the rows that one of its partitions does, which is a CHECK. */
#include "base/language.h"
#include "base/source.h"
#include "sql/plan/constraints.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

/* The CHECK is written as SQL, so that its values are read as the dialect reads them. */
typedef struct {
    Arena *arena;
    const Catalog *catalog;
    AstKeyParts key;
} BoundWriter;

static const char *text_of(const BoundWriter *writer, Span span) {
    return print_span(writer->arena, writer->catalog->source, span);
}

static const char *compare_part(const BoundWriter *writer, int part, const char *op,
                                const char *value) {
    return arena_printf(writer->arena, "(%s) %s %s",
                        text_of(writer, writer->key.items[part].expression), op, value);
}

/* From the part `first` on: whether the key comes before the tuple, in the order of a dictionary.
 */
static const char *key_below(const BoundWriter *writer, SpanList tuple, int first) {
    if (first == MIN(tuple.count, writer->key.count))
        return "FALSE";
    const char *value = text_of(writer, tuple.items[first]);
    if (g_ascii_strcasecmp(value, "MAXVALUE") == 0)
        return "TRUE";
    if (g_ascii_strcasecmp(value, "MINVALUE") == 0)
        return "FALSE";
    if (first + 1 == tuple.count)
        return compare_part(writer, first, "<", value);
    return arena_printf(writer->arena, "(%s OR %s AND %s)", compare_part(writer, first, "<", value),
                        compare_part(writer, first, "=", value),
                        key_below(writer, tuple, first + 1));
}

/* A range with no lower end is MySQL's, which takes NULL too. So does a CHECK. */
static const char *in_range(const BoundWriter *writer, SpanList from, SpanList to) {
    TextList terms = {0};
    for (int i = 0; from.count > 0 && i < writer->key.count; i++)
        LIST_PUSH(writer->arena, &terms, compare_part(writer, i, "IS NOT", "NULL"));
    if (from.count > 0)
        LIST_PUSH(writer->arena, &terms,
                  arena_printf(writer->arena, "NOT (%s)", key_below(writer, from, 0)));
    LIST_PUSH(writer->arena, &terms, key_below(writer, to, 0));
    return text_list_join(writer->arena, terms, " AND ");
}

static const char *is_tuple(const BoundWriter *writer, SpanList tuple) {
    TextList terms = {0};
    for (int i = 0; i < MIN(tuple.count, writer->key.count); i++)
        LIST_PUSH(writer->arena, &terms,
                  compare_part(writer, i, "IS NOT DISTINCT FROM", text_of(writer, tuple.items[i])));
    return text_list_join(writer->arena, terms, " AND ");
}

static bool same_text(const Catalog *catalog, Span a, Span b) {
    const char *text = catalog->source->text;
    return a.end - a.start == b.end - b.start &&
           memcmp(text + a.start, text + b.start, (size_t)(a.end - a.start)) == 0;
}

/* Ranges that follow each other are written as one: there may be one for each day. */
static bool continues(const Catalog *catalog, const AstBound *earlier, const AstBound *later) {
    return later->kind == BOUND_RANGE &&
           (later->from.count == 0 ||
            (later->from.count == 1 && earlier->to.count == 1 &&
             same_text(catalog, earlier->to.items[0], later->from.items[0])));
}

/* NULL if the partitions take every row. Empty if it is not known which they take. */
static const char *write_check(const BoundWriter *writer, const CatalogTable *table) {
    TextList terms = {0};
    double hashed = 0;
    const CatalogPartition *partitions = table->partitions.items;
    for (int i = 0; i < table->partitions.count; i++) {
        const AstBound *bound = &partitions[i].bound;
        if (bound->kind == BOUND_DEFAULT)
            return NULL;
        hashed += bound->modulus > 0 ? 1.0 / bound->modulus : 0;
        LIST_FOREACH (tuple, bound->values)
            LIST_PUSH(writer->arena, &terms, is_tuple(writer, *tuple));
        if (bound->kind != BOUND_RANGE)
            continue;
        while (i + 1 < table->partitions.count &&
               continues(writer->catalog, &partitions[i].bound, &partitions[i + 1].bound))
            i++;
        LIST_PUSH(writer->arena, &terms, in_range(writer, bound->from, partitions[i].bound.to));
    }
    /* Remainders cannot overlap, so they cover all if their shares add up to one. */
    return hashed > 1 - 1e-9 ? NULL : text_list_join(writer->arena, terms, " OR ");
}

static bool is_copy(const Catalog *catalog, const AstConstraint *own, const AstConstraint *other) {
    bool same = own->kind == other->kind && own->kind != CONSTRAINT_UNKNOWN &&
                own->parts.count == other->parts.count &&
                same_text(catalog, own->condition, other->condition) &&
                same_text(catalog, own->parent.span, other->parent.span);
    for (int i = 0; same && i < own->parts.count; i++)
        same = same_text(catalog, own->parts.items[i].expression, other->parts.items[i].expression);
    return same;
}

static bool restricts(const DdlStatement *statement) {
    return statement->kind == DDL_TRIGGER || !span_is_empty(statement->partitioning.span) ||
           LIST_ANY(change, statement->changes, change->kind == CHANGE_SET_NOT_NULL);
}

static bool is_required_by_parent(const Binder *binder, const Table *parent, const char *name) {
    int index = table_find_column(binder->schema, parent, name);
    return index >= 0 && parent->columns.items[index].not_null;
}

/* A dump repeats the parent's constraints in each partition. */
static bool has_own_rules(const Binder *binder, const Table *parent,
                          const CatalogPartition *partition) {
    const CatalogTable *table = partition->table;
    return table &&
           (table->unmodelled != partition->statement ||
            LIST_ANY(statement, table->statements, restricts(*statement)) ||
            LIST_ANY(column, table->columns,
                     column->not_null && !is_required_by_parent(binder, parent, column->name)) ||
            LIST_ANY(own, table->constraints,
                     own->kind != CONSTRAINT_INDEX &&
                         !LIST_ANY(other, parent->definition->constraints,
                                   is_copy(binder->schema->catalog, own, other))));
}

static void bind_bounds(Binder *binder, Table *table, const AstPartitioning *partitioning) {
    BoundWriter writer = {binder->arena, binder->schema->catalog, partitioning->key};
    const char *sql = write_check(&writer, table->definition);
    if (!sql)
        return;
    Binder inner = *binder;
    inner.source = source_from_text(binder->arena, _("partition bounds"), sql);
    if (!*sql || LIST_ANY(part, partitioning->key, part->collation.text))
        binder_fail(binder, ERROR_UNMODELLED, partitioning->span,
                    _("no row is sure to have a partition"));
    Expr *check = convert_to_condition(&inner, bind_span(&inner, source_span(inner.source)));
    if (binder_failed(binder))
        add_stand_in(binder, table, NULL, partitioning->span, binder->error->message);
    else
        add_rule(binder->schema, table,
                 (RowRule){RULE_TRUSTED, partitioning->span, .check = constrain(check)});
    binder_forgive(binder);
}

void bind_partitions(Binder *binder, Table *table) {
    const CatalogTable *definition = table->definition;
    if (!table_partitioning(definition) || table_awaits_partitions(definition))
        return;
    bind_bounds(binder, table, table_partitioning(definition));
    const CatalogPartition *strict =
        LIST_FIND(partition, definition->partitions, has_own_rules(binder, table, partition));
    if (strict)
        add_stand_in(binder, table, NULL, strict->statement->span,
                     _("the partition has rules of its own"));
}
