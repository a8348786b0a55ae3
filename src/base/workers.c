/* Each worker has one socket, on which a header and its bytes go each way for each task. */
#include "base/workers.h"

#include "base/process.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MILLISECONDS = 100, /* how soon a deadline is seen */
    GRACE_SECONDS = 5,       /* for a task that is told to stop to report what it has; a guess */
};

typedef struct {
    int64_t number;
    size_t size;
} Header;

typedef struct {
    Process process;
    bool busy;
    int64_t number;
    Deadline limit;
    GString *inbox; /* as much of the reply as has come, header first */
} Worker;

struct Workers {
    Work work;
    Worker *all;
    struct pollfd *polls;
    atomic_bool *cancelled; /* in memory shared with the workers; NULL until there is one */
    Deadline grace;         /* never, until the work is stopped */
    char cause[64];
};

/* Messages */

static bool send_all(int socket, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += MAX(sent, 0);
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t taken = recv(socket, (char *)bytes + done, size - done, 0);
        if (taken == 0 || (taken < 0 && errno != EINTR))
            return false;
        done += MAX(taken, 0);
    }
    return true;
}

static bool send_message(int socket, int64_t number, const char *bytes, size_t size) {
    return send_all(socket, &(Header){number, size}, sizeof(Header)) &&
           send_all(socket, bytes, size);
}

static bool receive_message(int socket, int64_t *number, GString *bytes) {
    Header header = {0};
    if (!receive_all(socket, &header, sizeof header))
        return false;
    *number = header.number;
    g_string_set_size(bytes, header.size);
    return receive_all(socket, bytes->str, bytes->len);
}

/* In a worker */

G_GNUC_NORETURN static void serve(const Workers *workers, int socket) {
    const Work *work = &workers->work;
    for (int i = 0; i < work->jobs; i++)
        if (workers->all[i].process.pid)
            close(workers->all[i].process.input);
    GString *request = g_string_new(NULL);
    GString *reply = g_string_new(NULL);
    Task task = {.request = request, .deadline = {work->deadline.end, workers->cancelled}};
    while (receive_message(socket, &task.number, request)) {
        work->perform(work->context, &task, g_string_truncate(reply, 0));
        if (!send_message(socket, task.number, reply->str, reply->len))
            break;
    }
    if (work->leave)
        work->leave(work->context);
    _exit(EXIT_SUCCESS);
}

/* In the parent */

static int count_cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)g_get_num_processors();
}

Workers *workers_new(const Work *work) {
    Workers *workers = g_new0(Workers, 1);
    int jobs = work->jobs > 0 ? work->jobs : count_cores();
    *workers = (Workers){*work, g_new0(Worker, jobs), g_new0(struct pollfd, jobs)};
    workers->work.jobs = jobs;
    for (int i = 0; i < jobs; i++)
        workers->all[i].inbox = g_string_new(NULL);
    return workers;
}

