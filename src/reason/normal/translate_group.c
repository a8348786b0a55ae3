/*
 * Groups, DISTINCT and the set operations. Each has a variable for each key, and a row for each
 * value of those that some row of the input has. All else is a subquery over such rows.
 */
#include "reason/normal/translator.h"

#include "sql/plan/walk.h"

/* For a position, one variable for each of its parts, so that a row stays a row. */
static Form *key_variable(Translator *translator, BranchList branches, int index,
                          FormList *variables) {
    Algebra *algebra = translator->algebra;
    const Form *own =
        branches.count == 1 ? branches.items[0].values.items[index].value : algebra->null;
    if (own->kind != FORM_TUPLE || !LIST_ALL(part, own->args, (*part)->kind == FORM_VARIABLE)) {
        bool is_integer = LIST_ALL(branch, branches,
                                   branch->values.items[index].value->range.is_whole ||
                                       branch->values.items[index].value == algebra->null);
        LIST_PUSH(translator->arena, variables, form_variable(algebra, is_integer));
        return variables->items[variables->count - 1];
    }
    FormList parts = substitution_renaming(algebra, own->args).to;
    LIST_APPEND(translator->arena, variables, parts);
    return form_tuple(algebra, own->number, parts);
}

/* Of equal texts any may stand for the group, which is not called a choice. */
static Datum key_as_shown(Translator *translator, BranchList members, int index, Form *key,
                          Collation collation) {
    Algebra *algebra = translator->algebra;
    Datum shown = {key, branches_chosen_spelling(translator, members, index, (FormList){0})};
    if (collation != COLLATION_BINARY)
        shown.value = form_pick(
            algebra, PICK_SPELLING, (int)collation,
            FORMS(branches_relation(translator, FORM_SET, members, index, PART_VALUE), key));
    return shown;
}

Grouping branches_grouped(Translator *translator, BranchList branches, ExprList keys) {
    Algebra *algebra = translator->algebra;
    Grouping grouping = {.members = branches};
    LIST_KEEP(translator->arena, &grouping.members);
    FormList values = {0};
    for (int i = 0; i < keys.count; i++)
        LIST_PUSH(translator->arena, &values,
                  key_variable(translator, branches, i, &grouping.variables));
    LIST_FOREACH (member, grouping.members) {
        FormList tests = {0};
        LIST_KEEP(translator->arena, &member->values);
        for (int i = 0; i < keys.count; i++) {
            Datum *own = &member->values.items[i];
            *own = datum_settled(translator, *own);
            LIST_PUSH(translator->arena, &tests,
                      form_same(algebra, values.items[i],
                                form_key(algebra, expr_collation(keys.items[i]), own->value)));
        }
        *member = branch_where(translator, *member, form_and(algebra, tests));
    }
    for (int i = 0; i < keys.count; i++)
        LIST_PUSH(translator->arena, &grouping.keys,
                  key_as_shown(translator, grouping.members, i, values.items[i],
                               expr_collation(keys.items[i])));
    return grouping;
}

/* One for each group. It has the records of `input`, in which no column can be read yet. */
static Branch group_branch(Translator *translator, const Rel *input, const Grouping *grouping,
                           Form *condition) {
    Branch group = {grouping->variables,
                    .records = ARENA_ARRAY(translator->arena, const Datum *, input->sources.count)};
    for (int i = 0; i < input->sources.count; i++)
        group.records[i] =
            ARENA_ARRAY(translator->arena, Datum, input->sources.items[i]->columns.count);
    return branch_where(translator, group, condition);
}

/* Where the group keeps that column of its input; NULL for any other expression. */
static Datum *place_of(const Rel *input, const Branch *group, const Expr *column) {
    for (int i = 0; column->kind == EXPR_COLUMN && i < input->sources.count; i++)
        if (input->sources.items[i] == column->origin)
            return (Datum *)&group->records[i][column->column];
    return NULL;
}

