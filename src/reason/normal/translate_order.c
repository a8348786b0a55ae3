/*
 * Sorting. A bag has no order, so what matters of one is how many rows sort before a row. LIMIT
 * keeps some number of rows for each value of the keys; which ones, among ties, is a choice.
 */
#include "reason/normal/translator.h"

ExprList sort_keys_exprs(Translator *translator, SortKeyList order) {
    ExprList exprs = {0};
    LIST_FOREACH (key, order)
        LIST_PUSH(translator->arena, &exprs, key->expr);
    return exprs;
}

const char *order_signature(Translator *translator, SortKeyList order) {
    const char *text = "by";
    LIST_FOREACH (key, order)
        text = arena_printf(translator->arena, "%s %d%d %u", text, key->descending,
                            key->nulls_first, expr_sort_collation(key->expr));
    return text;
}

static Form *sorted_by(Translator *translator, Collation collation, Datum datum) {
    translator->has_given_up |= datum.value->draws;
    return form_key(translator->algebra, collation, datum_settled(translator, datum).value);
}

static Form *key_ties(Translator *translator, const SortKey *key, Datum a, Datum b) {
    Collation collation = expr_collation(key->expr);
    return form_same(translator->algebra, sorted_by(translator, collation, a),
                     sorted_by(translator, collation, b));
}

static Form *key_precedes(Translator *translator, const SortKey *key, Datum a, Datum b) {
    Algebra *algebra = translator->algebra;
    Collation collation = expr_sort_collation(key->expr);
    Form *first = sorted_by(translator, collation, a),
         *second = sorted_by(translator, collation, b);
    Form *by_null =
        form_and(algebra, FORMS(form_is_null(algebra, key->nulls_first ? first : second),
                                form_not_null(algebra, key->nulls_first ? second : first)));
    return form_or(algebra, FORMS(by_null, key->descending ? form_less(algebra, second, first)
                                                           : form_less(algebra, first, second)));
}

Form *datums_precede(Translator *translator, SortKeyList order, const Datum *a, const Datum *b) {
    Algebra *algebra = translator->algebra;
    Form *precedes = algebra->no;
    for (int i = order.count - 1; i >= 0; i--) {
        const SortKey *key = &order.items[i];
        Form *by_later = form_and(algebra, FORMS(key_ties(translator, key, a[i], b[i]), precedes));
        precedes = form_or(algebra, FORMS(key_precedes(translator, key, a[i], b[i]), by_later));
    }
    return precedes;
}

Form *datums_tie(Translator *translator, SortKeyList order, const Datum *a, const Datum *b) {
    FormList ties = {0};
    for (int i = 0; i < order.count; i++)
        LIST_PUSH(translator->arena, &ties, key_ties(translator, &order.items[i], a[i], b[i]));
    return form_and(translator->algebra, ties);
}

BranchList branches_before(Translator *translator, BranchList branches, SortKeyList order,
                           const Datum *keys) {
    BranchList before = {0};
    LIST_FOREACH (branch, branches)
        branches_add(translator, &before,
                     branch_where(translator, *branch,
                                  datums_precede(translator, order, branch->values.items, keys)));
    return before;
}

static Form *looks_of(Translator *translator, const Branch *branch, int index, int key_count) {
    DatumList shown = {branch->values.items + key_count, branch->values.count - key_count};
    return shown.count > 0 ? form_tuple(translator->algebra, 0, datums_spelt_out(translator, shown))
                           : form_tuple(translator->algebra, index, branch->variables);
}

Form *branches_have_ties(Translator *translator, BranchList branches, SortKeyList order) {
    Algebra *algebra = translator->algebra;
    BranchList others = branches_renamed(translator, NULL, branches), pairs = {0};
    for (int i = 0; i < branches.count; i++) {
        for (int j = 0; j <= i && !translator->has_given_up; j++) {
            const Branch *a = &branches.items[i], *b = &others.items[j];
            Form *are_alike = form_same(algebra, looks_of(translator, a, i, order.count),
                                        looks_of(translator, b, j, order.count));
            Branch pair = {forms_joined(algebra, a->variables, b->variables),
                           forms_joined(algebra, a->conditions, b->conditions)};
            Form *tie = datums_tie(translator, order, a->values.items, b->values.items);
            branches_add(translator, &pairs,
                         branch_where(translator, pair,
                                      form_and(algebra, FORMS(tie, form_not(algebra, are_alike)))));
        }
    }
    return branches_exist(translator, pairs);
}

/* A LIMIT or an OFFSET. What a NULL or a negative one means is left unknown. */
static Form *translate_count(Translator *translator, const Expr *count, const char *name) {
    Form *value = translate_value(translator, count).value;
    bool is_plain = value->kind == FORM_CONSTANT && value->range.is_whole && value->range.low >= 0;
    return is_plain ? value
                    : form_apply(translator->algebra,
                                 algebra_operator(translator->algebra,
                                                  (FormOperator){name, .is_total = true,
                                                                 .range = {.is_whole = true}}),
                                 FORMS(value));
}

