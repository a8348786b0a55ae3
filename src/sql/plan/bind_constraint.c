/* The rules of one table that can refuse a write: NOT NULL, CHECK and keys. */
#include "base/language.h"
#include "sql/plan/constraints.h"
#include "sql/plan/walk.h"
#include "sql/plan/writer.h"

enum { QUOTED_LENGTH = 60 };

Scope scope_of_row(Binder *binder, const Table *table, const char *name, ExprList row) {
    static const AstFrom UNALIASED = {FROM_TABLE};
    Scope scope = {0};
    for (int i = 0; i < row.count; i++)
        LIST_PUSH(
            binder->arena, &scope,
            (ScopeColumn){name, table->columns.items[i].name, row.items[i], .from = &UNALIASED});
    return scope;
}

Binder *row_binder_start(RowBinder *inner, const Binder *outer, const Table *table, ExprList row) {
    inner->problem = (Error){0};
    inner->binder = binder_start(outer->schema, outer->schema->catalog->source, &inner->problem);
    inner->binder.writer = outer->writer;
    inner->binder.block = &inner->block;
    inner->block = (SelectBlock){.scope = scope_of_row(&inner->binder, table, table->name, row),
                                 .clause = CLAUSE_WHERE};
    return &inner->binder;
}

bool row_binder_finish(RowBinder *inner, Binder *outer) {
    const Error *problem = &inner->problem;
    if (problem->kind != ERROR_NONE)
        writer_give_up(outer, _("this write depends on %s, where %s"),
                       source_place(outer->arena, problem->source, problem->span.start),
                       problem->message);
    return problem->kind == ERROR_NONE;
}

static const char *quote(Binder *binder, Span span) {
    return source_quote(binder->arena, binder->schema->catalog->source, span, QUOTED_LENGTH);
}

/* Tables */

static bool fires(const DdlStatement *trigger, WriteKind kind) {
    return kind == WRITE_INSERT   ? trigger->kind == DDL_TRIGGER
           : kind == WRITE_UPDATE ? trigger->fires_on_update
                                  : kind == WRITE_DELETE && trigger->fires_on_delete;
}

/* Only the engine knows what such a column holds in the rows that a test loads. */
static bool has_unknown_values(const Column *column) {
    return column->not_null && column->type.kind == TYPE_OPAQUE && !column->type.prefix;
}

void require_plain_table(Binder *binder, const Table *table, WriteKind kind) {
    const Catalog *catalog = binder->schema->catalog;
    const CatalogTable *definition = table->definition;
    const DdlStatement *trigger =
        LIST_FIND(each, catalog->script,
                  !each->undone && fires(each, kind) &&
                      catalog_same_name(catalog, each->name.text, table->name));
    if (trigger)
        writer_give_up(binder, _("the trigger or rule `%s` on %s is not modelled"),
                       trigger->own_name.text, table->name);
    const char *oddity = definition->unmodelled          ? _("a definition that is not understood")
                         : definition->hides_rows        ? _("row-level security")
                         : definition->triggers_disabled ? _("disabled triggers")
                         : definition->partitions.count > 0 ? _("partitions")
                         : definition->ignores_foreign_keys
                             ? _("a storage engine without transactions")
                         : LIST_ANY(each, table->columns, has_unknown_values(each))
                             ? _("a column of an unknown type")
                         : LIST_ANY(each, definition->constraints, each->kind == CONSTRAINT_UNKNOWN)
                             ? _("a constraint of an unknown kind")
                             : NULL;
    if (oddity)
        writer_give_up(binder, _("writing to %s, which has %s, is not modelled"), table->name,
                       oddity);
}

bool table_has_option(const Schema *schema, const Table *table, const char *word) {
    const DdlStatement *creation = table->definition->statements.items[0];
    return catalog_mentions(schema->catalog, (Span){creation->body.end, creation->span.end}, word);
}

/* Rules for one row */

static bool is_part_of(const Schema *schema, const AstConstraint *key, const Column *column) {
    return LIST_ANY(part, key->parts,
                    part->column.text
                        ? catalog_same_name(schema->catalog, part->column.text, column->name)
                        : catalog_mentions(schema->catalog, part->expression, column->name));
}

