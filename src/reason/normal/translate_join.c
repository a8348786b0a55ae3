/*
 * Joins. An outer join does not split its branch, or a chain of them would double it each time.
 * The variables of the side that is padded are either a match, or all NULL where there is none.
 */
#include "reason/normal/translator.h"

/* NULL for either side is padding. */
static Branch paired(Translator *translator, const Rel *join, const Branch *left,
                     const Branch *right) {
    Algebra *algebra = translator->algebra;
    const Branch none = {0}, *a = left ?: &none, *b = right ?: &none;
    Branch pair = {forms_joined(algebra, a->variables, b->variables),
                   forms_joined(algebra, a->conditions, b->conditions),
                   ARENA_ARRAY(translator->arena, const Datum *, join->sources.count)};
    int split = join->input->sources.count;
    for (int i = 0; i < join->sources.count; i++)
        if (i < split ? left : right)
            pair.records[i] = i < split ? a->records[i] : b->records[i - split];
    return pair;
}

/* The rows of one side, with the join's condition for the row of the other that is loaded. */
static BranchList matches_among(Translator *translator, const Rel *join, const Rel *side,
                                BranchList branches) {
    BranchList matches = {0};
    for (int i = 0; i < branches.count && !translator->has_given_up; i++) {
        const Branch *branch = &branches.items[i];
        translator_load(translator, side, branch);
        branches_add(
            translator, &matches,
            branch_where(translator, *branch, translate_truth(translator, join->condition, true)));
    }
    return matches;
}

static Substitution all_null(Algebra *algebra, FormList variables) {
    Substitution padding = {variables};
    LIST_FOREACH (variable, variables)
        LIST_PUSH(algebra->arena, &padding.to, algebra->null);
    return padding;
}

/* Makes each value NULL where there is no match, unless NULL for the variables does that. */
static void pad_records(Translator *translator, const Rel *side, Branch *match, Form *is_there) {
    Algebra *algebra = translator->algebra;
    Branch padded =
        branch_substituted(translator, side, *match, all_null(algebra, match->variables));
    for (int i = 0; i < side->sources.count; i++) {
        Datum *record = (Datum *)padded.records[i];
        for (int column = 0; record && column < side->sources.items[i]->columns.count; column++) {
            Datum own = match->records[i][column];
            if (own.value && record[column].value != algebra->null)
                own.value = form_if(algebra, is_there, own.value, algebra->null);
            record[column] = own;
        }
    }
    match->records = padded.records;
}

/* The matches, or else one row of padding. Where a key allows one at most, no variable is left. */
static Branch or_padding(Translator *translator, const Rel *side, Branch match) {
    Algebra *algebra = translator->algebra;
    Facts *facts = facts_assume(facts_none(algebra), form_and(algebra, match.conditions));
    if (!facts->is_absurd)
        match = branch_substituted(translator, side, match, facts_define(facts, match.variables));
    Form *is_match = form_and(algebra, match.conditions);
    Form *has_any = branches_exist(translator, (BranchList){&match, 1});
    Form **row = LIST_FIND(variable, match.variables,
                           LIST_HAS(match.conditions, form_not_null(algebra, *variable)));
    pad_records(translator, side, &match, row ? form_not_null(algebra, *row) : has_any);
    FormList has_none = forms_copy(algebra, FORMS(form_not(algebra, has_any)));
    LIST_FOREACH (variable, match.variables)
        LIST_PUSH(translator->arena, &has_none, form_is_null(algebra, *variable));
    match.conditions = (FormList){0};
    return match.variables.count == 0
               ? match
               : branch_where(translator, match,
                              form_or(algebra, FORMS(is_match, form_and(algebra, has_none))));
}

typedef struct {
    Translator *translator;
    const Rel *join;
    bool is_mirrored; /* the right side's rows are taken in turn */
    BranchList rows;
} Joining;

static void add_pair(Joining *joining, const Branch *own, const Branch *other, Form *condition) {
    Translator *translator = joining->translator;
    Branch pair = joining->is_mirrored ? paired(translator, joining->join, other, own)
                                       : paired(translator, joining->join, own, other);
    branches_add(translator, &joining->rows, branch_where(translator, pair, condition));
}

static void add_unmatched(Joining *joining, const Branch *own, BranchList matches) {
    Translator *translator = joining->translator;
    add_pair(joining, own, NULL,
             form_not(translator->algebra, branches_exist(translator, matches)));
}

static void add_rows_of(Joining *joining, const Branch *own, const Rel *other, BranchList matches) {
    Translator *translator = joining->translator;
    bool is_outer = joining->join->join != JOIN_INNER;
    if (is_outer && matches.count == 1)
        matches.items[0] = or_padding(translator, other, matches.items[0]);
    LIST_FOREACH (match, matches)
        add_pair(joining, own, match, translator->algebra->yes);
    if (is_outer && matches.count != 1)
        add_unmatched(joining, own, matches);
}

BranchList translate_join(Translator *translator, const Rel *join) {
    Joining joining = {translator, join, join->join == JOIN_RIGHT};
    const Rel *first = joining.is_mirrored ? join->right : join->input;
    const Rel *second = joining.is_mirrored ? join->input : join->right;
    translator->has_given_up |= join->lateral && (joining.is_mirrored || join->join == JOIN_FULL);
    BranchList firsts = translate_rel(translator, first);
    BranchList seconds = join->lateral ? (BranchList){0} : translate_rel(translator, second);
    LIST_FOREACH (own, firsts) {
        translator_load(translator, first, own);
        if (join->lateral)
            seconds = translate_for_each_row(translator, second);
        add_rows_of(&joining, own, second, matches_among(translator, join, second, seconds));
    }
    joining.is_mirrored = true;
    for (int i = 0; join->join == JOIN_FULL && i < seconds.count; i++) {
        translator_load(translator, second, &seconds.items[i]);
        add_unmatched(&joining, &seconds.items[i], matches_among(translator, join, first, firsts));
    }
    return joining.rows;
}
