/* The constraints of the used tables, as expressions over their rows. */
#include "base/source.h"
#include "base/spelling.h"
#include "sql/plan/binder.h"
#include "sql/plan/walk.h"
#include "sql/syntax/parse.h"

enum { QUOTED_LENGTH = 70 };

static void warn(Schema *schema, const Table *table, Span span, const char *why) {
    LIST_PUSH(schema->arena, &schema->warnings,
              arena_printf(
                  schema->arena, "in table %s, `%s` is not taken into account: %s", table->name,
                  source_quote(schema->arena, schema->catalog->source, span, QUOTED_LENGTH), why));
}

static bool mark_constrained(Expr *expr, G_GNUC_UNUSED void *context) {
    if (expr->kind == EXPR_COLUMN && expr->origin->kind == REL_SCAN)
        expr->origin->table->columns.items[expr->column].constrained = true;
    return true;
}

static Expr *constrain(Expr *expr) {
    walk_expr(expr, &(Visitor){.expr = mark_constrained});
    return expr;
}

static Expr *bind_span(Binder *binder, Span span) {
    AstExpr *syntax =
        parse_lone_expr(binder->arena, binder->dialect, binder->source, span, binder->error);
    Expr *expr = syntax ? bind_expr(binder, syntax) : expr_boolean(binder->schema, true);
    if (rel_operators(binder->arena, rel_filter(binder->schema, make_single_row(binder), expr))
            .count > 2)
        binder_fail(binder, ERROR_UNMODELLED, span, "it has a subquery");
    return expr;
}

/* -1, with an error, if there is none. */
static int find_column(Binder *binder, const Table *table, Name name) {
    int index = name.text ? table_find_column(binder->schema, table, name.text) : -1;
    if (index >= 0 || binder_failed(binder))
        return index;
    Spelling spelling = {.written = name.text ? name.text : ""};
    LIST_FOREACH (column, table->columns)
        spelling_offer(&spelling, column->name);
    binder_fail(binder, ERROR_NO_COLUMN, name.span, "no column `%s` in %s", spelling.written,
                table->name);
    if (spelling.best)
        error_hint(binder->error, "did you mean `%s`?", spelling.best);
    return -1;
}

static Expr *bind_key_part(Binder *binder, const Table *table, const AstKeyPart *part) {
    int index = part->column.text ? find_column(binder, table, part->column) : -1;
    Expr *expr = index >= 0 ? expr_copy(binder->schema, table->row->columns.items[index])
                            : bind_span(binder, part->expression);
    if (part->prefix > 0) {
        Expr *length = expr_constant(binder->schema, value_integer(part->prefix));
        expr = make_call(binder, "left", list_of(binder, expr, length), NULL, part->expression);
    }
    if (part->collation.text &&
        !collation_find(binder->dialect, part->collation.text,
                                &expr->type.collation))
        binder_fail(binder, ERROR_UNMODELLED, part->collation.span,
                    "the collation is not modelled");
    return expr;
}

static void bind_key(Binder *binder, Table *table, const AstConstraint *syntax) {
    Key key = {.nulls_collide = syntax->nulls_collide};
    bool is_plain = span_is_empty(syntax->condition);
    if (!is_plain)
        key.condition = convert_to_condition(binder, bind_span(binder, syntax->condition));
    LIST_FOREACH (part, syntax->parts) {
        Expr *expr = bind_key_part(binder, table, part);
        LIST_PUSH(binder->arena, &key.parts, expr);
        LIST_PUSH(binder->arena, &key.columns, expr->column);
        is_plain = is_plain && expr->kind == EXPR_COLUMN &&
                   expr->type.collation == table->columns.items[expr->column].type.collation;
        if (syntax->kind == CONSTRAINT_PRIMARY_KEY && expr->kind == EXPR_COLUMN)
            table->columns.items[expr->column].not_null = true;
    }
    if (binder_failed(binder))
        return;
    if (!is_plain)
        key.columns = (IntList){0};
    if (key.condition)
        constrain(key.condition);
    LIST_FOREACH (part, key.parts)
        constrain(*part);
    if (syntax->kind == CONSTRAINT_PRIMARY_KEY)
        table->primary_key = key.columns;
    LIST_PUSH(binder->arena, &table->keys, key);
}

