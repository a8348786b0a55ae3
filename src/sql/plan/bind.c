#include "sql/plan/bind.h"

#include "sql/plan/binder.h"
#include "sql/plan/walk.h"
#include "sql/syntax/parse.h"
#include "sql/syntax/print.h"

Binder binder_start(Schema *schema, const Source *source, Error *error) {
    return (Binder){.arena = schema->arena,
                    .dialect = schema->dialect,
                    .schema = schema,
                    .source = source,
                    .error = error,
                    .first_rel = schema->rel_count,
                    .first_node = schema->node_count};
}

bool binder_failed(const Binder *binder) {
    return binder->error->kind != ERROR_NONE;
}

void binder_forgive(Binder *binder) {
    *binder->error = (Error){0};
}

Expr *binder_fail(Binder *binder, ErrorCode code, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_at_va(binder->error, code, binder->source, span, format, arguments);
    va_end(arguments);
    return expr_constant(binder->schema, value_null());
}

Expr *binder_place(const Binder *binder, Expr *expr, Span span) {
    expr->source = binder->source;
    expr->span = span;
    return expr;
}

Rel *binder_place_rel(const Binder *binder, Rel *rel, Span span) {
    rel->source = binder->source;
    rel->span = span;
    return rel;
}

static bool mark_table(Rel *rel, void *context) {
    const Binder *binder = context;
    if (rel->kind == REL_SCAN)
        schema_use(binder->schema, rel->table);
    return true;
}

static bool mark_column(Expr *expr, void *context) {
    if (expr->kind != EXPR_COLUMN || expr->origin->kind != REL_SCAN)
        return true;
    const Binder *binder = context;
    Column *column = &expr->origin->table->columns.items[expr->column];
    column->queried = true;
    if (column->definition->unmodelled)
        error_at(binder->error, ERROR_UNMODELLED, expr->source, expr->span,
                 "`%s` has %s, which is not modelled", column->name,
                 column->definition->unmodelled);
    return true;
}

Query *bind_source(Schema *schema, const Source *source, Error *error) {
    AstStatement *syntax =
        parse_statement(schema->arena, schema->dialect, source, source_span(source), error);
    if (!syntax)
        return NULL;
    Binder binder = binder_start(schema, source, error);
    BoundQuery output = bind_query(&binder, syntax->query);
    if (!binder_failed(&binder))
        walk_rel(output.rel, &(Visitor){mark_table, mark_column, &binder});
    if (binder_failed(&binder))
        return NULL;
    return ARENA_MAKE(schema->arena, Query, .source = source,
                      .sql = print_span(schema->arena, source, syntax->query->span),
                      .syntax = syntax, .root = output.rel, .names = output.names.items,
                      .width = output.names.count,
                      .early = rel_early_expressions(schema->arena, schema->dialect, output.rel));
}

void query_show_order(Schema *schema, Query *query) {
    Rel *root = query->root;
    for (int i = query->order.count; i < root->order.count; i++) {
        SortKey key = root->order.items[i];
        LIST_PUSH(schema->arena, &root->exprs, key.expr);
        key.expr = rel_add_column(schema, root, key.expr);
        LIST_PUSH(schema->arena, &query->order, key);
    }
    query->order_shows = true;
}
