/* The mistakes that are a write's own: a lost condition or assignment, and values out of place. */
#include "reason/gen/mutation.h"

static void swap_values(MutationRun *mutation, const AstExpr *first, const AstExpr *second) {
    if (!first || !second || first == second)
        return;
    Span both = {first->span.start, second->span.end};
    mutation_add(mutation, both, both, "%s%s%s", mutation_text(mutation, second->span),
                 mutation_text(mutation, (Span){first->span.end, second->span.start}),
                 mutation_text(mutation, first->span));
}

static void mutate_assignment(MutationRun *mutation, const AstWrite *write,
                              const AstAssignment *assignment) {
    const AstFrom *target = write->target;
    if (!assignment->value || assignment->part >= 0)
        return;
    Name table = assignment->table.text ? assignment->table
                 : target->alias.text   ? target->alias
                                        : target->table;
    const char *old = mutation_text(mutation, assignment->column.span);
    if (table.text)
        old = arena_printf(mutation->arena, "%s.%s", mutation_text(mutation, table.span), old);
    Span value = assignment->value->span;
    mutation_add(mutation, assignment->span, value, "%s", old);
    mutation_add(mutation, assignment->span, value, "COALESCE(%s, %s)",
                 mutation_text(mutation, value), old);
}

static void mutate_action(MutationRun *mutation, const AstWrite *write, const AstAction *action) {
    LIST_FOREACH (assignment, action->assignments) {
        mutate_assignment(mutation, write, assignment);
        if (assignment > action->assignments.items)
            swap_values(mutation, assignment[-1].value, assignment->value);
    }
    for (int i = 1; action->rows.count > 0 && i < action->rows.items[0].count; i++)
        swap_values(mutation, action->rows.items[0].items[i - 1], action->rows.items[0].items[i]);
    if (action->condition)
        mutation_add(mutation, action->condition->span, action->condition->span, "1 = 1");
}

void mutate_write(MutationRun *mutation, const AstQuery *query) {
    const AstWrite *write = query->write;
    const AstExpr *where = query->select.where;
    if (where)
        mutation_add(mutation, where->span, where->span, "1 = 1");
    mutate_action(mutation, write, &write->action);
    LIST_FOREACH (branch, write->branches) {
        mutate_action(mutation, write, &branch->action);
        mutation_add(mutation, branch->action.span, branch->action.span, "%s", "");
    }
}
