/* libmicrohttpd, which is loaded on first use, and the headers that every response carries. */
#pragma once

#include "app/server/refusal.h"
#include "base/library.h"

#include <microhttpd.h>

#define MHD_FUNCTIONS(X)                      \
    X(Mhd, MHD_add_response_header)           \
    X(Mhd, MHD_create_response_from_buffer)   \
    X(Mhd, MHD_create_response_from_callback) \
    X(Mhd, MHD_destroy_response)              \
    X(Mhd, MHD_get_connection_info)           \
    X(Mhd, MHD_lookup_connection_value)       \
    X(Mhd, MHD_queue_response)                \
    X(Mhd, MHD_start_daemon)                  \
    X(Mhd, MHD_stop_daemon)

typedef struct {
    MHD_FUNCTIONS(LIBRARY_FIELD)
} Mhd;

bool mhd_load(Mhd *mhd, Error *error);

/* One request. */
typedef struct {
    const Mhd *mhd;
    struct MHD_Connection *connection;
    const char *method;
    const char *path;
} Http;

/* Each is NULL if the request has none of that name. */
const char *http_header(const Http *http, const char *name);
const char *http_argument(const Http *http, const char *name);
const char *http_cookie(const Http *http, const char *name);

int http_socket(const Http *http);

typedef struct {
    const char *name;
    const char *value;
} Header;

typedef struct {
    unsigned status;
    const char *type;
    const char *nonce; /* lets a page's own <style> elements apply; may be NULL */
    Header extra[2];   /* those that have a name */
} Head;

/* These send the response. They are false if the connection must be dropped instead. */
bool http_reply(const Http *http, Head head, const char *bytes, size_t size);
bool http_refuse(const Http *http, const Refusal *refusal);

/* `read` supplies the body, and may block. `context` must last until the request is complete. */
bool http_stream(const Http *http, Head head, MHD_ContentReaderCallback read, void *context);

/* 32 hexadecimal digits that cannot be guessed. Free with g_free. */
char *http_new_secret(void);
