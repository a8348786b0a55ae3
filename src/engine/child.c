/* The parent's side of child.h. */
#include "engine/child.h"

#include "engine/driver.h"
#include "engine/sqlite.h"
#include "engine/wire.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MILLISECONDS = 20,
    GRACE_MICROSECONDS = 1000000, /* past the deadline, for the child to stop by itself */
};

typedef struct {
    Engine engine;
    char *library;
    GPid pid; /* 0 while there is no process */
    int bell;
    int mailbox;
    GString *message;
} Child;

void mailbox_read(int mailbox, off_t size, GString *bytes) {
    g_string_set_size(bytes, MAX(size, 0));
    ssize_t taken = pread(mailbox, bytes->str, bytes->len, 0);
    g_string_truncate(bytes, MAX(taken, 0));
}

/* The process */

/* A Ctrl-C that reached the child would look like a crash. */
static void leave_process_group(G_GNUC_UNUSED void *unused) {
    setpgid(0, 0);
}

static bool spawn(Child *child, Error *error) {
    int bell[2];
    if (child->mailbox < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, bell) != 0)
        return error_set(error, ERROR_SYSTEM, "cannot start SQLite: %s", g_strerror(errno));
    const char *command[] = {"/proc/self/exe", CHILD_NAME, child->library, NULL};
    const int ours[] = {bell[1], child->mailbox};
    const int theirs[] = {CHILD_BELL, CHILD_MAILBOX};
    GSpawnFlags flags = G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_CLOEXEC_PIPES | G_SPAWN_STDOUT_TO_DEV_NULL;
    g_autoptr(GError) failure = NULL;
    bool spawned = g_spawn_async_with_pipes_and_fds(NULL, command, NULL, flags, leave_process_group,
                                                    NULL, -1, -1, -1, ours, theirs, 2, &child->pid,
                                                    NULL, NULL, NULL, &failure);
    close(bell[1]);
    child->bell = bell[0];
    if (spawned)
        return true;
    close(bell[0]);
    return error_set(error, ERROR_SYSTEM, "cannot start SQLite: %s", failure->message);
}

/* Ends the child, if there is one. Returns its wait status, its own if it was dying. */
static int stop(Child *child) {
    if (!child->pid)
        return 0;
    int status = 0;
    kill(child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->bell);
    child->pid = 0;
    return status;
}

static EngineStatus explain_death(int status, Error *error) {
    if (!WIFSIGNALED(status))
        return driver_fail(error, ENGINE_CRASHED, "SQLite's process ended with status %d",
                           WEXITSTATUS(status));
    int signal = WTERMSIG(status);
    if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP)
        return driver_fail(error, ENGINE_LOST, "SQLite's process was ended from outside");
    return driver_fail(error, ENGINE_CRASHED, "SQLite crashed: %s", g_strsignal(signal));
}

/* The exchange */

static void begin_request(Child *child, RequestKind kind, Deadline deadline) {
    g_string_truncate(child->message, 0);
    wire_put_integer(child->message, kind);
    wire_put_integer(child->message, deadline.end);
}

static EngineStatus await_ring(Child *child, Deadline deadline, Error *error) {
    Deadline patience = deadline;
    patience.end += patience.end ? GRACE_MICROSECONDS : 0;
    while (poll(&(struct pollfd){child->bell, POLLIN}, 1, POLL_MILLISECONDS) < 1)
        if (deadline_passed(patience)) {
            stop(child);
            return driver_time_out(error, deadline);
        }
    char ring = 0;
    return read(child->bell, &ring, 1) == 1 ? ENGINE_DONE : explain_death(stop(child), error);
}

static bool send_request(const Child *child) {
    off_t size = (off_t)child->message->len;
    return lseek(child->mailbox, 0, SEEK_SET) == 0 &&
           pwrite(child->mailbox, child->message->str, size, 0) == size &&
           send(child->bell, &size, sizeof size, MSG_NOSIGNAL) == sizeof size;
}

