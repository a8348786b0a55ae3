/* Whole queries: WITH, VALUES, set operations and recursion. */
#include "base/language.h"
#include "sql/plan/writer.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

Rel *make_single_row(Binder *binder) {
    Rel *row = rel_attach(binder->schema, rel_new(binder->schema, REL_VALUES), NULL, NULL);
    LIST_PUSH(binder->arena, &row->rows, (ExprList){0});
    return row;
}

BoundQuery make_failed_output(Binder *binder) {
    ExprList nothing = list_of(binder, expr_constant(binder->schema, value_null()), NULL);
    BoundQuery output = {rel_project(binder->schema, make_single_row(binder), nothing)};
    LIST_PUSH(binder->arena, &output.names, "");
    return output;
}

Rel *make_order(Schema *schema, Rel *input, int width) {
    Rel *order = rel_attach(schema, rel_new(schema, REL_ORDER), input, NULL);
    for (int i = 0; i < width; i++) {
        LIST_PUSH(schema->arena, &order->exprs, rel_output(input).items[i]);
        rel_add_column(schema, order, order->exprs.items[i]);
    }
    return order;
}

BoundQuery output_rename(Binder *binder, BoundQuery output, NameList names, Span span) {
    if (names.count > output.names.count) {
        binder_fail(binder, ERROR_INPUT, span, _("there are %d names for %s"), names.count,
                    count_of(binder->arena, output.names.count, "%s column", "%s columns"));
        return output;
    }
    if (names.count > 0 && names.count < output.names.count)
        binder_restrict(binder, span, ON_POSTGRES, N_("needs a name for every column or for none"),
                        NULL);
    BoundQuery renamed = {output.rel};
    for (int i = 0; i < output.names.count; i++)
        LIST_PUSH(binder->arena, &renamed.names,
                  i < names.count ? names.items[i].text : output.names.items[i]);
    return renamed;
}

/* MySQL counts the columns from 0, and MariaDB names each after its first value. */
static const char *values_name(Binder *binder, const AstExpr *row, int index) {
    const AstExpr *first = row->args.items[index];
    if (!dialect_has(binder->dialect, STRINGS_NAME_COLUMNS))
        return arena_printf(binder->arena, "column%d", index + 1);
    if (!span_is_empty(row->keyword))
        return arena_printf(binder->arena, "column_%d", index);
    return first->kind == AST_STRING ? first->text
                                     : print_span(binder->arena, binder->source, first->span);
}

static BoundQuery bind_values(Binder *binder, const AstQuery *query) {
    Rel *rel = rel_attach(binder->schema, rel_new(binder->schema, REL_VALUES), NULL, NULL);
    int width = query->rows.items[0]->args.count;
    LIST_FOREACH (row, query->rows) {
        if ((*row)->args.count != width) {
            binder_fail(binder, ERROR_INPUT, (*row)->span, _("this row does not have %d values"),
                        width);
            return make_failed_output(binder);
        }
        LIST_PUSH(binder->arena, &rel->rows, (ExprList){0});
    }
    BoundQuery output = {rel};
    for (int i = 0; i < width; i++) {
        AstExprList values = {0};
        LIST_FOREACH (row, query->rows)
            LIST_PUSH(binder->arena, &values, (*row)->args.items[i]);
        ExprList column = bind_peers(binder, values, TYPE_NULL);
        rel_add_column(binder->schema, rel, convert_to_common(binder, column));
        for (int r = 0; r < column.count; r++)
            LIST_PUSH(binder->arena, &rel->rows.items[r], column.items[r]);
        LIST_PUSH(binder->arena, &output.names, values_name(binder, query->rows.items[0], i));
    }
    return output;
}

ExprList operand_columns(Binder *binder, const Rel *rel) {
    ExprList columns = {0};
    for (int i = 0; i < rel_output(rel).count; i++) {
        bool is_literal = binder->dialect->typing == TYPING_STRICT && rel->kind == REL_PROJECT &&
                          rel->exprs.items[i]->adaptable;
        LIST_PUSH(binder->arena, &columns,
                  is_literal ? rel->exprs.items[i] : rel_output(rel).items[i]);
    }
    return columns;
}

