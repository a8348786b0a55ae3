#include "base/encoding.h"

#include "base/library.h"
#include "base/words.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#define FUNCTIONS(X)                    \
    X(Icu, ucnv_detectUnicodeSignature) \
    X(Icu, ucsdet_close)                \
    X(Icu, ucsdet_detectAll)            \
    X(Icu, ucsdet_getConfidence)        \
    X(Icu, ucsdet_getName)              \
    X(Icu, ucsdet_open)                 \
    X(Icu, ucsdet_setText)

typedef struct {
    FUNCTIONS(LIBRARY_FIELD)
} Icu;

static const LibrarySymbol SYMBOLS[] = {FUNCTIONS(LIBRARY_SYMBOL)};
static const Library LIBRARY = {"libicui18n.so." U_ICU_VERSION_SHORT, "libicu" U_ICU_VERSION_SHORT,
                                SYMBOLS, G_N_ELEMENTS(SYMBOLS)};

enum {
    SAMPLE_BYTES = 1024,
    LEAST_CONFIDENCE = 30, /* ICU gives 20 to any text with one stray zero byte near its start */
};

static bool is_wide(const char *name) {
    return name && (g_str_has_prefix(name, "UTF-16") || g_str_has_prefix(name, "UTF-32"));
}

const char *encoding_of_wide_text(const char *bytes, size_t size, Error *error) {
    int32_t length = (int32_t)MIN(size, (size_t)SAMPLE_BYTES);
    Icu icu;
    /* Loading ICU takes longer than a simple job. */
    if (g_utf8_validate_len(bytes, length, NULL) || !library_load(&LIBRARY, &icu, error))
        return NULL;
    UErrorCode status = U_ZERO_ERROR;
    /* A byte-order mark is certain, but the detector weighs it only as one sign among others. */
    const char *name = icu.ucnv_detectUnicodeSignature(bytes, length, NULL, &status);
    UCharsetDetector *detector = icu.ucsdet_open(&status);
    icu.ucsdet_setText(detector, bytes, length, &status);
    int32_t count = 0;
    const UCharsetMatch **matches = icu.ucsdet_detectAll(detector, &count, &status);
    /* UTF-32 needs its mark, since UTF-16 with one character a line is valid UTF-32 too. */
    for (int i = 0; i < count && !name; i++)
        if (icu.ucsdet_getConfidence(matches[i], &status) >= LEAST_CONFIDENCE &&
            g_str_has_prefix(icu.ucsdet_getName(matches[i], &status), "UTF-16"))
            name = icu.ucsdet_getName(matches[i], &status);
    icu.ucsdet_close(detector);
    return is_wide(name) ? name : NULL;
}

bool encoding_exists(const char *name) {
    g_autofree char *empty =
        *name && !strchr(name, '/') ? g_convert("", 0, "UTF-8", name, NULL, NULL, NULL) : NULL;
    return empty != NULL;
}

/* Older encodings */

enum {
    TRIED_BYTES = 1 << 20, /* of lines beyond ASCII, which an encoding must fit */
    JUDGED_BYTES = 8192,
    SAMPLE_LETTERS = 100,
    LETTERS_BEFORE = 30,
    COMMONEST_BONUS =
        15, /* a guess: on a few words, ICU's confidence of 0 to 100 is mostly noise */
};

/* As spreadsheets save them, the most used first, with what ICU calls each and its near kin. */
static const struct {
    const char *name, *kin;
} OLDER[] = {
    {"windows-1252", "windows-1252 ISO-8859-1"},
    {"GBK", "GB18030"},
    {"GB18030", "GB18030"},
    {"Big5", "Big5"},
    {"CP932", "Shift_JIS"},
    {"CP949", "EUC-KR"},
    {"windows-1251", "windows-1251"},
    {"windows-1250", "windows-1250 ISO-8859-2"},
    {"windows-1254", "windows-1254 ISO-8859-9"},
    {"windows-1253", "windows-1253 ISO-8859-7"},
    {"windows-1255", "windows-1255 ISO-8859-8 ISO-8859-8-I"},
    {"windows-1256", "windows-1256"},
    {"windows-1257", ""},
    {"windows-1258", ""},
    {"windows-874", ""},
    {"EUC-JP", "EUC-JP"},
    {"KOI8-R", "KOI8-R"},
    {"ISO-8859-2", "ISO-8859-2"},
    {"ISO-8859-15", ""},
    {"macintosh", ""},
    {"CP850", ""},
};

typedef struct {
    EncodingGuess guess;
    int oddities;
    int confidence;
} OlderReading;

/* Only those tell anything, and a sheet may have few. No encoding here has a line feed in a letter.
 */
