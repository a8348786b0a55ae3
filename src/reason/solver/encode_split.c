/*
 * Twelve rows with unknown keys can lead twelve groups, each of which sums over all twelve. But if
 * every key is that of one of three parent rows, splitting each row into "it is the first
 * parent's", "the second's" and "the third's" leaves three groups whose members are plain to see.
 */
#include "reason/solver/encoder.h"

typedef struct {
    Encoder *encoder;
    const SymbolicRelation *input;
    const Expr *key;
    int source; /* the place of the key's source in a row */
    const MaybeRow *row;
    SymbolicRelation output;
} Splitter;

static void add_case(Splitter *splitter, Term present, Record *record) {
    size_t size = sizeof(Record *) * (size_t)splitter->input->sources.count;
    Record **records =
        arena_copy(splitter->encoder->arena, (const void *)splitter->row->records, size);
    records[splitter->source] = record;
    relation_add(splitter->encoder, &splitter->output, present, records);
}

static void add_case_with_key(Splitter *splitter, Term present, Record *record, Symbol key) {
    Record *view = record_view(splitter->encoder, record, splitter->key->origin->columns.count);
    view->cells[splitter->key->column] = key;
    add_case(splitter, present, view);
}

static void split(Splitter *splitter, Term present, Record *record) {
    Encoder *encoder = splitter->encoder;
    Terms *terms = encoder->terms;
    if (record && record->partners.count > 0) {
        LIST_FOREACH (partner, record->partners)
            split(splitter, term_and(terms, present, partner->condition), partner->record);
        return;
    }
    Symbol key = record_cell(encoder, record, splitter->key->column);
    if (!key.refers || key.term->chain) {
        add_case(splitter, present, record);
        return;
    }
    add_case_with_key(splitter, term_and(terms, present, key.null), record, symbol_null(encoder));
    present = term_and(terms, present, term_not(terms, key.null));
    LIST_FOREACH (parent, encoder->tables[key.refers->parent->slot].rows) {
        Symbol target =
            record_cell(encoder, parent->records[0], key.refers->parent_columns.items[0]);
        Term matches = term_and(terms, parent->present, symbol_equal(encoder, key, target));
        add_case_with_key(splitter, term_and(terms, present, matches), record, target);
    }
}

static int count_spellings(Encoder *encoder, const SymbolicRelation *relation, ExprList keys) {
    const SymbolList *values = relation_map(encoder, relation, keys, encode_keys);
    int count = 0;
    for (int i = 0; i < relation->rows.count; i++) {
        int first = 0;
        while (!symbols_coincide(values[first], values[i]))
            first++;
        count += first == i;
    }
    return count;
}

SymbolicRelation relation_split(Encoder *encoder, const SymbolicRelation *relation, ExprList keys) {
    if (keys.count == 0 || LIST_ANY(key, keys, (*key)->kind != EXPR_COLUMN))
        return *relation;
    Splitter splitter = {encoder, relation, keys.items[0], .output = {relation->sources}};
    while (splitter.source < relation->sources.count &&
           relation->sources.items[splitter.source] != splitter.key->origin)
        splitter.source++;
    if (splitter.source == relation->sources.count)
        return *relation;
    LIST_FOREACH (row, relation->rows) {
        splitter.row = row;
        split(&splitter, row->present, row->records[splitter.source]);
    }
    bool helps =
        count_spellings(encoder, &splitter.output, keys) < count_spellings(encoder, relation, keys);
    return helps ? splitter.output : *relation;
}
