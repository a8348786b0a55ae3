#include "reason/normal/premises.h"

#include "base/language.h"
#include "sql/plan/catalog.h"
#include "sql/syntax/print.h"

bool premises_have(PremiseList list, Premise premise) {
    return LIST_ANY(each, list,
                    each->kind == premise.kind && each->table == premise.table &&
                        each->index == premise.index);
}

bool premises_allow(const Premises *premises, Premise premise) {
    return !premises->allowed || premises_have(*premises->allowed, premise);
}

bool premises_use(Premises *premises, Premise premise) {
    if (!premises_allow(premises, premise))
        return false;
    if (!premises_have(premises->used, premise))
        LIST_PUSH(premises->arena, &premises->used, premise);
    return true;
}

bool premises_use_not_null(Premises *premises, const Table *table, int column) {
    return table->columns.items[column].not_null &&
           premises_use(premises, (Premise){PREMISE_NOT_NULL, table, column});
}

Collation row_key_collation(const RowKey *key, int place) {
    return expr_collation(key->premise.table->row->columns.items[key->columns.items[place]]);
}

static void add_keys(Premises *premises, const Table *table) {
    for (int i = 0; i < table->keys.count; i++) {
        const Key *key = &table->keys.items[i];
        RowKey own = {{PREMISE_KEY, table, i}, key->columns};
        bool is_plain = key->columns.count > 0 && premises_allow(premises, own.premise);
        for (int place = 0; is_plain && place < key->columns.count; place++)
            is_plain = expr_collation(key->parts.items[place]) == row_key_collation(&own, place);
        if (is_plain)
            LIST_PUSH(premises->arena, &premises->tables[table->slot].keys, own);
    }
}

/* The child's columns in the order of the key's; fewer if it refers to other ones. */
static IntList columns_for(Arena *arena, const ForeignKey *reference, const RowKey *key) {
    IntList columns = {0};
    LIST_FOREACH (wanted, key->columns) {
        const int *found = LIST_FIND(column, reference->parent_columns, *column == *wanted);
        if (found)
            LIST_PUSH(arena, &columns,
                      reference->columns.items[found - reference->parent_columns.items]);
    }
    return columns;
}

static void add_references(Premises *premises, const Table *table) {
    for (int i = 0; i < table->foreign_keys.count; i++) {
        const ForeignKey *reference = &table->foreign_keys.items[i];
        Premise premise = {PREMISE_REFERENCE, table, i};
        if (!premises_allow(premises, premise) ||
            !LIST_ALL(value, reference->values, (*value)->kind == EXPR_COLUMN))
            continue;
        LIST_FOREACH (key, premises->tables[reference->parent->slot].keys) {
            IntList columns = columns_for(premises->arena, reference, key);
            if (columns.count == key->columns.count && columns.count == reference->columns.count)
                LIST_PUSH(premises->arena, &premises->tables[table->slot].references,
                          (RowReference){premise, columns, key});
        }
    }
}

Premises *premises_new(Arena *arena, const Schema *schema, const PremiseList *allowed) {
    Premises *premises = ARENA_MAKE(arena, Premises, arena,
                                    ARENA_ARRAY(arena, TablePremises, schema->used.count), allowed);
    LIST_FOREACH (table, schema->used)
        add_keys(premises, *table);
    LIST_FOREACH (table, schema->used)
        add_references(premises, *table);
    return premises;
}

static const char *describe_columns(Arena *arena, const Table *table, IntList columns) {
    TextList names = {0};
    LIST_FOREACH (column, columns)
        LIST_PUSH(arena, &names, table->columns.items[*column].name);
    return arena_printf(arena, "%s(%s)", table->name, text_list_join(arena, names, ", "));
}

static bool is_primary_key(Premise premise) {
    if (premise.kind != PREMISE_KEY)
        return false;
    IntList own = premise.table->keys.items[premise.index].columns,
            primary = premise.table->primary_key;
    return own.count == primary.count && LIST_ALL(column, own, LIST_HAS(primary, *column));
}

static const char *describe(Arena *arena, const Schema *schema, Premise premise) {
    const Table *table = premise.table;
    switch (premise.kind) {
    case PREMISE_KEY:
        return arena_printf(
            arena, is_primary_key(premise) ? _("the primary key %s") : _("the unique key %s"),
            describe_columns(arena, table, table->keys.items[premise.index].columns));
    case PREMISE_REFERENCE:
        return arena_printf(
            arena, _("the foreign key %s"),
            describe_columns(arena, table, table->foreign_keys.items[premise.index].columns));
    case PREMISE_CHECK: {
        const Expr *check = table->checks.items[premise.index];
        const char *text = check->source == schema->catalog->source
                               ? print_span(arena, check->source, check->span)
                               : "";
        bool is_enclosed = *text == '(' && g_str_has_suffix(text, ")");
        return *text && !strchr(text, '\n')
                   ? arena_printf(arena, is_enclosed ? _("CHECK %s of %s") : _("CHECK (%s) of %s"),
                                  text, table->name)
                   : arena_printf(arena, _("a CHECK of %s"), table->name);
    }
    case PREMISE_NOT_NULL:
        return arena_printf(arena, "%s.%s NOT NULL", table->name,
                            table->columns.items[premise.index].name);
    }
    g_assert_not_reached();
}

static int compare_premises(const void *one, const void *other) {
    const Premise *a = one, *b = other;
    return ((int)a->kind - (int)b->kind) ?: (a->table->slot - b->table->slot) ?: a->index - b->index;
}

TextList premises_describe(Arena *arena, const Schema *schema, PremiseList list) {
    TextList words = {0};
    LIST_KEEP(arena, &list);
    LIST_SORT(list, compare_premises);
    LIST_FOREACH (premise, list) {
        bool goes_with_key =
            premise->kind == PREMISE_NOT_NULL &&
            LIST_HAS(premise->table->primary_key, premise->index) &&
            LIST_ANY(key, list, key->table == premise->table && is_primary_key(*key));
        if (!goes_with_key)
            text_list_add(arena, &words, describe(arena, schema, *premise));
    }
    return words;
}
