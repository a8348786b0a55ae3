/* PostgreSQL's rows as values, where they can be taken apart: in IS NULL, COUNT, ORDER BY and JSON.
 */
#include "base/language.h"
#include "sql/plan/binder.h"

static bool is_column_in(const Binder *binder, const SelectBlock *block, const char *name) {
    ScopeColumn *column = NULL;
    return block && (scope_find(binder, block->scope, NULL, name, &column) > 0 ||
                     is_column_in(binder, block->outer, name));
}

Scope bind_whole_row(Binder *binder, const AstExpr *syntax, const SelectBlock **owner) {
    const char *table = syntax->kind == AST_STAR ? syntax->table.text : syntax->name.text;
    Scope row = {0};
    bool is_lone_name = syntax->kind == AST_COLUMN && !syntax->table.text &&
                        !is_column_in(binder, binder->block, table);
    if (!dialect_has(binder->dialect, TABLES_ARE_VALUES) || !table ||
        !(is_lone_name || syntax->kind == AST_STAR))
        return row;
    for (SelectBlock *block = binder->block; block && row.count == 0; block = block->outer) {
        LIST_FOREACH (column, block->scope) {
            if (g_strcmp0(column->table, table) != 0)
                continue;
            ScopeColumn field = *column;
            field.value =
                binder_place(binder, expr_copy(binder->schema, column->value), syntax->span);
            LIST_PUSH(binder->arena, &row, field);
        }
        block->references += row.count > 0;
        *owner = block;
    }
    return row;
}

bool row_is_scalar(Scope row) {
    return row.count == 1 && row.items[0].from && row.items[0].from->kind == FROM_CALL;
}

/* A row IS NULL if all of its fields are, and IS NOT NULL if none is. */
Expr *bind_row_null_test(Binder *binder, const AstExpr *test) {
    Schema *schema = binder->schema;
    const AstExpr *syntax = test->args.items[0];
    const char *keyword = binder->source->text + test->keyword.start;
    Scope row = bind_whole_row(binder, syntax, &(const SelectBlock *){NULL});
    if (syntax->kind != AST_ROW && row.count == 0)
        return NULL;
    bool is_distinction =
        test->keyword.end - test->keyword.start >= (int)strlen("IS DISTINCT FROM") &&
        g_ascii_tolower(keyword[test->keyword.end - test->keyword.start - 1]) == 'm';
    if (!dialect_has(binder->dialect, TABLES_ARE_VALUES) || is_distinction)
        return binder_fail(binder, ERROR_UNMODELLED, test->span,
                           _("this test of a row is not modelled"));
    Expr *all = expr_new(schema, EXPR_AND, TYPE_BOOLEAN);
    for (int i = 0; i < (row.count ?: syntax->args.count); i++) {
        Expr *field =
            row.count ? (Expr *)row.items[i].value : bind_expr(binder, syntax->args.items[i]);
        Expr *is_null = expr_is_null(schema, field);
        LIST_PUSH(binder->arena, &all->args, test->negated ? expr_not(schema, is_null) : is_null);
    }
    return all;
}

static bool has_outer_join(const AstFrom *from) {
    return from && from->kind == FROM_JOIN &&
           (from->join != JOIN_INNER || has_outer_join(from->left) || has_outer_join(from->right));
}

/* Padding is NULL as a whole, which its fields do not tell. */
static bool may_be_padding(const SelectBlock *owner) {
    return !owner->syntax || !owner->syntax->from || has_outer_join(owner->syntax->from);
}

bool is_present_row(Binder *binder, const AstExpr *syntax) {
    const SelectBlock *owner = NULL;
    Scope row = bind_whole_row(binder, syntax, &owner);
    return row.count > 0 && !row_is_scalar(row) && !may_be_padding(owner);
}

Expr *bind_row_as_json(Binder *binder, const AstExpr *syntax) {
    const SelectBlock *owner = NULL;
    Scope row = bind_whole_row(binder, syntax, &owner);
    if (row.count == 0 || row_is_scalar(row))
        return NULL;
    if (may_be_padding(owner))
        return binder_fail(binder, ERROR_UNMODELLED, syntax->span,
                           _("a whole row as a value is not modelled here"));
    ExprList args = {0};
    LIST_FOREACH (field, row) {
        LIST_PUSH(binder->arena, &args, expr_constant(binder->schema, value_text(field->name)));
        LIST_PUSH(binder->arena, &args, (Expr *)field->value);
    }
    return require_overload(binder, "op row as json", (AstExprList){0}, args, syntax->span);
}

/* Within a row, a name is never that of an output column. */
static bool sorts_alike_alone(const SelectBlock *block, const AstExpr *field) {
    return field->kind == AST_COLUMN &&
           (field->table.text ||
            !LIST_ANY(item, block->items,
                      g_strcmp0(item->name, field->name.text) == 0 && !item->starred &&
                          (item->aliased || item->syntax->kind != AST_COLUMN)));
}

/* Rows compare field by field with NULL as the greatest, as a list of keys does by default. */
AstOrder spread_sorted_rows(Binder *binder, AstOrder order) {
    const SelectBlock *block = binder->block;
    if (!dialect_has(binder->dialect, TABLES_ARE_VALUES) || block->syntax->distinct ||
        block->syntax->distinct_on.count > 0)
        return order;
    AstOrder spread = {0};
    LIST_FOREACH (term, order) {
        AstExprList fields = term->expr->args;
        bool spreads = term->expr->kind == AST_ROW && term->nulls == NULLS_DEFAULT &&
                       fields.count > 0 &&
                       LIST_ALL(field, fields, sorts_alike_alone(block, *field));
        for (int i = 0; i < (spreads ? fields.count : 1); i++) {
            AstOrderTerm key = *term;
            key.expr = spreads ? fields.items[i] : term->expr;
            LIST_PUSH(binder->arena, &spread, key);
        }
    }
    return spread;
}
