/* The files of support/ and scenarios/, which the program carries inside it. */
#pragma once

#include "base/embedded.h"

#include <glib.h>

extern const EmbeddedFile SUPPORT_FILES[];

/* There must be such a file. */
static inline const EmbeddedFile *support_file(const char *name) {
    const EmbeddedFile *file = embedded_find(SUPPORT_FILES, name);
    g_assert(file);
    return file;
}
