#include "support/server.h"

#include <glib/gstdio.h>
#include <signal.h>

static void test_cleans_up_after_a_killed_test(void) {
    if (g_test_subprocess()) {
        test_server_start("postgres");
        g_print("started\n");
        raise(SIGKILL);
    }
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_chmod(folder, 0755); /* under root, the server is another user */
    g_setenv("TMPDIR", folder, TRUE);
    /* This waits for the script too, which shares the subprocess's standard error. */
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_stdout("*started*");
    g_assert_no_errno(g_rmdir(folder));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/server/cleans-up-after-a-killed-test", test_cleans_up_after_a_killed_test);
    return g_test_run();
}
