#include "rules/survey.h"

#include "plan/walk.h"

#include <stdlib.h>

typedef struct Definition {
    const AstCte *syntax;
    SelectList selects; /* empty while its own body is surveyed */
    const struct Definition *outer;
} Definition;

typedef struct {
    const Inquiry *inquiry;
    Arena *arena;
    const Schema *schema;
    GHashTable *types; /* from a span to the type that the plan gives it, plus one */
    const Definition *ctes;
    SelectList selects;
} Surveyor;

static SelectList walk_query(Surveyor *surveyor, const AstQuery *query, Select *outer, Node *host);

static gpointer span_key(Span span) {
    return GSIZE_TO_POINTER((gsize)span.start * 0x7fffffffU + (gsize)span.end);
}

/* A conversion has its operand's span and comes first, so the operand's own type is what stays. */
static bool note_type(Expr *expr, void *context) {
    Surveyor *surveyor = context;
    if (expr->source == surveyor->inquiry->source)
        g_hash_table_insert(surveyor->types, span_key(expr->span), GINT_TO_POINTER(expr->type + 1));
    return true;
}

static TypeKind guess_type(const Surveyor *surveyor, const Node *node) {
    const AstType *target = node->kind == AST_CAST ? node->syntax->type : NULL;
    Type type = {0};
    if (target && type_of_cast(surveyor->schema->dialect, target->name, -1, -1, &type))
        return type.kind;
    if (node_calls(node, "count"))
        return TYPE_INTEGER;
    if (node_calls(node, "strftime substr substring date datetime") || node_is(node, "||"))
        return TYPE_TEXT;
    if (node_calls(node, "sum min max") && node->args.count == 1)
        return node->left->type;
    if (node_is(node, "+ - *") && node->right && node->left->type == node->right->type)
        return type_is_number(node->left->type) ? node->left->type : TYPE_ANY;
    return TYPE_ANY;
}

static TypeKind type_of(const Surveyor *surveyor, const Node *node) {
    if (node->field || node->alias)
        return node->field ? node->field->type : node->alias->type;
    if (node_string(node))
        return TYPE_TEXT;
    if (node->kind == AST_NUMBER)
        return strpbrk(node->syntax->text, ".eE") ? TYPE_REAL : TYPE_INTEGER;
    int known = GPOINTER_TO_INT(g_hash_table_lookup(surveyor->types, span_key(node->span)));
    return known ? (TypeKind)(known - 1) : guess_type(surveyor, node);
}

static bool is_called(const Surveyor *surveyor, const Range *range, Name table) {
    return !table.text ||
           (range->name && schema_same_name(surveyor->schema, range->name, table.text));
}

static Node *find_alias(const Surveyor *surveyor, const Select *select, const AstExpr *name) {
    for (int i = 0; !name->table.text && i < select->items.count; i++) {
        const char *alias = select->syntax->items.items[i].alias.text;
        if (alias && schema_same_name(surveyor->schema, alias, name->name.text))
            return select->items.items[i];
    }
    return NULL;
}

static void resolve_name(const Surveyor *surveyor, Node *node) {
    const AstExpr *name = node->syntax;
    const Dialect *dialect = surveyor->schema->dialect;
    if (dialect->double_quotes_are_text && name->name.quote == '"' && !name->table.text)
        return;
    bool prefers_alias = (node->place == IN_ORDER_BY && !node->parent) ||
                         (node->place == IN_HAVING && dialect->having_prefers_aliases &&
                          !node_is_in_aggregate(node));
    if (prefers_alias && (node->alias = find_alias(surveyor, node->select, name)))
        return;
    for (const Select *select = node->select; select; select = select->outer) {
        bool may_hide = false;
        LIST_FOREACH (range, select->ranges) {
            if (!is_called(surveyor, *range, name->table))
                continue;
            if ((node->field = range_find(surveyor->schema, *range, name->name.text)))
                return;
            may_hide = may_hide || (*range)->opaque;
        }
        if (select == node->select && node->place != IN_SELECT)
            node->alias = find_alias(surveyor, select, name);
        if (node->alias || may_hide)
            return;
    }
}