static bool share_flag(Workers *workers) {
    if (workers->cancelled)
        return true;
    void *page =
        mmap(NULL, sizeof(atomic_bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    workers->cancelled = page == MAP_FAILED ? NULL : page;
    return workers->cancelled != NULL;
}

/* False, with errno set, on failure. */
static bool start(Workers *workers, Worker *worker) {
    if (!share_flag(workers) || !process_fork(&worker->process))
        return false;
    if (worker->process.pid == 0)
        serve(workers, worker->process.input);
    return true;
}

/* Prefers a worker that already runs. NULL if all are busy. */
static Worker *find_idle(const Workers *workers) {
    Worker *idle = NULL;
    for (Worker *worker = workers->all; worker < workers->all + workers->work.jobs; worker++)
        if (!worker->busy && (!idle || (worker->process.pid && !idle->process.pid)))
            idle = worker;
    return idle;
}

bool workers_have_room(const Workers *workers) {
    return find_idle(workers) != NULL;
}

bool workers_busy(const Workers *workers) {
    for (int i = 0; i < workers->work.jobs; i++)
        if (workers->all[i].busy)
            return true;
    return false;
}

bool workers_submit(Workers *workers, int64_t number, const char *request, size_t size,
                    Error *error) {
    Worker *worker = find_idle(workers);
    g_assert(worker);
    /* A death between tasks is not this task's fault. */
    if (worker->process.pid && !send_message(worker->process.input, number, request, size))
        process_stop(&worker->process);
    if (!worker->process.pid) {
        if (!start(workers, worker))
            return error_set(error, ERROR_SYSTEM, "cannot start a worker: %s", g_strerror(errno));
        send_message(worker->process.input, number, request,
                     size); /* workers_wait sees a failure */
    }
    double seconds = workers->work.task_seconds;
    if (seconds > 0 && workers->work.extra_seconds)
        seconds += workers->work.extra_seconds(request);
    worker->busy = true;
    worker->number = number;
    worker->limit = seconds > 0 ? deadline_after(seconds, NULL) : (Deadline){0};
    g_string_truncate(worker->inbox, 0);
    return true;
}

/* Takes what has come, without waiting. False once the worker has hung up. */
static bool drain(Worker *worker) {
    char chunk[16 << 10];
    ssize_t taken = 0;
    while ((taken = recv(worker->process.input, chunk, sizeof chunk, MSG_DONTWAIT)) > 0)
        g_string_append_len(worker->inbox, chunk, taken);
    return taken < 0 && (errno == EAGAIN || errno == EINTR);
}

static bool has_replied(const Worker *worker) {
    Header header = {0};
    if (worker->inbox->len >= sizeof header)
        memcpy(&header, worker->inbox->str, sizeof header);
    return worker->inbox->len == sizeof header + header.size;
}

static const char *explain_death(Workers *workers, int status) {
    if (WIFSIGNALED(status))
        return g_strsignal(WTERMSIG(status));
    g_snprintf(workers->cause, sizeof workers->cause, "Exit status %d", WEXITSTATUS(status));
    return workers->cause;
}

/* False if the worker's task goes on. */
static bool conclude(Workers *workers, Worker *worker, TaskReport *report) {
    bool connected = drain(worker);
    if (has_replied(worker)) {
        *report = (TaskReport){worker->number, TASK_DONE, worker->inbox->str + sizeof(Header),
                               worker->inbox->len - sizeof(Header)};
    } else if (!connected) {
        *report = (TaskReport){worker->number, TASK_CRASHED,
                               .cause = explain_death(workers, process_stop(&worker->process))};
    } else if (deadline_passed(worker->limit) || deadline_passed(workers->grace)) {
        process_stop(&worker->process);
        *report = (TaskReport){worker->number, TASK_OVERRAN, .cause = "Past its time limit"};
    } else {
        return false;
    }
    worker->busy = false;
    return true;
}

static void begin_grace(Workers *workers, bool cancel) {
    if (cancel && workers->cancelled)
        atomic_store(workers->cancelled, true);
    if (!workers->grace.end)
        workers->grace = deadline_after(GRACE_SECONDS, NULL);
}

bool workers_wait(Workers *workers, TaskReport *report) {
    const Work *work = &workers->work;
    if (deadline_passed(work->deadline))
        begin_grace(workers, deadline_cancelled(work->deadline));
    if (!workers_busy(workers))
        return false;
    for (int i = 0; i < work->jobs; i++)
        workers->polls[i] =
            (struct pollfd){workers->all[i].busy ? workers->all[i].process.input : -1, POLLIN};
    poll(workers->polls, work->jobs, POLL_MILLISECONDS);

    /* The oldest task first, so that quick ones cannot starve it. */
    Worker *oldest = NULL;
    for (int i = 0; i < work->jobs; i++) {
        Worker *worker = &workers->all[i];
        bool due = workers->polls[i].revents || deadline_passed(worker->limit) ||
                   deadline_passed(workers->grace);
        if (worker->busy && due && (!oldest || worker->number < oldest->number))
            oldest = worker;
    }
    return oldest && conclude(workers, oldest, report);
}

void workers_free(Workers *workers) {
    if (!workers)
        return;
    Worker *end = workers->all + workers->work.jobs;
    workers->grace = (Deadline){0};
    begin_grace(workers, true);
    for (Worker *worker = workers->all; worker < end; worker++)
        if (worker->process.pid)
            shutdown(worker->process.input, SHUT_WR);
    for (Worker *worker = workers->all; worker < end; worker++) {
        while (worker->process.pid && drain(worker) && !deadline_passed(workers->grace))
            poll(&(struct pollfd){worker->process.input, POLLIN}, 1, POLL_MILLISECONDS);
        process_stop(&worker->process);
        g_string_free(worker->inbox, true);
    }
    if (workers->cancelled)
        munmap(workers->cancelled, sizeof(atomic_bool));
    g_free(workers->all);
    g_free(workers->polls);
    g_free(workers);
}