static Rel *project_if_converted(Binder *binder, Rel *rel, ExprList columns) {
    for (int i = 0; i < columns.count; i++)
        if (columns.items[i]->kind == EXPR_CALL ||
            columns.items[i]->type.kind != rel_output(rel).items[i]->type.kind)
            return rel_project(binder->schema, rel, columns);
    return rel;
}

/* Gives a set operation or a recursion its inputs, converted to common types, and its columns. */
static bool combine(Binder *binder, Rel *rel, const AstQuery *query, Rel *left, Rel *right) {
    ExprList lefts = operand_columns(binder, left);
    ExprList rights = operand_columns(binder, right);
    if (lefts.count != rights.count)
        binder_fail(binder, ERROR_COLUMN_COUNT, query->keyword,
                    _("the two sides have %d and %d columns"), lefts.count, rights.count);
    if (lefts.count != rights.count || binder_failed(binder))
        return false;
    rel->columns = (ExprList){0};
    rel->sources = (RelList){0};
    for (int i = 0; i < lefts.count; i++) {
        ExprList pair = list_of(binder, lefts.items[i], rights.items[i]);
        Expr *prototype = convert_to_common(binder, pair);
        if (binder->dialect->typing == TYPING_AFFINITY) {
            const Expr *first = lefts.items[i]->claim ? lefts.items[i] : rights.items[i];
            prototype->type.affinity = lefts.items[i]->type.affinity;
            prototype->vague = lefts.items[i]->vague || rights.items[i]->vague ||
                               MIN(lefts.items[i]->type.affinity, AFFINITY_NUMERIC) !=
                                   MIN(rights.items[i]->type.affinity, AFFINITY_NUMERIC);
            prototype->type.collation = first->type.collation;
            prototype->claim = first->claim;
        }
        rel_add_column(binder->schema, rel, binder_place(binder, prototype, lefts.items[i]->span));
        lefts.items[i] = pair.items[0];
        rights.items[i] = pair.items[1];
    }
    rel->set = query->set;
    rel->all = query->all;
    rel_attach(binder->schema, binder_place_rel(binder, rel, query->keyword),
               project_if_converted(binder, left, lefts),
               project_if_converted(binder, right, rights));
    return true;
}

static BoundQuery bind_work_table(Binder *binder, Cte *cte, Span reference) {
    if (!cte->recursion || cte->recursive_references++ > 0) {
        binder_fail(binder, ERROR_UNMODELLED, reference,
                    _("recursion is modelled only as a start, UNION, and a step that refers to "
                      "itself once"));
        return make_failed_output(binder);
    }
    Rel *work = rel_attach(binder->schema, rel_new(binder->schema, REL_WORK), NULL, NULL);
    work->recursion = cte->recursion;
    LIST_FOREACH (column, cte->recursion->columns)
        rel_add_column(binder->schema, work, *column);
    return (BoundQuery){work, cte->names};
}

static bool same_types(ExprList a, ExprList b) {
    for (int i = 0; i < a.count; i++)
        if (a.items[i]->type.kind != b.items[i]->type.kind)
            return false;
    return true;
}

/* Whether a column of the start's type holds what the step gives, unless that is extreme. */
static bool holds_step(const Expr *start, const Expr *step) {
    enum { AMPLE_LENGTH = 100 };
    if (start->type.kind == TYPE_DECIMAL)
        return step->type.scale <= start->type.scale;
    if (start->type.kind != TYPE_TEXT || step->type.kind == TYPE_NULL)
        return true;
    return start->type.length >= AMPLE_LENGTH ||
           (step->type.length > 0 && step->type.length <= start->type.length) ||
           (start->type.length == 0 && start->kind == EXPR_COLUMN) ||
           (step->kind == EXPR_COLUMN && step->origin->kind == REL_WORK);
}

static ExprList selected(const Rel *rel) {
    return rel->kind == REL_PROJECT ? rel->exprs : rel_output(rel);
}