static bool refuses_null(const Schema *schema, const Table *table, int index) {
    const Column *column = &table->columns.items[index];
    if (column->definition->not_null || (span_is_empty(column->definition->syntax.default_value) &&
                                         column_has_sequence(schema, table, index)))
        return true;
    return LIST_ANY(key, table->definition->constraints,
                    key->kind == CONSTRAINT_PRIMARY_KEY && is_part_of(schema, key, column)) &&
           (!dialect_has(schema->dialect, KEYS_MAY_BE_NULL) ||
            table_has_option(schema, table, "rowid") || table_has_option(schema, table, "strict"));
}

/* A way in which one row can be wrong. */
typedef struct {
    Expr *broken;
    const char *sqlstate; /* NULL if what the engine then does is not modelled */
    const char *message;
} RowFault;

typedef LIST(RowFault) RowFaults;

static bool is_set_only_on_conflict(const Binder *binder, const RowChange *change,
                                    const Column *column) {
    const Catalog *catalog = binder->schema->catalog;
    const AstWrite *write = change->syntax;
    return change->kind == WRITE_INSERT && write && write->action.columns.count > 0 &&
           !LIST_ANY(name, write->action.columns,
                     catalog_same_name(catalog, name->text, column->name)) &&
           LIST_ANY(branch, write->branches,
                    LIST_ANY(each, branch->action.assignments,
                             catalog_same_name(catalog, each->column.text, column->name)));
}

/* Some engines and clauses put a default in the place of NULL. */
static bool may_replace_null(const Binder *binder, const RowChange *change, const Column *column) {
    const AstColumn *syntax = &column->definition->syntax;
    Resolution resolution = change->syntax ? change->syntax->resolution : RESOLVE_AS_DECLARED;
    if (dialect_has(binder->dialect, IGNORE_TAKES_DEFAULTS))
        return resolution == RESOLVE_IGNORE || strcmp(syntax->type.name, "timestamp") == 0 ||
               is_set_only_on_conflict(binder, change, column);
    return resolution == RESOLVE_AS_DECLARED ? syntax->on_null > RESOLVE_FAIL
                                             : resolution == RESOLVE_REPLACE && syntax->has_default;
}

/* Whether the change's own plan says that the value is there. */
static bool is_never_null(const RowChange *change, int index) {
    const Rel *plan = change->rows;
    if (LIST_HAS(change->fresh, index) || plan->kind != REL_PROJECT)
        return LIST_HAS(change->fresh, index);
    const Expr *value = plan->exprs.items[change->table->columns.count + 1 + index];
    while (value->kind == EXPR_COALESCE)
        value = value->args.items[value->args.count - 1];
    if (value->kind == EXPR_CALL)
        return value->total && value->args.count == 0;
    return value->kind == EXPR_CONSTANT && !value_is_null(value->value);
}

static void add_null_faults(Binder *binder, const RowChange *change, ExprList row,
                            RowFaults *faults) {
    const Table *table = change->table;
    LIST_FOREACH (index, change->assigned) {
        const Column *column = &table->columns.items[*index];
        if (refuses_null(binder->schema, table, *index) && !is_never_null(change, *index))
            LIST_PUSH(binder->arena, faults,
                      (RowFault){expr_is_null(binder->schema, row.items[*index]),
                                 may_replace_null(binder, change, column) ? NULL : "23502",
                                 arena_printf(binder->arena, _("`%s` of %s would be NULL"),
                                              column->name, table->name)});
    }
}

static bool is_at_stake(const Schema *schema, const RowChange *change, const AstConstraint *rule) {
    return LIST_ANY(index, change->assigned,
                    is_part_of(schema, rule, &change->table->columns.items[*index]) ||
                        catalog_mentions(schema->catalog, rule->condition,
                                         change->table->columns.items[*index].name));
}

static void add_check_fault(Binder *binder, const RowChange *change, const AstConstraint *check,
                            ExprList row, RowFaults *faults) {
    const Table *table = change->table;
    RowBinder inner;
    Binder *own = row_binder_start(&inner, binder, table, row);
    /* The CHECK of a domain calls its column VALUE. */
    if (check->parts.count > 0) {
        int index = table_find_column(binder->schema, table, check->parts.items[0].column.text);
        inner.block.scope = (Scope){inner.block.scope.items + index, 1};
        inner.block.scope.items[0].name = "value";
    }
    Expr *passes = convert_to_condition(own, bind_span(own, check->condition));
    if (dialect_has(binder->dialect, WARNINGS_FAIL_WRITES))
        make_warnings_count(own, rel_filter(own->schema, make_single_row(own), passes), false);
    if (row_binder_finish(&inner, binder))
        LIST_PUSH(binder->arena, faults,
                  (RowFault){expr_not(binder->schema, passes), "23514",
                             arena_printf(binder->arena, _("a row of %s would break `%s`"),
                                          table->name, quote(binder, check->span))});
}

