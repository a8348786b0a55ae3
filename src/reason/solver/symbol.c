/* Unknown values and records, and the encoder's own bookkeeping. */
#include "base/language.h"
#include "reason/solver/encoder.h"

/* So many take about 200 MB. A larger formula only spends more: Z3 would not decide it in time. */
enum { MAX_TERMS = 300000 };

void encoder_refuse(Encoder *encoder, const char *why) {
    if (!encoder->refusal)
        encoder->refusal = why;
}

void encoder_overlook(Encoder *encoder, const char *what) {
    if (!encoder->blind_spot)
        encoder->blind_spot = what;
}

bool encoder_is_strict(Encoder *encoder) {
    encoder->idealised = encoder->idealised || !encoder->strict;
    return encoder->strict;
}

bool encoder_goes_on(Encoder *encoder) {
    if (encoder->terms->count > MAX_TERMS)
        encoder_refuse(encoder, N_("the formula would be too large"));
    if (encoder->terms->lacks_memory)
        encoder_refuse(encoder, N_("the formula would need too much memory"));
    if (deadline_passed(encoder->deadline))
        encoder_refuse(encoder, N_("time ran out"));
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

Symbol symbol_special(Encoder *encoder, Special special) {
    Symbol symbol = symbol_text(encoder, encoder->terms->no, term_integer(encoder->terms, special));
    symbol.unbounded = special != SPECIAL_NAN;
    return symbol;
}

Term symbol_is_nan(Encoder *encoder, Symbol number) {
    Terms *terms = encoder->terms;
    if (number.text == terms->no || !number.unbounded)
        return number.text;
    return term_and(terms, number.text,
                    term_equal(terms, number.term, term_integer(terms, SPECIAL_NAN)));
}

Term symbol_failed(Encoder *encoder, Symbol value) {
    return value.failed ?: encoder->terms->no;
}

Term symbols_failed(Encoder *encoder, SymbolList values) {
    Term any = encoder->terms->no;
    LIST_FOREACH (value, values)
        any = term_or(encoder->terms, any, symbol_failed(encoder, *value));
    return any;
}

/* Under exact arithmetic the double that is written 0.1 stands for one tenth. */
static Symbol symbol_fraction(Encoder *encoder, Value number) {
    Terms *terms = encoder->terms;
    Term written = term_real(terms, value_show(encoder->arena, number));
    Symbol symbol = symbol_number(encoder, terms->no, terms->no, written);
    if (number.kind == VALUE_REAL && encoder->strict) {
        symbol.term = term_double(terms, number.real);
        symbol.ideal = term_equal(terms, symbol.term, written) == terms->yes ? NULL : written;
        symbol.unbounded = number.real != 0 && fabs(log10(fabs(number.real))) > 20;
    }
    return symbol;
}

Symbol symbol_constant(Encoder *encoder, Value value) {
    Terms *terms = encoder->terms;
    Symbol symbol = symbol_null(encoder);
    double point = 0;
    bool is_special = value.kind == VALUE_REAL && !isfinite(value.real);
    if (value.kind == VALUE_INTEGER || value.digits == DIGITS_UNSIGNED)
        symbol = symbol_integer(encoder, term_whole(terms, decimal_of(value).digits));
    else if (is_special && dialect_has(encoder->schema->dialect, HAS_NAN))
        symbol = symbol_special(encoder, isnan(value.real) ? SPECIAL_NAN
                                         : value.real > 0  ? SPECIAL_INFINITY
                                                           : SPECIAL_MINUS_INFINITY);
    else if (is_special)
        encoder_refuse(encoder, N_("infinity has no encoding"));
    else if (value_is_number(value))
        symbol = symbol_fraction(encoder, value);
    else if (!value_is_null(value) && text_line_place(encoder->line, value, &point))
        symbol = symbol_text(encoder, terms->no, term_double(terms, point));
    else if (!value_is_null(value))
        encoder_refuse(encoder, N_("too many texts lie close together"));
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
    Term failed =
        term_if(terms, condition, symbol_failed(encoder, then), symbol_failed(encoder, otherwise));
    if (then.null == terms->yes)
        then = otherwise;
    else if (otherwise.null == terms->yes)
        otherwise = then;
    return (Symbol){.null = null,
                    .text = term_if(terms, condition, then.text, otherwise.text),
                    .whole = term_if(terms, condition, then.whole, otherwise.whole),
                    .term = term_if(terms, condition, then.term, otherwise.term),
                    .ideal = then.ideal || otherwise.ideal
                                 ? term_if(terms, condition, then.ideal ?: then.term,
                                           otherwise.ideal ?: otherwise.term)
                                 : NULL,
                    .failed = failed,
                    .unbounded = then.unbounded || otherwise.unbounded};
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
    bool may_be_special = (type == TYPE_DECIMAL || type == TYPE_REAL) &&
                          dialect_has(encoder->schema->dialect, HAS_NAN) && encoder->strict;
    symbol.unbounded =
        may_be_special || type == TYPE_REAL || type == TYPE_NUMBER || type == TYPE_ANY;
    if (type == TYPE_ANY || may_be_special)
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
    Term same_class = term_equal(terms, a.text, b.text);
    Term by_class = b.text;
    if (same_class != terms->yes && dialect_has(encoder->schema->dialect, HAS_NAN))
        by_class = term_if(terms, b.text, term_less(terms, term_integer(terms, 0), b.term),
                           term_less(terms, a.term, term_integer(terms, 0)));
    return term_if(terms, same_class, term_less(terms, a.term, b.term), by_class);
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