static void resolve(const Surveyor *surveyor, Node *node) {
    const Select *select = node->select;
    if (node->kind == AST_COLUMN)
        resolve_name(surveyor, node);
    if (node->kind == AST_STAR)
        LIST_FOREACH (range, select->ranges)
            if (is_called(surveyor, *range, node->syntax->table))
                LIST_FOREACH (field, (*range)->fields)
                    LIST_PUSH(surveyor->arena, &node->starred, *field);
    if (node->kind == AST_NUMBER && !node->parent &&
        (node->place == IN_GROUP_BY || node->place == IN_ORDER_BY)) {
        long position = strtol(node->syntax->text, NULL, 10);
        if (position >= 1 && position <= select->items.count)
            node->alias = select->items.items[position - 1];
    }
}

/* `like` gives the select, the place and the parent. */
static Node *walk_node(Surveyor *surveyor, const AstExpr *syntax, Node like);

static void walk_part(Surveyor *surveyor, Node *node, const AstExpr *part) {
    Node like = {.parent = node, .select = node->select, .place = node->place, .join = node->join};
    if (part)
        LIST_PUSH(surveyor->arena, &node->parts, walk_node(surveyor, part, like));
}

static Node *walk_node(Surveyor *surveyor, const AstExpr *syntax, Node like) {
    if (!syntax)
        return NULL;
    Node *node = arena_copy(surveyor->arena, &like, sizeof like);
    node->syntax = syntax;
    node->kind = syntax->kind;
    node->span = syntax->span;
    LIST_PUSH(surveyor->arena, &node->select->nodes, node);
    LIST_FOREACH (arg, syntax->args)
        walk_part(surveyor, node, *arg);
    walk_part(surveyor, node, syntax->operand);
    walk_part(surveyor, node, syntax->filter);
    if (syntax->window) {
        LIST_FOREACH (term, syntax->window->partition)
            walk_part(surveyor, node, *term);
        LIST_FOREACH (term, syntax->window->order)
            walk_part(surveyor, node, term->expr);
    }
    node->args = (NodeList){node->parts.items, syntax->args.count};
    node->left = node->args.count > 0 ? node->args.items[0] : NULL;
    node->right = node->args.count > 1 ? node->args.items[1] : NULL;
    if (syntax->query)
        node->subquery = walk_query(surveyor, syntax->query, node->select, node);
    resolve(surveyor, node);
    node->type = type_of(surveyor, node);
    node->select->grouped |= node_is_aggregate(node);
    return node;
}

static void add_field(const Surveyor *surveyor, Range *range, Field field) {
    field.range = range;
    LIST_PUSH(surveyor->arena, &range->fields, arena_copy(surveyor->arena, &field, sizeof field));
}

static Field passed_on(Field *origin) {
    return (Field){.name = origin->name,
                   .origin = origin,
                   .table = origin->table,
                   .column = origin->column,
                   .type = origin->type,
                   .nullable = field_is_nullable(origin)};
}

static void add_derived_fields(const Surveyor *surveyor, Range *range) {
    const Select *first = range->inner.count > 0 ? range->inner.items[0] : NULL;
    range->opaque = !first;
    for (int i = 0; first && i < first->items.count; i++) {
        Node *item = first->items.items[i];
        if (item->kind == AST_STAR) {
            LIST_FOREACH (origin, item->starred)
                add_field(surveyor, range, passed_on(*origin));
            LIST_FOREACH (inner, first->ranges)
                range->opaque |= (*inner)->opaque;
            continue;
        }
        Field field = item->field ? passed_on(item->field)
                                  : (Field){.name = inquiry_text(surveyor->inquiry, item->span),
                                            .type = item->type,
                                            .nullable = node_is_nullable(item)};
        const char *alias = first->syntax->items.items[i].alias.text;
        field.name = alias ? alias : field.name;
        field.definition = item;
        add_field(surveyor, range, field);
    }
    LIST_FOREACH (field, range->fields)
        (*field)->nullable |= range->inner.count > 1;
}

