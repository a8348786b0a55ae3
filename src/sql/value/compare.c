/* The order and the identity of values. */
#include "sql/value/decimal.h"
#include "sql/value/value.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* PostgreSQL can return NaN, and puts it last. */
static int compare_reals(double a, double b) {
    return isunordered(a, b) ? ORDER(!!isnan(a), !!isnan(b)) : ORDER(a, b);
}

/* Exact, although neither type holds every value of the other. */
static int compare_integer_with_real(int64_t integer, double real) {
    if (!(real < 0x1p63))
        return -1;
    if (real < -0x1p63)
        return 1;
    int64_t whole = (int64_t)real;
    return integer != whole ? ORDER(integer, whole) : ORDER((double)whole, real);
}

static int compare_numbers(Value a, Value b) {
    if (a.kind != VALUE_REAL && b.kind != VALUE_REAL)
        return decimal_compare(decimal_of(a), decimal_of(b));
    if (a.kind == VALUE_INTEGER)
        return compare_integer_with_real(a.integer, b.real);
    if (b.kind == VALUE_INTEGER)
        return -compare_integer_with_real(b.integer, a.real);
    return compare_reals(value_to_double(a), value_to_double(b));
}

static int compare_bytes(Value a, Value b) {
    int order = memcmp(a.bytes, b.bytes, (size_t)MIN(a.length, b.length));
    return order != 0 ? ORDER(order, 0) : ORDER(a.length, b.length);
}

int value_compare(Value a, Value b, Collation collation) {
    if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER)
        return ORDER(a.integer, b.integer);
    if (value_is_number(a) && value_is_number(b))
        return compare_numbers(a, b);
    if (a.kind != b.kind || a.kind == VALUE_NULL)
        return ORDER(a.kind, b.kind);
    if (value_is_fresh(a))
        return ORDER(a.length, b.length);
    if (a.kind == VALUE_BLOB || collation == COLLATION_BINARY)
        return compare_bytes(a, b);
    return collation_compare(collation, a.bytes, a.length, b.bytes, b.length);
}

bool value_identical(Value a, Value b) {
    if (a.kind != b.kind)
        return false;
    if (value_is_fresh(a))
        return a.length == b.length;
    if (value_has_bytes(a))
        return a.length == b.length && memcmp(a.bytes, b.bytes, (size_t)a.length) == 0;
    if (a.kind == VALUE_REAL)
        return compare_reals(a.real, b.real) == 0;
    return a.kind == VALUE_NULL || (a.integer == b.integer && a.scale == b.scale &&
                                    a.hidden == b.hidden && a.digits == b.digits);
}

Value value_collation_key(Arena *arena, Value value, Collation collation) {
    if (value.kind != VALUE_TEXT || collation == COLLATION_BINARY)
        return value;
    return value_text(collation_key(arena, collation, value.bytes, value.length));
}