static void add_bare_columns(Translator *translator, const Rel *rel, BranchList candidates,
                             const Branch *group) {
    if (rel->bare.count > 0)
        candidates = branches_evaluated(translator, rel->input, candidates, rel->bare);
    for (int i = 0; i < rel->bare.count; i++) {
        Datum *place = place_of(rel->input, group, rel->bare.items[i]);
        if (place && !place->value)
            *place = branches_choice(translator, candidates, i, (FormList){0});
    }
}

/* In SQLite, bare columns come from a row that has the one MIN or MAX. */
static BranchList rows_with_extreme(Translator *translator, const Rel *rel, BranchList members,
                                    Datum extreme) {
    Algebra *algebra = translator->algebra;
    ExprList argument = rel->aggregates.items[rel->deciding].args;
    Collation collation = expr_collation(argument.items[0]);
    BranchList rows = branches_evaluated(translator, rel->input, members, argument);
    LIST_FOREACH (row, rows)
        *row = branch_where(translator, *row,
                            form_same(algebra, form_key(algebra, collation, extreme.value),
                                      form_key(algebra, collation, row->values.items[0].value)));
    return rows;
}

/* MySQL gives a ROLLUP of no rows a total, and MariaDB none. */
static Form *has_group(Translator *translator, const Rel *rel, IntList set, BranchList members) {
    Algebra *algebra = translator->algebra;
    if (set.count == 0 &&
        (rel->sets.count == 1 || dialect_has(translator->dialect, ROLLS_UP_EMPTY_INPUT)))
        return algebra->yes;
    Form *exists = branches_exist(translator, members);
    Form *on_this_server = form_unknown(algebra, "total of no rows", false, (FormList){0});
    return set.count > 0 ? exists
                         : form_or(algebra, FORMS(exists, form_is_null(algebra, on_this_server)));
}

/* An engine computes all aggregates of a group before it looks at any, so none guards another. */
static void spread_failures(Translator *translator, const Rel *rel, BranchList members,
                            Datum *results) {
    FormList failures = {0};
    for (int i = 0; i < rel->aggregates.count; i++) {
        results[i].fails = translate_fold_failure(translator, rel->input, members,
                                                  &rel->aggregates.items[i], results[i]);
        if (results[i].fails)
            LIST_PUSH(translator->arena, &failures, results[i].fails);
    }
    Form *any = failures.count > 0 ? form_or(translator->algebra, failures) : NULL;
    for (int i = 0; i < rel->aggregates.count; i++)
        if (results[i].fails != any)
            results[i] = datum_unless(translator, results[i], any);
}

static Branch translate_grouping_set(Translator *translator, const Rel *rel, BranchList input,
                                     IntList set) {
    ExprList keys = {0};
    LIST_FOREACH (key, set)
        LIST_PUSH(translator->arena, &keys, rel->exprs.items[*key]);
    Grouping grouping =
        branches_grouped(translator, branches_evaluated(translator, rel->input, input, keys), keys);
    Datum *record = ARENA_ARRAY(translator->arena, Datum, rel->columns.count);
    for (int i = 0; i < rel->exprs.count; i++)
        record[i] = datum_plain(translator, translator->algebra->null);
    for (int i = 0; i < set.count; i++)
        record[set.items[i]] = grouping.keys.items[i];
    Datum *results = record + rel->exprs.count;
    for (int i = 0; i < rel->aggregates.count; i++) {
        const Aggregate *aggregate = &rel->aggregates.items[i];
        results[i] =
            aggregate->kind == AGGREGATE_GROUPING
                ? datum_plain(translator, form_constant(translator->algebra,
                                                        aggregate_grouping_bits(aggregate, set)))
                : translate_fold(translator, rel->input, grouping.members, aggregate,
                                 &rel->columns.items[rel->exprs.count + i]->type);
    }
    spread_failures(translator, rel, grouping.members, results);
    Branch group = group_branch(translator, rel->input, &grouping,
                                has_group(translator, rel, set, grouping.members));
    add_bare_columns(translator, rel,
                     rel->deciding < 0 ? grouping.members
                                       : rows_with_extreme(translator, rel, grouping.members,
                                                           results[rel->deciding]),
                     &group);
    return branch_extended(translator, rel->input, group, record);
}

