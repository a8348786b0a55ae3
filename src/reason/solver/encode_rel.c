/* Relations as lists of optional rows; projections, set operations and recursion. */
#include "reason/solver/encoder.h"

/* A recursion is written out for this many rounds more than a table has rows. */
enum { EXTRA_ROUNDS = 2, MOST_RECURSIVE_ROWS = 400 };

enum { FEW_POSITIONS = 3 };

void relation_load(Encoder *encoder, const SymbolicRelation *relation, const MaybeRow *row,
                   Term outer) {
    for (int i = 0; i < relation->sources.count; i++)
        encoder->current[relation->sources.items[i]->id] = row->records ? row->records[i] : NULL;
    encoder->guard = term_and(encoder->terms, outer, row->present);
}

void relation_add(Encoder *encoder, SymbolicRelation *relation, Term present, Record **records) {
    if (present != encoder->terms->no)
        LIST_PUSH(encoder->arena, &relation->rows, (MaybeRow){present, records});
}

void relation_add_cells(Encoder *encoder, SymbolicRelation *relation, Term present,
                        SymbolList cells) {
    relation_add(encoder, relation, present,
                 records_extended(encoder, &(SymbolicRelation){0}, NULL, cells));
}

Record **records_paired(Encoder *encoder, const SymbolicRelation *left, Record **a,
                        const SymbolicRelation *right, Record **b) {
    int split = left->sources.count;
    Record **pair = ARENA_ARRAY(encoder->arena, Record *, split + right->sources.count);
    for (int i = 0; a && i < split; i++)
        pair[i] = a[i];
    for (int i = 0; b && i < right->sources.count; i++)
        pair[split + i] = b[i];
    return pair;
}

Record **records_extended(Encoder *encoder, const SymbolicRelation *relation, Record **records,
                          SymbolList cells) {
    Record *last = ARENA_MAKE(encoder->arena, Record, cells.items);
    return records_paired(encoder, relation, records, &(SymbolicRelation){.sources.count = 1},
                          &last);
}

RelList sources_extended(Encoder *encoder, RelList sources, RelList more) {
    RelList all = {0};
    LIST_APPEND(encoder->arena, &all, sources);
    LIST_APPEND(encoder->arena, &all, more);
    return all;
}

Record **relation_pick(Encoder *encoder, const SymbolicRelation *relation, const Term *conditions,
                       bool pad) {
    Record **picked = ARENA_ARRAY(encoder->arena, Record *, relation->sources.count);
    bool is_last = !pad;
    for (int r = relation->rows.count - 1; r >= 0; r--) {
        if (conditions[r] == encoder->terms->no)
            continue;
        for (int i = 0; i < relation->sources.count; i++)
            picked[i] = record_if(encoder, is_last ? encoder->terms->yes : conditions[r],
                                  relation->rows.items[r].records[i], picked[i],
                                  relation->sources.items[i]->columns.count);
        is_last = false;
    }
    return picked;
}

Term relation_has_row(Encoder *encoder, const SymbolicRelation *relation) {
    TermList present = {0};
    LIST_FOREACH (row, relation->rows)
        LIST_PUSH(encoder->arena, &present, row->present);
    return term_any(encoder->terms, present);
}

SymbolList *relation_map(Encoder *encoder, const SymbolicRelation *relation, ExprList exprs,
                         SymbolList (*encode)(Encoder *, ExprList)) {
    Term outer = encoder->guard;
    SymbolList *values = ARENA_ARRAY(encoder->arena, SymbolList, relation->rows.count);
    for (int i = 0; i < relation->rows.count; i++) {
        relation_load(encoder, relation, &relation->rows.items[i], outer);
        values[i] = encode(encoder, exprs);
    }
    encoder->guard = outer;
    return values;
}

