/* Scripts, and what all writes have: a target, and RETURNING. */
#include "base/language.h"
#include "sql/plan/walk.h"
#include "sql/plan/writer.h"

#include <assert.h>

Rel *note_written(Binder *binder, Rel *plan) {
    LIST_PUSH(binder->arena, &binder->writer->write->written, plan);
    return plan;
}

Rel *bind_targets(Binder *binder, const AstFrom *target, Scope *scope) {
    Cte *ctes = binder->ctes;
    binder->ctes = target->kind == FROM_TABLE ? NULL : ctes;
    binder->writer->target_depth = binder->query_depth;
    Rel *rows = bind_from(binder, target, scope);
    binder->writer->target_depth = 0;
    binder->ctes = ctes;
    if (target->kind != FROM_JOIN && !rows->table)
        binder_fail(binder, ERROR_UNMODELLED, target->span, _("writing to a view is not modelled"));
    return rows;
}

void require_assignable(Binder *binder, const Column *column, Span span) {
    const AstColumn *syntax = &column->definition->syntax;
    if (syntax->identity_always || !span_is_empty(syntax->generated))
        binder_fail(binder, ERROR_INPUT, span,
                    _("`%s` is generated, and takes no value but DEFAULT"), column->name);
}

bool span_reads_table(const Binder *binder, Span span, const Table *table) {
    const Catalog *catalog = binder->schema->catalog;
    return LIST_ANY(from, binder->writer->syntax->froms,
                    (*from)->kind == FROM_TABLE && span_contains(span, (*from)->span) &&
                        (catalog_same_name(catalog, (*from)->table.text, table->name) ||
                         catalog_find_view(catalog, (*from)->table.text)));
}

/* RETURNING */

static BoundQuery return_nothing(Binder *binder) {
    Schema *schema = binder->schema;
    Rel *none = rel_filter(schema, make_single_row(binder), expr_boolean(schema, false));
    return (BoundQuery){rel_project(schema, none, (ExprList){0})};
}

/* An insert returns none of the rows that it replaces or passes over. */
static bool is_returned(const RowChange *change, const AstWrite *write) {
    return change->syntax == write && change->kind != WRITE_NOTHING &&
           (change->kind != WRITE_DELETE || write->action.kind == WRITE_DELETE);
}

static void refuse_reading_changes(Binder *binder, Rel *items, const Table *table) {
    LIST_FOREACH (item, items->exprs) {
        RelList read = rel_operators(binder->arena,
                                     rel_filter(binder->schema, make_single_row(binder), *item));
        if (!dialect_has(binder->dialect, WRITES_IN_WITH) &&
            LIST_ANY(rel, read, (*rel)->table == table))
            binder_fail(binder, ERROR_UNMODELLED, (*item)->span,
                        _("reading %s in RETURNING is not modelled"), table->name);
    }
}

/* `carried` names the carried columns, which only a lone change has. */
static BoundQuery bind_returning(Binder *binder, const AstQuery *query, Scope carried) {
    const AstWrite *write = query->write;
    Table *table = NULL;
    Rel *rows = NULL;
    LIST_FOREACH (change, binder->writer->pending) {
        if (!is_returned(change, write))
            continue;
        ChangedRows changed = change_read(binder->schema, change);
        ExprList row = changed.after;
        LIST_APPEND(binder->arena, &row, changed.carried);
        rows = make_union(binder, table = change->table, rows,
                          rel_project(binder->schema, changed.rel, row));
    }
    if (!table)
        return make_failed_output(binder);
    /* Classes of data end here, since those of each change have been listed. */
    rows = rel_share(binder->schema, rows);
    rows->table = table;
    int width = table->columns.count;
    SelectBlock block = {NULL, &query->select, .clause = CLAUSE_WHERE};
    block.scope = scope_of_row(binder, table, write->target->alias.text ?: table->name,
                               (ExprList){rows->columns.items, width});
    for (int i = 0; i < carried.count; i++) {
        carried.items[i].value = rows->columns.items[width + i];
        LIST_PUSH(binder->arena, &block.scope, carried.items[i]);
    }
    SelectBlock *outer = binder->block;
    binder->block = &block;
    BoundQuery output = bind_items(binder, rows);
    binder->block = outer;
    rows->table = NULL;
    refuse_reading_changes(binder, note_written(binder, output.rel), table);
    return output;
}

