/*
 * What SQL leaves to the engine. Each choice is an unknown of its own, and may fall otherwise for
 * each row that it is made for: for each value of the variables that it reads, and of any others.
 */
#include "reason/normal/translator.h"

static Form *row_of(Algebra *algebra, const Form *among, FormList others) {
    return form_tuple(algebra, 0, forms_joined(algebra, among->variables, others));
}

Form *translator_choice(Translator *translator, Form *is_open, Form *value, FormList others) {
    Algebra *algebra = translator->algebra;
    if (translator->choices_agree)
        return value;
    return form_if(
        algebra, is_open,
        form_choice(algebra, ++translator->choice_count, value, row_of(algebra, value, others)),
        value);
}

static Form *choose_part(Translator *translator, BranchList branches, int index, DatumPart part,
                         FormList others) {
    Algebra *algebra = translator->algebra;
    Form *set = branches_relation(translator, FORM_SET, branches, index, part);
    return translator->choices_agree ? form_pick(algebra, PICK_CHOICE, 0, FORMS(set))
                                     : form_pick(algebra, PICK_CHOICE, ++translator->choice_count,
                                                 FORMS(set, row_of(algebra, set, others)));
}

Form *branches_chosen_spelling(Translator *translator, BranchList branches, int index,
                               FormList others) {
    return branches_spelling(translator, branches, index)
               ?: choose_part(translator, branches, index, PART_SPELLING, others);
}

Datum branches_choice(Translator *translator, BranchList branches, int index, FormList others) {
    return (Datum){choose_part(translator, branches, index, PART_VALUE, others),
                   branches_chosen_spelling(translator, branches, index, others),
                   .has_hidden = branches_have_hidden(branches, index)};
}
