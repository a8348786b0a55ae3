/* The files of kit/ and scenarios/, which the program carries inside it. */
#pragma once

#include "base/embedded.h"

#include <glib.h>

extern const EmbeddedFile KIT_FILES[];

/* There must be such a file. */
static inline const EmbeddedFile *kit_file(const char *name) {
    const EmbeddedFile *file = embedded_find(KIT_FILES, name);
    g_assert(file);
    return file;
}
