/* Which encoding some bytes are in, as ICU sees it. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/*
 * "UTF-16LE" or the like, judged by the first bytes; NULL for UTF-8 and for what is not Unicode.
 * Older encodings are never guessed. Sets `error` if ICU is needed and cannot be loaded.
 */
const char *encoding_of_wide_text(const char *bytes, size_t size, Error *error);

/* Whether iconv knows the name, and it asks for no bytes to be dropped or replaced. */
bool encoding_exists(const char *name);

typedef struct {
    const char *name;
    const char *sample; /* a line with text beyond ASCII, as this encoding reads it */
} EncodingGuess;

typedef LIST(EncodingGuess) EncodingGuesses;

/*
 * The usual older encodings that fit the bytes, the likeliest first, for a person to choose from.
 * Only the start of a long file is tried. Of several that read them alike, only one is listed.
 */
EncodingGuesses encoding_guess(Arena *arena, const char *bytes, size_t size);
