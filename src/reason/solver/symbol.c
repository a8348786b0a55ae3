/* Unknown values and records, and the encoder's own bookkeeping. */
#include "reason/solver/encoder.h"

#include <math.h>

/* Building a larger formula only spends memory: Z3 would not decide it in time. */
enum { MAX_TERMS = 1500000 };

void encoder_refuse(Encoder *encoder, const char *why) {
    if (!encoder->refusal)
        encoder->refusal = why;
}

void encoder_overlook(Encoder *encoder, const char *what) {
    if (!encoder->blind_spot)
        encoder->blind_spot = what;
}

bool encoder_goes_on(Encoder *encoder) {
    if (encoder->terms->count > MAX_TERMS)
        encoder_refuse(encoder, "the formula would be too large");
    if (deadline_passed(encoder->deadline))
        encoder_refuse(encoder, "time ran out");
    return !encoder->refusal;
}

void encoder_assert(Encoder *encoder, Term fact) {
    if (fact != encoder->terms->yes)
        LIST_PUSH(encoder->arena, &encoder->facts, fact);
}

void encoder_note(Encoder *encoder, TermList *list, Term condition) {
    Term guarded = term_and(encoder->terms, encoder->guard, condition);
    if (guarded != encoder->terms->no)
        LIST_PUSH(encoder->arena, list, guarded);
}

Symbol symbol_null(Encoder *encoder) {
    static const Value NULL_VALUE = {0};
    Terms *terms = encoder->terms;
    return (Symbol){terms->yes, terms->no, terms->yes, term_integer(terms, 0), &NULL_VALUE};
}

SymbolList symbols_null(Encoder *encoder, int count) {
    SymbolList nulls = {ARENA_ARRAY(encoder->arena, Symbol, count), count, count};
    Symbol null = symbol_null(encoder);
    for (int i = 0; i < count; i++)
        nulls.items[i] = null;
    return nulls;
}

Symbol symbol_number(Encoder *encoder, Term null, Term whole, Term term) {
    return (Symbol){null, encoder->terms->no, whole, term};
}

Symbol symbol_integer(Encoder *encoder, Term term) {
    return symbol_number(encoder, encoder->terms->no, encoder->terms->yes, term);
}

Symbol symbol_text(Encoder *encoder, Term null, Term point) {
    return (Symbol){null, encoder->terms->yes, encoder->terms->no, point};
}

Symbol symbol_constant(Encoder *encoder, Value value) {
    Terms *terms = encoder->terms;
    Symbol symbol = symbol_null(encoder);
    double point = 0;
    if (value.kind == VALUE_INTEGER)
        symbol = symbol_integer(encoder, term_integer(terms, value.integer));
    else if (value.kind == VALUE_REAL && !isfinite(value.real))
        encoder_refuse(encoder, "infinity has no encoding");
    else if (value_is_number(value))
        /* Under exact arithmetic the double that is written 0.1 stands for one tenth. */
        symbol = symbol_number(encoder, terms->no, terms->no,
                               term_real(terms, value_show(encoder->arena, value)));
    else if (!value_is_null(value) && text_line_place(encoder->line, value, &point))
        symbol = symbol_text(encoder, terms->no, term_double(terms, point));
    else if (!value_is_null(value))
        encoder_refuse(encoder, "too many texts lie close together");
    symbol.constant = arena_copy(encoder->arena, &value, sizeof value);
    return symbol;
}

Symbol symbol_condition(Encoder *encoder, Term null, Term holds) {
    return symbol_number(encoder, null, encoder->terms->yes, term_indicator(encoder->terms, holds));
}

static Term is_zero(Encoder *encoder, Symbol value) {
    return term_equal(encoder->terms, value.term, term_integer(encoder->terms, 0));
}

Term symbol_is_true(Encoder *encoder, Symbol condition) {
    Terms *terms = encoder->terms;
    return term_and(terms, term_not(terms, condition.null),
                    term_not(terms, is_zero(encoder, condition)));
}

Term symbol_is_false(Encoder *encoder, Symbol condition) {
    Terms *terms = encoder->terms;
    return term_and(terms, term_not(terms, condition.null), is_zero(encoder, condition));
}

Symbol symbol_if(Encoder *encoder, Term condition, Symbol then, Symbol otherwise) {
    Terms *terms = encoder->terms;
    if (condition == terms->yes || condition == terms->no)
        return condition == terms->yes ? then : otherwise;
    Term null = term_if(terms, condition, then.null, otherwise.null);
    if (then.null == terms->yes)
        then = otherwise;
    else if (otherwise.null == terms->yes)
        otherwise = then;
    return (Symbol){.null = null,
                    .text = term_if(terms, condition, then.text, otherwise.text),
                    .whole = term_if(terms, condition, then.whole, otherwise.whole),
                    .term = term_if(terms, condition, then.term, otherwise.term)};
}

