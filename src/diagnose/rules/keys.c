/*
 * What keys imply. These are grounds for suspicion, not proofs: an outer join counts as an inner
 * one, and a UNIQUE column as a key even where it can be NULL. The search has the last word.
 */
#include "diagnose/rules/node.h"

#include "base/words.h"

static bool knows(const Closure *closure, const Field *field) {
    return field->range->select != closure->select || field_list_has(closure->fields, field) ||
           range_list_has(closure->ranges, field->range);
}

bool closure_covers(Arena *arena, const Closure *closure, Node *node) {
    node = node_meant(node);
    LIST_FOREACH (expr, closure->exprs)
        if (node_equal(*expr, node))
            return true;
    if (node->field || node->kind == AST_STAR || node->subquery.count > 0) {
        FieldList fields = node_fields(arena, node);
        LIST_FOREACH (field, fields)
            if (!knows(closure, *field))
                return false;
    }
    return LIST_ALL(part, node->parts, closure_covers(arena, closure, *part));
}

static void add_field(Arena *arena, Closure *closure, Field *field) {
    if (!knows(closure, field))
        LIST_PUSH(arena, &closure->fields, field);
}

static void add_node(Arena *arena, Closure *closure, Node *node) {
    node = node_meant(node);
    if (node->field)
        add_field(arena, closure, node->field);
    else
        LIST_PUSH(arena, &closure->exprs, node);
}

static bool knows_table_key(const Closure *closure, const Range *range) {
    LIST_FOREACH (key, range->table->keys) {
        bool known = key->columns.count > 0;
        LIST_FOREACH (index, key->columns)
            known = known && knows(closure, range->fields.items[*index]);
        if (known)
            return true;
    }
    return false;
}

static bool knows_derived_key(Arena *arena, const Closure *closure, const Range *range) {
    const AstQuery *query = range->query ?: range->view;
    const AstExpr *limit = query->limit;
    if (limit && limit->kind == AST_NUMBER && strcmp(limit->text, "1") == 0)
        return true;
    Closure inner = {range->inner.count > 0 ? range->inner.items[0] : NULL};
    int known = 0;
    LIST_FOREACH (field, range->fields) {
        if (!knows(closure, *field))
            continue;
        known++;
        if ((*field)->origin)
            add_field(arena, &inner, (*field)->origin);
        else
            add_node(arena, &inner, (*field)->definition);
    }
    bool knows_all = known > 0 && known == range->fields.count;
    if (range->inner.count != 1)
        return knows_all && query->kind == QUERY_SET && !query->all;
    if (closure_grow(arena, &inner) || (knows_all && inner.select->syntax->distinct))
        return true;
    return LIST_ALL(term, inner.select->group_by, closure_covers(arena, &inner, *term)) &&
           inner.select->grouped;
}

static void use_equalities(Arena *arena, Closure *closure) {
    LIST_FOREACH (link, closure->select->links) {
        if (knows(closure, link->from))
            add_field(arena, closure, link->to);
        if (knows(closure, link->to))
            add_field(arena, closure, link->from);
    }
    LIST_FOREACH (condition, closure->select->conditions)
        if (node_is(*condition, "=") ||
            (node_is(*condition, "is") && !(*condition)->syntax->negated))
            LIST_FOREACH (side, (*condition)->args)
                if ((*side)->field && closure_covers(arena, closure, node_sibling(*side)))
                    add_field(arena, closure, (*side)->field);
}

/*
 * The closure under functional dependencies: equalities spread what is known, and a known key makes
 * its whole row known, until nothing is added.
 */
bool closure_grow(Arena *arena, Closure *closure) {
    for (int facts = -1; facts < closure->fields.count + closure->ranges.count;) {
        facts = closure->fields.count + closure->ranges.count;
        use_equalities(arena, closure);
        LIST_FOREACH (listed, closure->select->ranges) {
            Range *range = *listed;
            if (!range_list_has(closure->ranges, range) &&
                (range->table
                     ? knows_table_key(closure, range)
                     : (range->query || range->view) && knows_derived_key(arena, closure, range)))
                LIST_PUSH(arena, &closure->ranges, range);
        }
    }
    return closure->ranges.count == closure->select->ranges.count;
}

static void add_grouping(Arena *arena, Closure *closure, Node *term) {
    if (term->kind != AST_ROW && term->kind < AST_ROLLUP) {
        add_node(arena, closure, term);
        return;
    }
    LIST_FOREACH (part, term->args)
        add_grouping(arena, closure, *part);
}

Closure closure_of_group(Arena *arena, const Select *select, Range *range) {
    Closure closure = {select};
    if (range)
        LIST_PUSH(arena, &closure.ranges, range);
    /* A lateral row is made anew for each row of what stands before it. */
    for (int i = 0; range && range->syntax->lateral && i < range->place; i++)
        LIST_PUSH(arena, &closure.ranges, select->ranges.items[i]);
    LIST_FOREACH (term, select->group_by)
        add_grouping(arena, &closure, *term);
    closure_grow(arena, &closure);
    return closure;
}

