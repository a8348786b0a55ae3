/* One request from its headers to its response: admit it, take in its body, and answer it. */
#pragma once

#include "app/server/relay.h"

#include <stdatomic.h>

enum { MOST_BODY_BYTES = 48 << 20 };

/* What all exchanges share. */
typedef struct {
    Mhd mhd;
    const char *token; /* or NULL */
    char *config;      /* the reply of /api/config */
    Backend backend;
    atomic_size_t held_bytes; /* of the bodies of all requests */
} Site;

/* These are libmicrohttpd's callbacks. `site` is a Site, and `state` the exchange's own. */
enum MHD_Result exchange_advance(void *site, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *bytes,
                                 size_t *size, void **state);
void exchange_complete(void *site, struct MHD_Connection *connection, void **state,
                       enum MHD_RequestTerminationCode reason);
