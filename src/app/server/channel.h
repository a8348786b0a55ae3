/*
 * What the server and a job's process say to each other, over a socket.
 *
 * They exchange notes, each of which may carry a file in memory. After NOTE_REPLY or NOTE_EVENTS,
 * all that the job writes is the body of the HTTP response.
 */
#pragma once

#include "base/process.h"

enum { DATA_ID_SIZE = 65 }; /* SHA-256 in hexadecimal, and a zero */

typedef enum {
    NOTE_SETTINGS, /* to the job: the file is the server's settings, as JSON */
    NOTE_REQUEST,  /* to the job: the file is the request's body, and `number` its route */
    NOTE_FETCH,    /* to the server, which returns the note with the data of `id` if it has that */
    NOTE_KEEP,     /* to the server: the file is the data of `id` */
    /* In these three, `number` is a DialectId. */
    NOTE_ENGINE, /* to the server, which starts it; the file returned has "address" or "message" */
    NOTE_FIND, /* to the server, which returns a CacheAnswer, and any record of `id` as the file */
    NOTE_LOADED, /* to the server: the file is the record of `id`, or -1 if there will be none */
    NOTE_REPLY,  /* to the server: JSON follows, and `number` is the HTTP status */
    NOTE_EVENTS, /* to the server: server-sent events follow */
} NoteKind;

/* Whether an engine has a data set. */
typedef enum {
    CACHE_FOUND,
    CACHE_WAIT, /* another job is loading it */
    CACHE_LOAD, /* the one that asks is to load it, and then to send NOTE_LOADED */
} CacheAnswer;

typedef struct {
    NoteKind kind;
    int number;
    char id[DATA_ID_SIZE];
    int file; /* or -1; sender and receiver each close their own */
} Note;

/* Both are false if the other side has gone. */
bool channel_send(int channel, Note note);
bool channel_receive(int channel, Note *note);

/* An empty file in memory, which no started program inherits; or -1. */
int memory_file_new(void);

/* Writes all the bytes to a file or a socket. */
bool write_fully(int file, const void *bytes, size_t size);

/* A file in memory that holds the JSON, which is released; or -1. */
int json_to_memory_file(json_t *json);
/* Closes the file, which may be -1. NULL on failure. */
json_t *json_from_memory_file(int file);
