/* Builds the tree of node.h over the syntax and its scopes. */
#include "diagnose/rules/node.h"

#include "diagnose/findings/traits.h"
#include "sql/plan/walk.h"
#include "sql/plan/write.h"

typedef struct {
    const Analysis *analysis;
    Arena *arena;
    const Schema *schema;
    GHashTable *types; /* from a span to the type that the plan gives it */
    GHashTable *known; /* from a query to its scope; from that, an item or an expression to ours */
    SelectList selects;
} Annotator;

static SelectList walk_query(Annotator *annotator, const AstQuery *query, Node *host);

/* No offset reaches the factor, so each span has a key of its own. */
static gpointer span_key(Span span) {
    return GSIZE_TO_POINTER((gsize)span.start * 0x7fffffffU + (gsize)span.end);
}

/* A conversion has its operand's span and comes first, so the operand's own type is what stays. */
static bool note_type(Expr *expr, void *context) {
    Annotator *annotator = context;
    if (expr->source == annotator->analysis->source)
        g_hash_table_insert(annotator->types, span_key(expr->span), &expr->type);
    return true;
}

static TypeKind guess_type(const Annotator *annotator, const Node *node) {
    const AstType *target = node->kind == AST_CAST ? node->syntax->type : NULL;
    Type type = {0};
    if (target && type_of_cast(annotator->schema->dialect, target->name, -1, -1, &type))
        return type.kind;
    if (node_calls(node, "now current_timestamp localtimestamp sysdate utc_timestamp") &&
        !dialect_has(annotator->schema->dialect, DATES_ARE_TEXT))
        return TYPE_DATETIME;
    if (node_calls(node, "count"))
        return TYPE_INTEGER;
    if (node_calls(node, "strftime substr substring date datetime") || node_is(node, "||"))
        return TYPE_TEXT;
    if (!node->left)
        return TYPE_ANY;
    if (node_calls(node, "coalesce ifnull nullif greatest least") && node->left->field)
        return node->left->type;
    if (node_calls(node, "sum min max") && node->args.count == 1)
        return node->left->type;
    if (node_is(node, "+ - *") && node->right && node->left->type == node->right->type)
        return type_is_number(node->left->type) ? node->left->type : TYPE_ANY;
    return TYPE_ANY;
}

static const Type *exact_type(const Annotator *annotator, const Node *node) {
    const Field *field = node->field;
    while (field && !field->column && !field->definition)
        field = field->origin;
    if (field || node->alias)
        return node->alias     ? node->alias->exact
               : field->column ? &field->column->type
                               : field->definition->exact;
    return node->select->scope->is_in_view
               ? NULL
               : g_hash_table_lookup(annotator->types, span_key(node->span));
}

static TypeKind type_of(const Annotator *annotator, const Node *node) {
    if (node->field || node->alias)
        return node->field ? node->field->type : node->alias->type;
    if (node_string(node))
        return TYPE_TEXT;
    if (node->kind == AST_NUMBER)
        return strpbrk(node->syntax->text, ".eE") ? TYPE_REAL : TYPE_INTEGER;
    return node->exact ? node->exact->kind : guess_type(annotator, node);
}

static void *find(const Annotator *annotator, const void *key) {
    return g_hash_table_lookup(annotator->known, key);
}

static Field *field_of(const Annotator *annotator, const FromColumn *column) {
    const Range *range = column ? find(annotator, column->owner) : NULL;
    return range ? range->fields.items[column->place] : NULL;
}

static AliasRule alias_rule(const Node *node, const Dialect *dialect) {
    if ((node->place == IN_ORDER_BY && !node->parent) ||
        (node->place == IN_HAVING && dialect_has(dialect, HAVING_PREFERS_ALIASES) &&
         !node_is_in_aggregate(node)))
        return ALIASES_FIRST;
    return node->place <= IN_ON || node->select->write ? ALIASES_UNSEEN : ALIASES_LAST;
}