/* Statements */

/* MySQL 8 reads the table that it changes only through a derived table. */
static void restrict_rereading(Binder *binder, const AstQuery *query) {
    const AstStatement *syntax = binder->writer->syntax;
    const AstFrom *target = query->write->target;
    Span own = {target->span.end, query->span.end};
    LIST_FOREACH (from, syntax->froms)
        if (target->kind == FROM_TABLE && (*from)->kind == FROM_TABLE &&
            !query->write->action.source && span_contains(own, (*from)->span) &&
            catalog_same_name(binder->schema->catalog, (*from)->table.text, target->table.text) &&
            !LIST_ANY(other, syntax->froms,
                      (*other)->kind == FROM_QUERY && span_contains((*other)->span, (*from)->span)))
            binder_restrict(binder, (*from)->span, ON_POSTGRES | ON_MARIADB,
                            N_("takes no subquery on the table that is written to"),
                            N_("put it in a derived table"));
}

BoundQuery bind_write(Binder *binder, const AstQuery *query) {
    const AstWrite *write = query->write;
    Writer *writer = binder->writer;
    int first_plan = writer->write->written.count;
    SelectBlock block = {NULL, &query->select, .clause = CLAUSE_WHERE};
    Scope carried = {0};
    binder->block = &block;
    writer->span = write->target->span;
    restrict_rereading(binder, query);
    if (write->action.kind == WRITE_INSERT)
        bind_insert(binder, write);
    else if (write->action.kind == WRITE_MERGE)
        bind_merge(binder, query);
    else
        carried = bind_update_or_delete(binder, query);
    binder->block = NULL;
    if (binder_failed(binder))
        return make_failed_output(binder);
    RelList plans = writer->write->written;
    for (int i = first_plan; dialect_has(binder->dialect, WARNINGS_FAIL_WRITES) && i < plans.count;
         i++)
        make_warnings_count(binder, plans.items[i],
                            write->action.kind != WRITE_DELETE &&
                                write->resolution != RESOLVE_IGNORE);
    return query->select.items.count > 0 ? bind_returning(binder, query, carried)
                                         : return_nothing(binder);
}

static RelList list_effects(Binder *binder, Write *write) {
    RelList effects = {0};
    LIST_FOREACH (contents, binder->writer->contents) {
        if (!LIST_ANY(change, write->changes, change->table == contents->table))
            continue;
        Rel *reader = writer_read(binder, contents->table).rel;
        LIST_PUSH(binder->arena, &write->contents, (Contents){contents->table, reader});
        LIST_PUSH(binder->arena, &effects, reader);
    }
    LIST_FOREACH (caveat, write->caveats)
        LIST_PUSH(binder->arena, &effects, caveat->rows);
    LIST_FOREACH (change, write->changes)
        LIST_PUSH(binder->arena, &effects, change_read(binder->schema, change).rel);
    LIST_FOREACH (plan, write->written)
        LIST_PUSH(binder->arena, &effects, rel_share(binder->schema, *plan));
    return effects;
}

BoundQuery bind_script(Binder *binder, const AstStatement *syntax, Write *write) {
    int writes = 0;
    LIST_FOREACH (query, syntax->queries)
        writes += (*query)->write != NULL;
    Writer writer = {write, syntax, .is_lone = writes == 1 && syntax->query->write,
                     .is_script = syntax->earlier.count > 0};
    BoundQuery output = {0};
    binder->writer = &writer;
    binder->schema->is_written = true;
    for (int i = 0; i <= syntax->earlier.count && !binder_failed(binder); i++) {
        output = bind_query(binder,
                            i < syntax->earlier.count ? syntax->earlier.items[i] : syntax->query);
        if (!binder_failed(binder))
            writer_settle(binder);
    }
    if (binder_failed(binder)) {
        output = make_failed_output(binder);
    } else {
        assert(output.rel);
        /* The root is a node of its own, since its effects may read the plan under it. */
        if (syntax->query->write)
            output.rel = rel_project(binder->schema, output.rel, rel_output(output.rel));
        output.rel->effects = list_effects(binder, write);
    }
    binder->writer = NULL;
    return output;
}
