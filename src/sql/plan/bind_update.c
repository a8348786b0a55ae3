/* UPDATE and DELETE, and the assignments that upserts and MERGE have too. */
#include "base/language.h"
#include "sql/plan/constraints.h"
#include "sql/plan/walk.h"
#include "sql/plan/writer.h"

#include <assert.h>

/* Assignments */

/* In a join, the column of the scope that is set; NULL, with an error, if that is not clear. */
static ScopeColumn *find_in_join(Binder *binder, const AstAssignment *assignment) {
    ScopeColumn *column = NULL;
    bind_name(binder, &(AstExpr){AST_COLUMN, assignment->span, .table = assignment->table,
                                 .name = assignment->column});
    scope_find(binder, binder->block->scope, assignment->table.text, assignment->column.text,
               &column);
    if (column && !(column->value->origin && column->value->origin->table))
        binder_fail(binder, ERROR_UNMODELLED, assignment->span,
                    _("setting a column that is not plainly a table's is not modelled"));
    return binder_failed(binder) ? NULL : column;
}

/* The index of the column that is set, or -1 if it is not one of these rows. */
static int assigned_column(Binder *binder, const RowChange *change, const AstAssignment *assignment,
                           ExprList before) {
    if (change->syntax->target->kind == FROM_TABLE)
        return find_column(binder, change->table, assignment->column);
    const ScopeColumn *column = find_in_join(binder, assignment);
    return column && LIST_HAS(before, column->value) ? column->value->column : -1;
}

/* (a, b) = (SELECT ...) */
static Expr *bind_part(Binder *binder, const AstAssignment *assignment, int count, Rel **query) {
    assert(assignment->value);
    if (assignment->part == 0)
        *query = bind_query(binder, assignment->value->query).rel;
    if (assignment->part == 0 && dialect_has(binder->dialect, SCALAR_TAKES_FIRST))
        writer_give_up(binder, _("setting several columns from one subquery is not modelled"));
    if (!*query || rel_output(*query).count != count)
        return binder_fail(binder, ERROR_COLUMN_COUNT, assignment->span,
                           _("the subquery does not have %d columns"), count);
    return binder_place(binder,
                        expr_subquery(binder->schema, EXPR_SCALAR, *query,
                                      rel_output(*query).items[assignment->part]),
                        assignment->value->span);
}

static int count_parts(const AstAction *action, const AstAssignment *assignment) {
    int count = 0;
    LIST_FOREACH (other, action->assignments)
        count += other->value == assignment->value;
    return count;
}

/* From here on, the column's name means the value that it was given. */
static void rename_value(Binder *binder, const Expr *old, const Expr *value) {
    Scope *scope = &binder->block->scope;
    LIST_KEEP(binder->arena, scope);
    LIST_FOREACH (column, *scope)
        if (column->value == old)
            column->value = value;
}

static ExprList bind_assignments(Binder *binder, const RowChange *change, const AstAction *action,
                                 ExprList before) {
    Table *table = change->table;
    ExprList after = {ARENA_ARRAY(binder->arena, Expr *, before.count), before.count};
    ExprList current = before;
    LIST_KEEP(binder->arena, &current);
    Rel *subquery = NULL;
    LIST_FOREACH (assignment, action->assignments) {
        int index = assigned_column(binder, change, assignment, before);
        if (index < 0)
            continue;
        if (after.items[index] && binder->dialect->typing == TYPING_STRICT)
            binder_fail(binder, ERROR_INPUT, assignment->column.span, _("`%s` is set twice"),
                        assignment->column.text);
        if (assignment->value)
            require_assignable(binder, &table->columns.items[index], assignment->column.span);
        after.items[index] =
            assignment->part < 0
                ? bind_stored(binder, table, index, assignment->value)
                : convert_for_storing(
                      binder, table, index,
                      bind_part(binder, assignment, count_parts(action, assignment), &subquery));
        if (dialect_has(binder->dialect, ASSIGNS_IN_TURN) &&
            change->syntax->target->kind == FROM_TABLE) {
            Expr *value = as_column(binder, table, index, after.items[index]);
            rename_value(binder, current.items[index], value);
            current.items[index] = value;
        }
    }
    return after;
}

