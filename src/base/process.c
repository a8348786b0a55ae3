#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 50, CHUNK = 64 << 10, MOST_OUTPUT = 16 << 20, TIDY_SECONDS = 30 };

static void prepare_child(void *context) {
    const Launch *launch = context;
    setpgid(0, 0);
    signal(SIGHUP, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, launch->tidy ? SIGHUP : SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    umask(022);
}

static void close_once(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

bool process_start(Process *process, const Launch *launch, Error *error) {
    /* A write to a socket can fail without a signal, and one to a pipe cannot. */
    int input[2] = {-1, -1};
    int output[2] = {-1, -1};
    if (launch->log)
        output[1] = open(launch->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool connected = (launch->log ? output[1] >= 0 : pipe2(output, O_CLOEXEC) == 0) &&
                     socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) == 0;
    g_autoptr(GError) problem = NULL;
    *process = (Process){.input = input[1], .output = output[0], .tidy = launch->tidy};
    if (!connected ||
        !g_spawn_async_with_fds(launch->folder, (char **)launch->argv, (char **)launch->environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, prepare_child,
                                (void *)launch, &process->pid, input[0], output[1], output[1],
                                &problem)) {
        error_set(error, ERROR_SYSTEM, "cannot run %s: %s", launch->argv[0],
                  problem ? problem->message : g_strerror(errno));
        close_once(&process->input);
        close_once(&process->output);
    }
    close_once(&input[0]);
    close_once(&output[1]);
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

Heard process_exchange(Process *process, const char *input, const char *mark, Deadline deadline,
                       GString *output) {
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
            close_once(&process->input);
        if (unsent == 0 && process->output < 0)
            return HEARD_END;
        struct pollfd ends[] = {{process->output, POLLIN},
                                {unsent > 0 ? process->input : -1, POLLOUT}};
        if (poll(ends, G_N_ELEMENTS(ends), POLL_MILLISECONDS) <= 0 || !ends[0].revents)
            continue;
        if (!receive(process, output))
            return HEARD_END;
        if (mark && ends_with_marked_line(output, mark))
            return HEARD_MARK;
    }
    return HEARD_NOTHING;
}

int process_finish(Process *process, Deadline deadline) {
    if (process->pid == 0)
        return -1;
    close_once(&process->input);
    int status = 0;
    for (gulong pause = 200; waitpid(process->pid, &status, WNOHANG) == 0;) {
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
    close_once(&process->output);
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

bool process_succeeds(const Launch *launch, Deadline deadline, Error *error) {
    enum { TAIL = 400 };
    g_autoptr(GString) output = g_string_new(NULL);
    if (process_run(launch, NULL, deadline, output, error) == 0)
        return true;
    if (deadline_cancelled(deadline))
        return error_set(error, ERROR_SYSTEM, "interrupted");
    g_autofree char *tail =
        g_utf8_make_valid(output->str + output->len - MIN(output->len, (size_t)TAIL), -1);
    return error_set(error, ERROR_SYSTEM, "%s failed: %s", launch->argv[0], g_strstrip(tail));
}
