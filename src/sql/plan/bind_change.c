/* Changes to tables, and what the tables hold after them. */
#include "base/language.h"
#include "sql/plan/constraints.h"
#include "sql/plan/writer.h"

static ExprList slice(ExprList list, int from, int count) {
    return (ExprList){list.items + from, count};
}

TableRows table_read(Schema *schema, Table *table, Rel *rows) {
    Rel *reader = rel_share(schema, rows);
    int width = table->columns.count;
    reader->table = table;
    reader->alias = table->name;
    return (TableRows){reader, slice(reader->columns, 0, width), reader->columns.items[width]};
}

ChangedRows change_read(Schema *schema, const RowChange *change) {
    Rel *reader = rel_share(schema, change->rows);
    ExprList columns = reader->columns;
    int width = change->table->columns.count;
    return (ChangedRows){reader,
                         slice(columns, 0, width),
                         columns.items[width],
                         slice(columns, width + 1, width),
                         slice(columns, 2 * width + 1, columns.count - 2 * width - 2),
                         columns.items[columns.count - 1]};
}

static Contents *contents_of(Binder *binder, Table *table) {
    ContentsList *all = &binder->writer->contents;
    if (!LIST_ANY(each, *all, each->table == table))
        LIST_PUSH(binder->arena, all, (Contents){table, schema_scan(binder->schema, table)});
    return LIST_FIND(each, *all, each->table == table);
}

TableRows writer_read(Binder *binder, Table *table) {
    return table_read(binder->schema, table, contents_of(binder, table)->rows);
}

Rel *bind_current_rows(Binder *binder, Table *table) {
    const Writer *writer = binder->writer;
    bool is_shared = writer && (writer->target_depth == binder->query_depth ||
                                LIST_ANY(change, writer->write->changes, change->table == table));
    return is_shared ? writer_read(binder, table).rel : schema_scan(binder->schema, table);
}

/* Small plans */

Expr *make_exists(Binder *binder, Rel *rows, Expr *condition) {
    return expr_subquery(binder->schema, EXPR_EXISTS, rel_filter(binder->schema, rows, condition),
                         NULL);
}

Expr *make_order_test(Binder *binder, CompareOp op, Expr *position, Expr *other) {
    return expr_compare(binder->schema, op, position, other, COLLATION_BINARY);
}

Rel *make_pairs(Binder *binder, Rel *left, Rel *right, Expr *condition) {
    return rel_join(binder->schema, JOIN_INNER, left, right, condition);
}

Rel *make_several(Binder *binder, const RowChange *change) {
    ChangedRows a = change_read(binder->schema, change), b = change_read(binder->schema, change);
    return make_pairs(binder, a.rel, b.rel,
                      make_order_test(binder, COMPARE_LESS, a.number, b.number));
}

Rel *make_union(Binder *binder, Table *table, Rel *left, Rel *right) {
    if (!left)
        return right;
    Rel *both = rel_attach(binder->schema, rel_new(binder->schema, REL_SET), left, right);
    both->all = true;
    for (int i = 0; i < table->columns.count; i++)
        rel_add_column(binder->schema, both, column_prototype(binder, table, i));
    return both;
}

/* Adds the values as columns of the table's types. Those that are missing are `otherwise`. */
static void project_row(Binder *binder, Rel *project, const Table *table, ExprList values,
                        ExprList otherwise) {
    for (int i = 0; i < table->columns.count; i++) {
        Expr *value = values.count > 0 ? values.items[i] : NULL;
        if (!value)
            value = otherwise.count > 0 ? otherwise.items[i]
                                        : expr_constant(binder->schema, value_null());
        LIST_PUSH(binder->arena, &project->exprs, value);
        rel_add_column(binder->schema, project, column_prototype(binder, table, i));
    }
}

static void project_value(Binder *binder, Rel *project, Expr *value) {
    LIST_PUSH(binder->arena, &project->exprs, value);
    rel_add_column(binder->schema, project, value)->source = NULL;
}

static Rel *project_edit(Binder *binder, const Table *table, RowEdit edit) {
    Rel *project = rel_project(binder->schema, edit.input, (ExprList){0});
    project_row(binder, project, table, edit.before, (ExprList){0});
    project_value(binder, project, edit.position ?: expr_constant(binder->schema, value_null()));
    project_row(binder, project, table, edit.after, edit.before);
    LIST_FOREACH (value, edit.carried)
        project_value(binder, project, *value);
    return project;
}

