#include "support/server.h"

#include <sys/wait.h>
#include <unistd.h>

struct TestServer {
    GPid script;
    int lifeline; /* the server runs until this pipe closes */
    char *address;
};

/* A test runner that kills our process group must leave the script alive to clean up. */
static void leave_process_group(G_GNUC_UNUSED void *unused) {
    setpgid(0, 0);
}

static char *read_line(int descriptor) {
    GString *line = g_string_new(NULL);
    for (char byte = 0; read(descriptor, &byte, 1) == 1 && byte != '\n';)
        g_string_append_c(line, byte);
    return g_string_free(line, FALSE);
}

static void skip(const void *reason) {
    g_test_skip(reason);
}

bool test_server_have_mysql(const char *path) {
    enum { NOT_INSTALLED = 77 };
    g_autofree char *reason = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    g_spawn_sync(NULL, (char *[]){MYSQL_SERVER, NULL}, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                 NULL, &reason, &status, &error);
    g_assert_no_error(error);
    if (WEXITSTATUS(status) != NOT_INSTALLED)
        return true;
    g_test_add_data_func(path, g_intern_string(g_strchomp(reason)), skip);
    return false;
}

TestServer *test_server_start(const char *kind) {
    const char *command[] = {WITH_SERVER, kind, "sh", "-c", "echo \"$SQLATTEST_ENGINE\"; exec cat",
                             NULL};
    TestServer *server = g_new0(TestServer, 1);
    g_autoptr(GError) error = NULL;
    int output = -1;
    g_spawn_async_with_pipes(NULL, (char **)command, NULL,
                             G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, leave_process_group,
                             NULL, &server->script, &server->lifeline, &output, NULL, &error);
    g_assert_no_error(error);
    server->address = read_line(output);
    close(output);
    if (!server->address[0])
        g_error("the %s server did not start", kind);
    return server;
}

const char *test_server_address(const TestServer *server) {
    return server->address;
}

void test_server_stop(TestServer *server) {
    if (!server)
        return;
    close(server->lifeline);
    waitpid(server->script, NULL, 0);
    g_free(server->address);
    g_free(server);
}
