/* GROUP BY, DISTINCT and the aggregates. */
#include "plan/dependency.h"
#include "solve/encoder.h"

Intake encode_intake(Encoder *encoder, const Aggregate *aggregate, TypeKind type,
                     const Relation *input) {
    Terms *terms = encoder->terms;
    Term outer = encoder->guard;
    int count = input->rows.count;
    Intake intake = {.aggregate = aggregate,
                     .type = type,
                     .count = count,
                     .counts = ARENA_ARRAY(encoder->arena, Term, count),
                     .args = relation_map(encoder, input, aggregate->args, encode_exprs),
                     .keys = ARENA_ARRAY(encoder->arena, SymbolList, count)};
    bool sums = aggregate->kind >= AGGREGATE_SUM && aggregate->kind <= AGGREGATE_AVG;
    bool compares =
        aggregate->distinct || aggregate->kind == AGGREGATE_MIN || aggregate->kind == AGGREGATE_MAX;
    for (int i = 0; i < count; i++) {
        relation_load(encoder, input, &input->rows.items[i], outer);
        intake.counts[i] = encode_holds(encoder, aggregate->filter);
        for (int a = 0; a < aggregate->args.count; a++) {
            Symbol *value = &intake.args[i].items[a];
            const Expr *argument = aggregate->args.items[a];
            intake.counts[i] = term_and(terms, intake.counts[i], term_not(terms, value->null));
            value->null = value->null == terms->yes ? terms->yes : terms->no;
            LIST_PUSH(encoder->arena, &intake.keys[i],
                      compares ? symbol_collated(encoder, *value, expr_collation(argument))
                               : *value);
            if (sums)
                *value = symbol_summable(encoder, *value, argument);
        }
        LIST_FOREACH (key, aggregate->order)
            LIST_PUSH(encoder->arena, &intake.keys[i], encode_expr(encoder, key->expr));
    }
    encoder->guard = outer;
    return intake;
}

static SymbolList arguments_as_keys(const Intake *intake, int row) {
    return (SymbolList){intake->keys[row].items, intake->aggregate->args.count};
}

/* Whether each row goes into the aggregate. Where repeats cannot matter, they are merged. */
static TermList rows_taken(Encoder *encoder, const Intake *intake, const Term *members) {
    Terms *terms = encoder->terms;
    AggregateKind kind = intake->aggregate->kind;
    bool is_extreme = kind == AGGREGATE_MIN || kind == AGGREGATE_MAX;
    TermList taken = {ARENA_ARRAY(encoder->arena, Term, intake->count), intake->count};
    for (int i = 0; i < intake->count; i++) {
        taken.items[i] = term_and(terms, members[i], intake->counts[i]);
        for (int j = 0; (is_extreme || intake->aggregate->distinct) && j < i; j++) {
            if (taken.items[i] != terms->no &&
                symbols_coincide(arguments_as_keys(intake, i), arguments_as_keys(intake, j))) {
                taken.items[j] = term_or(terms, taken.items[j], taken.items[i]);
                taken.items[i] = terms->no;
            }
        }
    }
    for (int i = intake->count - 1; intake->aggregate->distinct && !is_extreme && i >= 0; i--)
        for (int j = 0; j < i && taken.items[i] != terms->no; j++)
            if (taken.items[j] != terms->no)
                taken.items[i] = term_and(
                    terms, taken.items[i],
                    term_not(terms, term_and(terms, taken.items[j],
                                             symbols_same(encoder, arguments_as_keys(intake, i),
                                                          arguments_as_keys(intake, j)))));
    return taken;
}

static Symbol encode_sum(Encoder *encoder, const Intake *intake, TermList taken) {
    Terms *terms = encoder->terms;
    TermList addends = {0};
    TermList wholes = {0};
    for (int i = 0; i < taken.count; i++) {
        const Symbol *value = &intake->args[i].items[0];
        TermList parts = value->term->shape == SHAPE_SUM ? value->term->parts
                                                         : (TermList){(Term *)&value->term, 1};
        LIST_FOREACH (part, parts)
            LIST_PUSH(encoder->arena, &addends,
                      term_if(terms, taken.items[i], *part, term_integer(terms, 0)));
        LIST_PUSH(encoder->arena, &wholes, term_implies(terms, taken.items[i], value->whole));
    }
    AggregateKind kind = intake->aggregate->kind;
    Term sum = term_sum(terms, addends);
    Term null = kind == AGGREGATE_TOTAL ? terms->no : term_not(terms, term_any(terms, taken));
    Term whole = intake->type == TYPE_NUMBER ? term_all(terms, wholes)
                                             : term_bool(terms, intake->type == TYPE_INTEGER);
    return symbol_number(
        encoder, null, whole,
        kind == AGGREGATE_AVG ? encode_ratio(encoder, sum, term_count(terms, taken)) : sum);
}

