/* Keeps the passwords in an engine's address out of everything that is shown. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Refuses a URL that a client would split inside its password, and then quote as a host or port. */
bool address_check_url(const char *url, Error *error);

/* `text` with *** for each password that `address` holds. Free with g_free. */
char *address_hide_passwords(const char *address, const char *text);

/* An address that reaches the same engine if the password comes from a file or the environment. */
const char *address_without_passwords(Arena *arena, const char *address);
