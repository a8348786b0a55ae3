/* The constraints of the used tables, as expressions over their rows. */
#include "sql/plan/constraints.h"

#include "base/language.h"
#include "base/source.h"
#include "base/spelling.h"
#include "sql/plan/walk.h"
#include "sql/syntax/parse.h"

enum { QUOTED_LENGTH = 70 };

static void warn(Schema *schema, const Table *table, Span span, const char *why) {
    LIST_PUSH(schema->arena, &schema->warnings,
              arena_printf(
                  schema->arena, _("in table %s, `%s` is not taken into account: %s"), table->name,
                  source_quote(schema->arena, schema->catalog->source, span, QUOTED_LENGTH), why));
}

static bool mark_constrained(Expr *expr, G_GNUC_UNUSED void *context) {
    if (expr->kind == EXPR_COLUMN && expr->origin->kind == REL_SCAN)
        expr->origin->table->columns.items[expr->column].constrained = true;
    return true;
}

Expr *constrain(Expr *expr) {
    walk_expr(expr, &(Visitor){.expr = mark_constrained});
    return expr;
}

static bool note_unmodelled(Expr *expr, void *found) {
    *(bool *)found |= expr->kind == EXPR_COLUMN && expr->origin->kind == REL_SCAN &&
                      expr->origin->table->columns.items[expr->column].definition->unmodelled;
    return true;
}

bool reads_unmodelled_column(Expr *expr) {
    bool found = false;
    walk_expr(expr, &(Visitor){.expr = note_unmodelled, .context = &found});
    return found;
}

Expr *bind_rule(Binder *binder, const AstExpr *syntax) {
    Expr *expr = bind_expr(binder, syntax);
    if (rel_operators(binder->arena, rel_filter(binder->schema, make_single_row(binder), expr))
            .count > 2)
        binder_fail(binder, ERROR_UNMODELLED, syntax->span, _("it has a subquery"));
    return expr;
}

static const AstExpr *parse_span(Binder *binder, Span span) {
    return parse_lone_expr(binder->arena, binder->dialect, binder->source, span, binder->error);
}

Expr *bind_span(Binder *binder, Span span) {
    const AstExpr *syntax = parse_span(binder, span);
    return syntax ? bind_rule(binder, syntax) : expr_boolean(binder->schema, true);
}

/* A constraint that names no column, or is too large, is a fault of the schema. */
static bool is_fault(const Binder *binder) {
    return binder->error->code == ERROR_NO_COLUMN || binder->error->code == ERROR_TOO_COMPLEX;
}

/* Forgets the error, and gives its message. */
static const char *forgive(Binder *binder) {
    const char *why = arena_strdup(binder->arena, binder->error->message);
    binder_forgive(binder);
    return why;
}

/* Rows that break a rule which new rows must meet load only if it can be lifted, by its name. */
static RowRule declared_rule(Binder *binder, const Table *table, const AstConstraint *syntax) {
    const CatalogTable *definition = table->definition;
    bool by_trigger = syntax->kind == CONSTRAINT_FOREIGN_KEY || syntax->deferrable;
    RowRule rule = {RULE_TRUSTED, syntax->span, .syntax = syntax};
    if (syntax->enforcement != ENFORCED || syntax->partitions_without > 0 ||
        (by_trigger && definition->triggers_disabled) ||
        (syntax->kind == CONSTRAINT_FOREIGN_KEY && definition->ignores_foreign_keys))
        rule.standing = RULE_LAPSED;
    bool cannot_lift = syntax->kind == CONSTRAINT_CHECK &&
                       syntax->enforcement == ENFORCED_ON_NEW_ROWS &&
                       (!syntax->name.text || syntax->parts.count > 0);
    bool holds_in_part =
        syntax->partitions_without > 0 &&
        LIST_ANY(partition, definition->partitions, partition->table->constraints.count > 0);
    if (cannot_lift || holds_in_part) {
        rule.standing = RULE_NEEDED;
        rule.doubt = describe_doubt(binder->schema, table, syntax->span,
                                    _("it holds for some rows only, such as new ones"));
    } else if (rule.standing == RULE_TRUSTED && syntax->kind == CONSTRAINT_FOREIGN_KEY &&
               syntax->is_inline && dialect_has(binder->dialect, MAY_IGNORE_INLINE_REFERENCES)) {
        rule.standing = RULE_NEEDED;
        rule.doubt = describe_doubt(binder->schema, table, syntax->span,
                                    _("MySQL 8 ignores it, unless it is written as a FOREIGN KEY"));
    }
    return rule;
}

