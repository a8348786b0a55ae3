/* What a job can and cannot do to the server and to other jobs. */
#include "served.h"

#include <signal.h>
#include <unistd.h>

/* Longer than the test may take, so that a job which is not ended fails it. */
#define NO_TIMEOUT "--timeout 10000"

static int start_endless(const Served *served) {
    return served_send(served, "POST /api/run", "", "{`data`: `shop`, `sql`: `" ENDLESS "`}");
}

static Reply *ask_quick(const Served *served) {
    return served_post(served, "/api/run", "{`data`: `shop`, `sql`: `SELECT 7`}");
}

static void test_slow_job_blocks_nothing_and_ends_with_its_client(void) {
    g_autoptr(Served) served = served_start(NO_TIMEOUT);
    int client = start_endless(served);
    served_await_jobs(served, 1);
    expect_rows(ask_quick(served), "[[7]]");
    close(client);
    served_await_jobs(served, 0);
}

static void test_busy(void) {
    g_autoptr(Served) served = served_start(NO_TIMEOUT " --jobs 1");
    int client = start_endless(served);
    served_await_jobs(served, 1);
    Reply *refused = ask_quick(served);
    g_assert_nonnull(strstr(refused->head, "Retry-After: 1"));
    expect_refusal(refused, 503, "busy");
    expect_status(served_ask(served, "GET /", "", NULL), 200);
    close(client);
    Reply *reply = NULL;
    while ((reply = ask_quick(served))->status == 503)
        reply_free(reply);
    expect_rows(reply, "[[7]]");
}

static void test_time(void) {
    g_autoptr(Served) served = served_start("--timeout 1");
    g_autoptr(Reply) reply = reply_receive(start_endless(served));
    /* On a busy machine the time may be up before the query starts. */
    if (reply->status == 200)
        reply_expect(reply, "status", "`timed_out`");
    else
        reply_expect(reply, "error/code", "`timeout`");
}

static void test_job_that_ignores_its_deadline(void) {
    g_autoptr(Served) served = served_start("--timeout 3");
    int client = start_endless(served);
    kill(served_await_jobs(served, 1), SIGSTOP);
    expect_refusal(reply_receive(client), 422, "timeout");
}

static void test_crash(void) {
    g_autoptr(Served) served = served_start(NO_TIMEOUT);
    int client = start_endless(served);
    kill(served_await_jobs(served, 1), SIGKILL);
    expect_refusal(reply_receive(client), 500, "crashed");
    expect_rows(ask_quick(served), "[[7]]");
}

static void test_memory(void) {
    g_autoptr(Served) served = served_start(NO_TIMEOUT " --memory 100");
    g_autoptr(Reply) query = served_post(
        served, "/api/run", "{`data`: `shop`, `sql`: `SELECT length(randomblob(900000000))`}");
    reply_expect(query, "status", "`out_of_memory`");

    /* No limit of the sandbox applies to the parsing of a request. */
    g_autoptr(GString) body = g_string_new("{`x`: [");
    while (body->len < 30 << 20)
        g_string_append(body, "[],[],[],[],[],[],[],[],");
    expect_refusal(served_ask(served, "POST /api/run", "", body->str), 422, "memory");
    expect_rows(ask_quick(served), "[[7]]");
}

static void test_body_size(void) {
    g_autoptr(Served) served = served_start("");
    g_autofree char *body = g_strnfill((48 << 20) + 1, ' ');
    expect_refusal(served_ask(served, "POST /api/data", "", body), 413, "too_large");
    expect_refusal(served_ask(served, "POST /api/data", "Content-Length: 99999999999\r\n", ""), 413,
                   "too_large");
}

static void test_stopping_ends_the_jobs(void) {
    Served *served = served_start(NO_TIMEOUT);
    int client = start_endless(served);
    g_autofree char *job = g_strdup_printf("/proc/%d", served_await_jobs(served, 1));
    served_stop(served);
    g_assert_false(g_file_test(job, G_FILE_TEST_EXISTS));
    close(client);
}

/* Whoever inherits the job may never reap it. */
static bool has_ended(GPid process) {
    g_autofree char *path = g_strdup_printf("/proc/%d/status", process);
    g_autofree char *status = NULL;
    return !g_file_get_contents(path, &status, NULL, NULL) || strstr(status, "\nState:\tZ");
}

static void test_jobs_die_with_a_killed_server(void) {
    Served *served = served_start(NO_TIMEOUT);
    int client = start_endless(served);
    GPid job = served_await_jobs(served, 1);
    served_kill(served);
    while (!has_ended(job))
        g_usleep(G_USEC_PER_SEC / 20);
    g_assert_cmpint(read(client, (char[1]){0}, 1), <=, 0);
    close(client);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/limits/slow-job", test_slow_job_blocks_nothing_and_ends_with_its_client);
    g_test_add_func("/limits/busy", test_busy);
    g_test_add_func("/limits/time", test_time);
    g_test_add_func("/limits/job-that-ignores-its-deadline", test_job_that_ignores_its_deadline);
    g_test_add_func("/limits/crash", test_crash);
    g_test_add_func("/limits/memory", test_memory);
    g_test_add_func("/limits/body-size", test_body_size);
    g_test_add_func("/limits/stopping-ends-the-jobs", test_stopping_ends_the_jobs);
    g_test_add_func("/limits/jobs-die-with-a-killed-server", test_jobs_die_with_a_killed_server);
    return g_test_run();
}