static RowEdit edit_of(ChangedRows rows) {
    return (RowEdit){rows.rel, rows.before, rows.position, rows.after, rows.carried};
}

/* Changes */

/* The new values of the computed columns, each of which may read those before it. */
static ExprList with_generated(Binder *binder, const Table *table, ExprList row) {
    LIST_KEEP(binder->arena, &row);
    for (int i = 0; i < row.count; i++) {
        Span text = table->columns.items[i].definition->syntax.generated;
        if (span_is_empty(text))
            continue;
        RowBinder inner;
        Binder *own = row_binder_start(&inner, binder, table, row);
        Expr *value = convert_for_storing(own, table, i, bind_span(own, text));
        if (row_binder_finish(&inner, binder))
            row.items[i] = as_column(binder, table, i, value);
    }
    return row;
}

static void compute_generated(Binder *binder, RowChange *change) {
    const Table *table = change->table;
    int assigned = change->assigned.count;
    for (int i = 0; i < table->columns.count; i++)
        if (!span_is_empty(table->columns.items[i].definition->syntax.generated))
            LIST_PUSH(binder->arena, &change->assigned, i);
    if (change->assigned.count == assigned)
        return;
    RowEdit edit = edit_of(change_read(binder->schema, change));
    edit.after = with_generated(binder, table, edit.after);
    /* Even a delete shows the other rows, whose computed values must be known. */
    if (change->kind == WRITE_INSERT || change->kind == WRITE_UPDATE)
        change->rows = project_edit(binder, table, edit);
    else
        change->assigned.count = 0;
}

static Rel *one_for_each_position(Binder *binder, Rel *project, int width) {
    Rel *distinct =
        rel_attach(binder->schema, rel_new(binder->schema, REL_DISTINCT), project, NULL);
    distinct->exprs = slice(project->columns, width, 1);
    distinct->bare = slice(project->columns, width + 1, project->columns.count - width - 1);
    return distinct;
}

RowChange change_make(Binder *binder, RowChange change, RowEdit edit) {
    require_plain_table(binder, change.table, change.kind);
    for (int i = 0; i < edit.after.count; i++) {
        Expr *value = edit.after.items[i];
        if (!value || !span_is_empty(change.table->columns.items[i].definition->syntax.generated))
            continue;
        LIST_PUSH(binder->arena, &change.assigned, i);
        if (value->kind == EXPR_FRESH) {
            LIST_PUSH(binder->arena, &change.fresh, i);
            value->only_stored = binder->writer->is_lone;
        }
        if (value->kind == EXPR_CONSTANT && value_is_null(value->value))
            LIST_PUSH(binder->arena, &change.blank, i);
    }
    change.among = contents_of(binder, change.table)->rows;
    change.rows = project_edit(binder, change.table, edit);
    if (change.syntax)
        note_written(binder, change.rows);
    if (edit.may_repeat)
        change.rows = one_for_each_position(binder, change.rows, change.table->columns.count);
    compute_generated(binder, &change);
    return change;
}

RowChange change_narrow(Binder *binder, RowChange change, ChangedRows rows, Expr *condition) {
    RowEdit edit = edit_of(rows);
    edit.input = rel_filter(binder->schema, rows.rel, condition);
    change.rows = project_edit(binder, change.table, edit);
    return change;
}

bool change_assigns(const RowChange *change, IntList columns) {
    return LIST_ANY(column, columns, LIST_HAS(change->assigned, *column));
}

/* Contents */

/* A subquery finds the new values, since a join would give the solver two rows for each. */
static void apply_update(Binder *binder, const RowChange *change, Expr *position, ExprList values) {
    Schema *schema = binder->schema;
    ChangedRows rows = change_read(schema, change);
    Rel *own = rel_filter(schema, rows.rel,
                          make_order_test(binder, COMPARE_EQUAL, rows.position, position));
    Expr *is_changed = expr_subquery(schema, EXPR_EXISTS, own, NULL);
    LIST_FOREACH (column, change->assigned) {
        Expr *value = column_prototype(binder, change->table, *column);
        value->kind = EXPR_CASE;
        value->args = list_of(binder, is_changed,
                              expr_subquery(schema, EXPR_SCALAR, own, rows.after.items[*column]));
        LIST_PUSH(binder->arena, &value->args, values.items[*column]);
        values.items[*column] = value;
    }
}