static void resolve(const Annotator *annotator, Node *node) {
    const Select *select = node->select;
    Referent referent =
        scope_resolve(select->scope, node->syntax, alias_rule(node, annotator->schema->dialect));
    if (!node->parent && (node->place == IN_GROUP_BY || node->place == IN_ORDER_BY))
        referent.alias = referent.alias ?: select_item_at(select->syntax, node->syntax);
    node->field = referent.uncertain ? NULL : field_of(annotator, referent.column);
    node->alias = referent.alias ? find(annotator, referent.alias->expr) : NULL;
    if (node->kind != AST_STAR)
        return;
    FromColumnList starred = scope_expand_star(annotator->arena, select->scope, node->syntax);
    LIST_FOREACH (column, starred)
        LIST_PUSH(annotator->arena, &node->starred, field_of(annotator, *column));
}

/* `like` gives the select, the place and the parent. */
static Node *walk_node(Annotator *annotator, const AstExpr *syntax, Node like);

static void walk_part(Annotator *annotator, Node *node, const AstExpr *part) {
    Node like = {.parent = node, .select = node->select, .place = node->place, .join = node->join};
    if (part)
        LIST_PUSH(annotator->arena, &node->parts, walk_node(annotator, part, like));
}

static Node *walk_node(Annotator *annotator, const AstExpr *syntax, Node like) {
    if (!syntax)
        return NULL;
    Node *node = arena_copy(annotator->arena, &like, sizeof like);
    node->syntax = syntax;
    node->kind = syntax->kind;
    node->span = syntax->span;
    LIST_PUSH(annotator->arena, &node->select->nodes, node);
    g_hash_table_insert(annotator->known, (void *)syntax, node);
    LIST_FOREACH (arg, syntax->args)
        walk_part(annotator, node, *arg);
    walk_part(annotator, node, syntax->operand);
    walk_part(annotator, node, syntax->filter);
    if (syntax->window) {
        LIST_FOREACH (term, syntax->window->partition)
            walk_part(annotator, node, *term);
        LIST_FOREACH (term, syntax->window->order)
            walk_part(annotator, node, term->expr);
    }
    node->args = (NodeList){node->parts.items, syntax->args.count};
    node->left = node->args.count > 0 ? node->args.items[0] : NULL;
    node->right = node->args.count > 1 ? node->args.items[1] : NULL;
    if (syntax->query && !node->select->scope->is_in_view)
        node->subquery = walk_query(annotator, syntax->query, node);
    resolve(annotator, node);
    node->exact = exact_type(annotator, node);
    node->type = type_of(annotator, node);
    node->select->grouped |= node_is_aggregate(node);
    return node;
}

static void add_field(const Annotator *annotator, Range *range, const FromColumn *source) {
    Field field = {source->name, range, find(annotator, source->definition),
                   field_of(annotator, source->origin)};
    if (range->table) {
        field.table = range->table;
        field.column = &range->table->columns.items[source->place];
        field.type = field.column->type.kind;
        field.nullable = !field.column->not_null;
    } else if (field.origin) {
        field.table = field.origin->table;
        field.column = field.origin->column;
        field.type = field.origin->type;
        field.nullable = field_is_nullable(field.origin);
    } else {
        field.type = field.definition->type;
        field.nullable = node_is_nullable(field.definition);
    }
    /* Only the first SELECT of a compound was looked at. */
    field.nullable = field.nullable || range->inner.count > 1;
    LIST_PUSH(annotator->arena, &range->fields, arena_copy(annotator->arena, &field, sizeof field));
}

static void add_range(Annotator *annotator, Select *select, const AstFrom *from) {
    const FromItem *item = select->scope->items.items[select->ranges.count];
    if (from->query)
        walk_query(annotator, from->query, NULL);
    if (item->view && item->inner.count > 0 && !find(annotator, item->inner.items[0]))
        walk_query(annotator, item->view, NULL);
    Range *range =
        ARENA_MAKE(annotator->arena, Range, item, from, select, select->ranges.count, item->name,
                   item->label, .query = item->query, .view = item->view, .opaque = item->opaque);
    if (item->table)
        range->table = schema_find_table(annotator->schema, from->qualifier.text, from->table.text);
    LIST_FOREACH (scope, item->inner)
        LIST_PUSH(annotator->arena, &range->inner, find(annotator, *scope));
    LIST_FOREACH (column, item->columns)
        add_field(annotator, range, *column);
    g_hash_table_insert(annotator->known, (void *)item, range);
    LIST_PUSH(annotator->arena, &select->ranges, range);
}