static void rename_fields(Range *range, NameList names) {
    for (int i = 0; i < MIN(names.count, range->fields.count); i++)
        range->fields.items[i]->name = names.items[i].text;
}

static void fill_named(Surveyor *surveyor, Range *range) {
    const AstFrom *from = range->syntax;
    const Definition *cte = from->qualifier.text ? NULL : surveyor->ctes;
    while (cte && !schema_same_name(surveyor->schema, cte->syntax->name.text, from->table.text))
        cte = cte->outer;
    if (cte) {
        range->query = cte->syntax->query;
        range->inner = cte->selects;
        add_derived_fields(surveyor, range);
        rename_fields(range, cte->syntax->columns);
        return;
    }
    const Table *table =
        schema_find_table(surveyor->schema, from->qualifier.text, from->table.text);
    range->opaque = !table || table->unmodelled;
    if (range->opaque)
        return;
    range->table = table;
    LIST_FOREACH (column, table->columns)
        add_field(surveyor, range,
                  (Field){.name = column->name,
                          .table = table,
                          .column = column,
                          .type = column->type.kind,
                          .nullable = !column->not_null});
}

static void add_range(Surveyor *surveyor, Select *select, const AstFrom *from) {
    Name name = outline_table_name(from);
    Range *range = ARENA_NEW(surveyor->arena, Range);
    *range = (Range){.syntax = from,
                     .select = select,
                     .name = name.text,
                     .label = name.text ? inquiry_text(surveyor->inquiry, name.span) : NULL,
                     .query = from->query};
    if (from->kind == FROM_TABLE) {
        fill_named(surveyor, range);
    } else {
        range->inner =
            walk_query(surveyor, from->query, from->lateral ? select : select->outer, NULL);
        add_derived_fields(surveyor, range);
    }
    rename_fields(range, from->column_aliases);
    LIST_PUSH(surveyor->arena, &select->ranges, range);
}

static bool is_merged(const Surveyor *surveyor, const AstFrom *join, const char *name) {
    LIST_FOREACH (listed, join->using)
        if (schema_same_name(surveyor->schema, listed->text, name))
            return true;
    return join->natural;
}

static void link_merged(const Surveyor *surveyor, Select *select, const AstFrom *join, int first,
                        int middle) {
    for (int r = middle; r < select->ranges.count; r++) {
        LIST_FOREACH (field, select->ranges.items[r]->fields) {
            Field *partner = NULL;
            for (int l = first; l < middle && !partner; l++)
                partner = range_find(surveyor->schema, select->ranges.items[l], (*field)->name);
            if (partner && is_merged(surveyor, join, (*field)->name))
                LIST_PUSH(surveyor->arena, &select->links, (Link){partner, *field, .join = join});
        }
    }
}

static void walk_from(Surveyor *surveyor, Select *select, const AstFrom *from) {
    if (from->kind != FROM_JOIN) {
        add_range(surveyor, select, from);
        return;
    }
    int first = select->ranges.count;
    walk_from(surveyor, select, from->left);
    int middle = select->ranges.count;
    walk_from(surveyor, select, from->right);
    if (from->right->kind != FROM_JOIN)
        select->ranges.items[middle]->join = from;
    for (int i = first; i < select->ranges.count; i++) {
        Range *range = select->ranges.items[i];
        bool padded =
            from->join == JOIN_FULL || from->join == (i < middle ? JOIN_RIGHT : JOIN_LEFT);
        if (padded && !range->padding)
            range->padding = from;
    }
    if (from->natural || from->using.count > 0)
        link_merged(surveyor, select, from, first, middle);
}

