/* Files that the program carries. embed.sh makes an array of them, whose last has no name. */
#pragma once

#include <string.h>

typedef struct {
    const char *name;
    size_t size;
    const char *bytes; /* a zero follows them */
} EmbeddedFile;

/* NULL if there is none. */
static inline const EmbeddedFile *embedded_find(const EmbeddedFile *files, const char *name) {
    for (; files->name; files++)
        if (strcmp(files->name, name) == 0)
            return files;
    return NULL;
}
