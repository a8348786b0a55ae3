/* The operators that make rows one by one, and those that read rows made elsewhere. */
#include "reason/normal/translator.h"

Translator *translator_new(Algebra *algebra, bool choices_agree) {
    Arena *arena = algebra->arena;
    int count = algebra->schema->rel_count;
    return ARENA_MAKE(arena, Translator, algebra, arena, algebra->schema->dialect, choices_agree,
                      .current = ARENA_ARRAY(arena, const Datum *, count),
                      .shared = ARENA_ARRAY(arena, BranchList *, count));
}

void translator_load(Translator *translator, const Rel *rel, const Branch *branch) {
    for (int i = 0; i < rel->sources.count; i++)
        translator->current[rel->sources.items[i]->id] = branch ? branch->records[i] : NULL;
}

static DatumList translate_values(Translator *translator, ExprList exprs) {
    DatumList values = {ARENA_ARRAY(translator->arena, Datum, exprs.count), exprs.count};
    for (int i = 0; i < exprs.count; i++)
        values.items[i] = translate_value(translator, exprs.items[i]);
    return values;
}

BranchList branches_evaluated(Translator *translator, const Rel *rel, BranchList branches,
                              ExprList exprs) {
    LIST_KEEP(translator->arena, &branches);
    for (int i = 0; i < branches.count; i++) {
        translator_load(translator, rel, &branches.items[i]);
        translator->row = (RowIdentity){i, branches.items[i].variables};
        branches.items[i].values = translate_values(translator, exprs);
    }
    return branches;
}

static BranchList one_branch(Translator *translator, Branch branch, const Datum *record) {
    BranchList branches = {0};
    branches_add(translator, &branches, branch_with_record(translator, branch, record));
    return branches;
}

const Datum *translate_row(Translator *translator, const Table *table, Form *row) {
    Datum *record = ARENA_ARRAY(translator->arena, Datum, table->columns.count);
    for (int i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!column_matters(column) && !translator->algebra->schema->is_written)
            continue;
        record[i].value = form_column(translator->algebra, table, i, row);
        /* SQLite stores a whole number as an integer in such a column, so the value tells. */
        bool is_by_value = column->type.kind == TYPE_NUMBER;
        record[i].spelling =
            type_spelling(translator, &column->type)
                ?: form_unknown(translator->algebra, "spelling of a column", true,
                                is_by_value ? FORMS(record[i].value)
                                            : FORMS(row, form_integer(translator->algebra, i)));
    }
    return record;
}

static BranchList translate_scan(Translator *translator, const Rel *scan) {
    Algebra *algebra = translator->algebra;
    Form *row = form_row_variable(algebra, scan->table);
    return one_branch(
        translator, branch_where(translator, (Branch){row->variables}, form_not_null(algebra, row)),
        translate_row(translator, scan->table, row));
}

static BranchList translate_rows(Translator *translator, const Rel *rel) {
    BranchList branches = {0};
    LIST_FOREACH (row, rel->rows) {
        DatumList values = translate_values(translator, *row);
        LIST_FOREACH (value, values)
            *value = datum_settled(translator, *value);
        branches_add(translator, &branches,
                     branch_with_record(translator, (Branch){0}, values.items));
    }
    return branches;
}

static BranchList translate_series(Translator *translator, const Rel *rel) {
    Algebra *algebra = translator->algebra;
    Form *number = form_variable(algebra, true);
    DatumList lengths = translate_values(translator, rel->exprs);
    FormList reaches = {0};
    LIST_FOREACH (length, lengths)
        LIST_PUSH(translator->arena, &reaches, form_up_to(algebra, number, length->value));
    return one_branch(
        translator,
        branch_where(translator, (Branch){number->variables}, form_or(algebra, reaches)),
        ARENA_MAKE(translator->arena, Datum, number, algebra->zero));
}

static BranchList translate_filter(Translator *translator, const Rel *rel) {
    BranchList input = translate_rel(translator, rel->input), kept = {0};
    LIST_FOREACH (branch, input) {
        translator_load(translator, rel->input, branch);
        branches_add(
            translator, &kept,
            branch_where(translator, *branch, translate_truth(translator, rel->condition, true)));
    }
    return kept;
}

static BranchList translate_project(Translator *translator, const Rel *rel) {
    BranchList branches = branches_evaluated(translator, rel->input,
                                             translate_rel(translator, rel->input), rel->exprs);
    bool has_window = LIST_ANY(source, rel->input->sources, (*source)->kind == REL_WINDOW);
    LIST_FOREACH (branch, branches) {
        LIST_FOREACH (value, branch->values)
            *value = rel->stored ? datum_settled(translator, *value)
                                 : datum_doubtful(translator, *value,
                                                  has_window ? STAGE_STORED : STAGE_MERGED);
        *branch = branch_with_record(translator, *branch, branch->values.items);
    }
    return translator_cancel(translator, rel, branches);
}

