/* The listening socket. */
#pragma once

#include "base/error.h"

typedef struct {
    int socket;
    char address[64];
    int port;
    bool local;      /* it is on loopback, which only this machine can reach */
    bool everywhere; /* it is on every address of this machine */
} Listener;

/* `host` is a name or an address. Port 0 takes any free one. */
bool listener_open(const char *host, int port, Listener *listener, Error *error);
