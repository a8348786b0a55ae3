#include "base/encoding.h"

#include "base/library.h"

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
