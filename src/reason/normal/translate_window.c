/*
 * Windows. The value for a row is a subquery over its partition: a rank counts the rows before it,
 * and an aggregate folds those of its frame. Any other is an unknown function of the partition.
 */
#include "reason/normal/translator.h"

#include "sql/plan/walk.h"

typedef struct {
    Translator *translator;
    const Rel *rel;
    const Aggregate *call;
    BranchList rows; /* of the partition; their values are the keys of the order */
    Branch own;      /* the row, with those values too */
    int index;       /* of its branch */
} Partition;

static Form *plus_one(Algebra *algebra, Form *count) {
    return form_sum(algebra, FORMS(count, algebra->one));
}

static BranchList rows_before(const Partition *partition) {
    return branches_before(partition->translator, partition->rows, partition->rel->order,
                           partition->own.values.items);
}

static Form *translate_dense_rank(const Partition *partition) {
    Translator *translator = partition->translator;
    Grouping places = branches_grouped(translator, rows_before(partition),
                                       sort_keys_exprs(translator, partition->rel->order));
    Branch place = branch_where(translator, (Branch){places.variables},
                                branches_exist(translator, places.members));
    return plus_one(translator->algebra, branches_count(translator, (BranchList){&place, 1}));
}

/* The rows that tie with the own one, or with `up_to` all that do not come after it. */
static BranchList rows_at(const Partition *partition, bool up_to) {
    Translator *translator = partition->translator;
    SortKeyList order = partition->rel->order;
    const Datum *own = partition->own.values.items;
    BranchList rows = {0};
    LIST_FOREACH (row, partition->rows) {
        Form *test = datums_tie(translator, order, row->values.items, own);
        if (up_to)
            test = form_or(translator->algebra,
                           FORMS(test, datums_precede(translator, order, row->values.items, own)));
        branches_add(translator, &rows, branch_where(translator, *row, test));
    }
    return rows;
}

static Form *unless_open(const Partition *partition, Form *is_open, Form *value) {
    Translator *translator = partition->translator;
    return translator_choice(
        translator, is_open, value,
        FORMS(form_tuple(translator->algebra, partition->index, partition->own.variables)));
}

/* For a value that counts the rows up to the own one, of which only its own ties can make doubt. */
static Form *unless_tied(const Partition *partition, Form *value) {
    Algebra *algebra = partition->translator->algebra;
    Form *peers = branches_count(partition->translator, rows_at(partition, false));
    return unless_open(partition, form_less(algebra, algebra->one, peers), value);
}

static Form *translate_rank(const Partition *partition) {
    Translator *translator = partition->translator;
    Algebra *algebra = translator->algebra;
    Form *rank = plus_one(algebra, branches_count(translator, rows_before(partition)));
    return partition->call->kind == WINDOW_RANK ? rank : unless_tied(partition, rank);
}

static const char *edge_signature(Arena *arena, FrameEdge edge) {
    return arena_printf(arena, "%d %s", edge.kind, value_show(arena, edge.offset));
}

static const char *window_signature(const Partition *partition, AggregateKind kind) {
    Translator *translator = partition->translator;
    Arena *arena = translator->arena;
    const Aggregate *call = partition->call;
    const Frame *frame = &partition->rel->frame;
    const char *name = arena_printf(
        arena, "window %d %d %s %s %s", kind, call->distinct, value_show(arena, call->separator),
        type_signature(translator, &partition->rel->columns.items[0]->type),
        order_signature(translator, partition->rel->order));
    if (call->args.count > 0)
        name = arena_printf(arena, "%s of %s %u", name,
                            type_signature(translator, &call->args.items[0]->type),
                            expr_sort_collation(call->args.items[0]));
    return aggregate_needs_window(kind) && kind < WINDOW_FIRST_VALUE
               ? name
               : arena_printf(arena, "%s, %d %d from %s to %s", name, frame->unit, frame->exclusion,
                              edge_signature(arena, frame->from), edge_signature(arena, frame->to));
}

