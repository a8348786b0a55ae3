/*
 * The functions that an engine has but that are not modelled, so that a call of one is not taken
 * for a mistake. unmodelled/ has a file of names for each dialect, in which `*` stands for any
 * ending. A function stays there while the engine takes a number of arguments that is not modelled.
 */
#include "base/embedded.h"
#include "sql/function/function.h"

extern const EmbeddedFile UNMODELLED_FILES[];

bool function_is_listed(const Dialect *dialect, const char *name) {
    for (const char *at = embedded_find(UNMODELLED_FILES, dialect->name)->bytes; *at;) {
        size_t length = strcspn(at, "* \n");
        if (strncmp(at, name, length) == 0 && (at[length] == '*' || name[length] == '\0'))
            return true;
        at += length + strspn(at + length, "* \n");
    }
    return false;
}
