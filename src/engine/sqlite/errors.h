/* What SQLite's refusals mean. It has one result code for nearly all, so only its words tell. */
#pragma once

#include "base/error.h"

/* Sets `error`, with no source. `offset` is the byte that SQLite blames, or -1. */
void sqlite_read_error(Error *error, const char *message, int offset);
