/*
 * Tests on arrays. An array is a point on the text line, and its length and its elements are black
 * boxes on that. A test is spelt out for short arrays, so that a model's values really meet, and
 * stays a black box for longer ones, so that a proof holds for every length.
 */
#include "reason/solver/encoder.h"
#include "sql/value/structure.h"

enum { SHORT = 3, LONGEST_CONSTANT = 200 };

typedef struct {
    Symbol value;
    Term there;
} Element;

typedef struct {
    LIST(Element) elements;
    Term is_longer;
} ShortArray;

/* A black box on the array, and on the position unless that is 0. */
static Symbol ask(Encoder *encoder, const char *name, const Type *result, Symbol array,
                  const Type *type, int position) {
    int count = position > 0 ? 2 : 1;
    Type types[] = {*type, type_integer(64)};
    Symbol args[] = {array, symbol_constant(encoder, value_integer(position))};
    const Function *function = function_find(encoder->schema->dialect, name, count);
    const Expr *call = ARENA_MAKE(
        encoder->arena, Expr, EXPR_CALL, *result, .args = {.count = count}, .function = function,
        .total = function->total, .arg_types = arena_copy(encoder->arena, types, sizeof types));
    return encode_black_box(encoder, call,
                            (SymbolList){arena_copy(encoder->arena, args, sizeof args), count});
}

/* Only the empty array has no elements. It is junk for NULL. */
static Symbol length_of(Encoder *encoder, Symbol array, const Type *type) {
    Terms *terms = encoder->terms;
    Type integer = type_integer(32);
    Symbol length = ask(encoder, "cardinality", &integer, array, type, 0);
    Term is_empty = symbol_equal(encoder, array, symbol_constant(encoder, value_text("{}")));
    Term fact = term_if(terms, is_empty, term_equal(terms, length.term, term_integer(terms, 0)),
                        term_less(terms, term_integer(terms, 0), length.term));
    if (!length.constant && g_hash_table_add(encoder->known, fact))
        encoder_assert(encoder, fact);
    return length;
}

static ShortArray spell_array(Encoder *encoder, Symbol array, const Type *type) {
    Terms *terms = encoder->terms;
    Symbol length = length_of(encoder, array, type);
    int most = length.constant ? (int)MIN(length.constant->integer, LONGEST_CONSTANT) : SHORT;
    ShortArray spelt = {.is_longer = term_less(terms, term_integer(terms, most), length.term)};
    for (int position = 1; position <= most; position++)
        LIST_PUSH(encoder->arena, &spelt.elements,
                  (Element){ask(encoder, "op element", type->element, array, type, position),
                            term_at_most(terms, term_integer(terms, position), length.term)});
    return spelt;
}

static Term holds(Encoder *encoder, const ShortArray *array, Symbol sought) {
    Terms *terms = encoder->terms;
    Term found = terms->no;
    LIST_FOREACH (element, array->elements) {
        Term comparable = term_not(terms, term_or(terms, sought.null, element->value.null));
        found = term_or(terms, found,
                        term_and(terms, term_and(terms, element->there, comparable),
                                 symbol_equal(encoder, sought, element->value)));
    }
    return found;
}

static Symbol unless_longer(Encoder *encoder, const Expr *call, SymbolList args, Symbol spelt,
                            Term is_longer) {
    Term null = term_or(encoder->terms, args.items[0].null, args.items[1].null);
    is_longer = term_and(encoder->terms, is_longer, term_not(encoder->terms, null));
    return is_longer == encoder->terms->no
               ? spelt
               : symbol_if(encoder, is_longer, encode_black_box(encoder, call, args), spelt);
}

/* sought = ANY (array) */
static Symbol encode_member(Encoder *encoder, const Expr *call, SymbolList args) {
    Terms *terms = encoder->terms;
    Symbol sought = args.items[0];
    ShortArray array = spell_array(encoder, args.items[1], &call->arg_types[1]);
    Term missed = term_not(terms, holds(encoder, &array, sought)), meets_null = terms->no;
    LIST_FOREACH (element, array.elements)
        meets_null = term_or(
            terms, meets_null,
            term_and(terms, element->there, term_or(terms, sought.null, element->value.null)));
    Term null = term_or(terms, args.items[1].null, term_and(terms, meets_null, missed));
    return unless_longer(encoder, call, args,
                         symbol_condition(encoder, null, term_not(terms, missed)),
                         term_and(terms, array.is_longer, missed));
}

/* `outer` is the argument that must have all of the other's elements, or else just any. */
static Symbol encode_containment(Encoder *encoder, const Expr *call, SymbolList args, int outer,
                                 bool needs_all) {
    Terms *terms = encoder->terms;
    ShortArray all = spell_array(encoder, args.items[outer], &call->arg_types[outer]);
    ShortArray sought = spell_array(encoder, args.items[!outer], &call->arg_types[!outer]);
    TermList parts = {0};
    LIST_FOREACH (element, sought.elements)
        LIST_PUSH(encoder->arena, &parts,
                  (needs_all ? term_implies : term_and)(terms, element->there,
                                                        holds(encoder, &all, element->value)));
    Symbol spelt = symbol_condition(encoder, term_or(terms, args.items[0].null, args.items[1].null),
                                    (needs_all ? term_all : term_any)(terms, parts));
    return unless_longer(encoder, call, args, spelt,
                         term_or(terms, all.is_longer, sought.is_longer));
}

/* The first dimension is there, with a length, unless the array is empty. */
static Symbol encode_first_length(Encoder *encoder, const Expr *call, SymbolList args) {
    Terms *terms = encoder->terms;
    Symbol all = length_of(encoder, args.items[0], call->arg_types);
    Symbol first = encode_black_box(encoder, call, args);
    Term zero = term_integer(terms, 0), is_empty = term_equal(terms, all.term, zero);
    Term fact = term_or(terms, is_empty,
                        term_and(terms, term_less(terms, zero, first.term),
                                 term_at_most(terms, first.term, all.term)));
    if (!first.constant && g_hash_table_add(encoder->known, fact))
        encoder_assert(encoder, fact);
    first.null = term_or(terms, args.items[0].null, is_empty);
    return first;
}

bool encode_array_call(Encoder *encoder, const Expr *call, SymbolList args, Symbol *result) {
    const char *name = call->function->name;
    bool is_member = call->function->operation == OPERATION_MEMBER;
    if (args.count == 0 || !type_is_array(&call->arg_types[is_member]))
        return false;
    const Value *second = args.count > 1 ? args.items[1].constant : NULL;
    bool compares_as_points = !structure_has_respellings(&call->arg_types[is_member]) ||
                              call->arg_types[is_member].element->kind == TYPE_DECIMAL;
    if (is_member)
        *result = encode_member(encoder, call, args);
    else if (strcmp(name, "cardinality") == 0)
        *result = length_of(encoder, args.items[0], call->arg_types);
    else if (strcmp(name, "array_length") == 0 && second &&
             value_identical(*second, value_integer(1)))
        *result = encode_first_length(encoder, call, args);
    else if (compares_as_points && (strcmp(name, "op @>") == 0 || strcmp(name, "op <@") == 0 ||
                                    strcmp(name, "op &&") == 0))
        *result = encode_containment(encoder, call, args, strcmp(name, "op <@") == 0,
                                     strcmp(name, "op &&") != 0);
    else
        return false;
    return true;
}
