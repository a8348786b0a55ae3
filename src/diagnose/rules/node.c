/* Questions about the expressions of a query. */
#include "diagnose/rules/node.h"
#include "base/words.h"

bool node_is(const Node *node, const char *operators) {
    return node && (node->kind == AST_BINARY || node->kind == AST_UNARY) &&
           word_in(node->syntax->text, operators);
}

bool node_calls(const Node *node, const char *functions) {
    return node && node->kind == AST_CALL && word_in(node->syntax->name.text, functions);
}

bool node_is_comparison(const Node *node) {
    return node_is(node, "= <> < <= > >=");
}

bool node_tests_value(const Node *node) {
    return node_is_comparison(node) ||
           (node && (node->kind == AST_BETWEEN || node->kind == AST_IN_LIST));
}

bool node_is_test(const Node *node) {
    return node_tests_value(node) || (node && node->kind == AST_PATTERN);
}

bool node_is_negative(const Node *test) {
    return node_is(test, "<>") || test->syntax->negated;
}

bool node_seeks_null(const Node *node) {
    return node_is(node, "is") && !node->syntax->negated && node->right->kind == AST_NULL;
}

bool node_is_condition(const Node *node) {
    return node_is_comparison(node) || node_is(node, "and or xor not is") ||
           (node && node->kind >= AST_TRUTH && node->kind <= AST_EXISTS);
}

bool node_is_bracketed(const Node *node) {
    int start = node->kind == AST_UNARY ? node->syntax->keyword.start
                : node->left            ? node->left->span.start
                                        : node->span.start;
    return node->kind <= AST_PATTERN && node->span.start < start;
}

const char *node_string(const Node *node) {
    if (!node || node->kind == AST_STRING)
        return node ? node->syntax->text : NULL;
    const AstExpr *name = node->syntax;
    if (node->kind != AST_COLUMN || node->field || node->alias || name->table.text ||
        name->name.quote != '"')
        return NULL;
    for (const Select *select = node->select; select; select = select->outer)
        LIST_FOREACH (range, select->ranges)
            if ((*range)->opaque)
                return NULL;
    return name->name.text;
}

bool node_has_structure(const Node *node, Structure structure) {
    return node && node->exact && node->exact->structure == structure;
}

bool node_is_constant(const Node *node) {
    bool is_name = node->kind == AST_COLUMN && !node_string(node) &&
                   !keyword_in(node->syntax->name.text, "true false");
    return !node->field && !node->alias && !is_name && !node->syntax->query &&
           !node_is_aggregate(node) && LIST_ALL(part, node->parts, node_is_constant(*part));
}

bool node_is_literal(const Node *node) {
    if (node_is(node, "- +") && !node->right)
        node = node->left;
    return node && ((node->kind == AST_NUMBER && !node->alias) || node_string(node));
}

bool node_is_aggregate(const Node *node) {
    if (!node || node->kind != AST_CALL || node->syntax->window)
        return false;
    if (node_calls(node, "json_group_array json_group_object json_agg jsonb_agg array_agg "
                         "json_arrayagg json_objectagg any_value"))
        return true;
    /* In any dialect: the query runs, so its engine has the function, modelled or not. */
    for (DialectId id = 1; id & ANY_DIALECT; id <<= 1)
        if (aggregate_find(dialect_get(id), node->syntax->name.text, node->args.count))
            return true;
    return node->syntax->distinct;
}

bool node_has_aggregate(const Node *node) {
    if (node_is_aggregate(node) || (node->alias && node_has_aggregate(node->alias)))
        return true;
    return LIST_ANY(part, node->parts, node_has_aggregate(*part));
}

bool node_is_in_aggregate(const Node *node) {
    /* Its parents may still be under construction, so this goes by their syntax alone. */
    for (const Node *above = node->parent; above; above = above->parent) {
        Node call = {above->syntax, above->kind, .args.count = above->syntax->args.count};
        if (node_is_aggregate(&call))
            return true;
    }
    return false;
}

bool node_is_conjunct(const Node *node) {
    while (node_is(node->parent, "and"))
        node = node->parent;
    return !node->parent && (node->place == IN_ON || node->place == IN_WHERE ||
                             node->place == IN_HAVING || node->place == IN_BRANCH);
}

/* Whether WHERE or an inner join lets through only the rows in which the field has a value. */
static bool is_guarded(const Field *field) {
    LIST_FOREACH (condition, field->range->select->conditions) {
        const Node *test = *condition;
        bool guards = node_is(test, "is") && test->syntax->negated && test->right->kind == AST_NULL;
        if (guards && test->left->field == field && (!test->join || test->join->join == JOIN_INNER))
            return true;
    }
    return false;
}

bool field_is_nullable(const Field *field) {
    return (field->nullable || field->range->padding) && !is_guarded(field);
}