/* The position of a row is the row itself: its branch, and the values of its variables. */
static BranchList translate_shared(Translator *translator, const Rel *rel) {
    BranchList **memo = &translator->shared[rel->input->id];
    if (!*memo) {
        int depth = translator->depth_in_rows;
        translator->depth_in_rows = 0;
        BranchList made = translate_rel(translator, rel->input);
        translator->depth_in_rows = depth;
        *memo = arena_copy(translator->arena, &made, sizeof made);
    }
    BranchList branches = branches_renamed(translator, rel->input, **memo);
    int width = rel->columns.count - 1;
    for (int i = 0; i < branches.count; i++) {
        Branch *branch = &branches.items[i];
        Datum *record = ARENA_ARRAY(translator->arena, Datum, width + 1);
        for (int column = 0; column < width; column++)
            record[column] = branch->records[0][column];
        record[width] =
            datum_plain(translator, form_tuple(translator->algebra, i, branch->variables));
        *branch = branch_with_record(translator, *branch, record);
    }
    return branches;
}

/* Rows of which nothing is known but that the function tells how many there are of each. */
static BranchList unknown_rows(Translator *translator, const Rel *rel, const char *name,
                               FormList args) {
    Algebra *algebra = translator->algebra;
    Form *copy = form_variable(algebra, true);
    Branch branch = {forms_copy(algebra, FORMS(copy))};
    LIST_FOREACH (column, rel->columns) {
        Datum datum = {form_variable(algebra, false), form_variable(algebra, true)};
        LIST_PUSH(translator->arena, &branch.values, datum);
    }
    FormList row = datums_spelt_out(translator, branch.values);
    branch.variables = forms_joined(algebra, branch.variables, row);
    Form *count = form_unknown(algebra, name, true, forms_joined(algebra, args, row));
    return one_branch(translator,
                      branch_where(translator, branch, form_up_to(algebra, copy, count)),
                      branch.values.items);
}

static BranchList translate_work(Translator *translator, const Rel *rel) {
    int depth = translator->recursions.count - 1;
    translator->has_given_up |= depth < 0 || translator->recursions.items[depth] != rel->recursion;
    return unknown_rows(translator, rel, arena_printf(translator->arena, "last round %d", depth),
                        (FormList){0});
}

static Form *bag_of_rel(Translator *translator, const Rel *rel) {
    return branches_bag(
        translator,
        branches_evaluated(translator, rel, translate_rel(translator, rel), rel_output(rel)));
}

/* Two recursions are the same if they start alike, and step alike from any last round. */
static BranchList translate_recursion(Translator *translator, const Rel *rel) {
    const char *name = arena_printf(translator->arena, "recursion %d %s",
                                    translator->recursions.count, rel->all ? "all" : "distinct");
    LIST_FOREACH (column, rel->columns)
        name = arena_printf(translator->arena, "%s, %s %u", name,
                            type_signature(translator, &(*column)->type), expr_collation(*column));
    Form *start = bag_of_rel(translator, rel->input);
    LIST_PUSH(translator->arena, &translator->recursions, (Rel *)rel);
    Form *step = bag_of_rel(translator, rel->right);
    translator->recursions.count--;
    return unknown_rows(translator, rel, name, FORMS(start, step));
}

BranchList translate_rel(Translator *translator, const Rel *rel) {
    static BranchList (*const BY_KIND[])(Translator *, const Rel *) = {
        [REL_SCAN] = translate_scan,         [REL_VALUES] = translate_rows,
        [REL_SERIES] = translate_series,     [REL_FILTER] = translate_filter,
        [REL_JOIN] = translate_join,         [REL_AGGREGATE] = translate_aggregate,
        [REL_WINDOW] = translate_window,     [REL_PROJECT] = translate_project,
        [REL_DISTINCT] = translate_distinct, [REL_SET] = translate_set,
        [REL_ORDER] = translate_order,       [REL_RECURSION] = translate_recursion,
        [REL_WORK] = translate_work,         [REL_SHARED] = translate_shared,
    };
    RowIdentity row = translator->row;
    bool groups =
        rel->kind == REL_AGGREGATE || rel->kind == REL_DISTINCT || rel->kind == REL_WINDOW;
    translator->depth_in_groups += groups;
    BranchList branches =
        translator->has_given_up ? (BranchList){0} : BY_KIND[rel->kind](translator, rel);
    translator->depth_in_groups -= groups;
    translator->row = row;
    return branches;
}

BranchList translate_for_each_row(Translator *translator, const Rel *rel) {
    translator->depth_in_rows++;
    BranchList branches = translate_rel(translator, rel);
    translator->depth_in_rows--;
    return branches;
}
