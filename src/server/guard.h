/* Who may use the server: its own page, programs that are not browsers, and no other site. */
#pragma once

#include "server/http.h"

/*
 * Without a token the server is on loopback, and Host must say so, or else a site could reach it
 * by pointing its own name there. With one, Host may be anything. Origin must always match Host.
 */
bool guard_admit(const Http *http, const char *token, Refusal *refusal);

/* Whether the request is for the address that the server printed, with the token in it. */
bool guard_is_arrival(const Http *http, const char *token);

/* Moves the token from the address into a cookie. */
bool guard_welcome(const Http *http, const char *token);
