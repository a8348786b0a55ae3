/* What a mysql:// address says. Its options have the names and meanings of MySQL's own client. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Each asks for more than the one before. */
typedef enum {
    TLS_DISABLED,
    TLS_PREFERRED,       /* used if the server offers it */
    TLS_REQUIRED,        /* with any certificate */
    TLS_VERIFY_CA,       /* with one that the authority signed */
    TLS_VERIFY_IDENTITY, /* and that names the host */
} TlsMode;

/* What the address leaves out is NULL or 0. */
typedef struct {
    const char *host;
    unsigned port;
    const char *socket;
    const char *user;
    const char *password;
    const char *database;

    TlsMode tls;
    const char *authority;   /* the file of its certificate; only in a mode that verifies */
    const char *certificate; /* the client's own */
    const char *key;
    bool ignores_option_files;
} MysqlAddress;

/* An error never quotes the address, which may hold a password. */
bool mysql_address_read(Arena *arena, const char *text, MysqlAddress *address, Error *error);