static Datum translate_unknown_window(const Partition *partition) {
    Translator *translator = partition->translator;
    const Rel *rel = partition->rel;
    AggregateKind kind = partition->call->kind;
    ExprList exprs = sort_keys_exprs(translator, rel->order);
    LIST_APPEND(translator->arena, &exprs, partition->call->args);
    if (partition->call->filter)
        LIST_PUSH(translator->arena, &exprs, partition->call->filter);
    translator->has_given_up |= partition->call->order.count > 0;
    BranchList rows = branches_evaluated(translator, rel->input, partition->rows, exprs);
    DatumList own = branches_evaluated(translator, rel->input,
                                       (BranchList){(Branch *)&partition->own, 1}, exprs)
                        .items[0]
                        .values;
    const Type *type = &rel->columns.items[0]->type;
    FormOperator model = {window_signature(partition, kind),
                          .may_be_real = dialect_has(translator->dialect, OVERFLOW_MAKES_REAL)};
    Datum result =
        datum_applied(translator, model, type,
                      forms_joined(translator->algebra, FORMS(branches_bag(translator, rows)),
                                   datums_spelt_out(translator, own)));
    result.has_hidden =
        type->kind == TYPE_DECIMAL && dialect_has(translator->dialect, DECIMALS_HAVE_FIXED_PLACES);
    if (window_sees_ties(rel))
        result.value = unless_open(
            partition, branches_have_ties(translator, partition->rows, rel->order), result.value);
    return result;
}

static Datum translate_value_for(const Partition *partition) {
    Translator *translator = partition->translator;
    const Rel *rel = partition->rel;
    AggregateKind kind = partition->call->kind;
    if (kind == WINDOW_DENSE_RANK)
        return datum_plain(translator, translate_dense_rank(partition));
    if (kind == WINDOW_RANK || kind == WINDOW_ROW_NUMBER)
        return datum_plain(translator, translate_rank(partition));
    const Frame *frame = &rel->frame;
    if (aggregate_needs_window(kind) || kind == AGGREGATE_CONCAT ||
        frame->exclusion != EXCLUDE_NOTHING || frame->from.kind != EDGE_UNBOUNDED ||
        (frame->to.kind != EDGE_UNBOUNDED && frame->to.kind != EDGE_CURRENT))
        return translate_unknown_window(partition);
    BranchList rows = frame->to.kind == EDGE_CURRENT ? rows_at(partition, true) : partition->rows;
    Datum result =
        translate_fold(translator, rel->input, rows, partition->call, &rel->columns.items[0]->type);
    if (window_sees_ties(rel))
        result.value = unless_tied(partition, result.value);
    return result;
}

/* Those that have the row's values for the keys of the partition. */
static BranchList rows_beside(Translator *translator, const Rel *rel, BranchList others,
                              const Branch *own) {
    SortKeyList keys = {0};
    LIST_FOREACH (key, rel->exprs)
        LIST_PUSH(translator->arena, &keys, (SortKey){*key});
    BranchList rows = {0};
    LIST_FOREACH (other, others)
        branches_add(
            translator, &rows,
            branch_where(translator, *other,
                         datums_tie(translator, keys, other->values.items, own->values.items)));
    return branches_evaluated(translator, rel->input, rows,
                              sort_keys_exprs(translator, rel->order));
}

BranchList translate_window(Translator *translator, const Rel *rel) {
    BranchList input = branches_evaluated(translator, rel->input,
                                          translate_rel(translator, rel->input), rel->exprs);
    BranchList others = branches_renamed(translator, rel->input, input), rows = {0};
    BranchList sorted =
        branches_evaluated(translator, rel->input, input, sort_keys_exprs(translator, rel->order));
    for (int i = 0; i < input.count && !translator->has_given_up; i++) {
        Partition partition = {translator,
                               rel,
                               &rel->aggregates.items[0],
                               rows_beside(translator, rel, others, &input.items[i]),
                               sorted.items[i],
                               i};
        Datum value = datum_doubtful(translator, translate_value_for(&partition), STAGE_STORED);
        value.fails =
            translate_fold_failure(translator, rel->input, partition.rows, partition.call, value);
        branches_add(translator, &rows,
                     branch_extended(translator, rel->input, input.items[i],
                                     arena_copy(translator->arena, &value, sizeof value)));
    }
    return rows;
}