/* The least or greatest value, and in `key` the same under its collation. */
static Symbol encode_extreme(Encoder *encoder, const Intake *intake, TermList taken, Symbol *key) {
    Terms *terms = encoder->terms;
    bool least = intake->aggregate->kind == AGGREGATE_MIN;
    Symbol best = symbol_null(encoder);
    Term none = terms->yes;
    *key = best;
    for (int i = 0; i < taken.count; i++) {
        if (taken.items[i] == terms->no)
            continue;
        Symbol next = intake->keys[i].items[0];
        Term better = least ? symbol_less(encoder, next, *key) : symbol_less(encoder, *key, next);
        Term wins = none == terms->yes
                        ? none
                        : term_and(terms, taken.items[i], term_or(terms, none, better));
        best = symbol_if(encoder, wins, intake->args[i].items[0], best);
        *key = symbol_if(encoder, wins, next, *key);
        none = term_and(terms, none, term_not(terms, taken.items[i]));
    }
    best.null = key->null = none;
    best.constant = NULL;
    return best;
}

/* Any other aggregate is an unknown function of its rows, in the order in which they are listed. */
static Symbol encode_other_fold(Encoder *encoder, const Intake *intake, TermList taken) {
    Terms *terms = encoder->terms;
    const Aggregate *aggregate = intake->aggregate;
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "aggregate %d of %d to %s", aggregate->kind, taken.count,
                    type_name(intake->type));
    LIST_FOREACH (key, aggregate->order)
        g_string_append_printf(name, " by %d%d%d", key->descending, key->nulls_first,
                               expr_collation(key->expr));
    TermList spelt = {0};
    symbol_spell(encoder, symbol_constant(encoder, aggregate->separator), true, &spelt);
    TermList opens = {0};
    for (int i = 0; i < taken.count; i++) {
        SymbolList seen = intake->keys[i];
        for (int k = -1; k < seen.count; k++) {
            Symbol value = k < 0 ? intake->args[i].items[0] : seen.items[k];
            symbol_spell(encoder, symbol_if(encoder, taken.items[i], value, symbol_null(encoder)),
                         true, &spelt);
        }
        for (int j = 0; aggregate->kind == AGGREGATE_CONCAT && j < i; j++) {
            Term tied = term_and(terms, taken.items[i], taken.items[j]);
            for (int k = 0; k < aggregate->order.count; k++) {
                Collation collation = expr_collation(aggregate->order.items[k].expr);
                tied = term_and(
                    terms, tied,
                    symbol_same(encoder, symbol_collated(encoder, seen.items[1 + k], collation),
                                symbol_collated(encoder, intake->keys[j].items[1 + k], collation)));
            }
            LIST_PUSH(
                encoder->arena, &opens,
                term_and(terms, tied,
                         term_not(terms, symbols_same(encoder, intake->args[i], intake->args[j]))));
        }
    }
    encoder_overlook(encoder, "an aggregate that the solver cannot see into");
    if (aggregate->kind == AGGREGATE_CONCAT)
        spell_places(encoder, aggregate->args.items[0], &spelt);
    Term open = term_any(terms, opens);
    encoder_note(encoder, &encoder->opens, open);
    LIST_PUSH(encoder->arena, &spelt,
              term_if(terms, encoder->free_choices ? open : terms->no,
                      term_fresh(terms, SORT_INT, "order"), term_integer(terms, 0)));
    return symbol_unknown(encoder, intake->type, name->str, spelt);
}

Symbol encode_fold(Encoder *encoder, const Intake *intake, const Term *members) {
    TermList taken = rows_taken(encoder, intake, members);
    switch (intake->aggregate->kind) {
    case AGGREGATE_COUNT:
        return symbol_integer(encoder, term_count(encoder->terms, taken));
    case AGGREGATE_SUM:
    case AGGREGATE_TOTAL:
    case AGGREGATE_AVG:
        return encode_sum(encoder, intake, taken);
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
        return encode_extreme(encoder, intake, taken, &(Symbol){0});
    default:
        return encode_other_fold(encoder, intake, taken);
    }
}

