/* Who may use the server: its own page, programs that are not browsers, and no other site. */
#pragma once

#include "app/server/http.h"

/*
 * Without a token the server is on loopback, and Host must say so, or else a site could reach it
 * by pointing its own name there. With one, Host may be anything. Origin must always match Host.
 */
bool guard_admit(const Http *http, const char *token, Refusal *refusal);

/* Whether the request is for the address that the server printed, with the token in it. */
bool guard_has_token_in_url(const Http *http, const char *token);

/* Redirects, so that the token leaves the address bar and the history. */
bool guard_move_token_to_cookie(const Http *http, const char *token);