int find_column(Binder *binder, const Table *table, Name name) {
    int index = name.text ? table_find_column(binder->schema, table, name.text) : -1;
    if (index >= 0 || binder_failed(binder))
        return index;
    Spelling spelling = {.written = name.text ? name.text : ""};
    LIST_FOREACH (column, table->columns)
        spelling_offer(&spelling, column->name);
    binder_fail(binder, ERROR_NO_COLUMN, name.span, _("no column `%s` in %s"), spelling.written,
                table->name);
    if (spelling.best)
        error_hint(binder->error, _("did you mean `%s`?"), spelling.best);
    return -1;
}

Expr *bind_key_part(Binder *binder, const Table *table, const AstKeyPart *part) {
    int index = part->column.text ? find_column(binder, table, part->column) : -1;
    Expr *expr = index >= 0 ? expr_copy(binder->schema, binder->block->scope.items[index].value)
                            : bind_span(binder, part->expression);
    if (part->prefix > 0) {
        Expr *length = expr_constant(binder->schema, value_integer(part->prefix));
        expr = make_call(binder, "left", list_of(binder, expr, length), NULL, part->expression);
    }
    if (part->collation.text &&
        !collation_find(binder->dialect, part->collation.text, &expr->type.collation))
        binder_fail(binder, ERROR_UNMODELLED, part->collation.span,
                    _("the collation is not modelled"));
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
    }
    if (syntax->kind == CONSTRAINT_EXCLUDE || LIST_ANY(part, syntax->parts, part->overlaps))
        binder_fail(binder, ERROR_UNMODELLED, syntax->span, _("overlaps are not modelled"));
    if (LIST_ANY(part, key.parts, reads_unmodelled_column(*part)))
        binder_fail(binder, ERROR_UNMODELLED, syntax->span, _("a column of it is not modelled"));
    if (binder_failed(binder)) {
        if (!is_fault(binder))
            stand_in_for_key(binder, table, syntax, forgive(binder));
        return;
    }
    if (!is_plain)
        key.columns = (IntList){0};
    if (key.condition)
        constrain(key.condition);
    LIST_FOREACH (part, key.parts)
        constrain(*part);
    RowRule rule = declared_rule(binder, table, syntax);
    rule.key = arena_copy(binder->arena, &key, sizeof key);
    if (syntax->kind == CONSTRAINT_PRIMARY_KEY && rule.standing == RULE_TRUSTED)
        table->primary_key = key.columns;
    add_rule(binder->schema, table, rule);
}

static bool may_read_time_zone(const Expr *expr) {
    return LIST_ANY(argument, expr->args,
                    may_read_time_zone(*argument) ||
                        (expr->kind == EXPR_CALL && (expr->type.zoned || (*argument)->type.zoned) &&
                         (*argument)->kind != EXPR_CONSTANT));
}

/* Each row was checked in the zone of the session that wrote it. */
static void doubt_time_zone(Binder *binder, const Table *table, RowRule *rule) {
    if (rule->standing != RULE_TRUSTED)
        return;
    rule->standing = RULE_NEEDED;
    rule->doubt = describe_doubt(binder->schema, table, rule->syntax->span,
                                 _("it may hold in one time zone only"));
}

