/* Branches, and the forms that are made of them. */
#include "reason/normal/translator.h"

/* Unions that are joined multiply their branches. */
enum { MOST_BRANCHES = 2048 };

Branch branch_where(Translator *translator, Branch branch, Form *condition) {
    branch.conditions =
        forms_joined(translator->algebra, branch.conditions, form_operands(&condition, FORM_AND));
    return branch;
}

void branches_add(Translator *translator, BranchList *branches, Branch branch) {
    translator->has_given_up |=
        branches->count == MOST_BRANCHES || !algebra_step(translator->algebra);
    if (!translator->has_given_up && !LIST_HAS(branch.conditions, translator->algebra->no))
        LIST_PUSH(translator->arena, branches, branch);
}

Branch branch_with_record(Translator *translator, Branch branch, const Datum *record) {
    branch.records = arena_copy(translator->arena, (const void *)&record, sizeof(const Datum *));
    return branch;
}

Branch branch_extended(Translator *translator, const Rel *input, Branch branch,
                       const Datum *record) {
    const Datum **records = ARENA_ARRAY(translator->arena, const Datum *, input->sources.count + 1);
    for (int i = 0; branch.records && i < input->sources.count; i++)
        records[i] = branch.records[i];
    records[input->sources.count] = record;
    branch.records = records;
    return branch;
}

static Datum *datums_substituted(Translator *translator, const Datum *datums, int count,
                                 Substitution substitution) {
    if (!datums)
        return NULL;
    Datum *changed = arena_copy(translator->arena, datums, sizeof *datums * (size_t)count);
    LIST(Form **) places = {0};
    FormList forms = {0};
    for (int i = 0; i < count; i++) {
        Form **parts[] = {&changed[i].value, &changed[i].spelling, &changed[i].fails};
        for (size_t part = 0; part < G_N_ELEMENTS(parts) && *parts[part]; part++) {
            LIST_PUSH(translator->arena, &places, parts[part]);
            LIST_PUSH(translator->arena, &forms, *parts[part]);
        }
    }
    forms = forms_substitute(translator->algebra, forms, substitution);
    for (int i = 0; i < places.count; i++)
        *places.items[i] = forms.items[i];
    return changed;
}

Branch branch_substituted(Translator *translator, const Rel *rel, Branch branch,
                          Substitution substitution) {
    Summand summand = {branch.variables, branch.conditions};
    summand_substitute(translator->algebra, &summand, substitution);
    int count = rel ? rel->sources.count : 0;
    Branch changed = {
        summand.variables,
        summand.conditions,
        ARENA_ARRAY(translator->arena, const Datum *, count),
        {datums_substituted(translator, branch.values.items, branch.values.count, substitution),
         branch.values.count}};
    for (int i = 0; i < count; i++)
        changed.records[i] = datums_substituted(translator, branch.records[i],
                                                rel->sources.items[i]->columns.count, substitution);
    return changed;
}

BranchList branches_renamed(Translator *translator, const Rel *rel, BranchList branches) {
    BranchList renamed = {0};
    LIST_FOREACH (branch, branches) {
        Substitution renaming = substitution_renaming(translator->algebra, branch->variables);
        Branch copy = branch_substituted(translator, rel, *branch, renaming);
        copy.variables = renaming.to;
        LIST_PUSH(translator->arena, &renamed, copy);
    }
    return renamed;
}

Form *branch_close(Translator *translator, const Branch *branch, FormList outputs) {
    return summand_close(translator->algebra,
                         &(Summand){branch->variables, branch->conditions, outputs});
}

Form *branches_exist(Translator *translator, BranchList branches) {
    FormList each = {0};
    LIST_FOREACH (branch, branches)
        LIST_PUSH(
            translator->arena, &each,
            form_exists(translator->algebra, branch_close(translator, branch, (FormList){0})));
    return form_or(translator->algebra, each);
}

Form *branches_count(Translator *translator, BranchList branches) {
    Algebra *algebra = translator->algebra;
    FormList each = {0};
    LIST_FOREACH (branch, branches)
        LIST_PUSH(translator->arena, &each,
                  summand_total(algebra, &(Summand){branch->variables, branch->conditions,
                                                    FORMS(algebra->one)}));
    return form_sum(algebra, each);
}

Form *branches_relation(Translator *translator, FormKind kind, BranchList branches, int index,
                        DatumPart part) {
    FormList terms = {0};
    LIST_FOREACH (branch, branches) {
        Datum datum = branch->values.items[index];
        LIST_PUSH(translator->arena, &terms,
                  branch_close(translator, branch,
                               FORMS(part == PART_VALUE ? datum.value : datum.spelling)));
    }
    return form_relation(translator->algebra, kind, terms);
}

FormList datums_spelt_out(Translator *translator, DatumList datums) {
    FormList forms = {0};
    LIST_FOREACH (datum, datums) {
        LIST_PUSH(translator->arena, &forms, datum->value);
        LIST_PUSH(translator->arena, &forms, datum->spelling);
    }
    return forms;
}

Form *branches_bag(Translator *translator, BranchList branches) {
    FormList terms = {0};
    LIST_FOREACH (branch, branches)
        LIST_PUSH(translator->arena, &terms,
                  branch_close(translator, branch, datums_spelt_out(translator, branch->values)));
    return form_relation(translator->algebra, FORM_BAG, terms);
}

Form *branches_spelling(Translator *translator, BranchList branches, int index) {
    Form *common = NULL;
    LIST_FOREACH (branch, branches) {
        Datum datum = branch->values.items[index];
        if (datum.value == translator->algebra->null)
            continue;
        if (datum.spelling->kind != FORM_CONSTANT || (common && common != datum.spelling))
            return NULL;
        common = datum.spelling;
    }
    return common ?: translator->algebra->zero;
}

bool branches_have_hidden(BranchList branches, int index) {
    return LIST_ANY(branch, branches, branch->values.items[index].has_hidden);
}