static RowFaults list_faults(Binder *binder, const RowChange *change, ExprList row) {
    RowFaults faults = {0};
    add_null_faults(binder, change, row, &faults);
    /* An old row may break a rule for new ones, which shows when any column is updated. */
    LIST_FOREACH (check, change->table->definition->constraints)
        if (check->kind == CONSTRAINT_CHECK && check->enforcement != NOT_ENFORCED &&
            (check->enforcement != ENFORCED || is_at_stake(binder->schema, change, check)))
            add_check_fault(binder, change, check, row, &faults);
    return faults;
}

static void add_fault(Binder *binder, Rel *rows, const RowFault *fault, CaveatRank rank) {
    writer_caveat(binder, fault->sqlstate ? rank : RANK_UNSURE,
                  rel_filter(binder->schema, rows, fault->broken), fault->sqlstate, "%s%s",
                  fault->message,
                  fault->sqlstate ? "" : _(", for which the engine may take a default"));
}

void check_changed_rows(Binder *binder, const RowChange *change, CaveatRank rank) {
    ChangedRows rows = change_read(binder->schema, change);
    RowFaults faults = list_faults(binder, change, rows.after);
    LIST_FOREACH (fault, faults) {
        if (change->cause)
            fault->message = arena_printf(binder->arena, "%s %s", fault->message, change->cause);
        add_fault(binder, rows.rel, fault, rank);
    }
}

Expr *passes_row_checks(Binder *binder, const RowChange *change, ChangedRows rows) {
    Schema *schema = binder->schema;
    RowFaults faults = list_faults(binder, change, rows.after);
    Expr *broken = NULL;
    LIST_FOREACH (fault, faults) {
        if (fault->sqlstate)
            broken = expr_connect(schema, EXPR_OR, broken, fault->broken);
        else
            add_fault(binder, rows.rel, fault, RANK_UNSURE);
    }
    return broken ? expr_not(schema, expr_compare(schema, COMPARE_SAME, broken,
                                                  expr_boolean(schema, true), COLLATION_BINARY))
                  : NULL;
}

/* Keys */

static bool is_always(const Binder *binder, const RowChange *change, IntList columns,
                      const AstConstraint *key) {
    return LIST_ANY(
        part, key->parts,
        part->column.text && part->prefix == 0 &&
            LIST_HAS(columns, table_find_column(binder->schema, change->table, part->column.text)));
}

ConstraintList keys_at_stake(Binder *binder, const RowChange *change) {
    ConstraintList keys = {0};
    LIST_FOREACH (key, change->table->definition->constraints)
        if ((key->kind <= CONSTRAINT_UNIQUE || key->kind == CONSTRAINT_EXCLUDE) &&
            is_at_stake(binder->schema, change, key) &&
            !is_always(binder, change, change->fresh, key) &&
            (key->nulls_collide || !is_always(binder, change, change->blank, key)))
            LIST_PUSH(binder->arena, &keys, key);
    return keys;
}

bool bind_key_of_row(Binder *binder, const Table *table, const AstConstraint *syntax, ExprList row,
                     Key *key) {
    RowBinder inner;
    Binder *own = row_binder_start(&inner, binder, table, row);
    *key = (Key){.nulls_collide = syntax->nulls_collide};
    if (!span_is_empty(syntax->condition))
        key->condition = convert_to_condition(own, bind_span(own, syntax->condition));
    LIST_FOREACH (part, syntax->parts) {
        if (part->overlaps)
            binder_fail(own, ERROR_UNMODELLED, syntax->span, _("overlaps are not modelled"));
        LIST_PUSH(binder->arena, &key->parts,
                  binder_place(own, bind_key_part(own, table, part), part->expression));
    }
    return row_binder_finish(&inner, binder);
}

