/* The files that the program carries: the workbench's, and the built-in data sets. */
#pragma once

#include "app/server/http.h"
#include "base/embedded.h"

/* NULL if there is none. */
const EmbeddedFile *asset_find(const char *name);

bool asset_send(const Http *http, const EmbeddedFile *asset);