/* The outcomes of a request. */
typedef struct {
    WireReader outcomes;
    EngineStatus fate; /* ENGINE_DONE if the child lives */
    Error cause;       /* else why it does not */
} Reply;

static Reply exchange(Child *child, Deadline deadline) {
    Reply reply = {0};
    if (child->pid && send_request(child)) {
        reply.fate = await_ring(child, deadline, &reply.cause);
    } else {
        reply.fate = driver_fail(&reply.cause, ENGINE_LOST, "SQLite's process has ended");
        stop(child);
        lseek(child->mailbox, 0, SEEK_SET);
    }
    mailbox_read(child->mailbox, lseek(child->mailbox, 0, SEEK_CUR), child->message);
    reply.outcomes = (WireReader){child->message->str, child->message->str + child->message->len};
    return reply;
}

/* Reads the next outcome. If it is missing, then this is the step that the child died in. */
static EngineStatus read_outcome(Reply *reply, Arena *arena, Result *result, Error *error) {
    WireReader *outcomes = &reply->outcomes;
    EngineStatus status = (EngineStatus)wire_get_integer(outcomes);
    if (status != ENGINE_DONE)
        wire_get_error(outcomes, error);
    else if (result)
        *result = wire_get_result(outcomes, arena);
    if (!outcomes->cut)
        return status;
    if (reply->fate == ENGINE_DONE)
        return driver_fail(error, ENGINE_LOST, "SQLite's process gave a garbled answer");
    return driver_fail(error, reply->fate, "%s", reply->cause.message);
}

/* The driver */

static EngineStatus child_run_batch(Engine *engine, Batch *batch, Deadline deadline, Arena *arena,
                                    Error *error) {
    Child *child = (Child *)engine;
    begin_request(child, REQUEST_BATCH, deadline);
    wire_put_integer(child->message, batch->results != NULL);
    wire_put_integer(child->message, batch->count);
    for (int i = 0; i < batch->count; i++)
        wire_put_statement(child->message, batch->statements[i]);

    Reply reply = exchange(child, deadline);
    for (; batch->done < batch->count; batch->done++) {
        Result *result = batch->results ? &batch->results[batch->done] : NULL;
        EngineStatus status = read_outcome(&reply, arena, result, error);
        if (status != ENGINE_DONE)
            return status;
    }
    return ENGINE_DONE;
}

static EngineStatus child_reset(Engine *engine, Deadline deadline, Error *error) {
    Child *child = (Child *)engine;
    if (!child->pid && !spawn(child, error))
        return ENGINE_LOST;
    begin_request(child, REQUEST_RESET, deadline);
    Reply reply = exchange(child, deadline);
    EngineStatus status = read_outcome(&reply, NULL, NULL, error);
    if (status == ENGINE_DONE)
        g_strlcpy(engine->version, wire_get_text(&reply.outcomes), sizeof engine->version);
    else
        stop(child);
    return status;
}

static void child_close(Engine *engine) {
    Child *child = (Child *)engine;
    stop(child);
    close(child->mailbox);
    g_string_free(child->message, true);
    g_free(child->library);
    g_free(child);
}

Engine *child_open(const char *library, Deadline deadline, Error *error) {
    static const Driver driver = {
        .run_batch = child_run_batch, .reset = child_reset, .close = child_close};

    Child *child = g_new(Child, 1);
    *child = (Child){
        .engine = {&driver, SQLITE_TRAITS},
        /* The loader would search the system's folders for a bare name, and find another build. */
        .library = library && !strchr(library, '/') && g_file_test(library, G_FILE_TEST_EXISTS)
                       ? g_strconcat("./", library, NULL)
                       : g_strdup(library),
        .mailbox = memfd_create("mailbox", MFD_CLOEXEC),
        .message = g_string_new(NULL),
    };
    g_autoptr(Engine) engine = &child->engine;
    return child_reset(engine, deadline, error) == ENGINE_DONE ? g_steal_pointer(&engine) : NULL;
}
