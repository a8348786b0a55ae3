/* Which form of Unicode some bytes are in, as ICU sees it. */
#pragma once

#include "base/error.h"

/*
 * "UTF-16LE" or the like, judged by the first bytes; NULL for UTF-8 and for what is not Unicode.
 * Older encodings are never guessed. Sets `error` if ICU is needed and cannot be loaded.
 */
const char *encoding_of_wide_text(const char *bytes, size_t size, Error *error);