/* MySQL's ON UPDATE CURRENT_TIMESTAMP, which counts only if the row does change. */
static void add_timestamps(Binder *binder, const Table *table, ExprList before, ExprList after) {
    Schema *schema = binder->schema;
    Expr *stays = NULL;
    for (int i = 0; i < after.count; i++)
        if (after.items[i])
            stays = expr_connect(schema, EXPR_AND, stays,
                                 expr_compare(schema, COMPARE_SAME, before.items[i], after.items[i],
                                              COLLATION_BINARY));
    for (int i = 0; stays && i < after.count; i++) {
        Span text = table->columns.items[i].definition->syntax.on_update;
        if (after.items[i] || span_is_empty(text))
            continue;
        RowBinder inner;
        Binder *own = row_binder_start(&inner, binder, table, (ExprList){0});
        Expr *value = column_prototype(binder, table, i);
        value->kind = EXPR_CASE;
        value->args = list_of(binder, stays, before.items[i]);
        LIST_PUSH(binder->arena, &value->args,
                  convert_for_storing(own, table, i, bind_span(own, text)));
        after.items[i] = row_binder_finish(&inner, binder) ? value : NULL;
    }
}

typedef struct {
    Arena *arena;
    const Table *table;
    bool found;
} Rereading;

static bool find_rereading(Expr *expr, void *context) {
    Rereading *search = context;
    RelList read = expr->correlated ? rel_operators(search->arena, expr->rel) : (RelList){0};
    search->found |= LIST_ANY(rel, read, (*rel)->table == search->table);
    return !search->found;
}

static void doubt_rereading(Binder *binder, const RowChange *change, ExprList after) {
    Rereading search = {binder->arena, change->table};
    LIST_FOREACH (value, after)
        if (*value && dialect_has(binder->dialect, READS_OWN_CHANGES))
            walk_expr(*value, &(Visitor){.expr = find_rereading, .context = &search});
    if (search.found)
        writer_caveat(binder, RANK_UNSURE, make_several(binder, change), NULL,
                      _("a subquery may see rows of %s that are updated already"),
                      change->table->name);
}

RowChange bind_update_of(Binder *binder, RowChange change, const AstAction *action, RowEdit edit) {
    Scope scope = binder->block->scope;
    edit.after = bind_assignments(binder, &change, action, edit.before);
    binder->block->scope = scope;
    add_timestamps(binder, change.table, edit.before, edit.after);
    change.kind = WRITE_UPDATE;
    change = change_make(binder, change, edit);
    doubt_rereading(binder, &change, edit.after);
    check_changed_rows(binder, &change,
                       change.syntax->resolution == RESOLVE_IGNORE ? RANK_UNSURE : RANK_REFUSES);
    return change;
}

/* The rows */

/* ORDER BY and LIMIT pick rows before anything is computed for them. */
static Rel *keep_first_rows(Binder *binder, const AstQuery *query, Rel *rows, Rel **target) {
    if (!query->limit && !query->order.count)
        return rows;
    Rel *order = rel_attach(binder->schema, rel_new(binder->schema, REL_ORDER), rows, NULL);
    order->order = bind_sort_keys(binder, query->order);
    order->limit = bind_count(binder, query->limit);
    order->exprs = (*target)->columns;
    LIST_FOREACH (column, order->exprs)
        rename_value(binder, *column, rel_add_column(binder->schema, order, *column));
    return *target = binder_place_rel(binder, order, query->span);
}

static bool is_in_returning(const Binder *binder, const AstQuery *query,
                            const ScopeColumn *column) {
    if (query->select.items.count == 0 || !dialect_has(binder->dialect, WRITES_IN_WITH))
        return false;
    Span items = {query->select.items.items[0].expr->span.start, query->span.end};
    return LIST_ANY(
        expr, binder->writer->syntax->exprs,
        span_contains(items, (*expr)->span) &&
            ((*expr)->kind == AST_STAR ||
             ((*expr)->kind == AST_COLUMN &&
              catalog_same_name(binder->schema->catalog, (*expr)->name.text, column->name))));
}

static void add_change(Binder *binder, const AstWrite *write, Table *table, const Rel *target,
                       RowEdit edit) {
    int width = table->columns.count;
    edit.before = (ExprList){target->columns.items, width};
    edit.position = target->columns.items[width];
    RowChange change = {WRITE_DELETE, table, write};
    change = write->action.kind == WRITE_UPDATE
                 ? bind_update_of(binder, change, &write->action, edit)
                 : change_make(binder, change, edit);
    LIST_PUSH(binder->arena, &binder->writer->pending, change);
}

