/* What a connection may do, for how long, and in how much memory. */
#pragma once

#include "base/deadline.h"
#include "engine/allowance.h"

#include <sqlite3.h>

enum { MOST_VALUE_MEBIBYTES = 16 };

typedef enum {
    TRUST_QUERY,  /* the user's query: it may only read */
    TRUST_SCRIPT, /* the user's script: it may also change the database in memory */
    TRUST_OWN,    /* this folder's statements: also PRAGMA */
} Trust;

typedef struct {
    Trust trust;
    Deadline deadline;
    int mebibytes;
    Allowance allowance;
    const char *refused; /* the first thing that was denied, such as "ATTACH"; or NULL */
} Guard;

/* The guard must stay where it is for as long as the connection is open. */
void guard_install(Guard *guard, sqlite3 *db);

/* The limits hold, on this thread, until guard_end. */
void guard_begin(Guard *guard, Deadline deadline, int mebibytes);
void guard_end(Guard *guard);