bool node_is_nullable(const Node *node) {
    if (node->field || node->alias)
        return node->field ? field_is_nullable(node->field) : node_is_nullable(node->alias);
    if (node_is_literal(node) || node_calls(node, "count total row_number rank dense_rank") ||
        node_is(node, "is") || node->kind == AST_EXISTS)
        return false;
    int nullable = 0;
    LIST_FOREACH (arg, node->args)
        nullable += node_is_nullable(*arg);
    if (node_calls(node, "coalesce ifnull"))
        return nullable == node->args.count;
    bool is_strict = node_is(node, "+ - * ||") || node_is_comparison(node) ||
                     node_calls(node, "lower upper trim length abs") || node->kind == AST_CAST ||
                     (node_is_aggregate(node) && node->select->group_by.count > 0);
    return !is_strict || nullable > 0;
}

Field *node_tested_field(const Node *test) {
    bool fits = node_is_test(test) || node_is(test, "is");
    Field *field = NULL;
    LIST_FOREACH (arg, test->args) {
        bool is_null_test = node_is(test, "is") && (*arg)->kind == AST_NULL;
        if ((*arg)->field && !field)
            field = (*arg)->field;
        else
            fits = fits && (node_is_literal(*arg) || is_null_test);
    }
    return fits ? field : NULL;
}

Node *node_meant(Node *node) {
    return node->alias ? node->alias : node;
}

Node *node_sibling(const Node *node) {
    return node->parent->left == node ? node->parent->right : node->parent->left;
}

bool node_equal(Node *a, Node *b) {
    a = node_meant(a);
    b = node_meant(b);
    if (a == b || a->field || b->field)
        return a == b || a->field == b->field;
    const AstExpr *x = a->syntax;
    const AstExpr *y = b->syntax;
    if (a->kind != b->kind || a->parts.count != b->parts.count || x->query || y->query ||
        x->negated != y->negated || x->distinct != y->distinct || a->type != b->type ||
        g_strcmp0(x->text, y->text) != 0 || g_strcmp0(x->name.text, y->name.text) != 0 ||
        g_strcmp0(x->table.text, y->table.text) != 0)
        return false;
    for (int i = 0; i < a->parts.count; i++)
        if (!node_equal(a->parts.items[i], b->parts.items[i]))
            return false;
    return true;
}

bool node_is_first_of_its_kind(Node *node) {
    return !LIST_ANY(other, node->select->nodes,
                     (*other)->span.start < node->span.start && node_equal(*other, node));
}

static void flatten(Arena *arena, Node *node, const char *op, NodeList *operands) {
    if (node_is(node, op) && node->right) {
        flatten(arena, node->left, op, operands);
        flatten(arena, node->right, op, operands);
    } else if (node) {
        LIST_PUSH(arena, operands, node);
    }
}

NodeList node_flatten(Arena *arena, Node *node, const char *op) {
    NodeList operands = {0};
    flatten(arena, node, op, &operands);
    return operands;
}

bool field_list_has(FieldList fields, const Field *field) {
    return LIST_HAS(fields, field);
}

bool range_list_has(RangeList ranges, const Range *range) {
    return LIST_HAS(ranges, range);
}

static void add_visible(Arena *arena, Field *field, const Select *viewer, FieldList *fields) {
    while (viewer && viewer != field->range->select)
        viewer = viewer->outer;
    if (viewer && !field_list_has(*fields, field))
        LIST_PUSH(arena, fields, field);
}

static void gather_select(Arena *arena, const Select *select, const Select *viewer,
                          FieldList *fields);

static void gather(Arena *arena, const Node *node, const Select *viewer, FieldList *fields) {
    if (node->field)
        add_visible(arena, node->field, viewer, fields);
    if (node->alias)
        gather(arena, node->alias, viewer, fields);
    LIST_FOREACH (field, node->starred)
        add_visible(arena, *field, viewer, fields);
    LIST_FOREACH (part, node->parts)
        gather(arena, *part, viewer, fields);
    LIST_FOREACH (select, node->subquery)
        gather_select(arena, *select, viewer, fields);
}

static void gather_select(Arena *arena, const Select *select, const Select *viewer,
                          FieldList *fields) {
    LIST_FOREACH (node, select->nodes)
        if (!(*node)->parent && !(*node)->alias)
            gather(arena, *node, viewer, fields);
    LIST_FOREACH (range, select->ranges)
        if ((*range)->syntax->kind == FROM_QUERY)
            LIST_FOREACH (inner, (*range)->inner)
                gather_select(arena, *inner, viewer, fields);
}

FieldList node_fields(Arena *arena, const Node *node) {
    FieldList fields = {0};
    gather(arena, node, node->select, &fields);
    return fields;
}

Range *node_range(Arena *arena, const Node *node) {
    FieldList fields = node_fields(arena, node);
    LIST_FOREACH (field, fields)
        if ((*field)->range != fields.items[0]->range)
            return NULL;
    return fields.count > 0 ? fields.items[0]->range : NULL;
}

bool node_reads(Arena *arena, const Node *node, const Range *range) {
    FieldList fields = node_fields(arena, node);
    return LIST_ANY(field, fields, (*field)->range == range);
}

Field *range_find(const Range *range, const char *name) {
    const FromColumn *column = from_item_find(range->item, name);
    return column ? range->fields.items[column->place] : NULL;
}

Field *select_find(const Select *select, const char *name) {
    Field *field = NULL;
    for (int i = 0; i < select->ranges.count && !field; i++)
        field = range_find(select->ranges.items[i], name);
    return field;
}
