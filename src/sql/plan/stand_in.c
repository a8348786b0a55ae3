/*
 * Stricter rules in place of the constraints that are not modelled.
 *
 * Such a constraint cannot be tested, but some rows are sure to meet it. A CHECK passes where it is
 * NULL, and most operators give NULL for a NULL operand. Rows cannot clash on a key if they differ
 * in a part that is modelled. A reference with a NULL column needs no parent.
 */
#include "base/language.h"
#include "base/words.h"
#include "sql/plan/constraints.h"
#include "sql/plan/walk.h"
#include "sql/syntax/parse.h"

/* Functions that are common in constraints, and give NULL if their first argument is NULL. */
static const char STRICT_FUNCTIONS[] =
    "abs array_length array_ndims btrim cardinality char_length character_length date date_trunc "
    "family isempty isfinite json_array_length json_extract json_length json_type json_typeof "
    "json_valid jsonb_array_length jsonb_typeof left length lower ltrim masklen md5 octet_length "
    "regexp_like regexp_match regexp_replace replace right rtrim st_isvalid substr substring trim "
    "unaccent upper";

static Expr *either(Schema *schema, Expr *left, Expr *right) {
    return right ? expr_connect(schema, EXPR_OR, left, right) : left;
}

/* NULL if it never is. A computed column that is not modelled only seems so. */
static Expr *column_is_null(Binder *binder, const Table *table, int index) {
    const Column *column = &table->columns.items[index];
    if (column->not_null || !span_is_empty(column->definition->syntax.generated))
        return NULL;
    return expr_is_null(binder->schema,
                        expr_copy(binder->schema, table->row->columns.items[index]));
}

/* How many of its first arguments make the expression NULL by being so. */
static int strict_arguments(const AstExpr *expr) {
    switch (expr->kind) {
    case AST_BINARY:
        return word_in(expr->text, "and or is ||") ? 0 : expr->args.count;
    case AST_UNARY:
    case AST_CAST:
    case AST_COLLATE:
    case AST_PATTERN:
    case AST_BETWEEN:
    case AST_IN_LIST:
        return MIN(expr->args.count, 1);
    case AST_CALL:
        return word_in(expr->name.text, STRICT_FUNCTIONS) ? MIN(expr->args.count, 1) : 0;
    default:
        return 0;
    }
}

/* A condition under which the expression is sure to be NULL; NULL if none is known. */
static Expr *surely_null(Binder *binder, const Table *table, const AstExpr *expr) {
    ScopeColumn *column = NULL;
    if (expr->kind == AST_COLUMN &&
        scope_find(binder, binder->block->scope, NULL, expr->name.text, &column))
        return column_is_null(binder, table, column->value->column);
    Expr *sure = NULL;
    for (int i = 0; i < strict_arguments(expr); i++)
        sure = either(binder->schema, sure, surely_null(binder, table, expr->args.items[i]));
    return sure;
}

/* A CHECK that passes only where this one does; NULL if none is known to pass at all. */
static Expr *surely_passes(Binder *binder, const Table *table, const AstExpr *check) {
    if (check->kind == AST_BINARY && word_in(check->text, "and or")) {
        Expr *left = surely_passes(binder, table, check->args.items[0]);
        Expr *right = surely_passes(binder, table, check->args.items[1]);
        if (strcmp(check->text, "or") == 0)
            return either(binder->schema, left, right);
        return left && right ? expr_connect(binder->schema, EXPR_AND, left, right) : NULL;
    }
    Expr *bound = convert_to_condition(binder, bind_rule(binder, check));
    if (!binder_failed(binder))
        return bound;
    binder_forgive(binder);
    return surely_null(binder, table, check);
}

/* A column that may be NULL is best left so, and need not matter for this. */
static bool constrain_required(Expr *expr, G_GNUC_UNUSED void *context) {
    if (expr->kind == EXPR_COLUMN && expr->origin->kind == REL_SCAN) {
        Column *column = &expr->origin->table->columns.items[expr->column];
        column->constrained |= column->not_null;
    }
    return true;
}

static void walk_rule(const RowRule *rule, Visitor visitor) {
    if (rule->check)
        walk_expr(rule->check, &visitor);
    if (!rule->key)
        return;
    LIST_FOREACH (part, rule->key->parts)
        walk_expr(*part, &visitor);
    if (rule->key->condition)
        walk_expr(rule->key->condition, &visitor);
}

static void add(Binder *binder, Table *table, RowRule rule, const char *why) {
    Schema *schema = binder->schema;
    rule.doubt = describe_doubt(schema, table, rule.span, why);
    rule.stands_in = true;
    walk_rule(&rule, (Visitor){.expr = constrain_required});
    add_rule(schema, table, rule);
    LIST_PUSH(schema->arena, &schema->warnings,
              arena_printf(schema->arena, "%s; %s", rule.doubt,
                           rule.standing == RULE_LEFT_TO_ENGINE
                               ? arena_printf(schema->arena, _("rows are tried on %s"),
                                              schema->dialect->title)
                               : _("only rows that surely pass are shown")));
}

/* An engine that is given the user's own statements can tell. */
static RuleStanding standing_of_stand_in(const Binder *binder) {
    return dialect_has(binder->dialect, IS_EMBEDDED) || binder->schema->has_server
               ? RULE_LEFT_TO_ENGINE
               : RULE_NEEDED;
}

