/* GROUP BY and DISTINCT. */
#include "reason/solver/encoder.h"
#include "sql/plan/dependency.h"

/* Rows split by the values of some keys. Each group is led by the first of its rows. */
typedef struct {
    Encoder *encoder;
    const SymbolicRelation *input;
    const SymbolList *keys;
    int *twin;         /* for each row, the first whose keys are spelt alike */
    Term *any_twin;    /* for such a first row, whether it or one of its twins is there */
    bool all_distinct; /* each row is a group of its own */
    bool bare_follows; /* the bare columns follow from the keys */
    ExprList bare;
    const SymbolList *bare_values;
} Grouping;

typedef struct {
    Term exists;
    Term *members;
    Term *twins; /* those members that are the leader's twins */
} Group;

static Grouping grouping_of(Encoder *encoder, const Rel *rel, const SymbolicRelation *input,
                            ExprList keys) {
    int count = input->rows.count;
    relation_note_respellings(encoder, input, keys);
    Agreement agreement = {encoder->arena};
    LIST_FOREACH (key, keys)
        agreement_add(&agreement, *key);
    Grouping grouping = {.encoder = encoder,
                         .input = input,
                         .keys = relation_map(encoder, input, keys, encode_keys),
                         .twin = ARENA_ARRAY(encoder->arena, int, count),
                         .any_twin = ARENA_ARRAY(encoder->arena, Term, count),
                         .all_distinct = agreement_extend(&agreement, rel->input) && keys.count > 0,
                         .bare = rel->bare,
                         .bare_values = relation_map(encoder, input, rel->bare, encode_exprs)};
    grouping.bare_follows =
        LIST_ALL(column, rel->bare, agreement_covers(&agreement, rel->input, *column));
    for (int i = 0; i < count; i++) {
        int twin = grouping.all_distinct ? i : 0;
        while (!symbols_coincide(grouping.keys[twin], grouping.keys[i]))
            twin++;
        grouping.twin[i] = twin;
        grouping.any_twin[twin] =
            term_or(encoder->terms, twin == i ? encoder->terms->no : grouping.any_twin[twin],
                    input->rows.items[i].present);
    }
    return grouping;
}

/* The group that the row leads, if it does; -1 stands for the one group of a query with no keys. */
static Group group_led_by(const Grouping *grouping, int leader) {
    Encoder *encoder = grouping->encoder;
    Terms *terms = encoder->terms;
    int count = grouping->input->rows.count;
    Group group = {leader < 0 ? terms->yes : grouping->any_twin[leader],
                   ARENA_ARRAY(encoder->arena, Term, count),
                   ARENA_ARRAY(encoder->arena, Term, count)};
    for (int i = 0; i < count; i++) {
        int twin = grouping->twin[i];
        Term present = grouping->input->rows.items[i].present;
        Term same = leader < 0 || twin == leader ? terms->yes
                    : grouping->all_distinct
                        ? terms->no
                        : symbols_same(encoder, grouping->keys[twin], grouping->keys[leader]);
        if (twin == i && i < leader)
            group.exists = term_and(terms, group.exists,
                                    term_not(terms, term_and(terms, same, grouping->any_twin[i])));
        /* If the group exists at all, no earlier row belongs to it. */
        group.members[i] = twin < leader ? terms->no : term_and(terms, present, same);
        group.twins[i] = leader < 0 || twin == leader ? present : terms->no;
    }
    return group;
}

/* The row that the bare columns come from, out of the candidates. */
static Record **choose_row(const Grouping *grouping, const Term *candidates, bool may_be_empty) {
    Encoder *encoder = grouping->encoder;
    Terms *terms = encoder->terms;
    const SymbolicRelation *input = grouping->input;
    Term *chosen = ARENA_ARRAY(encoder->arena, Term, input->rows.count);
    Term none_later = terms->yes;
    for (int i = input->rows.count - 1; i >= 0; i--) {
        Term wanted = encoder->free_choices && candidates[i] != terms->no
                          ? term_fresh(terms, SORT_BOOL, "chosen")
                          : terms->yes;
        chosen[i] = term_and(terms, candidates[i], term_or(terms, wanted, none_later));
        none_later = term_and(terms, none_later, term_not(terms, candidates[i]));
    }
    MaybeRow row = {terms->yes, relation_pick(encoder, input, chosen, may_be_empty)};
    relation_load(encoder, input, &row, encoder->guard);
    SymbolList shown = encode_exprs(encoder, grouping->bare);
    for (int i = 0; i < input->rows.count; i++)
        if (candidates[i] != terms->no)
            encoder_note(
                encoder, &encoder->opens,
                term_and(terms, candidates[i],
                         term_not(terms, symbols_same(encoder, grouping->bare_values[i], shown))));
    return row.records;
}

/* `deciding` is the MIN or MAX that narrows the choice, or NULL. */
static Record **standing_row(const Grouping *grouping, const Group *group,
                             const FoldInput *deciding, bool may_be_empty) {
    if (grouping->bare_follows)
        return relation_pick(grouping->encoder, grouping->input, group->twins, may_be_empty);
    return choose_row(grouping,
                      deciding ? fold_input_at_extreme(grouping->encoder, deciding, group->members)
                               : group->members,
                      may_be_empty);
}

