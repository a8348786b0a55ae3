/*
 * The workbench's web server; docs/api.md describes what it answers.
 *
 * Its threads only check requests, pass bytes along and tend the engines. All else is a job, done
 * by a process of its own, which can be ended at any moment and whose crash harms nobody else.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *host;   /* a name or an address to listen on */
    int port;           /* 0 for any free one */
    const char *token;  /* if NULL, one is made unless `host` is loopback */
    TextList endpoints; /* if there are any, or `host` is not loopback, the only models to call */
    const char *knowledge_folder; /* or NULL */
    const char *exercise_folder;  /* a set that course_load accepts, named in UTF-8; or NULL */
    double seconds;               /* for a job that waits for no model */
    int jobs;                     /* at once */
    int mebibytes;                /* for all jobs together */

    /* The arguments, ending in NULL, with which this program calls server_do_job. */
    const char *const *job_command;
} ServerOptions;

typedef struct Server Server;

/* Serves from other threads until it is stopped. `options` must outlive it. NULL on failure. */
Server *server_start(const ServerOptions *options, Error *error);

/* Ends every job and connection, and frees the server. */
void server_stop(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_stop)

/* The address to open, with the token if there is one. */
const char *server_address(const Server *server);

/* Whether only this machine can reach it. */
bool server_is_local(const Server *server);

/* Does the job that a server hands over on standard input, and exits. Returns if there is none. */
void server_do_job(void);
