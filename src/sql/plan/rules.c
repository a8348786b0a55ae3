/* Which rules hold for a schema's rows, and which it would be wrong to rely on. */
#include "base/language.h"
#include "base/source.h"
#include "sql/plan/constraints.h"
#include "sql/plan/walk.h"

enum { QUOTED_LENGTH = 70 };

const char *describe_doubt(Schema *schema, const Table *table, Span span, const char *why) {
    return arena_printf(schema->arena, _("`%s` might reject or change rows of %s: %s"),
                        source_quote(schema->arena, schema->catalog->source, span, QUOTED_LENGTH),
                        table->name, why);
}

static void put_in_force(Arena *arena, Table *table, const RowRule *rule) {
    if (rule->check)
        LIST_PUSH(arena, &table->checks, rule->check);
    else if (rule->key)
        LIST_PUSH(arena, &table->keys, *rule->key);
    else
        LIST_PUSH(arena, &table->foreign_keys, *rule->reference);
}

void add_rule(Schema *schema, Table *table, RowRule rule) {
    LIST_PUSH(schema->arena, &table->rules, rule);
    if (rule.standing == RULE_TRUSTED)
        put_in_force(schema->arena, table, &rule);
}

void schema_hold(Schema *schema, RuleStanding weakest) {
    LIST_FOREACH (each, schema->used) {
        Table *table = *each;
        table->checks.count = table->keys.count = table->foreign_keys.count = 0;
        LIST_FOREACH (rule, table->rules)
            if (rule->standing <= weakest)
                put_in_force(schema->arena, table, rule);
    }
    schema->held = weakest;
}

bool schema_has_rules(const Schema *schema, RuleStanding standing) {
    return LIST_ANY(table, schema->used,
                    LIST_ANY(rule, (*table)->rules, rule->standing == standing));
}

/* The rule by which the table has no row, or a parent that it cannot do without has none. */
static const RowRule *find_bar(const Schema *schema, const Table *table, bool *visited) {
    if (visited[table->slot])
        return NULL;
    visited[table->slot] = true;
    const RowRule *bar =
        LIST_FIND(rule, table->rules, rule->bars && rule->standing <= schema->held);
    LIST_FOREACH (key, table->foreign_keys)
        if (!bar && LIST_ALL(column, key->columns, table->columns.items[*column].not_null))
            bar = find_bar(schema, key->parent, visited);
    return bar;
}

bool schema_admits_rows(const Schema *schema, Rel *plan, Error *error) {
    bool *visited = ARENA_ARRAY(schema->arena, bool, schema->used.count);
    RelList rels = rel_operators(schema->arena, plan);
    LIST_FOREACH (rel, rels) {
        const RowRule *bar =
            (*rel)->kind == REL_SCAN ? find_bar(schema, (*rel)->table, visited) : NULL;
        if (bar)
            return error_at(error, ERROR_UNMODELLED, schema->catalog->source, bar->span,
                            _("no row of %s is sure to load, because %s"), (*rel)->table->name,
                            bar->doubt);
    }
    return true;
}

void schema_note_read(Schema *schema, Table *table, Viewpoint viewpoint) {
    const View *snapshot = viewpoint.snapshot ?: schema->first_read.snapshot;
    if (!schema->has_read)
        schema->first_read = viewpoint;
    else if (viewpoint.snapshot != schema->first_read.snapshot)
        schema->distrust = arena_printf(
            schema->arena, _("the materialized view %s holds what it held at its last refresh"),
            snapshot->syntax->name.text);
    if (!table->is_read)
        table->first_reader = viewpoint.view;
    else if (table->definition->hides_rows && viewpoint.view != table->first_reader)
        schema->distrust = arena_printf(
            schema->arena, _("row-level security may show other rows of %s through a view"),
            table->name);
    schema->has_read = table->is_read = true;
}
