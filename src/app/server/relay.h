/* The server's side of a job: it starts the process, serves its notes, and passes on its answer. */
#pragma once

#include "app/server/cache.h"
#include "app/server/http.h"
#include "app/server/pool.h"
#include "app/server/routes.h"

/* What all relays share. */
typedef struct {
    Pool *pool;
    Cache *cache;
    Engines *engines;
    int settings; /* a file of JSON, which every job is given */
    double seconds;
} Backend;

/* Start with {backend}. It must stay where it is until relay_finish. */
typedef struct {
    const Backend *backend;
    JobProcess *process;
    int client; /* the socket, which is only watched */
    bool events;
    bool within_line; /* the last byte passed on was no newline */
    GString *trailer; /* what is left to say once the process has ended */
} Relay;

/*
 * Has the job done with `body`, a file, and begins the response. It waits until the job starts to
 * answer. False if the connection must be dropped, as when the client has gone.
 */
bool relay_start(Relay *relay, const Http *http, const Route *route, int body);

/* Ends the job if it still runs. */
void relay_finish(Relay *relay);
