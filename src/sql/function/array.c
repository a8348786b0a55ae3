/* PostgreSQL's functions of arrays. */
#include "base/language.h"
#include "sql/function/structured.h"

/* Equality under a default collation is that of the bytes. */
static bool same_element(Call *call, const Type *element, Value a, Value b) {
    return value_compare(structure_key(call->arena, element, a),
                         structure_key(call->arena, element, b), COLLATION_BINARY) == 0;
}

/* From 0; -1 if it has none. NULL finds NULL. */
static int index_of(Call *call, const Type *element, ValueList elements, Value sought) {
    const Value *found = LIST_FIND(each, elements, same_element(call, element, *each, sought));
    return found ? (int)(found - elements.items) : -1;
}

static CallStatus apply_constructor(Call *call) {
    return yield_array(call, (ValueList){(Value *)call->args, call->count});
}

static CallStatus apply_cardinality(Call *call) {
    return yield_integer(call, array_argument(call, 0).count);
}

enum { BOUND_LOWER, BOUND_UPPER };

/* An empty array has no dimension. */
static CallStatus apply_bound(Call *call) {
    int count = array_argument(call, 0).count;
    if (count == 0 || (call->count > 1 && integer_argument(call, 1) != 1))
        return yield(call, value_null());
    return yield_integer(call, call->variant == BOUND_UPPER ? count : 1);
}

static CallStatus apply_subscript(Call *call) {
    ValueList elements = array_argument(call, 0);
    int64_t position = integer_argument(call, 1);
    return yield(call, position >= 1 && position <= elements.count ? elements.items[position - 1]
                                                                   : value_null());
}

static CallStatus apply_slice(Call *call) {
    ValueList elements = array_argument(call, 0);
    int64_t first = MAX(integer_argument(call, 1), 1);
    int64_t last = MIN(integer_argument(call, 2), elements.count);
    return yield_array(call, first <= last
                                 ? (ValueList){elements.items + first - 1, (int)(last - first + 1)}
                                 : (ValueList){0});
}

/* Each argument is an array or an element. One that is NULL adds nothing, or a NULL. */
static CallStatus apply_join(Call *call) {
    ValueList all = {0};
    bool has_value = false;
    for (int i = 0; i < call->count; i++) {
        bool is_array = call->variant >> i & 1;
        ValueList part =
            is_array ? array_argument(call, i) : (ValueList){(Value *)&call->args[i], 1};
        LIST_APPEND(call->arena, &all, part);
        has_value |= !is_array || !value_is_null(call->args[i]);
    }
    return has_value ? yield_array(call, all) : yield(call, value_null());
}

/* With a third argument, that takes the place of each element which is removed. */
static CallStatus apply_remove(Call *call) {
    ValueList elements = array_argument(call, 0), kept = {0};
    LIST_FOREACH (element, elements) {
        bool matches = same_element(call, call->type->element, *element, call->args[1]);
        if (!matches || call->count > 2)
            LIST_PUSH(call->arena, &kept, matches ? call->args[2] : *element);
    }
    return value_is_null(call->args[0]) ? yield(call, value_null()) : yield_array(call, kept);
}

static CallStatus apply_position(Call *call) {
    int index = index_of(call, call->types[0].element, array_argument(call, 0), call->args[1]);
    return yield(call, index < 0 ? value_null() : value_integer(index + 1));
}

/* sought = ANY (array) */
static CallStatus apply_member(Call *call) {
    const Type *element = call->types[1].element;
    ValueList elements = array_argument(call, 1);
    Value sought = call->args[0];
    if (value_is_null(call->args[1]) || (value_is_null(sought) && elements.count > 0))
        return yield(call, value_null());
    if (index_of(call, element, elements, sought) >= 0)
        return yield(call, value_integer(true));
    return yield(call, index_of(call, element, elements, value_null()) >= 0 ? value_null()
                                                                            : value_integer(false));
}

enum { FIRST_CONTAINS, SECOND_CONTAINS, BOTH_OVERLAP };

/* Here NULL equals nothing. */
static CallStatus apply_contains(Call *call) {
    int outer = call->variant == SECOND_CONTAINS, found = 0;
    ValueList all = array_argument(call, outer), sought = array_argument(call, !outer);
    LIST_FOREACH (element, sought)
        found +=
            !value_is_null(*element) && index_of(call, call->types[0].element, all, *element) >= 0;
    return yield(call,
                 value_integer(call->variant == BOTH_OVERLAP ? found > 0 : found == sought.count));
}

/* (text, separator[, the text of NULL]). A NULL separator parts every character. */
static CallStatus apply_split(Call *call) {
    if (value_is_null(call->args[0]))
        return yield(call, value_null());
    const char *separator = value_is_null(call->args[1]) ? NULL : text_argument(call, 1);
    const char *null =
        call->count > 2 && !value_is_null(call->args[2]) ? text_argument(call, 2) : NULL;
    const char *at = text_argument(call, 0);
    ValueList parts = {0};
    for (bool more = *at != '\0'; more;) {
        const char *end = !separator   ? g_utf8_next_char(at)
                          : *separator ? strstr(at, separator)
                                       : NULL;
        const char *part = arena_strndup(call->arena, at, end ? (size_t)(end - at) : strlen(at));
        LIST_PUSH(call->arena, &parts,
                  g_strcmp0(part, null) == 0 ? value_null() : value_text(part));
        more = end && (separator || *end);
        at = end ? end + (separator ? strlen(separator) : 0) : at;
    }
    return yield_array(call, parts);
}