/*
 * MySQL does not say whether an assignment to a join reads what another has set. MariaDB makes a
 * join of an UPDATE that has a subquery on its table.
 */
static void refuse_reading_assigned(Binder *binder, const AstAction *action, const char *where) {
    LIST_FOREACH (assignment, action->assignments) {
        const ScopeColumn *set = find_in_join(binder, assignment);
        LIST_FOREACH (expr, binder->writer->syntax->exprs) {
            ScopeColumn *read = NULL;
            if ((*expr)->kind == AST_COLUMN &&
                LIST_ANY(other, action->assignments,
                         other != assignment && span_contains(other->span, (*expr)->span)) &&
                scope_find(binder, binder->block->scope, (*expr)->table.text, (*expr)->name.text,
                           &read) &&
                read && read == set)
                writer_give_up(binder, _("%s, reading `%s`, which is also set, is not modelled"),
                               where, read->name);
        }
    }
}

static bool is_changed_in_join(Binder *binder, const AstWrite *write, const Rel *source) {
    const Catalog *catalog = binder->schema->catalog;
    if (LIST_ANY(name, write->purged, catalog_same_name(catalog, name->text, source->alias ?: "")))
        return true;
    LIST_FOREACH (assignment, write->action.assignments) {
        const ScopeColumn *column = find_in_join(binder, assignment);
        if (column && column->value->origin == source)
            return true;
    }
    return false;
}

static void add_changes_to_join(Binder *binder, const AstWrite *write, Rel *rows) {
    Schema *schema = binder->schema;
    refuse_reading_assigned(binder, &write->action, _("in a join"));
    LIST_FOREACH (name, write->purged)
        if (!LIST_ANY(source, rows->sources,
                      (*source)->table &&
                          catalog_same_name(schema->catalog, name->text, (*source)->alias)))
            binder_fail(binder, ERROR_NO_TABLE, name->span, _("no table here is called `%s`"),
                        name->text);
    LIST_FOREACH (source, rows->sources) {
        Table *table = (*source)->table;
        if (!table || binder_failed(binder) || !is_changed_in_join(binder, write, *source))
            continue;
        /* An outer join may have padded the row. */
        Expr *position = (*source)->columns.items[table->columns.count];
        Rel *there = rel_filter(schema, rows, expr_not(schema, expr_is_null(schema, position)));
        add_change(binder, write, table, *source, (RowEdit){there, .may_repeat = true});
    }
}

Scope bind_update_or_delete(Binder *binder, const AstQuery *query) {
    const AstWrite *write = query->write;
    Schema *schema = binder->schema;
    Scope scope = {0}, others = {0}, carried = {0};
    Rel *target = bind_targets(binder, write->target, &scope), *rows = target;
    if (write->others)
        rows = rel_join(schema, JOIN_INNER, rows, bind_from(binder, write->others, &others), NULL);
    LIST_APPEND(binder->arena, &scope, others);
    binder->block->scope = scope;
    Expr *where = query->select.where ? bind_condition(binder, query->select.where) : NULL;
    RowEdit edit = {rel_filter(schema, rows, find_zero_dates_too(binder, where)),
                    .may_repeat = write->others != NULL};
    if (binder_failed(binder))
        return carried;
    if (write->target->kind == FROM_JOIN) {
        add_changes_to_join(binder, write, edit.input);
        return carried;
    }
    LIST_FOREACH (column, others) {
        if (is_in_returning(binder, query, column)) {
            LIST_PUSH(binder->arena, &carried, *column);
            LIST_PUSH(binder->arena, &edit.carried, (Expr *)column->value);
        }
    }
    if (write->others && (query->limit || query->order.count))
        writer_give_up(binder, _("ORDER BY or LIMIT beside FROM is not modelled"));
    Table *table = target->table;
    if (dialect_has(binder->dialect, ASSIGNS_IN_TURN) &&
        span_reads_table(binder, (Span){write->target->span.end, query->span.end}, table))
        refuse_reading_assigned(binder, &write->action, _("beside a subquery on its table"));
    if (!write->others)
        edit.input = keep_first_rows(binder, query, edit.input, &target);
    add_change(binder, write, table, target, edit);
    return carried;
}