void relation_note_respellings(Encoder *encoder, const SymbolicRelation *relation, ExprList keys) {
    Terms *terms = encoder->terms;
    if (LIST_ALL(key, keys, expr_collation(*key) == COLLATION_BINARY))
        return;
    const SymbolList *merged = relation_map(encoder, relation, keys, encode_keys);
    const SymbolList *spelt = relation_map(encoder, relation, keys, encode_exprs);
    for (int a = 0; a < relation->rows.count && encoder_goes_on(encoder); a++) {
        for (int b = 0; b < a; b++) {
            Term both =
                term_and(terms, relation->rows.items[a].present, relation->rows.items[b].present);
            Term unlike = term_not(terms, symbols_same(encoder, spelt[a], spelt[b]));
            encoder_note(encoder, &encoder->respellings,
                         term_and(terms, term_and(terms, both, unlike),
                                  symbols_same(encoder, merged[a], merged[b])));
        }
    }
}

SymbolicRelation encode_project(Encoder *encoder, const Rel *rel) {
    SymbolicRelation input = encode_rel(encoder, rel->input);
    const SymbolList *values = relation_map(encoder, &input, rel->exprs, encode_exprs);
    SymbolicRelation output = {rel->sources};
    for (int i = 0; i < input.rows.count; i++)
        relation_add_cells(encoder, &output, input.rows.items[i].present, values[i]);
    return output;
}

static void append_rows(Encoder *encoder, SymbolicRelation *to, SymbolicRelation from) {
    LIST_FOREACH (row, from.rows)
        relation_add(encoder, to, row->present, row->records);
}

/* For the rows from `from` to before `to`: whether each is there and equals the row `at`. */
static TermList equals_among(Encoder *encoder, const SymbolicRelation *relation,
                             const SymbolList *keys, int at, int from, int to) {
    TermList equals = {0};
    for (int i = from; i < to; i++)
        LIST_PUSH(encoder->arena, &equals,
                  term_and(encoder->terms, relation->rows.items[i].present,
                           symbols_same(encoder, keys[i], keys[at])));
    return equals;
}

/* The rows of `both` from `first` on, without those that repeat an earlier one. */
static SymbolicRelation without_repeats(Encoder *encoder, const SymbolicRelation *both,
                                        ExprList columns, int first) {
    Terms *terms = encoder->terms;
    const SymbolList *keys = relation_map(encoder, both, columns, encode_keys);
    SymbolicRelation output = {both->sources};
    for (int i = first; i < both->rows.count && encoder_goes_on(encoder); i++) {
        Term repeats = term_any(terms, equals_among(encoder, both, keys, i, 0, i));
        relation_add(encoder, &output,
                     term_and(terms, both->rows.items[i].present, term_not(terms, repeats)),
                     both->rows.items[i].records);
    }
    return output;
}

static SymbolicRelation encode_set(Encoder *encoder, const Rel *rel) {
    Terms *terms = encoder->terms;
    SymbolicRelation both = {rel->sources};
    append_rows(encoder, &both, encode_rel(encoder, rel->input));
    int left_count = both.rows.count;
    append_rows(encoder, &both, encode_rel(encoder, rel->right));
    if (rel->set != SET_UNION || !rel->all)
        relation_note_respellings(encoder, &both, rel->columns);
    if (rel->set == SET_UNION)
        return rel->all ? both : without_repeats(encoder, &both, rel->columns, 0);

    const SymbolList *keys = relation_map(encoder, &both, rel->columns, encode_keys);
    SymbolicRelation output = {rel->sources};
    for (int i = 0; i < left_count && encoder_goes_on(encoder); i++) {
        TermList earlier = equals_among(encoder, &both, keys, i, 0, i);
        TermList partners = equals_among(encoder, &both, keys, i, left_count, both.rows.count);
        Term paired =
            rel->all ? term_less(terms, term_count(terms, earlier), term_count(terms, partners))
                     : term_any(terms, partners);
        Term kept = rel->set == SET_INTERSECT ? paired : term_not(terms, paired);
        if (!rel->all)
            kept = term_and(terms, kept, term_not(terms, term_any(terms, earlier)));
        relation_add(encoder, &output, term_and(terms, both.rows.items[i].present, kept),
                     both.rows.items[i].records);
    }
    return output;
}

