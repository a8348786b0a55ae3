#include "sql/value/collation.h"

#include "base/library.h"

#include <assert.h>
#include <unicode/ucol.h>
#include <unicode/uiter.h>

#define FUNCTIONS(X)             \
    X(Icu, ucol_close)           \
    X(Icu, ucol_nextSortKeyPart) \
    X(Icu, ucol_open)            \
    X(Icu, ucol_openRules)       \
    X(Icu, ucol_setAttribute)    \
    X(Icu, ucol_setMaxVariable)  \
    X(Icu, ucol_strcollUTF8)     \
    X(Icu, uiter_setUTF8)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Icu;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libicui18n.so." U_ICU_VERSION_SHORT, "libicu" U_ICU_VERSION_SHORT,
                                SYMBOLS, G_N_ELEMENTS(SYMBOLS)};

typedef struct {
    Icu icu;
    UCollator *rules; /* NULL if ICU is missing */
} Collator;

/* The ways to use one language's rules. */
typedef enum { BY_LETTERS, BY_ACCENTS, BY_CASE, BY_PUNCTUATION, STRENGTH_COUNT } Strength;

static Strength strength_of(Collation collation) {
    return collation & COLLATION_SHIFTED   ? BY_PUNCTUATION
           : collation & COLLATION_CASE    ? BY_CASE
           : collation & COLLATION_ACCENTS ? BY_ACCENTS
                                           : BY_LETTERS;
}

/* The C library minds spaces and symbols last, and then by their codes. `$` counts as a letter
 * does. */
static UCollator *open_as_libc(const Icu *icu, UErrorCode *status) {
    static const UChar RULES[] = u"&' '<*'!\"#%&''()*+,-./:;<=>?@[\\]^_`{|}~'";
    UCollator *rules = icu->ucol_openRules(RULES, -1, UCOL_DEFAULT, UCOL_DEFAULT, NULL, status);
    icu->ucol_setAttribute(rules, UCOL_ALTERNATE_HANDLING, UCOL_SHIFTED, status);
    icu->ucol_setMaxVariable(rules, UCOL_REORDER_CODE_SYMBOL, status);
    return rules;
}

static Collator *collator_open(Collation collation) {
    static const UColAttributeValue LEVELS[] = {UCOL_PRIMARY, UCOL_SECONDARY, UCOL_TERTIARY,
                                                UCOL_QUATERNARY};
    Collator *collator = g_new0(Collator, 1);
    const Icu *icu = &collator->icu;
    if (!library_load(&LIBRARY, &collator->icu, &(Error){0}))
        return collator;
    UErrorCode status = U_ZERO_ERROR;
    UCollator *rules = collation & COLLATION_SHIFTED
                           ? open_as_libc(icu, &status)
                           : icu->ucol_open(collation_locale(collation), &status);
    icu->ucol_setAttribute(rules, UCOL_STRENGTH, LEVELS[strength_of(collation)], &status);
    if (U_SUCCESS(status))
        collator->rules = rules;
    else
        icu->ucol_close(rules);
    return collator;
}

/* Opening one costs thousands of comparisons, so each is kept for good. Threads may share it. */
static const Collator *collator_for(Collation collation) {
    static Collator *opened[COLLATION_MOST_LANGUAGES][STRENGTH_COUNT];
    Collator **slot = &opened[collation / COLLATION_LANGUAGE][strength_of(collation)];
    if (g_once_init_enter(slot))
        g_once_init_leave(slot, collator_open(collation));
    return *slot;
}

bool collation_is_available(Collation collation) {
    return collation_method(collation) == COLLATION_UNICODE ? collator_for(collation)->rules != NULL
                                                            : !collation_is_setting(collation);
}

static int sign(int number) {
    return (number > 0) - (number < 0);
}

