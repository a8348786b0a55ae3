/* The files that the program carries: the workbench's, and the built-in data sets. */
#pragma once

#include "server/http.h"

typedef struct {
    const char *name;
    size_t size;
    const char *bytes; /* a zero follows them */
} Asset;

/* Made by embed.sh. The last has no name. */
extern const Asset ASSETS[];

/* NULL if there is none. */
const Asset *asset_find(const char *name);

bool asset_send(const Http *http, const Asset *asset);
