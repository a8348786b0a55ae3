/* MERGE: each branch is a change of the rows that no earlier branch of its case has taken. */
#include "base/language.h"
#include "base/source.h"
#include "sql/plan/writer.h"

enum { MERGE_CASES = WHEN_NO_SOURCE + 1 };

typedef struct {
    Rel *rows; /* those that are left */
    Scope scope;
} Candidates;

static const char *describe_branch(Binder *binder, const AstBranch *branch) {
    return arena_printf(binder->arena, _("by the WHEN on line %d"),
                        source_file_position(binder->source, branch->action.span.start).line);
}

static void bind_branch(Binder *binder, const AstWrite *write, const AstBranch *branch,
                        const Rel *target, Candidates *candidates) {
    Schema *schema = binder->schema;
    const AstAction *action = &branch->action;
    binder->block->scope = candidates->scope;
    Expr *condition =
        action->condition ? bind_condition(binder, action->condition) : expr_boolean(schema, true);
    Rel *rows = rel_filter(schema, candidates->rows, condition);
    candidates->rows =
        rel_filter(schema, candidates->rows,
                   expr_not(schema, expr_compare(schema, COMPARE_SAME, condition,
                                                 expr_boolean(schema, true), COLLATION_BINARY)));
    int width = target->table->columns.count;
    RowEdit edit = {rows, {target->columns.items, width}, target->columns.items[width]};
    RowChange change = {action->kind, target->table, write, describe_branch(binder, branch)};
    if (action->kind == WRITE_NOTHING) {
        note_written(binder, rel_project(schema, rows, (ExprList){0}));
        return;
    }
    if (action->kind == WRITE_INSERT) {
        change = bind_new_rows(binder, change, action, rows);
        check_changed_rows(binder, &change, RANK_REFUSES);
    } else {
        change = action->kind == WRITE_UPDATE ? bind_update_of(binder, change, action, edit)
                                              : change_make(binder, change, edit);
    }
    LIST_PUSH(binder->arena, &binder->writer->pending, change);
}

static void refuse_second_touch(Binder *binder, RowChangeList changes) {
    Schema *schema = binder->schema;
    Rel *positions = NULL;
    LIST_FOREACH (change, changes) {
        if (change->kind == WRITE_INSERT)
            continue;
        ChangedRows rows = change_read(schema, change);
        Rel *own = rel_project(schema, rows.rel, list_of(binder, rows.position, NULL));
        if (positions) {
            own = rel_attach(schema, rel_new(schema, REL_SET), positions, own);
            own->all = true;
            rel_add_column(schema, own, rows.position);
        }
        positions = own;
    }
    if (!positions)
        return;
    Rel *a = rel_share(schema, positions), *b = rel_share(schema, positions);
    Expr *twice = expr_connect(
        schema, EXPR_AND,
        make_order_test(binder, COMPARE_EQUAL, a->columns.items[0], b->columns.items[0]),
        make_order_test(binder, COMPARE_LESS, a->columns.items[1], b->columns.items[1]));
    writer_caveat(binder, RANK_REFUSES, make_pairs(binder, a, b, twice), "21000",
                  _("MERGE would change a row of %s twice"), changes.items[0].table->name);
}

static Rel *without_partner(Binder *binder, Rel *rows, Rel *others, Expr *condition) {
    return rel_filter(binder->schema, rows,
                      expr_not(binder->schema, make_exists(binder, others, condition)));
}

void bind_merge(Binder *binder, const AstQuery *query) {
    const AstWrite *write = query->write;
    Scope targets = {0}, sources = {0}, both = {0};
    Rel *target = bind_targets(binder, write->target, &targets);
    Rel *source = bind_from(binder, write->others, &sources);
    LIST_APPEND(binder->arena, &both, targets);
    LIST_APPEND(binder->arena, &both, sources);
    binder->block->scope = both;
    Expr *on = bind_condition(binder, write->on);
    if (query->select.items.count > 0)
        binder_fail(binder, ERROR_UNMODELLED, query->span, _("RETURNING of MERGE is not modelled"));
    if (binder_failed(binder))
        return;
    Candidates cases[MERGE_CASES] = {
        [WHEN_MATCHED] = {make_pairs(binder, source, target, on), both},
        [WHEN_NO_TARGET] = {without_partner(binder, source, target, on), sources},
        [WHEN_NO_SOURCE] = {without_partner(binder, target, source, on), targets},
    };
    const RowChangeList *pending = &binder->writer->pending;
    int first = pending->count;
    LIST_FOREACH (branch, write->branches)
        bind_branch(binder, write, branch, target, &cases[branch->when]);
    refuse_second_touch(binder, (RowChangeList){pending->items + first, pending->count - first});
}
