/* Hosts that only this machine can reach. */
#pragma once

#include <stdbool.h>

/* Whether a name or an address means loopback, whatever any name server says. */
bool host_is_loopback(const char *host);
