#include "base/workers.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    int served;
    int pipe[2]; /* a worker writes here what it cannot reply */
} State;

static void announce(const State *state, const char *word) {
    g_assert_cmpint(write(state->pipe[1], word, strlen(word)), ==, (ssize_t)strlen(word));
}

static void assert_announced(const State *state, const char *expected) {
    char word[16] = {0};
    g_assert_cmpint(read(state->pipe[0], word, sizeof word - 1), >=, 0);
    g_assert_cmpstr(word, ==, expected);
}

/* The request says what to do; any other is sent back. */
static void perform(void *context, const Task *task, GString *reply) {
    State *state = context;
    const char *order = task->request->str;
    state->served++;
    if (strcmp(order, "die") == 0)
        raise(SIGKILL);
    if (strcmp(order, "exit") == 0)
        _exit(7);
    if (strcmp(order, "hang") == 0) {
        announce(state, "hanging");
        pause();
    }
    while (strcmp(order, "wait") == 0 && !deadline_passed(task->deadline))
        g_usleep(1000);
    if (strcmp(order, "count") == 0)
        g_string_printf(reply, "%d", state->served);
    else if (strcmp(order, "pid") == 0)
        g_string_printf(reply, "%d", getpid());
    else
        g_string_append_len(reply, order, (gssize)task->request->len);
}

static void leave(void *context) {
    announce(context, "left");
}

static void set_up(State *state, G_GNUC_UNUSED const void *unused) {
    g_assert_no_errno(pipe(state->pipe));
}

static void tear_down(State *state, G_GNUC_UNUSED const void *unused) {
    close(state->pipe[0]);
    close(state->pipe[1]);
}

static void submit(Workers *workers, int64_t number, const char *order) {
    g_assert_true(workers_submit(workers, number, order, strlen(order), &(Error){0}));
}

static TaskReport await(Workers *workers) {
    TaskReport report;
    while (!workers_wait(workers, &report))
        g_assert_true(workers_busy(workers));
    return report;
}

static TaskReport run_one(Workers *workers, const char *order) {
    submit(workers, 0, order);
    return await(workers);
}

static void test_reports_each_task_once(State *state, G_GNUC_UNUSED const void *unused) {
    enum { TASKS = 200 };
    g_autoptr(Workers) workers = workers_new(&(Work){3, .perform = perform, .context = state});
    bool seen[TASKS] = {0};
    for (int submitted = 0, reported = 0; reported < TASKS; reported++) {
        for (; submitted < TASKS && workers_have_room(workers); submitted++) {
            g_autofree char *order = g_strdup_printf("%d", submitted);
            submit(workers, submitted, order);
        }
        TaskReport report = await(workers);
        g_assert_cmpint(g_ascii_strtoll(report.reply, NULL, 10), ==, report.number);
        g_assert_false(seen[report.number]);
        seen[report.number] = true;
    }
    g_assert_false(workers_busy(workers));
}

static void test_carries_any_bytes(State *state, G_GNUC_UNUSED const void *unused) {
    enum { SIZE = 3 << 20 };
    g_autoptr(Workers) workers = workers_new(&(Work){1, .perform = perform, .context = state});
    g_autofree char *bytes = g_malloc(SIZE);
    for (int i = 0; i < SIZE; i++)
        bytes[i] = (char)(i % 251);
    g_assert_true(workers_submit(workers, 0, bytes, SIZE, &(Error){0}));
    TaskReport report = await(workers);
    g_assert_cmpmem(report.reply, report.size, bytes, SIZE);
    g_assert_cmpstr(run_one(workers, "").reply, ==, "");
}

static void test_keeps_state_until_it_leaves(State *state, G_GNUC_UNUSED const void *unused) {
    Workers *workers = workers_new(&(Work){2, .perform = perform, leave, state});
    g_assert_cmpstr(run_one(workers, "count").reply, ==, "1");
    g_assert_cmpstr(run_one(workers, "count").reply, ==, "2");
    workers_free(workers);
    assert_announced(state, "left");
}

static void test_goes_on_after_a_crash(State *state, G_GNUC_UNUSED const void *unused) {
    g_autoptr(Workers) workers = workers_new(&(Work){1, .perform = perform, .context = state});
    TaskReport report = run_one(workers, "die");
    g_assert_cmpint(report.fate, ==, TASK_CRASHED);
    g_assert_cmpstr(report.cause, ==, g_strsignal(SIGKILL));
    g_assert_cmpstr(run_one(workers, "exit").cause, ==, "Exit status 7");
    g_assert_cmpstr(run_one(workers, "count").reply, ==, "1");
}

static void test_blames_no_task_for_an_idle_death(State *state, G_GNUC_UNUSED const void *unused) {
    g_autoptr(Workers) workers = workers_new(&(Work){1, .perform = perform, .context = state});
    pid_t pid = (pid_t)g_ascii_strtoll(run_one(workers, "pid").reply, NULL, 10);
    g_assert_cmpint(pid, >, 0);
    g_assert_no_errno(kill(pid, SIGKILL));
    g_assert_no_errno(waitid(P_PID, pid, &(siginfo_t){0}, WEXITED | WNOWAIT));
    g_assert_cmpstr(run_one(workers, "count").reply, ==, "1");
}

static void test_kills_a_task_that_overruns(State *state, G_GNUC_UNUSED const void *unused) {
    g_autoptr(Workers) workers =
        workers_new(&(Work){1, 0.01, .perform = perform, .context = state});
    g_assert_cmpint(run_one(workers, "hang").fate, ==, TASK_OVERRAN);
    g_assert_true(workers_have_room(workers));
}

static void test_passes_on_a_cancellation(State *state, G_GNUC_UNUSED const void *unused) {
    atomic_bool cancelled = false;
    g_autoptr(Workers) workers = workers_new(
        &(Work){2, .deadline = {.cancelled = &cancelled}, .perform = perform, .context = state});
    submit(workers, 1, "wait");
    g_assert_cmpstr(run_one(workers, "meanwhile").reply, ==, "meanwhile");
    atomic_store(&cancelled, true);
    g_assert_cmpstr(await(workers).reply, ==, "wait");
}

static void test_dies_with_the_parent(State *state, G_GNUC_UNUSED const void *unused) {
    pid_t parent = fork();
    g_assert_no_errno(parent);
    if (parent == 0) {
        submit(workers_new(&(Work){1, .perform = perform, .context = state}), 0, "hang");
        pause();
    }
    close(state->pipe[1]);
    state->pipe[1] = -1;
    assert_announced(state, "hanging");
    g_assert_no_errno(kill(parent, SIGKILL));
    g_assert_no_errno(waitpid(parent, NULL, 0));
    assert_announced(state, ""); /* the pipe ends when its last writer does */
}

static void add(const char *path, void (*test)(State *, const void *)) {
    g_test_add(path, State, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    add("/workers/reports-each-task-once", test_reports_each_task_once);
    add("/workers/carries-any-bytes", test_carries_any_bytes);
    add("/workers/keeps-state-until-it-leaves", test_keeps_state_until_it_leaves);
    add("/workers/goes-on-after-a-crash", test_goes_on_after_a_crash);
    add("/workers/blames-no-task-for-an-idle-death", test_blames_no_task_for_an_idle_death);
    add("/workers/kills-a-task-that-overruns", test_kills_a_task_that_overruns);
    add("/workers/passes-on-a-cancellation", test_passes_on_a_cancellation);
    add("/workers/dies-with-the-parent", test_dies_with_the_parent);
    return g_test_run();
}