static void add_conditions(const Surveyor *surveyor, Select *select, Node *clause) {
    NodeList conjuncts = node_flatten(surveyor->arena, clause, "and");
    LIST_FOREACH (conjunct, conjuncts) {
        Node *test = *conjunct;
        LIST_PUSH(surveyor->arena, &select->conditions, test);
        if (node_is(test, "=") && test->left->field && test->right->field)
            LIST_PUSH(surveyor->arena, &select->links,
                      (Link){test->left->field, test->right->field, test, test->join});
    }
}

/* After the whole FROM, since SQLite lets an ON see the tables that follow it. */
static void walk_ons(Surveyor *surveyor, Select *select, const AstFrom *from) {
    if (from->kind != FROM_JOIN)
        return;
    walk_ons(surveyor, select, from->left);
    walk_ons(surveyor, select, from->right);
    Node like = {.select = select, .place = IN_ON, .join = from};
    add_conditions(surveyor, select, walk_node(surveyor, from->on, like));
}

static Node *walk_clause(Surveyor *surveyor, Select *select, Place place, const AstExpr *syntax) {
    return walk_node(surveyor, syntax, (Node){.select = select, .place = place});
}

static Select *walk_select(Surveyor *surveyor, const AstQuery *query, Select *outer, Node *host) {
    Arena *arena = surveyor->arena;
    const AstSelect *syntax = &query->select;
    Select *select = ARENA_NEW(arena, Select);
    *select = (Select){query, syntax, outer, host, .grouped = syntax->group_by.count > 0};
    LIST_PUSH(arena, &surveyor->selects, select);
    if (syntax->from) {
        walk_from(surveyor, select, syntax->from);
        walk_ons(surveyor, select, syntax->from);
    }
    LIST_FOREACH (item, syntax->items)
        LIST_PUSH(arena, &select->items, walk_clause(surveyor, select, IN_SELECT, item->expr));
    select->where = walk_clause(surveyor, select, IN_WHERE, syntax->where);
    add_conditions(surveyor, select, select->where);
    LIST_FOREACH (term, syntax->group_by)
        LIST_PUSH(arena, &select->group_by, walk_clause(surveyor, select, IN_GROUP_BY, *term));
    select->having = walk_clause(surveyor, select, IN_HAVING, syntax->having);
    LIST_FOREACH (term, query->order)
        LIST_PUSH(arena, &select->order, walk_clause(surveyor, select, IN_ORDER_BY, term->expr));
    return select;
}

static SelectList walk_query(Surveyor *surveyor, const AstQuery *query, Select *outer, Node *host) {
    const Definition *before = surveyor->ctes;
    LIST_FOREACH (cte, query->ctes) {
        Definition *definition = ARENA_NEW(surveyor->arena, Definition);
        *definition = (Definition){cte, .outer = surveyor->ctes};
        if (query->recursive || surveyor->schema->dialect->id == SQLITE)
            surveyor->ctes = definition;
        definition->selects = walk_query(surveyor, cte->query, outer, NULL);
        surveyor->ctes = definition;
    }
    SelectList selects = {0};
    if (query->kind == QUERY_SELECT)
        LIST_PUSH(surveyor->arena, &selects, walk_select(surveyor, query, outer, host));
    if (query->left)
        selects = walk_query(surveyor, query->left, outer, host);
    SelectList more =
        query->right ? walk_query(surveyor, query->right, outer, host) : (SelectList){0};
    LIST_FOREACH (select, more)
        LIST_PUSH(surveyor->arena, &selects, *select);
    surveyor->ctes = before;
    return selects;
}

SelectList survey_query(const Inquiry *inquiry) {
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    Surveyor surveyor = {inquiry, inquiry->arena, inquiry->schema, types};
    if (inquiry->query)
        walk_rel(inquiry->query->root, &(Visitor){.expr = note_type, .context = &surveyor});
    walk_query(&surveyor, inquiry->syntax->query, NULL, NULL);
    return surveyor.selects;
}