/* Rows split by the values of some keys. Each group is led by the first of its rows. */
typedef struct {
    Encoder *encoder;
    const Relation *input;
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

static Grouping grouping_of(Encoder *encoder, const Rel *rel, const Relation *input,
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
                         .bare_follows = true,
                         .bare = rel->bare,
                         .bare_values = relation_map(encoder, input, rel->bare, encode_exprs)};
    LIST_FOREACH (column, rel->bare)
        grouping.bare_follows =
            grouping.bare_follows && agreement_covers(&agreement, rel->input, *column);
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
    const Relation *input = grouping->input;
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

static Term *rows_at_extreme(Encoder *encoder, const Intake *intake, const Term *members) {
    Terms *terms = encoder->terms;
    Symbol best = {0};
    encode_extreme(encoder, intake, rows_taken(encoder, intake, members), &best);
    Term *candidates = ARENA_ARRAY(encoder->arena, Term, intake->count);
    for (int i = 0; i < intake->count; i++) {
        Term reaches = term_and(terms, intake->counts[i],
                                symbol_equal(encoder, intake->keys[i].items[0], best));
        candidates[i] = term_and(terms, members[i], term_or(terms, best.null, reaches));
    }
    return candidates;
}

/* `deciding` is the MIN or MAX that narrows the choice, or NULL. */
static Record **standing_row(const Grouping *grouping, const Group *group, const Intake *deciding,
                             bool may_be_empty) {
    if (grouping->bare_follows)
        return relation_pick(grouping->encoder, grouping->input, group->twins, may_be_empty);
    return choose_row(grouping,
                      deciding ? rows_at_extreme(grouping->encoder, deciding, group->members)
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

static void encode_grouping_set(Encoder *encoder, const Rel *rel, const Relation *input,
                                const Intake *intakes, IntList set, Relation *output) {
    Terms *terms = encoder->terms;
    Term outer = encoder->guard;
    ExprList keys = {0};
    LIST_FOREACH (key, set)
        LIST_PUSH(encoder->arena, &keys, rel->exprs.items[*key]);
    Grouping grouping = grouping_of(encoder, rel, input, keys);
    const SymbolList *values = relation_map(encoder, input, keys, encode_exprs);
    bool is_total =
        set.count == 0 && (rel->sets.count == 1 || encoder->schema->dialect->rolls_up_empty_input);
    for (int leader = is_total ? -1 : 0;
         leader < (is_total ? 0 : input->rows.count) && encoder_goes_on(encoder); leader++) {
        if (leader >= 0 && grouping.twin[leader] != leader)
            continue;
        Group group = group_led_by(&grouping, leader);
        encoder->guard = term_and(terms, outer, group.exists);
        SymbolList cells = symbols_null(encoder, rel->exprs.count);
        for (int i = 0; i < set.count; i++)
            cells.items[set.items[i]] = key_of_group(encoder, &group, values, input->rows.count, i);
        for (int i = 0; i < rel->aggregates.count; i++)
            LIST_PUSH(
                encoder->arena, &cells,
                intakes[i].aggregate->kind == AGGREGATE_GROUPING
                    ? symbol_constant(encoder, aggregate_grouping_bits(intakes[i].aggregate, set))
                    : encode_fold(encoder, &intakes[i], group.members));
        Record **standing =
            rel->bare.count == 0
                ? NULL
                : standing_row(&grouping, &group,
                               rel->deciding >= 0 ? &intakes[rel->deciding] : NULL, is_total);
        relation_add(encoder, output, group.exists,
                     records_extended(encoder, input, standing, record_of(encoder, cells)));
    }
    encoder->guard = outer;
}

Relation encode_aggregate(Encoder *encoder, const Rel *rel) {
    Relation input = encode_rel(encoder, rel->input);
    if (rel->sets.count == 1 && !rel_is_unique_on(encoder->arena, rel->input, rel->exprs))
        input = relation_split(encoder, &input, rel->exprs);
    Intake *intakes = ARENA_ARRAY(encoder->arena, Intake, rel->aggregates.count);
    for (int i = 0; i < rel->aggregates.count; i++)
        intakes[i] = encode_intake(encoder, &rel->aggregates.items[i],
                                   rel->columns.items[rel->exprs.count + i]->type, &input);
    Relation output = {sources_extended(encoder, input.sources, (RelList){(Rel **)&rel, 1})};
    LIST_FOREACH (set, rel->sets)
        encode_grouping_set(encoder, rel, &input, intakes, *set, &output);
    return output;
}

Relation encode_distinct(Encoder *encoder, const Rel *rel) {
    Term outer = encoder->guard;
    Relation input = encode_rel(encoder, rel->input);
    Grouping grouping = grouping_of(encoder, rel, &input, rel->exprs);
    Relation output = {input.sources};
    for (int leader = 0; leader < input.rows.count && encoder_goes_on(encoder); leader++) {
        if (grouping.twin[leader] != leader)
            continue;
        Group group = group_led_by(&grouping, leader);
        encoder->guard = term_and(encoder->terms, outer, group.exists);
        relation_add(encoder, &output, group.exists, standing_row(&grouping, &group, NULL, false));
    }
    return output;
}