static void require_start_types(Binder *binder, const Rel *start, const Rel *step) {
    for (int i = 0; i < selected(start).count; i++)
        if (!holds_step(selected(start).items[i], selected(step).items[i]))
            binder_fail(binder, ERROR_UNMODELLED, selected(step).items[i]->span,
                        _("fitting this into the narrower column of the recursion's start is not "
                          "modelled; cast that one"));
}

/* A step may yield wider types than it read, as in SQLite; then it is bound again for those. */
static BoundQuery bind_recursion(Binder *binder, const AstQuery *query, Cte *cte,
                                 BoundQuery start) {
    Rel *rel = rel_new(binder->schema, REL_RECURSION);
    rel->columns = rel_output(start.rel);
    cte->recursion = rel;
    cte->names = output_rename(binder, start, cte->syntax->columns, cte->syntax->name.span).names;
    for (;;) {
        ExprList assumed = rel->columns;
        cte->recursive_references = 0;
        Rel *step = bind_query(binder, query->right).rel;
        if (!combine(binder, rel, query, start.rel, step))
            return make_failed_output(binder);
        if (cte->recursive_references > 0)
            restrict_recursion(binder, step, query->right->span);
        if (cte->recursive_references > 0 &&
            dialect_has(binder->dialect, RECURSION_KEEPS_START_TYPES))
            require_start_types(binder, start.rel, step);
        if (cte->recursive_references == 0)
            rel->kind = REL_SET;
        else if (query->order.count || query->limit)
            binder_fail(binder, ERROR_UNMODELLED, query->span,
                        _("ORDER BY and LIMIT inside a recursion are not modelled"));
        if (rel->kind == REL_SET || same_types(assumed, rel->columns))
            return (BoundQuery){rel, start.names};
        if (binder->dialect->typing != TYPING_AFFINITY)
            binder_fail(binder, ERROR_UNMODELLED, query->keyword,
                        _("a recursion that changes a column's type is not modelled"));
    }
}

/* Its parameters take their types from the other operand. */
static BoundQuery bind_second_operand(Binder *binder, const AstQuery *query, BoundQuery first) {
    binder->peers = query->kind == QUERY_SELECT ? rel_output(first.rel) : (ExprList){0};
    return bind_query(binder, query);
}

/* `cte` is the one that this query defines, if it may refer to itself. */
static BoundQuery bind_set(Binder *binder, const AstQuery *query, Cte *cte) {
    if (cte && query->set == SET_UNION)
        return bind_recursion(binder, query, cte, bind_query(binder, query->left));
    const AstQuery *operands[] = {query->left, query->right};
    BoundQuery bound[2];
    int first = LIST_ANY(item, query->left->select.items, item->expr->kind == AST_PARAMETER);
    bound[first] = bind_query(binder, operands[first]);
    bound[!first] = bind_second_operand(binder, operands[!first], bound[first]);
    Rel *rel = rel_new(binder->schema, REL_SET);
    if (!combine(binder, rel, query, bound[0].rel, bound[1].rel))
        return make_failed_output(binder);
    return (BoundQuery){rel, bound[0].names};
}

/* In (SELECT a FROM t) ORDER BY b, the brackets hide nothing. */
static BoundQuery bind_nested(Binder *binder, const AstQuery *query) {
    AstQuery inner = *query->left;
    if (!query->order.count || inner.order.count || inner.limit || inner.offset)
        return bind_outer_order(binder, query, bind_query(binder, query->left));
    inner.order = query->order;
    inner.limit = query->limit;
    inner.offset = query->offset;
    inner.with_ties = query->with_ties;
    return bind_query(binder, &inner);
}

static void declare_ctes(Binder *binder, const AstQuery *query) {
    /* SQLite needs no RECURSIVE, and then every name of the WITH is visible in each query. */
    bool mutual = query->recursive || dialect_has(binder->dialect, CTES_ALWAYS_RECURSIVE);
    Cte *ctes = ARENA_ARRAY(binder->arena, Cte, query->ctes.count);
    for (int i = 0; i < query->ctes.count; i++) {
        Cte *visible = mutual ? &ctes[query->ctes.count - 1] : binder->ctes;
        ctes[i] = (Cte){binder->ctes, &query->ctes.items[i], binder->block, visible, mutual};
        binder->ctes = &ctes[i];
    }
}

