/* Lists of words written as one string, such as "from where having". */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* strncmp, or g_ascii_strncasecmp. */
typedef int WordOrder(const char *a, const char *b, size_t length);

/* Whether the list has the `length` bytes at `word`. No list has the empty word. */
bool words_have(const char *list, char separator, WordOrder *order, const char *word,
                size_t length);

/* In these, spaces separate. A keyword matches in any case of A to Z. */

static inline bool word_in(const char *word, const char *list) {
    return words_have(list, ' ', strncmp, word, strlen(word));
}

static inline bool word_n_in(const char *word, size_t length, const char *list) {
    return words_have(list, ' ', strncmp, word, length);
}

static inline bool keyword_in(const char *word, const char *list) {
    return words_have(list, ' ', g_ascii_strncasecmp, word, strlen(word));
}

static inline bool keyword_n_in(const char *word, size_t length, const char *list) {
    return words_have(list, ' ', g_ascii_strncasecmp, word, length);
}