/* Twins agree on a key's value, but under a collation not always on its spelling. */
static Symbol key_of_group(Encoder *encoder, const Group *group, const SymbolList *values,
                           int count, int key) {
    Symbol value = {0};
    for (int i = count - 1; i >= 0; i--)
        if (group->twins[i] != encoder->terms->no)
            value = value.term ? symbol_if(encoder, group->twins[i], values[i].items[key], value)
                               : values[i].items[key];
    return value;
}

/* An engine computes all aggregates of a group before it looks at any, so none can guard another.
 */
static void spread_failures(Encoder *encoder, SymbolList aggregates) {
    Term failed = symbols_failed(encoder, aggregates);
    LIST_FOREACH (cell, aggregates)
        if (symbol_failed(encoder, *cell) != failed)
            *cell = symbol_or_failure(encoder, *cell, failed, "another aggregate", (TermList){0});
}

/* Whether the grand total has a row. Over no rows, MySQL gives it one and MariaDB none. */
static Term total_exists(Encoder *encoder, const Rel *rel, const SymbolicRelation *input) {
    if (rel->sets.count == 1 || dialect_has(encoder->schema->dialect, ROLLS_UP_EMPTY_INPUT))
        return encoder->terms->yes;
    return term_or(encoder->terms, relation_has_row(encoder, input),
                   term_variable(encoder->terms, SORT_BOOL, "the server rolls up no rows"));
}

static void encode_grouping_set(Encoder *encoder, const Rel *rel, const SymbolicRelation *input,
                                const FoldInput *fold_inputs, IntList set,
                                SymbolicRelation *output) {
    Terms *terms = encoder->terms;
    Term outer = encoder->guard;
    ExprList keys = {0};
    LIST_FOREACH (key, set)
        LIST_PUSH(encoder->arena, &keys, rel->exprs.items[*key]);
    Grouping grouping = grouping_of(encoder, rel, input, keys);
    const SymbolList *values = relation_map(encoder, input, keys, encode_exprs);
    bool is_total = set.count == 0;
    for (int leader = is_total ? -1 : 0;
         leader < (is_total ? 0 : input->rows.count) && encoder_goes_on(encoder); leader++) {
        if (leader >= 0 && grouping.twin[leader] != leader)
            continue;
        Group group = group_led_by(&grouping, leader);
        if (is_total)
            group.exists = total_exists(encoder, rel, input);
        encoder->guard = term_and(terms, outer, group.exists);
        SymbolList cells = symbols_null(encoder, rel->exprs.count);
        for (int i = 0; i < set.count; i++)
            cells.items[set.items[i]] = key_of_group(encoder, &group, values, input->rows.count, i);
        for (int i = 0; i < rel->aggregates.count; i++)
            LIST_PUSH(encoder->arena, &cells,
                      fold_inputs[i].aggregate->kind == AGGREGATE_GROUPING
                          ? symbol_constant(encoder,
                                            aggregate_grouping_bits(fold_inputs[i].aggregate, set))
                          : encode_fold(encoder, &fold_inputs[i], group.members));
        spread_failures(encoder,
                        (SymbolList){cells.items + rel->exprs.count, rel->aggregates.count});
        Record **standing =
            rel->bare.count == 0
                ? NULL
                : standing_row(&grouping, &group,
                               rel->deciding >= 0 ? &fold_inputs[rel->deciding] : NULL, is_total);
        relation_add(encoder, output, group.exists,
                     records_extended(encoder, input, standing, cells));
    }
    encoder->guard = outer;
}

SymbolicRelation encode_aggregate(Encoder *encoder, const Rel *rel) {
    SymbolicRelation input = encode_rel(encoder, rel->input);
    if (rel->sets.count == 1 && !rel_is_unique_on(encoder->arena, rel->input, rel->exprs))
        input = relation_split(encoder, &input, rel->exprs);
    FoldInput *fold_inputs = ARENA_ARRAY(encoder->arena, FoldInput, rel->aggregates.count);
    for (int i = 0; i < rel->aggregates.count; i++)
        fold_inputs[i] = encode_fold_input(encoder, &rel->aggregates.items[i],
                                           &rel->columns.items[rel->exprs.count + i]->type, &input);
    SymbolicRelation output = {
        sources_extended(encoder, input.sources, (RelList){(Rel **)&rel, 1})};
    LIST_FOREACH (set, rel->sets)
        encode_grouping_set(encoder, rel, &input, fold_inputs, *set, &output);
    return output;
}

SymbolicRelation encode_distinct(Encoder *encoder, const Rel *rel) {
    Term outer = encoder->guard;
    SymbolicRelation input = encode_rel(encoder, rel->input);
    Grouping grouping = grouping_of(encoder, rel, &input, rel->exprs);
    SymbolicRelation output = {input.sources};
    for (int leader = 0; leader < input.rows.count && encoder_goes_on(encoder); leader++) {
        if (grouping.twin[leader] != leader)
            continue;
        Group group = group_led_by(&grouping, leader);
        encoder->guard = term_and(encoder->terms, outer, group.exists);
        relation_add(encoder, &output, group.exists, standing_row(&grouping, &group, NULL, false));
    }
    return output;
}
