/* The words that go with a verdict: what a proof assumes, and what a witness needs. */
#include "base/language.h"
#include "reason/diff/differ.h"
#include "reason/workspace/failure_words.h"
#include "sql/plan/walk.h"

static bool merges_spellings(Arena *arena, const Subject *subject) {
    if (!subject->query)
        return collation_of_equality(collation_default(subject->schema->dialect)) !=
               COLLATION_BINARY;
    RelList operators = rel_operators(arena, subject->query->root);
    LIST_FOREACH (each, operators) {
        const Rel *rel = *each;
        bool merges = rel->kind == REL_AGGREGATE || rel->kind == REL_DISTINCT ||
                      (rel->kind == REL_SET && !(rel->set == SET_UNION && rel->all));
        ExprList keys = rel->kind == REL_DISTINCT ? rel->exprs : rel->columns;
        if (merges && LIST_ANY(key, keys, expr_collation(*key) != COLLATION_BINARY))
            return true;
    }
    return false;
}

TextList differ_list_assumptions(const Differ *differ) {
    const Workspace *workspace = differ->workspace;
    Arena *arena = workspace->arena;
    const Schema *schema = workspace->schema;
    TextList list = {0};
    LIST_PUSH(
        arena, &list,
        _("valid data: each column holds values of its declared type, and the constraints hold"));
    if (schema->lenient && differ->idealised)
        LIST_PUSH(arena, &list,
                  flags_or_plain(_("no errors, exact arithmetic and no extreme values (--lenient)"),
                                 _("no errors, exact arithmetic and no extreme values")));
    if (ARRAY_ANY(subject, workspace->subjects, MOST_SUBJECTS, merges_spellings(arena, subject)))
        LIST_PUSH(
            arena, &list,
            _("where a group holds texts that their collation makes equal, such as 'a' and 'A', "
              "either may stand for it"));
    if (schema->parameters)
        LIST_FOREACH (parameter, schema->parameters->columns)
            LIST_PUSH(arena, &list,
                      arena_printf(arena, _("%s is the same in both queries, and of type %s"),
                                   parameter->name, type_describe(&parameter->type)));
    return list;
}

const char *diff_describe_extent(Arena *arena, const Diff *diff) {
    return diff->unbounded ? _("every database")
                           : arena_printf(arena, _("every database with up to %s a table"),
                                          count_of(arena, diff->bound, "%s row", "%s rows"));
}

static const char *describe_extreme_cell(Arena *arena, const Database *database) {
    LIST_FOREACH (table, database->schema->used) {
        LIST_FOREACH (row, database->tables[(*table)->slot]) {
            for (int i = 0; i < (*table)->columns.count; i++) {
                const Column *column = &(*table)->columns.items[i];
                const char *words =
                    column->queried ? type_describe_extreme(&column->type, (*row)[i]) : NULL;
                /* Floats of any size may be rounded, so theirs is not the cause. */
                if (words && ((*row)[i].kind != VALUE_REAL || value_is_outsize((*row)[i])))
                    return arena_printf(arena, "`%s` %s", column->name, _(words));
            }
        }
    }
    return NULL;
}

const char *differ_describe_extreme(Differ *differ) {
    Arena *arena = differ->workspace->arena;
    const Database *database = &differ->diff->example.database;
    Outcome outcomes[MOST_SUBJECTS] = {0};
    differ_evaluate(differ, arena, database, outcomes);
    const Outcome *failed =
        ARRAY_FIND(outcome, outcomes, MOST_SUBJECTS, outcome->status == EVAL_FAILS);
    if (failed)
        return failure_in_words(
            arena, differ->workspace->subjects[failed - outcomes].schema->dialect, failed);
    return describe_extreme_cell(arena, database) ?: _("a number is rounded");
}