static void link_merged(const Annotator *annotator, const AstFrom *join, const Range *right) {
    LIST_FOREACH (column, right->item->columns) {
        Link link = {field_of(annotator, join_find_merged(join, *column)),
                     field_of(annotator, *column), .join = join};
        if (link.from)
            LIST_PUSH(annotator->arena, &right->select->links, link);
    }
}

static void walk_from(Annotator *annotator, Select *select, const AstFrom *from) {
    if (from->kind != FROM_JOIN) {
        add_range(annotator, select, from);
        return;
    }
    int first = select->ranges.count;
    walk_from(annotator, select, from->left);
    int middle = select->ranges.count;
    walk_from(annotator, select, from->right);
    if (from->right->kind != FROM_JOIN)
        select->ranges.items[middle]->join = from;
    for (int i = first; i < select->ranges.count; i++) {
        Range *range = select->ranges.items[i];
        bool padded =
            from->join == JOIN_FULL || from->join == (i < middle ? JOIN_RIGHT : JOIN_LEFT);
        if (padded && !range->padding)
            range->padding = from;
        if (i >= middle && (from->natural || from->using.count > 0))
            link_merged(annotator, from, range);
    }
}

static void add_conditions(const Annotator *annotator, Select *select, Node *clause) {
    NodeList conjuncts = node_flatten(annotator->arena, clause, "and");
    LIST_FOREACH (conjunct, conjuncts) {
        Node *test = *conjunct;
        LIST_PUSH(annotator->arena, &select->conditions, test);
        if (node_is(test, "=") && test->left->field && test->right->field)
            LIST_PUSH(annotator->arena, &select->links,
                      (Link){test->left->field, test->right->field, test, test->join});
    }
}

/* After the whole FROM, as an ON may see all its tables. */
static void walk_ons(Annotator *annotator, Select *select, const AstFrom *from) {
    if (from->kind != FROM_JOIN)
        return;
    walk_ons(annotator, select, from->left);
    walk_ons(annotator, select, from->right);
    Node like = {.select = select, .place = IN_ON, .join = from};
    add_conditions(annotator, select, walk_node(annotator, from->on, like));
}

static Node *walk_clause(Annotator *annotator, Select *select, Place place, const AstExpr *syntax) {
    return walk_node(annotator, syntax, (Node){.select = select, .place = place});
}

static Field *target_field(const Select *select, Name table, Name column) {
    const Range *const *range = (const Range *const *)LIST_FIND(
        each, select->ranges,
        !table.text || ((*each)->name &&
                        catalog_same_name(select->scope->catalog, (*each)->name, table.text)));
    return table.text ? (range ? range_find(*range, column.text) : NULL)
                      : select_find(select, column.text);
}

static void add_inserted(Annotator *annotator, Select *select, const AstAction *action,
                         NodeList values) {
    FieldList all = select->ranges.items[0]->fields;
    for (int i = 0; i < values.count; i++) {
        Field *field = i < action->columns.count
                           ? target_field(select, (Name){0}, action->columns.items[i])
                       : i < all.count ? all.items[i]
                                       : NULL;
        LIST_PUSH(annotator->arena, &select->inserted,
                  (Setting){field, values.items[i], action, action->span});
    }
}

static void walk_action(Annotator *annotator, Select *select, const AstAction *action,
                        SelectList source) {
    LIST_FOREACH (each, action->assignments) {
        Node *value = each->part <= 0 ? walk_clause(annotator, select, IN_SET, each->value) : NULL;
        LIST_PUSH(annotator->arena, &select->assigned,
                  (Setting){target_field(select, each->table, each->column),
                            each->part < 0 ? value : NULL, action, each->span});
    }
    LIST_FOREACH (row, action->rows) {
        NodeList values = {0};
        LIST_FOREACH (value, *row)
            LIST_PUSH(annotator->arena, &values, walk_clause(annotator, select, IN_SET, *value));
        add_inserted(annotator, select, action, values);
    }
    if (source.count == 1 && !LIST_ANY(item, source.items[0]->items, (*item)->kind == AST_STAR))
        add_inserted(annotator, select, action, source.items[0]->items);
    walk_clause(annotator, select, IN_BRANCH, action->condition);
}

