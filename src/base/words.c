#include "base/words.h"

bool words_have(const char *list, char separator, WordOrder *order, const char *word,
                size_t length) {
    while (length > 0 && *list) {
        const char *end = strchrnul(list, separator);
        if ((size_t)(end - list) == length && order(word, list, length) == 0)
            return true;
        list = *end ? end + 1 : end;
    }
    return false;
}