static SymbolicRelation encode_recursion(Encoder *encoder, const Rel *rel) {
    SymbolicRelation all = {rel->sources};
    SymbolicRelation found = encode_rel(encoder, rel->input);
    for (int round = 0; found.rows.count > 0; round++) {
        if (!rel->all) {
            SymbolicRelation both = {rel->sources};
            append_rows(encoder, &both, all);
            append_rows(encoder, &both, found);
            found = without_repeats(encoder, &both, rel->columns, all.rows.count);
        }
        /* Rows that are surely there, as in a counter, cost nothing more to follow. */
        bool is_sure = relation_has_row(encoder, &found) == encoder->terms->yes;
        if ((round > encoder->rows + EXTRA_ROUNDS && !is_sure) ||
            all.rows.count + found.rows.count > MOST_RECURSIVE_ROWS) {
            encoder_note(encoder, &encoder->overruns, relation_has_row(encoder, &found));
            break;
        }
        append_rows(encoder, &all, found);
        encoder->memos[rel->id] = arena_copy(encoder->arena, &found, sizeof found);
        found = encode_rel(encoder, rel->right);
    }
    return all;
}

/* A few positions, or all if their number is known. A longer series is an overrun. */
static SymbolicRelation encode_series(Encoder *encoder, const Rel *rel) {
    Terms *terms = encoder->terms;
    SymbolList counts = encode_exprs(encoder, rel->exprs);
    SymbolicRelation output = {rel->sources};
    for (int position = 1;; position++) {
        Symbol number = symbol_constant(encoder, value_integer(position));
        Term present = terms->no;
        LIST_FOREACH (count, counts)
            present = term_or(terms, present,
                              term_and(terms, term_not(terms, count->null),
                                       term_at_most(terms, number.term, count->term)));
        if (position > (present == terms->yes ? MOST_RECURSIVE_ROWS : FEW_POSITIONS)) {
            encoder_note(encoder, &encoder->overruns, present);
            return output;
        }
        relation_add_cells(encoder, &output, present,
                           (SymbolList){arena_copy(encoder->arena, &number, sizeof number), 1});
    }
}

static SymbolicRelation encode_operator(Encoder *encoder, const Rel *rel) {
    SymbolicRelation output = {rel->sources};
    switch (rel->kind) {
    case REL_SCAN:
        output.rows = encoder->tables[rel->table->slot].rows;
        return output;
    case REL_WORK:
        output.rows = encoder->memos[rel->recursion->id]->rows;
        return output;
    case REL_SHARED:
        return encode_shared(encoder, rel);
    case REL_VALUES:
        LIST_FOREACH (exprs, rel->rows)
            relation_add_cells(encoder, &output, encoder->terms->yes,
                               encode_exprs(encoder, *exprs));
        return output;
    case REL_SERIES:
        return encode_series(encoder, rel);
    case REL_FILTER:
    case REL_JOIN:
        return encode_join(encoder, rel);
    case REL_AGGREGATE:
        return encode_aggregate(encoder, rel);
    case REL_WINDOW:
        return encode_window(encoder, rel);
    case REL_PROJECT:
        return encode_project(encoder, rel);
    case REL_DISTINCT:
        return encode_distinct(encoder, rel);
    case REL_SET:
        return encode_set(encoder, rel);
    case REL_ORDER:
        return encode_order(encoder, rel);
    case REL_RECURSION:
        return encode_recursion(encoder, rel);
    }
    g_assert_not_reached();
}

SymbolicRelation encode_rel(Encoder *encoder, const Rel *rel) {
    Term outer = encoder->guard;
    SymbolicRelation relation =
        encoder_goes_on(encoder) ? encode_operator(encoder, rel) : (SymbolicRelation){rel->sources};
    encoder->guard = outer;
    return encoder->refusal ? (SymbolicRelation){rel->sources} : relation;
}
