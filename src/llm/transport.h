/* One HTTP connection through libcurl, which is loaded on first use. */
#pragma once

#include "base/deadline.h"
#include "base/error.h"

typedef struct Transport Transport;

/* NULL if libcurl is missing. */
Transport *transport_open(Error *error);
void transport_close(Transport *transport);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transport, transport_close)

typedef struct {
    const char *url;
    const char *key;  /* sent as a bearer token; may be NULL */
    const char *body; /* JSON to post; NULL for a GET */
    Deadline deadline;
    /* Gets the reply's body as it comes, and returns whether it wants more. */
    bool (*receive)(void *context, const char *bytes, size_t size);
    void *context;
} TransportRequest;

typedef enum {
    TRANSPORT_ANSWERED,
    TRANSPORT_NO_CONNECTION, /* trying again soon will not help */
    TRANSPORT_DROPPED,
    TRANSPORT_STOPPED, /* by the deadline */
} TransportEnd;

typedef struct {
    TransportEnd end;
    int status;         /* 0 if no reply began */
    double retry_after; /* the seconds that the server asks us to wait, or -1 */
    char problem[256];  /* libcurl's words, or where a redirect leads */
} TransportReply;

/* Never follows a redirect. */
TransportReply transport_send(Transport *transport, const TransportRequest *request);