/* Most servers judge a CTE even if nothing uses it. What it means does not matter here. */
static void check_unused_ctes(Binder *binder, const Cte *outer_ctes) {
    for (Cte *cte = binder->ctes; cte != outer_ctes; cte = cte->outer) {
        if (cte->used || !binder_heeds(binder, ON_POSTGRES | ON_MARIADB))
            continue;
        Error problem = {0};
        Binder trial = *binder;
        trial.error = &problem;
        Span span = cte->syntax->name.span;
        BoundQuery output = bind_cte(&trial, cte, span);
        if (!binder_heeds(binder, ON_MYSQL_8))
            restrict_derived(&trial, output, span);
        excuse_outside_routine(&trial);
        if (problem.kind == ERROR_INPUT && binder_heeds(binder, ON_MYSQL_8))
            binder_restrict(binder, span, ON_MYSQL_8, N_("minds the mistake in this unused query"),
                            NULL);
        else if (problem.kind == ERROR_INPUT)
            error_copy(binder->error, &problem);
    }
}

/* Beside writes, each query of the outermost WITH runs once, and a write even if nothing reads it.
 */
static void share_ctes(Binder *binder, const AstQuery *query) {
    if (!binder->writer || binder->query_depth > 1 || !dialect_has(binder->dialect, WRITES_IN_WITH))
        return;
    for (int i = 0; i < query->ctes.count; i++) {
        Cte *cte = binder->ctes - (query->ctes.count - 1 - i);
        if (cte->used && cte->syntax->query->write)
            binder_fail(binder, ERROR_UNMODELLED, cte->syntax->name.span,
                        _("reading a write before its place in WITH is not modelled"));
        BoundQuery output = bind_cte(binder, cte, cte->syntax->name.span);
        cte->names = output.names;
        cte->shared = rel_project(binder->schema, output.rel, rel_output(output.rel));
        if (!cte->syntax->query->write)
            note_written(binder, cte->shared);
    }
}

static BoundQuery bind_body(Binder *binder, const AstQuery *query, Cte *defining) {
    switch (query->kind) {
    case QUERY_SELECT:
        return bind_select(binder, query);
    case QUERY_VALUES:
        return bind_outer_order(binder, query, bind_values(binder, query));
    case QUERY_SET:
        return bind_outer_order(binder, query, bind_set(binder, query, defining));
    case QUERY_NESTED:
        return bind_nested(binder, query);
    case QUERY_WRITE:
        return bind_write(binder, query);
    }
    g_assert_not_reached();
}

static BoundQuery bind_defining(Binder *binder, const AstQuery *query, Cte *defining) {
    if (!binder_has_room(binder, query->span))
        return make_failed_output(binder);
    Cte *outer_ctes = binder->ctes;
    binder->query_depth++;
    declare_ctes(binder, query);
    share_ctes(binder, query);
    BoundQuery output = bind_body(binder, query, defining);
    check_unused_ctes(binder, outer_ctes);
    binder->query_depth--;
    binder->ctes = outer_ctes;
    return binder_has_room(binder, query->span) ? output : make_failed_output(binder);
}

BoundQuery bind_query(Binder *binder, const AstQuery *query) {
    return bind_defining(binder, query, NULL);
}

BoundQuery bind_cte(Binder *binder, Cte *cte, Span reference) {
    if (cte->shared)
        return (BoundQuery){rel_share(binder->schema, cte->shared), cte->names};
    if (cte->binding)
        return bind_work_table(binder, cte, reference);
    Binder inner = *binder;
    inner.block = cte->block;
    inner.ctes = cte->visible;
    cte->binding = cte->used = true;
    BoundQuery output = bind_defining(&inner, cte->syntax->query, cte->may_recur ? cte : NULL);
    cte->binding = false;
    cte->recursion = NULL;
    return output_rename(binder, output, cte->syntax->columns, cte->syntax->name.span);
}
