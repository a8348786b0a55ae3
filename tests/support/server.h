/* A real database server for a test program: on loopback, in a temporary folder. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct TestServer TestServer;

/*
 * MySQL is the one server that scripts/test cannot install everywhere. If it is missing, this adds
 * a skipped case at `path` that gives the reason, and the caller must add none that need it.
 */
bool test_server_have_mysql(const char *path);

/*
 * `kind` is "postgres", "mariadb", "mysql" or "hsqldb". Aborts if the server does not start. That
 * takes seconds, so share one server among cases. It ends with this process, however that ends.
 */
TestServer *test_server_start(const char *kind);

/* For engine_open. It holds the password of a user who may do anything. */
const char *test_server_address(const TestServer *server);

/* Returns once the server and its folder are gone. */
void test_server_stop(TestServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestServer, test_server_stop)