/* The places from after `offset` up to `last`, which is NULL if there is no LIMIT. */
typedef struct {
    Form *offset;
    Form *last;
} Cut;

static Cut cut_of(Translator *translator, const Rel *rel) {
    Algebra *algebra = translator->algebra;
    Cut cut = {rel->offset ? translate_count(translator, rel->offset, "offset") : algebra->zero};
    if (rel->limit)
        cut.last =
            form_sum(algebra, FORMS(cut.offset, translate_count(translator, rel->limit, "limit")));
    return cut;
}

/* Of the rows with one value of the keys, whether the cut keeps the one of that number. */
static Form *is_kept(Translator *translator, const Rel *rel, Cut cut, Form *before, Form *number) {
    Algebra *algebra = translator->algebra;
    Form *place = form_sum(algebra, FORMS(before, number));
    Form *is_past_offset =
        cut.offset == algebra->zero ? algebra->yes : form_less(algebra, cut.offset, place);
    if (!cut.last)
        return is_past_offset;
    Form *is_within = rel->with_ties ? form_less(algebra, before, cut.last)
                                     : form_not(algebra, form_less(algebra, cut.last, place));
    return form_and(algebra,
                    FORMS(is_past_offset, is_within, form_less(algebra, cut.offset, cut.last)));
}

/* No tie is cut, so it is a condition on each row. */
static BranchList cut_with_ties(Translator *translator, const Rel *rel, BranchList rows, Cut cut) {
    BranchList others = branches_renamed(translator, NULL, rows), kept = {0};
    LIST_FOREACH (row, rows) {
        Form *before = branches_count(
            translator, branches_before(translator, others, rel->order, row->values.items));
        Branch own = branch_where(translator, *row,
                                  is_kept(translator, rel, cut, before, translator->algebra->one));
        branches_add(translator, &kept,
                     branch_with_record(translator, own, row->values.items + rel->order.count));
    }
    return kept;
}

/* In the copy of that number. */
static Datum output_among_ties(Translator *translator, const Rel *rel, const Grouping *ties,
                               int index, Form *number) {
    const Expr *output = rel->exprs.items[index];
    int place = rel->order.count + index;
    for (int i = 0; i < rel->order.count; i++)
        if (expr_equal(rel->order.items[i].expr, output) &&
            expr_collation(rel->order.items[i].expr) == COLLATION_BINARY)
            return (Datum){
                ties->keys.items[i].value,
                branches_chosen_spelling(translator, ties->members, place, FORMS(number))};
    return branches_choice(translator, ties->members, place, FORMS(number));
}

static BranchList cut_rows(Translator *translator, const Rel *rel, BranchList rows, Cut cut) {
    Algebra *algebra = translator->algebra;
    Grouping ties = branches_grouped(translator, rows, sort_keys_exprs(translator, rel->order));
    Form *before =
        branches_count(translator, branches_before(translator, rows, rel->order, ties.keys.items));
    Branch row = branch_where(translator, (Branch){ties.variables},
                              branches_exist(translator, ties.members));
    Form *number = algebra->one;
    if (cut.last != algebra->one || rel->with_ties) {
        number = form_variable(algebra, true);
        row.variables = forms_joined(algebra, row.variables, FORMS(number));
        row = branch_where(translator, row,
                           form_up_to(algebra, number, branches_count(translator, ties.members)));
    }
    Datum *record = ARENA_ARRAY(translator->arena, Datum, rel->exprs.count);
    for (int i = 0; i < rel->exprs.count; i++)
        record[i] = output_among_ties(translator, rel, &ties, i, number);
    BranchList kept = {0};
    row = branch_where(translator, row, is_kept(translator, rel, cut, before, number));
    branches_add(translator, &kept, branch_with_record(translator, row, record));
    return kept;
}

BranchList translate_order(Translator *translator, const Rel *rel) {
    Cut cut = cut_of(translator, rel);
    bool cuts = cut.last || cut.offset != translator->algebra->zero;
    ExprList exprs = sort_keys_exprs(translator, cuts ? rel->order : (SortKeyList){0});
    LIST_APPEND(translator->arena, &exprs, rel->exprs);
    BranchList rows =
        branches_evaluated(translator, rel->input, translate_rel(translator, rel->input), exprs);
    LIST_FOREACH (row, rows) {
        LIST_FOREACH (value, row->values)
            *value = datum_settled(translator, *value);
        if (!cuts)
            *row = branch_with_record(translator, *row, row->values.items);
    }
    if (!cuts)
        return rows;
    return rel->with_ties && cut.offset == translator->algebra->zero
               ? cut_with_ties(translator, rel, rows, cut)
               : cut_rows(translator, rel, rows, cut);
}
