/* A real database server for a test program: on loopback, in a temporary folder. */
#pragma once

#include <glib.h>

typedef struct TestServer TestServer;

/*
 * `kind` is "postgres", "mariadb" or "hsqldb". Aborts if the server does not start. That takes a
 * second or more, so share one server among cases. It ends with this process, however that ends.
 */
TestServer *test_server_start(const char *kind);

/* For engine_open. It holds the password of a user who may do anything. */
const char *test_server_address(const TestServer *server);

/* Returns once the server and its folder are gone. */
void test_server_stop(TestServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestServer, test_server_stop)