static Term part_of(Encoder *encoder, const char *name, const char *part, TermSort sort,
                    TermList args) {
    g_autofree char *full = g_strdelimit(g_strconcat(name, part, NULL), "|\\", '_');
    return term_apply(encoder->terms, full, sort, args);
}

Symbol symbol_unknown(Encoder *encoder, TypeKind type, const char *name, TermList args) {
    Terms *terms = encoder->terms;
    if (type == TYPE_NULL)
        return symbol_null(encoder);
    Term null = part_of(encoder, name, " is null", SORT_BOOL, args);
    if (type == TYPE_BOOLEAN)
        return symbol_condition(encoder, null, part_of(encoder, name, "", SORT_BOOL, args));
    bool counts = type == TYPE_INTEGER || type == TYPE_DATE || type == TYPE_DATETIME;
    Symbol symbol = {.null = null,
                     .text = term_bool(terms, !type_is_number(type)),
                     .whole = term_bool(terms, type == TYPE_INTEGER),
                     .term = part_of(encoder, name, "", counts ? SORT_INT : SORT_REAL, args)};
    if (type == TYPE_DATETIME)
        symbol.term = term_add(terms, symbol.term,
                               term_divide(terms, part_of(encoder, name, " tick", SORT_INT, args),
                                           term_integer(terms, TICKS_A_DAY)));
    if (type == TYPE_ANY)
        symbol.text = part_of(encoder, name, " is text", SORT_BOOL, args);
    if (type == TYPE_ANY || type == TYPE_NUMBER)
        symbol.whole = term_and(terms, term_not(terms, symbol.text),
                                part_of(encoder, name, " is integer", SORT_BOOL, args));
    return symbol;
}

Term symbol_equal(Encoder *encoder, Symbol a, Symbol b) {
    Terms *terms = encoder->terms;
    Term same_class = term_equal(terms, a.text, b.text);
    return same_class == terms->no ? same_class
                                   : term_and(terms, same_class, term_equal(terms, a.term, b.term));
}

Term symbol_less(Encoder *encoder, Symbol a, Symbol b) {
    Terms *terms = encoder->terms;
    return term_if(terms, term_equal(terms, a.text, b.text), term_less(terms, a.term, b.term),
                   b.text);
}

Term symbol_same(Encoder *encoder, Symbol a, Symbol b) {
    Terms *terms = encoder->terms;
    if (a.null == terms->yes || b.null == terms->yes)
        return term_and(terms, a.null, b.null);
    return term_and(terms, term_equal(terms, a.null, b.null),
                    term_or(terms, term_and(terms, a.null, b.null), symbol_equal(encoder, a, b)));
}

Term symbols_same(Encoder *encoder, SymbolList a, SymbolList b) {
    Term same = encoder->terms->yes;
    for (int i = 0; i < a.count && same != encoder->terms->no; i++)
        same = term_and(encoder->terms, same, symbol_same(encoder, a.items[i], b.items[i]));
    return same;
}

bool symbols_coincide(SymbolList a, SymbolList b) {
    for (int i = 0; i < a.count; i++) {
        const Symbol *x = &a.items[i];
        const Symbol *y = &b.items[i];
        if (x->null != y->null || x->text != y->text || x->term != y->term)
            return false;
    }
    return true;
}

Record *record_if(Encoder *encoder, Term condition, Record *then, Record *otherwise, int width) {
    if (condition == encoder->terms->yes || then == otherwise)
        return then;
    if (condition == encoder->terms->no)
        return otherwise;
    return ARENA_MAKE(encoder->arena, Record, ARENA_ARRAY(encoder->arena, Symbol, width), condition,
                      then, otherwise);
}

Record *record_view(Encoder *encoder, Record *record, int width) {
    return ARENA_MAKE(encoder->arena, Record, ARENA_ARRAY(encoder->arena, Symbol, width),
                      encoder->terms->yes, record);
}

Symbol record_cell(Encoder *encoder, Record *record, int column) {
    if (!record)
        return symbol_null(encoder);
    if (!record->cells[column].term)
        record->cells[column] =
            symbol_if(encoder, record->condition, record_cell(encoder, record->then, column),
                      record_cell(encoder, record->otherwise, column));
    return record->cells[column];
}