static GString *lines_beyond_ascii(const char *bytes, size_t size) {
    GString *lines = g_string_new(NULL);
    for (const char *at = bytes, *end = bytes + size; at < end && lines->len < TRIED_BYTES;) {
        const char *next = memchr(at, '\n', (size_t)(end - at));
        next = next ? next + 1 : end;
        if (ARRAY_ANY(byte, at, next - at, *byte & 0x80))
            g_string_append_len(lines, at, next - at);
        at = next;
    }
    return lines;
}

/* Such as a Cyrillic letter beside a Latin one, two accents in a row, or a capital inside a word.
 */
static bool are_odd_letters(gunichar left, gunichar right) {
    GUnicodeScript script = g_unichar_get_script(left);
    if (g_unichar_iswide(left) && g_unichar_iswide(right))
        return false;
    return script != g_unichar_get_script(right) ||
           (g_unichar_islower(left) && g_unichar_isupper(right)) ||
           (script == G_UNICODE_SCRIPT_LATIN && MIN(left, right) >= 0x80);
}

/* Beyond ASCII, and of those that a single byte stands for. */
static bool is_narrow_mark(gunichar letter) {
    return letter >= 0x80 && !g_unichar_iswide(letter) && !g_unichar_isspace(letter);
}

static bool is_odd_pair(gunichar left, gunichar right) {
    if (MAX(left, right) < 0x80)
        return false;
    if (g_unichar_isalpha(left) && g_unichar_isalpha(right))
        return are_odd_letters(left, right);
    return is_narrow_mark(left) && (is_narrow_mark(right) || g_unichar_isalpha(right) ||
                                    (g_unichar_isalpha(left) && g_unichar_isdigit(right)));
}

/* ICU goes by the words of prose, which a sheet of names and numbers lacks. */
static int count_oddities(const char *text) {
    int count = 0;
    gunichar left = ' ';
    const char *at = text;
    for (int i = 0; *at && i < JUDGED_BYTES; i++, at = g_utf8_next_char(at)) {
        gunichar right = g_utf8_get_char(at);
        count += is_odd_pair(left, right) || (right >= 0x80 && !g_unichar_isprint(right));
        left = right;
    }
    return count;
}

static void add_confidence(const GString *lines, int *confidence) {
    Icu icu;
    if (!library_load(&LIBRARY, &icu, &(Error){0}))
        return;
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = icu.ucsdet_open(&status);
    icu.ucsdet_setText(detector, lines->str, (int32_t)MIN(lines->len, JUDGED_BYTES), &status);
    int32_t count = 0;
    const UCharsetMatch **matches = icu.ucsdet_detectAll(detector, &count, &status);
    for (int i = 0; i < count; i++)
        for (size_t j = 0; j < G_N_ELEMENTS(OLDER); j++)
            if (word_in(icu.ucsdet_getName(matches[i], &status), OLDER[j].kin))
                confidence[j] = MAX(confidence[j], icu.ucsdet_getConfidence(matches[i], &status));
    icu.ucsdet_close(detector);
}

/* A part of the first line, from a little before its first letter beyond ASCII. */
static const char *sample_of(Arena *arena, const char *text) {
    const char *first = text;
    while (*first && !(*first & 0x80))
        first++;
    const char *start = first;
    while (start > text && first - start < LETTERS_BEFORE && !strchr("\r\n", start[-1]))
        start--;
    const char *end = start;
    for (int i = 0; i < SAMPLE_LETTERS && !strchr("\r\n", *end); i++)
        end = g_utf8_next_char(end);
    return arena_strndup(arena, start, (size_t)(end - start));
}

static int likelier_first(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    const OlderReading *a = left, *b = right;
    return a->oddities != b->oddities ? a->oddities - b->oddities : b->confidence - a->confidence;
}

EncodingGuesses encoding_guess(Arena *arena, const char *bytes, size_t size) {
    g_autoptr(GString) lines = lines_beyond_ascii(bytes, size);
    int confidence[G_N_ELEMENTS(OLDER)] = {0};
    add_confidence(lines, confidence);
    confidence[0] += COMMONEST_BONUS;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LIST(OlderReading) readings = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(OLDER); i++) {
        gsize length = 0;
        char *text =
            g_convert(lines->str, (gssize)lines->len, "UTF-8", OLDER[i].name, NULL, &length, NULL);
        if (text && g_hash_table_add(seen, text) && g_utf8_validate_len(text, length, NULL))
            LIST_PUSH(arena, &readings,
                      (OlderReading){{OLDER[i].name, sample_of(arena, text)},
                                     count_oddities(text),
                                     confidence[i]});
    }
    LIST_SORT_WITH(readings, likelier_first, NULL);
    EncodingGuesses guesses = {0};
    LIST_FOREACH (reading, readings)
        LIST_PUSH(arena, &guesses, reading->guess);
    return guesses;
}