static Rel *project_table(Binder *binder, const Table *table, Rel *input, ExprList values) {
    Rel *project = rel_project(binder->schema, input, (ExprList){0});
    project_row(binder, project, table, values, (ExprList){0});
    return project;
}

void writer_apply(Binder *binder, Table *table, RowChangeList changes) {
    Schema *schema = binder->schema;
    TableRows old = writer_read(binder, table);
    Rel *kept = old.rel, *added = NULL;
    LIST_KEEP(binder->arena, &old.columns);
    LIST_FOREACH (change, changes) {
        if (change->table != table)
            continue;
        ChangedRows rows = change_read(schema, change);
        Expr *is_same = make_order_test(binder, COMPARE_EQUAL, rows.position, old.position);
        if (change->kind == WRITE_UPDATE)
            apply_update(binder, change, old.position, old.columns);
        else if (change->kind == WRITE_DELETE)
            kept =
                rel_filter(schema, kept, expr_not(schema, make_exists(binder, rows.rel, is_same)));
        else if (change->kind == WRITE_INSERT)
            added = make_union(binder, table, added,
                               project_table(binder, table, rows.rel, rows.after));
    }
    kept = project_table(binder, table, kept, old.columns);
    contents_of(binder, table)->rows = added ? make_union(binder, table, kept, added) : kept;
}

/* The end of a statement */

void writer_caveat(Binder *binder, CaveatRank rank, Rel *rows, const char *sqlstate,
                   const char *format, ...) {
    const char *message = arena_take(binder->arena, FORMAT_ARGUMENTS(format));
    if (rank == RANK_MAY_REFUSE)
        message = arena_printf(binder->arena, _("it depends on the engine whether %s"), message);
    LIST_PUSH(binder->arena, &binder->writer->caveats[rank],
              (Caveat){rows, rank == RANK_REFUSES ? sqlstate : NULL, message});
}

void writer_give_up(Binder *binder, const char *format, ...) {
    g_autofree char *why = FORMAT_ARGUMENTS(format);
    if (!binder->schema->is_approximate)
        binder_fail(binder, ERROR_UNMODELLED, binder->writer->span, "%s", why);
}

/* Of two parts of a statement that are after one row, either may get it. */
static void check_rivals(Binder *binder, const RowChange *change, const RowChange *earlier) {
    if (change->table != earlier->table || change->kind == WRITE_INSERT ||
        earlier->kind == WRITE_INSERT ||
        (change->syntax == earlier->syntax && change->syntax->target->kind == FROM_TABLE))
        return;
    ChangedRows a = change_read(binder->schema, change), b = change_read(binder->schema, earlier);
    writer_caveat(binder, RANK_UNSURE,
                  make_pairs(binder, a.rel, b.rel,
                             make_order_test(binder, COMPARE_EQUAL, a.position, b.position)),
                  NULL, _("two parts of the statement change one row of %s"), change->table->name);
}

static TableList tables_of(Binder *binder, RowChangeList changes) {
    TableList tables = {0};
    LIST_FOREACH (change, changes)
        if (!LIST_HAS(tables, change->table))
            LIST_PUSH(binder->arena, &tables, change->table);
    return tables;
}

void writer_settle(Binder *binder) {
    Writer *writer = binder->writer;
    RowChangeList changes = writer->pending;
    ContentsList start = writer->contents;
    LIST_KEEP(binder->arena, &start);
    LIST_FOREACH (change, changes)
        for (const RowChange *earlier = changes.items; earlier < change; earlier++)
            check_rivals(binder, change, earlier);
    TableList tables = tables_of(binder, changes);
    LIST_FOREACH (table, tables)
        writer_apply(binder, *table, changes);
    follow_references(binder, &changes);
    check_keys(binder, changes);
    check_references(binder, changes, start);

    LIST_APPEND(binder->arena, &writer->write->changes, changes);
    writer->pending = (RowChangeList){0};
    for (CaveatRank rank = 0; rank < RANK_COUNT; rank++) {
        LIST_APPEND(binder->arena, &writer->write->caveats, writer->caveats[rank]);
        writer->caveats[rank] = (CaveatList){0};
    }
}