BranchList translate_aggregate(Translator *translator, const Rel *rel) {
    BranchList input = translate_rel(translator, rel->input), groups = {0};
    LIST_FOREACH (set, rel->sets)
        branches_add(translator, &groups, translate_grouping_set(translator, rel, input, *set));
    return groups;
}

BranchList translate_distinct(Translator *translator, const Rel *rel) {
    BranchList input = translate_rel(translator, rel->input), rows = {0};
    Grouping grouping = branches_grouped(
        translator, branches_evaluated(translator, rel->input, input, rel->exprs), rel->exprs);
    Branch group = group_branch(translator, rel->input, &grouping,
                                branches_exist(translator, grouping.members));
    for (int i = 0; i < rel->exprs.count; i++) {
        Datum *place = place_of(rel->input, &group, rel->exprs.items[i]);
        if (place)
            *place = grouping.keys.items[i];
    }
    add_bare_columns(translator, rel, grouping.members, &group);
    branches_add(translator, &rows, group);
    return rows;
}

/* Whether `copy` is the number of one of the copies that the result has of a group's row. */
static Form *is_copy(Translator *translator, const Rel *set, Form *copy, BranchList left,
                     BranchList right) {
    Algebra *algebra = translator->algebra;
    Form *lefts = branches_count(translator, left), *rights = branches_count(translator, right);
    if (set->set == SET_INTERSECT)
        return form_and(algebra,
                        FORMS(form_up_to(algebra, copy, lefts), form_up_to(algebra, copy, rights)));
    Form *fewer = form_product(algebra, FORMS(form_integer(algebra, -1), rights));
    return form_up_to(algebra, copy, form_sum(algebra, FORMS(lefts, fewer)));
}

static Form *is_in_result(Translator *translator, const Rel *set, BranchList left,
                          BranchList right) {
    Algebra *algebra = translator->algebra;
    Form *in_left = branches_exist(translator, left), *in_right = branches_exist(translator, right);
    if (set->set == SET_UNION)
        return form_or(algebra, FORMS(in_left, in_right));
    return form_and(
        algebra,
        FORMS(in_left, set->set == SET_INTERSECT ? in_right : form_not(algebra, in_right)));
}

BranchList translate_set(Translator *translator, const Rel *rel) {
    BranchList both = translate_rel(translator, rel->input), rows = {0};
    int split = both.count;
    BranchList second = translate_rel(translator, rel->right);
    LIST_FOREACH (branch, second)
        branches_add(translator, &both, *branch);
    both = branches_evaluated(translator, rel, both, rel->columns);
    LIST_FOREACH (branch, both) {
        LIST_FOREACH (value, branch->values)
            *value = datum_doubtful(translator, *value, STAGE_STORED);
        *branch = branch_with_record(translator, *branch, branch->values.items);
    }
    if ((rel->set == SET_UNION && rel->all) || translator->has_given_up)
        return both;
    Grouping grouping = branches_grouped(translator, both, rel->columns);
    BranchList left = {grouping.members.items, split};
    BranchList right = {grouping.members.items + split, both.count - split};
    Form *copy = rel->all ? form_variable(translator->algebra, true) : NULL;
    if (copy)
        LIST_PUSH(translator->arena, &grouping.variables, copy);
    Branch row = branch_where(translator, (Branch){grouping.variables},
                              copy ? is_copy(translator, rel, copy, left, right)
                                   : is_in_result(translator, rel, left, right));
    branches_add(translator, &rows, branch_with_record(translator, row, grouping.keys.items));
    return rows;
}
