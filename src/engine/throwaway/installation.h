/* The database servers whose programs are on this machine. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "sql/syntax/dialect.h"

typedef struct {
    const char *kind;    /* "postgres", "mariadb" or "mysql" */
    const char *program; /* the server's real path */
    const char *prefix;  /* the folder above that of the program */
    const char *stamp;   /* changes whenever the program does */
    const char *package; /* to install; only this is set if none is found */
} Installation;

/* A server that speaks the dialect. If there is none, the error names the package. */
bool installation_find(Arena *arena, const Dialect *dialect, Installation *found, Error *error);

/* The newest pg_dump. NULL on failure. */
const char *installation_find_pg_dump(Arena *arena, Error *error);