static void bind_check(Binder *binder, Table *table, const AstConstraint *syntax) {
    Scope scope = binder->block->scope;
    /* The CHECK of a domain calls its column VALUE. */
    if (syntax->parts.count > 0) {
        int index = find_column(binder, table, syntax->parts.items[0].column);
        binder->block->scope = (Scope){0};
        LIST_PUSH(binder->arena, &binder->block->scope,
                  (ScopeColumn){NULL, "value", table->row->columns.items[index]});
    }
    Expr *check = convert_to_condition(binder, bind_span(binder, syntax->condition));
    binder->block->scope = scope;
    if (!binder_failed(binder))
        LIST_PUSH(binder->arena, &table->checks, constrain(check));
}

static NameList referenced_names(Binder *binder, const Table *parent, const AstConstraint *syntax) {
    NameList names = syntax->parent_columns;
    LIST_FOREACH (constraint, parent->definition->constraints)
        if (constraint->kind == CONSTRAINT_PRIMARY_KEY && syntax->parent_columns.count == 0)
            LIST_FOREACH (part, constraint->parts)
                LIST_PUSH(binder->arena, &names, part->column);
    return names;
}

/* A reference that nothing reads can be left NULL, which keeps its parent out of the problem. */
static bool can_stay_null(const Table *table, IntList columns) {
    LIST_FOREACH (index, columns) {
        const Column *column = &table->columns.items[*index];
        if (column->not_null || column_matters(column))
            return false;
    }
    return true;
}

/* False if the key is put off, because so far nothing needs it. */
static bool bind_foreign_key(Binder *binder, Table *table, const AstConstraint *syntax) {
    ForeignKey key = {.match_full = syntax->match_full};
    LIST_FOREACH (part, syntax->parts)
        LIST_PUSH(binder->arena, &key.columns, find_column(binder, table, part->column));
    if (binder_failed(binder) || can_stay_null(table, key.columns))
        return binder_failed(binder);
    key.parent =
        schema_find_table(binder->schema, syntax->parent_qualifier.text, syntax->parent.text);
    if (!key.parent || key.parent->definition->unmodelled) {
        binder_fail(binder, ERROR_UNMODELLED, syntax->span, "table %s is %s", syntax->parent.text,
                    key.parent ? "not modelled" : "not in the schema");
        return true;
    }
    NameList names = referenced_names(binder, key.parent, syntax);
    if (names.count != key.columns.count)
        binder_fail(binder, ERROR_UNMODELLED, syntax->span, "it does not match a key of %s",
                    key.parent->name);
    LIST_FOREACH (name, names)
        LIST_PUSH(binder->arena, &key.parent_columns, find_column(binder, key.parent, *name));
    if (binder_failed(binder))
        return true;

    for (int i = 0; i < names.count; i++) {
        Column *target = &key.parent->columns.items[key.parent_columns.items[i]];
        Expr *value = constrain(table->row->columns.items[key.columns.items[i]]);
        target->constrained = true;
        LIST_PUSH(binder->arena, &key.values,
                  convert_by_affinity(binder, value, target->type.affinity));
    }
    schema_use(binder->schema, key.parent);
    LIST_PUSH(binder->arena, &table->foreign_keys, key);
    return true;
}

/* A constraint that cannot be bound is a warning, unless it names no column or is too large. */
static bool settle(Binder *binder, const Table *table, Span span, Error *error) {
    if (binder->error->code == ERROR_NO_COLUMN || binder->error->code == ERROR_TOO_COMPLEX) {
        *error = *binder->error;
        return false;
    }
    if (binder_failed(binder))
        warn(binder->schema, table, span, binder->error->message);
    binder_forgive(binder);
    return true;
}

