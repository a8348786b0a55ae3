/* One HTTP connection through libcurl, which is loaded on first use. */
#pragma once

#include "base/deadline.h"
#include "base/error.h"

typedef struct Http Http;

/* NULL if libcurl is missing. */
Http *http_open(Error *error);
void http_close(Http *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Http, http_close)

typedef struct {
    const char *url;
    const char *key;  /* sent as a bearer token; may be NULL */
    const char *body; /* JSON to post; NULL for a GET */
    Deadline deadline;
    /* Gets the reply's body as it comes, and returns whether it wants more. */
    bool (*receive)(void *context, const char *bytes, size_t size);
    void *context;
} HttpRequest;

typedef enum {
    HTTP_ANSWERED,
    HTTP_NO_CONNECTION, /* trying again soon will not help */
    HTTP_DROPPED,
    HTTP_STOPPED, /* by the deadline */
} HttpEnd;

typedef struct {
    HttpEnd end;
    int status;         /* 0 if no reply began */
    double retry_after; /* the seconds that the server asks us to wait, or -1 */
    char problem[256];  /* libcurl's words, or where a redirect leads */
} HttpReply;

/* Never follows a redirect. */
HttpReply http_send(Http *http, const HttpRequest *request);
