/* The files of kit/ and scenarios/, which the program carries inside it. */
#pragma once

#include <glib.h>

typedef struct {
    const char *name; /* without its folder */
    const char *text;
} KitFile;

/* The last has no name. */
extern const KitFile KIT_FILES[];

/* There must be such a file. */
static inline const KitFile *kit_file(const char *name) {
    const KitFile *file = KIT_FILES;
    while (file->name && !g_str_equal(file->name, name))
        file++;
    g_assert(file->name);
    return file;
}