static SelectBlock block_of_row(Schema *schema, Table *table) {
    SelectBlock block = {.clause = CLAUSE_WHERE};
    for (int i = 0; i < table->columns.count; i++)
        LIST_PUSH(
            schema->arena, &block.scope,
            (ScopeColumn){table->name, table->columns.items[i].name, table->row->columns.items[i]});
    return block;
}

static void bind_generated(Binder *binder, Column *column) {
    Expr *value = bind_span(binder, column->definition->syntax.generated);
    if (binder_failed(binder))
        return;
    column->generated = constrain(value);
    column->constrained = true;
    /* Storing converts the value; SQLite's way keeps what it cannot convert. */
    if (binder->dialect->typing == TYPING_AFFINITY && column->type.affinity != AFFINITY_REAL)
        column->generated = convert_by_affinity(binder, value, column->type.affinity);
    else
        column->generated =
            make_call(binder, "op cast", list_of(binder, value, NULL), &column->type, value->span);
}

static bool lacks_value(const Column *column) {
    return column->not_null && column->type.kind == TYPE_OPAQUE && !column->type.prefix &&
           !column->definition->syntax.has_default &&
           span_is_empty(column->definition->syntax.generated);
}

/* False if a query reads a generated column that is not modelled. */
static bool bind_columns(Binder *binder, Table *table, Error *error) {
    LIST_FOREACH (column, table->columns) {
        if (!span_is_empty(column->definition->syntax.generated))
            bind_generated(binder, column);
        if (binder_failed(binder) &&
            (column->queried || binder->error->code == ERROR_TOO_COMPLEX)) {
            *error = *binder->error;
            return false;
        }
        if (binder_failed(binder))
            warn(binder->schema, table, column->definition->syntax.generated,
                 binder->error->message);
        binder_forgive(binder);
        if (lacks_value(column))
            warn(binder->schema, table, column->definition->syntax.name.span,
                 "it is NOT NULL, but no value of its type is known");
    }
    return true;
}

static bool bind_own_constraints(Schema *schema, Table *table, Error *error) {
    table->row = schema_scan(schema, table);
    SelectBlock block = block_of_row(schema, table);
    Error problem = {0};
    Binder binder = binder_start(schema, schema->catalog->source, &problem);
    binder.block = &block;
    if (!bind_columns(&binder, table, error))
        return false;
    LIST_FOREACH (constraint, table->definition->constraints) {
        if (constraint->kind == CONSTRAINT_CHECK)
            bind_check(&binder, table, constraint);
        else if (constraint->kind <= CONSTRAINT_UNIQUE)
            bind_key(&binder, table, constraint);
        else if (constraint->kind == CONSTRAINT_UNKNOWN)
            warn(schema, table, constraint->span, "this kind of constraint is not modelled");
        if (!settle(&binder, table, constraint->span, error))
            return false;
    }
    LIST_FOREACH (statement, table->definition->statements)
        if ((*statement)->kind == DDL_TRIGGER)
            warn(schema, table, (*statement)->span, "triggers are not modelled");
    return true;
}

typedef struct {
    Table *table;
    const AstConstraint *syntax; /* NULL once it is bound */
} Reference;

bool schema_close(Schema *schema, Error *error) {
    LIST(Reference) references = {0};
    Error problem = {0};
    Binder binder = binder_start(schema, schema->catalog->source, &problem);
    /* One reference can draw in a table, or make the column of another one matter. */
    int bound_tables = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (; bound_tables < schema->used.count; bound_tables++) {
            Table *table = schema->used.items[bound_tables];
            if (!bind_own_constraints(schema, table, error))
                return false;
            LIST_FOREACH (constraint, table->definition->constraints)
                if (constraint->kind == CONSTRAINT_FOREIGN_KEY)
                    LIST_PUSH(schema->arena, &references, (Reference){table, constraint});
        }
        LIST_FOREACH (reference, references) {
            if (!reference->syntax ||
                !bind_foreign_key(&binder, reference->table, reference->syntax))
                continue;
            if (!settle(&binder, reference->table, reference->syntax->span, error))
                return false;
            reference->syntax = NULL;
            changed = true;
        }
    }
    return true;
}