Field *range_key(const Range *range) {
    if (!range->table)
        return NULL;
    if (range->table->primary_key.count == 1)
        return range->fields.items[range->table->primary_key.items[0]];
    LIST_FOREACH (key, range->table->keys)
        if (key->columns.count == 1 && !range->fields.items[key->columns.items[0]]->nullable)
            return range->fields.items[key->columns.items[0]];
    return NULL;
}

/* The field that shows a stored column, under whatever name. */
static Field *find_stored(const Schema *schema, const Range *range, const char *table,
                          const char *column) {
    LIST_FOREACH (field, range->fields)
        if (column && (*field)->table &&
            catalog_same_name(schema->catalog, (*field)->table->name, table) &&
            catalog_same_name(schema->catalog, (*field)->column->name, column))
            return *field;
    return NULL;
}

static const char *referenced_column(const Schema *schema, const AstConstraint *key, int index) {
    if (key->parent_columns.count > 0)
        return index < key->parent_columns.count ? key->parent_columns.items[index].text : NULL;
    const Table *parent = schema_find_table(schema, key->parent_qualifier.text, key->parent.text);
    return parent && index < parent->primary_key.count
               ? parent->columns.items[parent->primary_key.items[index]].name
               : NULL;
}

static const Table *table_behind(const Range *range) {
    LIST_FOREACH (field, range->fields)
        if ((*field)->table)
            return (*field)->table;
    return NULL;
}

/* From the constraints' syntax, since a schema binds only the foreign keys that a query needs. */
static void add_declared(const Schema *schema, const Range *child, const Range *parent,
                         RelationList *relations) {
    const Table *table = table_behind(child);
    for (int c = 0; table && c < table->definition->constraints.count; c++) {
        const AstConstraint *key = &table->definition->constraints.items[c];
        Relation relation = {.declared = true};
        for (int i = 0; key->kind == CONSTRAINT_FOREIGN_KEY && i < key->parts.count; i++) {
            Link link = {
                find_stored(schema, child, table->name, key->parts.items[i].column.text),
                find_stored(schema, parent, key->parent.text, referenced_column(schema, key, i))};
            if (link.from && link.to)
                LIST_PUSH(schema->arena, &relation.links, link);
        }
        if (relation.links.count > 0 && relation.links.count == key->parts.count)
            LIST_PUSH(schema->arena, relations, relation);
    }
}

/* As `team_id` and `teamId` refer to `teams.id`, and `team_code` to `teams.team_code`. */
static bool name_refers_to(const char *name, const char *table, const char *key) {
    bool is_generic = keyword_in(key, "id pk key uid uuid guid oid rowid _id");
    if (!is_generic && g_ascii_strcasecmp(name, key) == 0)
        return true;
    size_t length = strlen(name);
    if (length <= strlen(key) || g_ascii_strcasecmp(name + length - strlen(key), key) != 0)
        return false;
    size_t stem = length - strlen(key);
    stem -= name[stem - 1] == '_';
    return stem > 0 && g_ascii_strncasecmp(name, table, stem) == 0 &&
           strlen(table) <= stem + strlen("es");
}

static void add_suggested(const Schema *schema, const Range *child, const Range *parent,
                          RelationList *relations) {
    Field *key = range_key(parent);
    if (!parent->table || parent->table == child->table)
        return;
    LIST_FOREACH (target, parent->fields) {
        size_t length = strlen((*target)->name);
        bool is_id = length >= 2 && g_ascii_strcasecmp((*target)->name + length - 2, "id") == 0;
        if (key ? *target != key : !is_id || parent->table->keys.count > 0)
            continue;
        LIST_FOREACH (field, child->fields) {
            Relation relation = {0};
            /* Two tables' own keys are not related by having one name, unless that is the parent's.
             */
            if ((*field == range_key(child) && !strcasestr((*field)->name, parent->table->name) &&
                 g_ascii_strncasecmp((*field)->name, parent->table->name, 3) != 0) ||
                !name_refers_to((*field)->name, parent->table->name, (*target)->name))
                continue;
            LIST_PUSH(schema->arena, &relation.links, (Link){*field, *target});
            LIST_PUSH(schema->arena, relations, relation);
        }
    }
}

RelationList ranges_relations(const Schema *schema, const Range *a, const Range *b) {
    RelationList relations = {0};
    add_declared(schema, a, b, &relations);
    add_declared(schema, b, a, &relations);
    if (relations.count > 0)
        return relations;
    add_suggested(schema, a, b, &relations);
    add_suggested(schema, b, a, &relations);
    return relations;
}

Field *relations_partner(RelationList relations, const Field *field) {
    LIST_FOREACH (relation, relations)
        LIST_FOREACH (link, relation->links)
            if (link->from == field || link->to == field)
                return link->from == field ? link->to : link->from;
    return NULL;
}