/* Of `a AND b`, one half may be modelled though the other is not. */
static void bind_condition_of_check(Binder *binder, Table *table, const AstConstraint *syntax,
                                    const AstExpr *condition) {
    Expr *check = condition ? convert_to_condition(binder, bind_rule(binder, condition)) : NULL;
    if (!binder_failed(binder)) {
        RowRule rule = declared_rule(binder, table, syntax);
        rule.check = constrain(check);
        if (check && may_read_time_zone(check))
            doubt_time_zone(binder, table, &rule);
        add_rule(binder->schema, table, rule);
    }
    if (!binder_failed(binder) || is_fault(binder))
        return;
    const char *why = forgive(binder);
    if (condition && condition->kind == AST_BINARY && strcmp(condition->text, "and") == 0)
        LIST_FOREACH (half, condition->args)
            bind_condition_of_check(binder, table, syntax, *half);
    else if (syntax->enforcement != NOT_ENFORCED)
        stand_in_for_check(binder, table, syntax, condition, why);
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
    bind_condition_of_check(binder, table, syntax, parse_span(binder, syntax->condition));
    binder->block->scope = scope;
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

/* A parent's rows may have been deleted unchecked, or be hidden from the query. */
static RowRule reference_rule(Binder *binder, const Table *table, const AstConstraint *syntax,
                              const Table *parent) {
    RowRule rule = declared_rule(binder, table, syntax);
    if (parent->definition->triggers_disabled)
        rule.standing = RULE_LAPSED;
    if (rule.standing == RULE_TRUSTED && parent->definition->hides_rows && parent->is_read) {
        rule.standing = RULE_NEEDED;
        rule.doubt = arena_printf(binder->arena,
                                  _("row-level security may hide the rows of %s that %s refers to"),
                                  parent->name, table->name);
    }
    return rule;
}

static bool have_same_labels(const Type *a, const Type *b) {
    bool are_same = a->labels.count == b->labels.count;
    for (int i = 0; are_same && i < a->labels.count; i++)
        are_same = strcmp(a->labels.items[i], b->labels.items[i]) == 0;
    return are_same;
}

/*
 * 'a ' in a VARCHAR refers to 'a' in a CHAR, though the two are not equal as text. MySQL also
 * matches a CHAR with its padding, and an enum by its number.
 */
static bool matches_unequal_texts(const Dialect *dialect, const Table *table,
                                  const ForeignKey *key) {
    for (int i = 0; i < key->columns.count; i++) {
        const Type *own = &table->columns.items[key->columns.items[i]].type;
        const Type *parent = &key->parent->columns.items[key->parent_columns.items[i]].type;
        if (dialect->typing == TYPING_COERCING && own->kind == TYPE_TEXT
                ? !have_same_labels(own, parent) ||
                      (own->varying != parent->varying && !(own->collation & COLLATION_PADS) &&
                       !collation_is_setting(own->collation))
                : !own->padded && parent->padded)
            return true;
    }
    return false;
}

static bool matches_across_zones(const Table *table, const ForeignKey *key) {
    for (int i = 0; i < key->columns.count; i++)
        if (table->columns.items[key->columns.items[i]].type.zoned !=
            key->parent->columns.items[key->parent_columns.items[i]].type.zoned)
            return true;
    return false;
}

static bool is_ever_checked(const Table *table, const AstConstraint *reference) {
    return reference->enforcement != NOT_ENFORCED && !table->definition->ignores_foreign_keys;
}

/* NULL if the reference is to something that is modelled, or that is not there at all. */
static const char *why_reference_is_unmodelled(Binder *binder, const AstConstraint *syntax,
                                               const Table *parent) {
    const Catalog *catalog = binder->schema->catalog;
    const DdlStatement *cause =
        parent ? parent->definition->unmodelled : catalog_find_maker(catalog, syntax->parent.text);
    if (cause)
        return arena_printf(binder->arena, _("%s depends on %s, which is not modelled"),
                            syntax->parent.text,
                            catalog_describe_unmodelled(binder->arena, catalog, cause));
    return LIST_ANY(part, syntax->parts, part->overlaps) ? _("periods are not modelled") : NULL;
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
    const char *why = why_reference_is_unmodelled(binder, syntax, key.parent);
    if (why && is_ever_checked(table, syntax))
        stand_in_for_reference(binder, table, &key, syntax->span, why);
    else if (!why && !key.parent)
        binder_fail(binder, ERROR_UNMODELLED, syntax->span, _("table %s is not in the schema"),
                    syntax->parent.text);
    if (why || !key.parent)
        return true;
    NameList names = referenced_names(binder, key.parent, syntax);
    if (names.count != key.columns.count)
        binder_fail(binder, ERROR_UNMODELLED, syntax->span, _("it does not match a key of %s"),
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
    RowRule rule = reference_rule(binder, table, syntax, key.parent);
    if (rule.standing == RULE_TRUSTED && matches_unequal_texts(binder->dialect, table, &key)) {
        rule.standing = RULE_NEEDED;
        rule.doubt =
            arena_printf(binder->arena, _("%s may refer to %s by a text that is not equal"),
                         table->name, key.parent->name);
    }
    if (matches_across_zones(table, &key))
        doubt_time_zone(binder, table, &rule);
    rule.reference = arena_copy(binder->arena, &key, sizeof key);
    add_rule(binder->schema, table, rule);
    return true;
}

/* What is left is a fault, or a reference that no engine could enforce, as in an excerpt. */
static bool settle(Binder *binder, const Table *table, Span span, Error *error) {
    if (is_fault(binder)) {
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

/* A cast would cut what is too long for the column, where the engine refuses the row. */
static const Type *without_length(Binder *binder, const Type *type) {
    Type *loose = arena_copy(binder->arena, type, sizeof *type);
    if (type->kind == TYPE_DECIMAL || (type->kind == TYPE_TEXT && !type->padded))
        loose->length = 0;
    return loose;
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
        column->generated = make_call(binder, "op cast", list_of(binder, value, NULL),
                                      without_length(binder, &column->type), value->span);
}

/* False if a query reads a generated column that is not modelled. */
static bool bind_columns(Binder *binder, Table *table, Error *error) {
    LIST_FOREACH (column, table->columns) {
        if (!span_is_empty(column->definition->syntax.generated))
            bind_generated(binder, column);
        if (binder_failed(binder) && ((column->queried && !binder->schema->is_approximate) ||
                                      binder->error->code == ERROR_TOO_COMPLEX)) {
            *error = *binder->error;
            return false;
        }
        binder_forgive(binder);
    }
    return true;
}

/* NULL if rows can be given a value in it that is sure to do. */
static const char *why_no_value(const Column *column) {
    const CatalogColumn *definition = column->definition;
    if (!span_is_empty(definition->syntax.generated))
        return !column->generated && (column->not_null || column->constrained)
                   ? _("it is constrained, and computed in a way that is not modelled")
                   : NULL;
    bool is_unknown = column->type.kind == TYPE_OPAQUE && !column->type.prefix;
    bool is_filled =
        is_unknown ? definition->syntax.has_default : !value_is_null(definition->filler);
    bool lacks = is_filled ? column_matters(column) : is_unknown;
    return column->not_null && lacks ? _("it is NOT NULL, but no value of its type is known")
                                     : NULL;
}

static void settle_table(Binder *binder, Table *table) {
    LIST_FOREACH (column, table->columns)
        if (why_no_value(column))
            add_stand_in(binder, table, NULL, column->definition->syntax.name.span,
                         why_no_value(column));
    settle_stand_ins(binder->schema, table);
}

static void bind_constraint(Binder *binder, Table *table, const AstConstraint *constraint) {
    if (constraint->kind == CONSTRAINT_UNIQUE || constraint->kind == CONSTRAINT_INDEX)
        bind_index_expressions(binder, table, constraint);
    if (constraint->kind == CONSTRAINT_CHECK)
        bind_check(binder, table, constraint);
    else if (constraint->kind <= CONSTRAINT_UNIQUE || constraint->kind == CONSTRAINT_EXCLUDE)
        bind_key(binder, table, constraint);
    else if (constraint->kind == CONSTRAINT_UNKNOWN)
        add_stand_in(binder, table, NULL, constraint->span,
                     _("this kind of constraint is not modelled"));
}

/* This comes first, since a stand-in must know which columns can be NULL. */
static void require_primary_key(const Schema *schema, Table *table) {
    LIST_FOREACH (key, table->definition->constraints) {
        LIST_FOREACH (part, key->parts) {
            int index = key->kind == CONSTRAINT_PRIMARY_KEY && part->column.text
                            ? table_find_column(schema, table, part->column.text)
                            : -1;
            if (index >= 0)
                table->columns.items[index].not_null = true;
        }
    }
}

static bool bind_own_constraints(Schema *schema, Table *table, Error *error) {
    table->row = schema_scan(schema, table);
    SelectBlock block = block_of_row(schema, table);
    Error problem = {0};
    Binder binder = binder_start(schema, schema->catalog->source, &problem);
    binder.block = &block;
    require_primary_key(schema, table);
    if (!bind_columns(&binder, table, error))
        return false;
    LIST_FOREACH (constraint, table->definition->constraints) {
        bind_constraint(&binder, table, constraint);
        if (!settle(&binder, table, constraint->span, error))
            return false;
    }
    bind_partitions(&binder, table);
    LIST_FOREACH (statement, table->definition->statements)
        if ((*statement)->kind == DDL_TRIGGER)
            add_stand_in(&binder, table, NULL, (*statement)->span,
                         _("triggers and rules are not modelled"));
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
    LIST_FOREACH (table, schema->used)
        settle_table(&binder, *table);
    return true;
}