static void walk_write(Annotator *annotator, Select *select, const AstWrite *write) {
    SelectList source =
        write->action.source ? walk_query(annotator, write->action.source, NULL) : (SelectList){0};
    const AstFrom *const froms[] = {write->target, write->others};
    for (int i = 0; i < 2 && froms[i]; i++)
        walk_from(annotator, select, froms[i]);
    if (write->target && select->ranges.count < select->scope->items.count)
        add_range(annotator, select, write->target); /* the proposed row */
    for (int i = 0; i < 2 && froms[i]; i++)
        walk_ons(annotator, select, froms[i]);
    add_conditions(annotator, select, walk_clause(annotator, select, IN_ON, write->on));
    walk_action(annotator, select, &write->action, source);
    LIST_FOREACH (branch, write->branches)
        walk_action(annotator, select, &branch->action, (SelectList){0});
}

static Select *walk_select(Annotator *annotator, const AstQuery *query, Node *host) {
    Arena *arena = annotator->arena;
    const AstSelect *syntax = &query->select;
    Select *select = ARENA_NEW(arena, Select);
    const SelectScope *scope = find(annotator, query);
    *select = (Select){query,
                       syntax,
                       scope,
                       find(annotator, scope->outer),
                       host,
                       .grouped = syntax->group_by.count > 0,
                       .write = query->write};
    g_hash_table_insert(annotator->known, (void *)scope, select);
    if (!scope->is_in_view)
        LIST_PUSH(arena, &annotator->selects, select);
    if (query->write)
        walk_write(annotator, select, query->write);
    if (syntax->from) {
        walk_from(annotator, select, syntax->from);
        walk_ons(annotator, select, syntax->from);
    }
    LIST_FOREACH (item, syntax->items)
        LIST_PUSH(arena, &select->items, walk_clause(annotator, select, IN_SELECT, item->expr));
    select->where = walk_clause(annotator, select, IN_WHERE, syntax->where);
    add_conditions(annotator, select, select->where);
    LIST_FOREACH (term, syntax->group_by)
        LIST_PUSH(arena, &select->group_by, walk_clause(annotator, select, IN_GROUP_BY, *term));
    select->having = walk_clause(annotator, select, IN_HAVING, syntax->having);
    LIST_FOREACH (term, query->order)
        LIST_PUSH(arena, &select->order, walk_clause(annotator, select, IN_ORDER_BY, term->expr));
    return select;
}

static SelectList walk_query(Annotator *annotator, const AstQuery *query, Node *host) {
    LIST_FOREACH (cte, query->ctes)
        walk_query(annotator, cte->query, NULL);
    SelectList selects = query->left ? walk_query(annotator, query->left, host) : (SelectList){0};
    SelectList more = query->right ? walk_query(annotator, query->right, host) : (SelectList){0};
    LIST_APPEND(annotator->arena, &selects, more);
    if (query->kind == QUERY_SELECT || query->kind == QUERY_WRITE)
        LIST_PUSH(annotator->arena, &selects, walk_select(annotator, query, host));
    return selects;
}

SelectList annotate_query(const Analysis *analysis) {
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    Annotator annotator = {analysis, analysis->arena, analysis->schema, types, known};
    Visitor visitor = {.expr = note_type, .context = &annotator};
    const Query *query = analysis->query;
    if (query)
        walk_rel(query->root, &visitor);
    for (int i = 0; query && query->write && i < query->write->written.count; i++)
        walk_rel(query->write->written.items[i], &visitor);
    SelectScopeList scopes = resolve_names(analysis->arena, analysis->schema->catalog,
                                           analysis->syntax, RESOLVE_TRACEABLE);
    LIST_FOREACH (scope, scopes)
        g_hash_table_insert(known, (void *)(*scope)->query, (void *)*scope);
    LIST_FOREACH (earlier, analysis->syntax->earlier)
        walk_query(&annotator, *earlier, NULL);
    walk_query(&annotator, analysis->syntax->query, NULL);
    return annotator.selects;
}
