/* Starts the scripted chat server for a test; chat_server.c describes its scripts. */
#pragma once

#include <glib.h>
#include <jansson.h>

typedef struct {
    char *endpoint; /* http://127.0.0.1:PORT/v1 */
    char *folder;
    GPid pid;
    int input;
} Scripted;

/* `script` is the JSON itself. For ease of writing it in C, a backtick stands for `"`. */
Scripted *scripted_start(const char *script);

/* The same, and takes over `script`. */
Scripted *scripted_start_json(json_t *script);

/* The requests so far, as a new array of {"method", "path", "headers", "body"}. */
json_t *scripted_requests(const Scripted *server);

void scripted_stop(Scripted *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scripted, scripted_stop)