static SignatureStatus check_to_string(Signature *signature) {
    const Type *array = signature->whole_types;
    return array && array->element && array->element->zoned ? SIGNATURE_UNMODELLED
                                                            : check_typed(signature);
}

/* (array, separator[, the text of NULL]) */
static CallStatus apply_to_string(Call *call) {
    if (value_is_null(call->args[0]) || value_is_null(call->args[1]))
        return yield(call, value_null());
    TextList items = {0};
    if (array_split(call->arena, call->args[0].bytes, &items) != PARSE_DONE)
        return call_unsure(call, N_("only an array of one dimension that starts at 1 is modelled"));
    LIST_FOREACH (item, items)
        if (!*item && call->count > 2 && !value_is_null(call->args[2]))
            *item = text_argument(call, 2);
    LIST_REMOVE_IF(item, &items, !*item);
    return yield_written(call, text_list_join(call->arena, items, text_argument(call, 1)));
}

/* What array_agg joins. */
static CallStatus apply_item(Call *call) {
    return yield_written(call, array_item(call->arena, call->types, call->args[0]));
}

static CallStatus apply_equality_key(Call *call) {
    return yield(call, structure_key(call->arena, call->types, call->args[0]));
}

enum { FIRST_IS_ARRAY = 1, SECOND_IS_ARRAY = 2 };

#define ARRAY(name, least, most, prototype, nulls, operation, ...) \
    TYPED(name, POSTGRES, least, most, prototype, nulls, operation, check_typed, __VA_ARGS__)

static const Function FUNCTIONS[] = {
    ARRAY("op array", 0, G_MAXINT, "x:A", SEES_NULL, OPERATION_BUILD, apply_constructor),
    ARRAY("cardinality", 1, 1, "A:i", TOTAL, OPERATION_OTHER, apply_cardinality),
    ARRAY("array_length", 2, 2, "Ai:i", PARTIAL, OPERATION_OTHER, apply_bound, BOUND_UPPER),
    ARRAY("array_upper", 2, 2, "Ai:i", PARTIAL, OPERATION_OTHER, apply_bound, BOUND_UPPER),
    ARRAY("array_lower", 2, 2, "Ai:i", PARTIAL, OPERATION_OTHER, apply_bound, BOUND_LOWER),
    ARRAY("array_ndims", 1, 1, "A:i", PARTIAL, OPERATION_OTHER, apply_bound, BOUND_LOWER),
    ARRAY("op subscript", 2, 2, "Ai:E", PARTIAL, OPERATION_ENTRY, apply_subscript),
    /* This one counts from 1 through all dimensions, whatever their bounds. */
    ARRAY("op element", 2, 2, "Al:E", PARTIAL, OPERATION_ENTRY, apply_subscript),
    ARRAY("op slice", 3, 3, "Aii:A", TOTAL, OPERATION_OTHER, apply_slice),
    ARRAY("array_cat", 2, 2, "AA:A", SEES_NULL, OPERATION_OTHER, apply_join,
          FIRST_IS_ARRAY | SECOND_IS_ARRAY),
    ARRAY("array_append", 2, 2, "AE:A", SEES_NULL, OPERATION_OTHER, apply_join, FIRST_IS_ARRAY),
    ARRAY("array_prepend", 2, 2, "EA:A", SEES_NULL, OPERATION_OTHER, apply_join, SECOND_IS_ARRAY),
    ARRAY("op ||", 2, 2, "AA:A", SEES_NULL, OPERATION_OTHER, apply_join,
          FIRST_IS_ARRAY | SECOND_IS_ARRAY),
    ARRAY("op ||", 2, 2, "AE:A", SEES_NULL, OPERATION_OTHER, apply_join, FIRST_IS_ARRAY),
    ARRAY("op ||", 2, 2, "EA:A", SEES_NULL, OPERATION_OTHER, apply_join, SECOND_IS_ARRAY),
    ARRAY("array_remove", 2, 2, "AE:A", SEES_NULL, OPERATION_CONTAINS, apply_remove),
    ARRAY("array_replace", 3, 3, "AE:A", SEES_NULL, OPERATION_CONTAINS, apply_remove),
    ARRAY("array_position", 2, 2, "AE:i", LENIENT, OPERATION_CONTAINS, apply_position),
    ARRAY("op member", 2, 2, "xA:b", LENIENT, OPERATION_MEMBER, apply_member),
    ARRAY("op @>", 2, 2, "SS:b", TOTAL, OPERATION_CONTAINS, apply_contains, FIRST_CONTAINS),
    ARRAY("op <@", 2, 2, "SS:b", TOTAL, OPERATION_CONTAINS, apply_contains, SECOND_CONTAINS),
    ARRAY("op &&", 2, 2, "SS:b", TOTAL, OPERATION_CONTAINS, apply_contains, BOTH_OVERLAP),
    ARRAY("string_to_array", 2, 3, "t:T", SEES_NULL, OPERATION_OTHER, apply_split),
    TYPED("array_to_string", POSTGRES, 2, 3, "At:t", SEES_NULL, OPERATION_OTHER, check_to_string,
          apply_to_string),
    ARRAY("op array item", 1, 1, "x:t", SEES_NULL, OPERATION_BUILD, apply_item),
    ARRAY("op equality key", 1, 1, "x:t", TOTAL, OPERATION_OTHER, apply_equality_key),
};

FUNCTION_TABLE(ARRAY_TABLE, FUNCTIONS);