static int unpadded(Collation collation, const char *text, int length) {
    while ((collation & COLLATION_PADS) && length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

static gunichar general_weight(gunichar character) {
    enum { SHARP_S = 0xDF, SHORT_I = 0x419, REPLACEMENT = 0xFFFD };
    if (character > 0xFFFF)
        return REPLACEMENT;
    if (character == SHARP_S)
        return 'S';
    gunichar capital = g_unichar_toupper(character);
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    gsize count = g_unichar_fully_decompose(capital, false, parts, G_N_ELEMENTS(parts));
    GUnicodeScript script = g_unichar_get_script(capital);
    bool loses_accents = script == G_UNICODE_SCRIPT_LATIN || script == G_UNICODE_SCRIPT_GREEK ||
                         (script == G_UNICODE_SCRIPT_CYRILLIC && capital != SHORT_I);
    return count > 1 && loses_accents ? g_unichar_toupper(parts[0]) : capital;
}

/* What a character counts as, under a method that looks at one at a time. */
static gunichar weight_of(Collation collation, gunichar character) {
    bool is_ascii = character < 0x80;
    if (collation_method(collation) == COLLATION_NOCASE && is_ascii)
        return (gunichar)g_ascii_tolower((char)character);
    if (collation_method(collation) != COLLATION_GENERAL)
        return character;
    return is_ascii ? (gunichar)g_ascii_toupper((char)character) : general_weight(character);
}

static gunichar next_weight(Collation collation, const char **at) {
    gunichar character = (guchar) * *at < 0x80 ? (gunichar) * *at : g_utf8_get_char(*at);
    *at = g_utf8_next_char(*at);
    return weight_of(collation, character);
}

static int compare_weights(Collation collation, const char *a, const char *a_end, const char *b,
                           const char *b_end) {
    while (a < a_end && b < b_end) {
        gunichar left = next_weight(collation, &a), right = next_weight(collation, &b);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return (a < a_end) - (b < b_end);
}

int collation_compare(Collation collation, const char *a, int a_length, const char *b,
                      int b_length) {
    assert(!collation_is_setting(collation));
    a_length = unpadded(collation, a, a_length);
    b_length = unpadded(collation, b, b_length);
    int by_bytes = sign(memcmp(a, b, (size_t)MIN(a_length, b_length)) ?: a_length - b_length);
    if (by_bytes == 0 || collation_method(collation) == COLLATION_BINARY)
        return by_bytes;
    if (collation_method(collation) != COLLATION_UNICODE)
        return compare_weights(collation, a, a + a_length, b, b + b_length);
    const Collator *collator = collator_for(collation);
    int order = collator->icu.ucol_strcollUTF8(collator->rules, a, a_length, b, b_length,
                                               &(UErrorCode){U_ZERO_ERROR});
    return order == 0 && (collation & COLLATION_EXACT) ? by_bytes : order;
}

static void append_sort_key(GString *key, const Collator *collator, const char *text, int length) {
    UCharIterator characters;
    collator->icu.uiter_setUTF8(&characters, text, length);
    uint32_t state[2] = {0};
    uint8_t part[256];
    for (int32_t size = sizeof part; size == sizeof part;) {
        size = collator->icu.ucol_nextSortKeyPart(collator->rules, &characters, state, part,
                                                  sizeof part, &(UErrorCode){U_ZERO_ERROR});
        g_string_append_len(key, (const char *)part, size);
    }
}

const char *collation_key(Arena *arena, Collation collation, const char *text, int length) {
    assert(!collation_is_setting(collation));
    length = unpadded(collation, text, length);
    g_autoptr(GString) key = g_string_new(NULL);
    if (collation_method(collation) == COLLATION_UNICODE)
        append_sort_key(key, collator_for(collation), text, length);
    else
        for (const char *at = text; at < text + length;)
            g_string_append_unichar(key, next_weight(collation, &at));
    /* ICU separates its levels with the byte 1, so this is one level more. */
    if (collation & COLLATION_EXACT)
        g_string_append_len(g_string_append_c(key, '\1'), text, length);
    return arena_strdup(arena, key->str);
}

bool collation_equates(Collation collation, gunichar a, gunichar b) {
    collation = collation_of_equality(collation) & ~(Collation)COLLATION_PADS;
    if (collation_method(collation) != COLLATION_UNICODE)
        return weight_of(collation, a) == weight_of(collation, b);
    char left[6], right[6];
    return collation_compare(collation, left, g_unichar_to_utf8(a, left), right,
                             g_unichar_to_utf8(b, right)) == 0;
}
