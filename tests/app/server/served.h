/* Runs `sqlattest serve` for a test, and speaks HTTP to it on loopback. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

#define ENDLESS \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"

typedef struct {
    GPid pid;
    char *address; /* as it was printed */
    int port;
    char *token; /* or NULL; requests do not send it by themselves */
    char *log;   /* the file that takes its standard error */
} Served;

/* On any free port, unless the options, parted by spaces, say otherwise. */
Served *served_start(const char *options);

/* Asserts that it stops in good order. */
void served_stop(Served *served);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Served, served_stop)

/* Ends it with SIGKILL, and frees it. */
void served_kill(Served *served);

/* The standard error of a `serve` that must refuse to start. */
char *served_refusal(const char *options);

/* Waits until exactly so many jobs run. Returns the process of one, or 0. */
GPid served_await_jobs(const Served *served, int count);

typedef struct {
    int status;
    char *head;
    char *body;
    json_t *json; /* the body, with events as an array; NULL if it is neither */
} Reply;

void reply_free(Reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)

/*
 * Sends a request, and returns its socket. `line` is such as "GET /". `headers` end in CRLF, and
 * Host, Content-Type and Content-Length are added unless they are there. In `body`, which may be
 * NULL, a backtick stands for a double quote.
 */
int served_send(const Served *served, const char *line, const char *headers, const char *body);

/* Reads to the end, and closes the socket. */
Reply *reply_receive(int socket);

Reply *served_ask(const Served *served, const char *line, const char *headers, const char *body);
Reply *served_post(const Served *served, const char *path, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The JSON at a path such as "rows/0/1", where -1 is the last. NULL if there is none. */
json_t *reply_at(const Reply *reply, const char *path);
const char *reply_text(const Reply *reply, const char *path);

/* Asserts the JSON at a path. `expected` is written with backticks. */
void reply_expect(const Reply *reply, const char *path, const char *expected);

/* These assert the outcome, and free the reply. */
void expect_status(Reply *reply, int status);
void expect_refusal(Reply *reply, int status, const char *code);
void expect_rows(Reply *reply, const char *rows);