Expr *make_key_clash(Binder *binder, const Table *table, const AstConstraint *key, ExprList a,
                     ExprList b) {
    Schema *schema = binder->schema;
    Key left, right;
    if (!bind_key_of_row(binder, table, key, a, &left) ||
        !bind_key_of_row(binder, table, key, b, &right))
        return expr_boolean(schema, false);
    Expr *clash = expr_connect(schema, EXPR_AND, left.condition, right.condition);
    for (int i = 0; i < left.parts.count; i++)
        clash = expr_connect(schema, EXPR_AND, clash,
                             expr_compare(schema, key->nulls_collide ? COMPARE_SAME : COMPARE_EQUAL,
                                          left.parts.items[i], right.parts.items[i],
                                          expr_collation(left.parts.items[i])));
    return clash;
}

const char *describe_key(Binder *binder, const AstConstraint *key) {
    TextList parts = {0};
    LIST_FOREACH (part, key->parts)
        LIST_PUSH(binder->arena, &parts, part->column.text ?: quote(binder, part->expression));
    return arena_printf(binder->arena, "`%s`", text_list_join(binder->arena, parts, ", "));
}

/* Whether a row that clashes with another is not refused, but passed over or put in its place. */
static bool is_resolved(const RowChange *change, const AstConstraint *key) {
    Resolution resolution = change->syntax ? change->syntax->resolution : RESOLVE_FAIL;
    return (resolution ?: key->resolution) > RESOLVE_FAIL;
}

/* A key is checked as each row is written, when another that will give it up may still hold it. */
static void check_key_in_passing(Binder *binder, const RowChange *change, const RowChange *other,
                                 const AstConstraint *key) {
    bool frees_key = other->kind == WRITE_DELETE ||
                     (other->kind == WRITE_UPDATE && is_at_stake(binder->schema, other, key));
    if (other->table != change->table || !frees_key || key->deferrable)
        return;
    ChangedRows new = change_read(binder->schema, change), old = change_read(binder->schema, other);
    Expr *is_other =
        expr_not(binder->schema, make_order_test(binder, COMPARE_SAME, new.position, old.position));
    Expr *clash = make_key_clash(binder, change->table, key, new.after, old.before);
    writer_caveat(binder, RANK_MAY_REFUSE,
                  make_pairs(binder, new.rel, old.rel,
                             expr_connect(binder->schema, EXPR_AND, is_other, clash)),
                  NULL, _("two rows of %s have the same %s for a moment"), change->table->name,
                  describe_key(binder, key));
}

static void check_key(Binder *binder, Table *table, const AstConstraint *key, CaveatRank rank) {
    if (key->deferrable && binder->writer->is_script)
        writer_give_up(binder, _("a deferrable key is not modelled in a script"));
    TableRows a = writer_read(binder, table), b = writer_read(binder, table);
    Expr *clash = expr_connect(binder->schema, EXPR_AND,
                               make_order_test(binder, COMPARE_LESS, a.position, b.position),
                               make_key_clash(binder, table, key, a.columns, b.columns));
    writer_caveat(binder, rank, make_pairs(binder, a.rel, b.rel, clash), "23505",
                  _("two rows of %s would have the same %s"), table->name,
                  describe_key(binder, key));
}

/* Whether an upsert may meet the row of another write, which it then takes for a conflict. */
static bool is_contested(Binder *binder, RowChangeList changes, const RowChange *change,
                         const AstConstraint *key) {
    return LIST_ANY(other, changes,
                    other->table == change->table && other->syntax &&
                        other->syntax != change->syntax &&
                        is_at_stake(binder->schema, other, key) &&
                        (LIST_HAS(other->resolved, key) || LIST_HAS(change->resolved, key)));
}

void check_keys(Binder *binder, RowChangeList changes) {
    ConstraintList checked = {0};
    LIST_FOREACH (change, changes) {
        ConstraintList keys = keys_at_stake(binder, change);
        LIST_FOREACH (key, keys) {
            bool is_unsure = is_contested(binder, changes, change, *key);
            if (LIST_HAS(change->resolved, *key) && !is_unsure)
                continue;
            if (!LIST_HAS(checked, *key))
                check_key(binder, change->table, *key,
                          is_unsure || is_resolved(change, *key) ? RANK_UNSURE : RANK_REFUSES);
            LIST_PUSH(binder->arena, &checked, *key);
            LIST_FOREACH (other, changes)
                check_key_in_passing(binder, change, other, *key);
        }
    }
}
