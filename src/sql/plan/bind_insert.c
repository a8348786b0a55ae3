/* The rows that an INSERT proposes. */
#include "base/language.h"
#include "sql/plan/constraints.h"
#include "sql/plan/writer.h"

#include <assert.h>

enum {
    LISTS_COMPUTED_COLUMNS = POSTGRES | MYSQL, /* among those that are meant if none is named */
    TAKES_FEWER_VALUES = POSTGRES,             /* than there are of those */
};

/* The columns that the values are for. `count` is theirs, or -1 if that is not known yet. */
static IntList listed_columns(Binder *binder, const Table *table, const AstAction *action,
                              int count) {
    IntList columns = {0};
    LIST_FOREACH (name, action->columns) {
        int index = find_column(binder, table, *name);
        if (LIST_HAS(columns, index))
            binder_fail(binder, ERROR_INPUT, name->span, _("`%s` is listed twice"), name->text);
        LIST_PUSH(binder->arena, &columns, MAX(index, 0));
    }
    for (int i = 0; action->columns.count == 0 && count != 0 && i < table->columns.count; i++) {
        const AstColumn *syntax = &table->columns.items[i].definition->syntax;
        if (!syntax->invisible && (span_is_empty(syntax->generated) ||
                                   dialect_has(binder->dialect, LISTS_COMPUTED_COLUMNS)))
            LIST_PUSH(binder->arena, &columns, i);
    }
    return columns;
}

/* Cuts off the columns that the values leave out, where the dialect lets them. */
static bool fit_columns(Binder *binder, const AstAction *action, IntList *columns, int count) {
    if (action->columns.count == 0 && dialect_has(binder->dialect, TAKES_FEWER_VALUES))
        columns->count = MIN(columns->count, count);
    if (count != columns->count)
        binder_fail(binder, ERROR_COLUMN_COUNT, action->span,
                    count == 1 ? _("there is %d value for %s") : _("there are %d values for %s"),
                    count, count_of(binder->arena, columns->count, "%s column", "%s columns"));
    return !binder_failed(binder);
}

static void require_insertable(Binder *binder, const AstAction *action, const Column *column,
                               Span span) {
    if (!action->overrides || !column->definition->syntax.identity_always)
        require_assignable(binder, column, span);
}

static ExprList bind_row(Binder *binder, Table *table, const AstAction *action, IntList columns,
                         AstExprList row) {
    ExprList values = {0};
    for (int i = 0; i < columns.count; i++) {
        int index = columns.items[i];
        if (row.items[i])
            require_insertable(binder, action, &table->columns.items[index], row.items[i]->span);
        LIST_PUSH(
            binder->arena, &values,
            or_next_key(binder, table, index, bind_stored(binder, table, index, row.items[i])));
    }
    return values;
}

/* These set edit->input, and give the values of the listed columns over it. */

static ExprList bind_values(Binder *binder, Table *table, const AstAction *action, IntList *columns,
                            RowEdit *edit) {
    Schema *schema = binder->schema;
    *columns = listed_columns(binder, table, action, action->rows.items[0].count);
    Rel *values = rel_attach(schema, rel_new(schema, REL_VALUES), NULL, NULL);
    LIST_FOREACH (row, action->rows) {
        if (!fit_columns(binder, action, columns, row->count) ||
            row->count != action->rows.items[0].count) {
            binder_fail(binder, ERROR_COLUMN_COUNT, action->span,
                        _("the rows are not of one length"));
            return (ExprList){0};
        }
        LIST_PUSH(binder->arena, &values->rows, bind_row(binder, table, action, *columns, *row));
    }
    for (int i = 1; dialect_has(binder->dialect, VALUES_SEE_EARLIER_ROWS) && i < action->rows.count;
         i++)
        if (LIST_ANY(value, action->rows.items[i],
                     *value && span_reads_table(binder, (*value)->span, table)))
            writer_give_up(binder, _("reading %s in a later row of VALUES is not modelled"),
                           table->name);
    if (values->rows.count == 1)
        return values->rows.items[0];
    LIST_FOREACH (index, *columns)
        rel_add_column(schema, values, column_prototype(binder, table, *index));
    edit->input = values;
    return values->columns;
}

static ExprList bind_selected(Binder *binder, Table *table, const AstAction *action,
                              IntList *columns, RowEdit *edit) {
    *columns = listed_columns(binder, table, action, -1);
    LIST_FOREACH (index, *columns)
        LIST_PUSH(binder->arena, &binder->peers, column_prototype(binder, table, *index));
    edit->input = bind_query(binder, action->source).rel;
    binder->peers = (ExprList){0};
    ExprList values = operand_columns(binder, edit->input);
    if (!fit_columns(binder, action, columns, values.count))
        return (ExprList){0};
    for (int i = 0; i < columns->count; i++) {
        int index = columns->items[i];
        require_insertable(binder, action, &table->columns.items[index], values.items[i]->span);
        Expr *value = expr_copy(binder->schema, values.items[i]);
        values.items[i] =
            or_next_key(binder, table, index, convert_for_storing(binder, table, index, value));
    }
    return values;
}

static void require_default(Binder *binder, const RowChange *change, const Column *column,
                            const Expr *value) {
    if (dialect_has(binder->dialect, REQUIRES_DEFAULTS) && column->definition->not_null &&
        value->type.kind == TYPE_NULL && change->syntax->action.source &&
        span_is_empty(column->definition->syntax.generated))
        writer_caveat(binder, RANK_MAY_REFUSE, make_single_row(binder), NULL,
                      _("`%s` may be without a default when no row is inserted"), column->name);
}

RowChange bind_new_rows(Binder *binder, RowChange change, const AstAction *action, Rel *input) {
    Table *table = change.table;
    int width = table->columns.count;
    RowEdit edit = {input, .after = {ARENA_ARRAY(binder->arena, Expr *, width), width}};
    IntList columns = {0};
    ExprList values =
        (action->source ? bind_selected : bind_values)(binder, table, action, &columns, &edit);
    for (int i = 0; i < values.count; i++) {
        assert(columns.items);
        edit.after.items[columns.items[i]] = values.items[i];
    }
    for (int i = 0; i < width; i++) {
        if (edit.after.items[i])
            continue;
        edit.after.items[i] = bind_default(binder, table, i);
        require_default(binder, &change, &table->columns.items[i], edit.after.items[i]);
    }
    change.kind = WRITE_INSERT;
    return change_make(binder, change, edit);
}

void bind_insert(Binder *binder, const AstWrite *write) {
    Table *table = bind_targets(binder, write->target, &(Scope){0})->table;
    if (binder_failed(binder))
        return;
    RowChange proposed = bind_new_rows(binder, (RowChange){.table = table, .syntax = write},
                                       &write->action, make_single_row(binder));
    if (!binder_failed(binder))
        resolve_conflicts(binder, write, proposed);
}
