#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MILLISECONDS = 50, /* how soon a cancellation is seen */
    CHUNK = 64 << 10,       /* what a pipe holds */
    MOST_OUTPUT = 16 << 20,
    TIDY_SECONDS = 30, /* a guess at the longest clean-up */
    FIRST_PAUSE_MICROSECONDS = 200,
};

/* The parent may have died before the signal was asked for. */
static void die_with(pid_t parent, int signal) {
    if (prctl(PR_SET_PDEATHSIG, signal) != 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
}

typedef struct {
    pid_t parent;
    bool tidy;
} ChildSetup;

static void prepare_child(void *context) {
    const ChildSetup *setup = context;
    setsid();
    signal(SIGHUP, SIG_DFL);
    die_with(setup->parent, setup->tidy ? SIGHUP : SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    umask(022);
}

void descriptor_close(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

GBytes *descriptor_map(int file) {
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, false, NULL);
    descriptor_close(&file);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

/* The caller keeps `output` and `errors`. If either is -1, errno says why. */
static bool spawn(Process *process, const Launch *launch, int output, int errors, Error *error) {
    /* A write to a socket can fail without a signal, and one to a pipe cannot. */
    int input[2] = {-1, -1};
    bool connected = output >= 0 && errors >= 0 &&
                     socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) == 0;
    g_autoptr(GError) problem = NULL;
    ChildSetup setup = {getpid(), launch->tidy};
    *process = (Process){.input = input[1], .output = -1, .tidy = launch->tidy};
    if (!connected ||
        !g_spawn_async_with_fds(launch->folder, (char **)launch->argv, (char **)launch->environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                &setup, &process->pid, input[0], output, errors, &problem)) {
        error_set(error, ERROR_SYSTEM, "cannot run %s: %s", launch->argv[0],
                  problem ? problem->message : g_strerror(errno));
        descriptor_close(&process->input);
    }
    descriptor_close(&input[0]);
    return process->pid != 0;
}

bool process_start(Process *process, const Launch *launch, Error *error) {
    int output[2] = {-1, -1};
    if (launch->log)
        output[1] = open(launch->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    else if (pipe2(output, O_CLOEXEC) != 0)
        output[1] = -1;
    if (spawn(process, launch, output[1], output[1], error))
        process->output = output[0];
    else
        descriptor_close(&output[0]);
    descriptor_close(&output[1]);
    return process->pid != 0;
}

static bool ends_with_marked_line(const GString *output, const char *mark) {
    if (output->len == 0 || output->str[output->len - 1] != '\n')
        return false;
    const char *before = memrchr(output->str, '\n', output->len - 1);
    const char *line = before ? before : output->str;
    return memmem(line, (size_t)(output->str + output->len - line), mark, strlen(mark)) != NULL;
}

/* False at the end of the output. */
static bool receive(const Process *process, GString *output) {
    char chunk[CHUNK];
    ssize_t size = read(process->output, chunk, sizeof chunk);
    if (size <= 0)
        return size < 0 && errno == EINTR;
    if (output->len > MOST_OUTPUT)
        g_string_erase(output, MOST_OUTPUT / 2, (gssize)(output->len - MOST_OUTPUT / 2 - CHUNK));
    g_string_append_len(output, chunk, size);
    return true;
}

ExchangeEnd process_exchange(Process *process, const char *input, const char *mark,
                             Deadline deadline, GString *output) {
    size_t unsent = input ? strlen(input) : 0;
    while (!deadline_passed(deadline)) {
        if (unsent > 0) {
            ssize_t sent = send(process->input, input, unsent, MSG_NOSIGNAL | MSG_DONTWAIT);
            if (sent < 0 && errno != EAGAIN && errno != EINTR)
                sent = (ssize_t)unsent; /* it has stopped listening */
            input += MAX(sent, 0);
            unsent -= (size_t)MAX(sent, 0);
        }
        if (unsent == 0 && !mark)
            descriptor_close(&process->input);
        if (unsent == 0 && process->output < 0)
            return EXCHANGE_EOF;
        struct pollfd ends[] = {{process->output, POLLIN},
                                {unsent > 0 ? process->input : -1, POLLOUT}};
        if (poll(ends, G_N_ELEMENTS(ends), POLL_MILLISECONDS) <= 0 || !ends[0].revents)
            continue;
        if (!receive(process, output))
            return EXCHANGE_EOF;
        if (mark && ends_with_marked_line(output, mark))
            return EXCHANGE_MARK;
    }
    return EXCHANGE_TIMED_OUT;
}

int process_finish(Process *process, Deadline deadline) {
    if (process->pid == 0)
        return -1;
    descriptor_close(&process->input);
    int status = 0;
    /* The pauses grow by a quarter, so they add about that share to the time of a run. */
    for (gulong pause = FIRST_PAUSE_MICROSECONDS; waitpid(process->pid, &status, WNOHANG) == 0;) {
        if (deadline_passed(deadline)) {
            if (process->tidy)
                kill(process->pid, SIGHUP);
            else
                kill(-process->pid, SIGKILL);
            process->tidy = false;
            deadline = deadline_after(TIDY_SECONDS, NULL);
        }
        g_usleep(pause);
        pause = MIN(pause + pause / 4, POLL_MILLISECONDS * 1000UL);
    }
    descriptor_close(&process->output);
    process->pid = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void process_kill(Process *process) {
    process_finish(process, (Deadline){.end = 1});
}

int process_run(const Launch *launch, const char *input, Deadline deadline, GString *output,
                Error *error) {
    Process process = {0};
    if (!process_start(&process, launch, error))
        return -1;
    process_exchange(&process, input, NULL, deadline, output);
    return process_finish(&process, deadline);
}

static void append_file(GString *text, int file) {
    g_autoptr(GBytes) bytes = descriptor_map(file);
    if (bytes)
        g_string_append_len(text, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

int process_capture(const Launch *launch, Deadline deadline, GString *output, GString *errors,
                    Error *error) {
    /* Unlike a pipe, a file in memory never fills, so nothing need be read until the end. */
    int output_file = memfd_create("output", MFD_CLOEXEC);
    int errors_file = memfd_create("errors", MFD_CLOEXEC);
    Process process = {0};
    spawn(&process, launch, output_file, errors_file, error);
    int status = process_finish(&process, deadline);
    append_file(output, output_file);
    append_file(errors, errors_file);
    return status;
}

bool process_succeeds(const Launch *launch, Deadline deadline, Error *error) {
    enum { TAIL = 400 }; /* bytes, which fit in a message beside the name */
    g_autoptr(GString) output = g_string_new(NULL);
    if (process_run(launch, NULL, deadline, output, error) == 0)
        return true;
    if (deadline_cancelled(deadline))
        return error_set(error, ERROR_SYSTEM, "interrupted");
    g_autofree char *tail =
        g_utf8_make_valid(output->str + output->len - MIN(output->len, (size_t)TAIL), -1);
    return error_set(error, ERROR_SYSTEM, "%s failed: %s", launch->argv[0], g_strstrip(tail));
}

static void detach(G_GNUC_UNUSED void *context) {
    setsid();
    /* A shell cannot catch a signal that is ignored when it starts, as in a background job. */
    signal(SIGQUIT, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    umask(077);
}

GPid process_start_detached(const Launch *launch, int input, Error *error) {
    GPid pid = 0;
    g_autoptr(GError) problem = NULL;
    if (!g_spawn_async_with_fds(launch->folder, (char **)launch->argv, (char **)launch->environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                    G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                                detach, NULL, &pid, input, -1, -1, &problem))
        error_set(error, ERROR_SYSTEM, "cannot run %s: %s", launch->argv[0], problem->message);
    return pid;
}

/* Our own code */

/* Returns 0 or an errno. Unlike a fork, this costs the same however large the parent is. */
static int spawn_self(pid_t *pid, const char *const *argv, int socket, int file) {
    /* A copy out of the way, since `file` may be one of the numbers that are assigned first. */
    int shared = file < 0 ? -1 : fcntl(file, F_DUPFD_CLOEXEC, PROCESS_SHARED_FILE + 1);
    if (file >= 0 && shared < 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (shared >= 0)
        posix_spawn_file_actions_adddup2(&actions, shared, PROCESS_SHARED_FILE);
    posix_spawn_file_actions_addclosefrom_np(&actions, PROCESS_SHARED_FILE + (shared >= 0));
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int failure =
        posix_spawn(pid, "/proc/self/exe", &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    descriptor_close(&shared);
    return failure;
}

bool process_start_self(Process *process, const char *const *argv, int file) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t pid = 0;
    int failure = spawn_self(&pid, argv, ends[1], file);
    close(ends[1]);
    if (failure)
        descriptor_close(&ends[0]);
    *process = (Process){failure ? 0 : pid, ends[0], -1};
    errno = failure;
    return !failure;
}

static void depend_on(pid_t parent) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    die_with(parent, SIGKILL);
}

bool process_fork(Process *process) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    fflush(NULL); /* or a child that calls exit would write our buffers again */
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0)
        depend_on(parent);
    int own = pid == 0;
    close(ends[!own]);
    if (pid < 0)
        descriptor_close(&ends[own]);
    *process = (Process){MAX(pid, 0), ends[own], -1};
    return pid >= 0;
}

int process_stop(Process *process) {
    if (process->pid == 0)
        return 0;
    /* With its group, if it leads one. */
    kill(getpgid(process->pid) == process->pid ? -process->pid : process->pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    descriptor_close(&process->input);
    process->pid = 0;
    return status;
}