static RowRule check_rule(Binder *binder, RuleStanding standing, Expr *sure, Span span) {
    return (RowRule){standing, span, .check = sure ?: expr_boolean(binder->schema, false),
                     .bars = !sure};
}

void add_stand_in(Binder *binder, Table *table, Expr *sure, Span span, const char *why) {
    add(binder, table, check_rule(binder, standing_of_stand_in(binder), sure, span), why);
}

void stand_in_for_check(Binder *binder, Table *table, const AstConstraint *syntax,
                        const AstExpr *condition, const char *why) {
    Expr *sure = condition ? surely_passes(binder, table, condition) : NULL;
    RowRule rule = check_rule(binder, standing_of_stand_in(binder), sure, syntax->span);
    rule.condition = condition ? condition->span : syntax->condition;
    rule.value_name = syntax->parts.count > 0 ? syntax->parts.items[0].column.text : NULL;
    add(binder, table, rule, why);
}

void rule_admit(Schema *schema, Table *table, RowRule *rule, IntList columns, RowList tuples) {
    Expr *any = expr_new(schema, EXPR_OR, TYPE_BOOLEAN);
    if (!rule->bars)
        LIST_PUSH(schema->arena, &any->args, rule->check);
    LIST_FOREACH (tuple, tuples) {
        Expr *all = NULL;
        for (int i = 0; i < columns.count; i++) {
            Expr *column = expr_copy(schema, table->row->columns.items[columns.items[i]]);
            Expr *value = expr_constant(schema, (*tuple)[i]);
            value->type = column->type;
            all = expr_connect(
                schema, EXPR_AND, all,
                expr_compare(schema, COMPARE_SAME, column, value, expr_collation(column)));
        }
        LIST_PUSH(schema->arena, &any->args, all);
    }
    rule->check = constrain(any);
    rule->standing = RULE_NEEDED;
    rule->bars = false;
}

static bool narrows(const Schema *schema, const Table *table, const RowRule *rule) {
    return rule->bars ||
           LIST_ANY(column, table->columns,
                    column->queried &&
                        (rule->value_name
                             ? strcmp(column->name, rule->value_name) == 0
                             : catalog_mentions(schema->catalog, rule->span, column->name)));
}

bool schema_is_narrowed(const Schema *schema) {
    return LIST_ANY(table, schema->used,
                    LIST_ANY(rule, (*table)->rules,
                             rule->stands_in && rule->standing == RULE_NEEDED &&
                                 narrows(schema, *table, rule)));
}

static Expr *part_is_null(Binder *binder, const Table *table, const AstKeyPart *part) {
    const AstExpr *syntax = parse_lone_expr(binder->arena, binder->dialect, binder->source,
                                            part->expression, &(Error){0});
    return syntax ? surely_null(binder, table, syntax) : NULL;
}

void stand_in_for_key(Binder *binder, Table *table, const AstConstraint *syntax, const char *why) {
    Schema *schema = binder->schema;
    Key *key = ARENA_MAKE(binder->arena, Key, .nulls_collide = syntax->nulls_collide);
    if (!span_is_empty(syntax->condition))
        key->condition = convert_to_condition(binder, bind_span(binder, syntax->condition));
    if (binder_failed(binder))
        key->condition = NULL;
    Expr *exempt = NULL;
    LIST_FOREACH (part, syntax->parts) {
        binder_forgive(binder);
        Expr *expr = bind_key_part(binder, table, part);
        /* Under a collation that is not known, texts surely differ only if their letters do. */
        if (reads_unmodelled_column(expr))
            expr->type.collation = COLLATION_GENERAL | COLLATION_PADS;
        if (!binder_failed(binder) && !part->overlaps)
            LIST_PUSH(binder->arena, &key->parts, expr);
        else if (!key->nulls_collide)
            exempt = either(schema, exempt, part_is_null(binder, table, part));
    }
    binder_forgive(binder);
    if (exempt)
        key->condition = expr_connect(schema, EXPR_AND, key->condition, expr_not(schema, exempt));
    /* With no part to tell rows apart, one row is still sure to pass. */
    if (key->parts.count == 0)
        LIST_PUSH(binder->arena, &key->parts, expr_constant(schema, value_integer(0)));
    add(binder, table, (RowRule){standing_of_stand_in(binder), syntax->span, .key = key}, why);
}

/* No engine is given a parent that is not modelled, so none can tell. */
void stand_in_for_reference(Binder *binder, Table *table, const ForeignKey *key, Span span,
                            const char *why) {
    Expr *sure = NULL;
    LIST_FOREACH (index, key->columns)
        if (!key->match_full || key->columns.count == 1)
            sure = either(binder->schema, sure, column_is_null(binder, table, *index));
    add(binder, table, check_rule(binder, RULE_NEEDED, sure, span), why);
}

static bool blank_idle(Expr *expr, void *schema) {
    if (expr->kind == EXPR_COLUMN && expr->origin->kind == REL_SCAN &&
        !column_matters(&expr->origin->table->columns.items[expr->column]))
        *expr = *expr_constant(schema, value_null());
    return true;
}

/* A column that matters to nothing else is always NULL, and the searches have no values for it. */
void settle_stand_ins(Schema *schema, Table *table) {
    LIST_FOREACH (rule, table->rules)
        if (rule->doubt)
            walk_rule(rule, (Visitor){.expr = blank_idle, .context = schema});
}
