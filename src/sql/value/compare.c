/* The order and the identity of values, and the collations. */
#include "sql/value/decimal.h"
#include "sql/value/value.h"

#include <math.h>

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
        return a.scale == b.scale ? ORDER(a.integer, b.integer)
                                  : decimal_compare(decimal_of(a), decimal_of(b));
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

/* A view: it is not zero-terminated. */
static Value without_padding(Value text, Collation collation) {
    if (collation == COLLATION_RTRIM || collation == COLLATION_LOOSE)
        while (text.length > 0 && text.bytes[text.length - 1] == ' ')
            text.length--;
    return text;
}

/* The capital letter that is left when the accents are taken off. */
static gunichar base_letter(gunichar character) {
    if (character == 0xDF) /* sharp s, which has no decomposition */
        return 'S';
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    gsize count = g_unichar_fully_decompose(character, false, parts, G_N_ELEMENTS(parts));
    return g_unichar_toupper(count > 1 && g_unichar_ismark(parts[1]) ? parts[0] : character);
}

gunichar value_collation_weight(gunichar character, Collation collation) {
    if (collation == COLLATION_NOCASE && character >= 'A' && character <= 'Z')
        return character - 'A' + 'a';
    if (collation == COLLATION_LOOSE && character >= 'a' && character <= 'z')
        return character - 'a' + 'A';
    return collation == COLLATION_LOOSE && character >= 0x80 ? base_letter(character) : character;
}

/* Steps over one character and returns what it counts as. */
static gunichar next_weight(const char **at, Collation collation) {
    gunichar character = (guchar) * *at < 0x80 ? (gunichar) * *at : g_utf8_get_char(*at);
    *at = g_utf8_next_char(*at);
    return value_collation_weight(character, collation);
}

static int compare_texts(Value a, Value b, Collation collation) {
    a = without_padding(a, collation);
    b = without_padding(b, collation);
    if (collation == COLLATION_BINARY || collation == COLLATION_RTRIM)
        return compare_bytes(a, b);
    const char *a_end = a.bytes + a.length, *b_end = b.bytes + b.length;
    while (a.bytes < a_end && b.bytes < b_end) {
        gunichar left = next_weight(&a.bytes, collation);
        gunichar right = next_weight(&b.bytes, collation);
        if (left != right)
            return ORDER(left, right);
    }
    return ORDER(a.bytes < a_end, b.bytes < b_end);
}

int value_compare(Value a, Value b, Collation collation) {
    if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER)
        return ORDER(a.integer, b.integer);
    if (value_is_number(a) && value_is_number(b))
        return compare_numbers(a, b);
    if (a.kind != b.kind || a.kind == VALUE_NULL)
        return ORDER(a.kind, b.kind);
    return a.kind == VALUE_TEXT ? compare_texts(a, b, collation) : compare_bytes(a, b);
}

bool value_identical(Value a, Value b) {
    if (a.kind != b.kind)
        return false;
    if (a.kind >= VALUE_TEXT)
        return a.length == b.length && memcmp(a.bytes, b.bytes, (size_t)a.length) == 0;
    if (a.kind == VALUE_REAL)
        return compare_reals(a.real, b.real) == 0;
    return a.kind == VALUE_NULL || (a.integer == b.integer && a.scale == b.scale &&
                                    a.hidden == b.hidden && a.digits == b.digits);
}

Value value_collation_key(Arena *arena, Value value, Collation collation) {
    if (value.kind != VALUE_TEXT || collation == COLLATION_BINARY)
        return value;
    value = without_padding(value, collation);
    /* A capital can take a byte more than its small letter, which takes at least two. */
    char *key = arena_alloc(arena, (size_t)value.length * 2 + 1);
    int length = 0;
    for (const char *at = value.bytes; at < value.bytes + value.length;)
        length += g_unichar_to_utf8(next_weight(&at, collation), key + length);
    return (Value){.kind = VALUE_TEXT, .length = length, .bytes = key};
}
