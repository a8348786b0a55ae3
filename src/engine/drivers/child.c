/* The parent's side of child.h. */
#include "engine/drivers/child.h"

#include "engine/drivers/driver.h"
#include "engine/drivers/sqlite.h"
#include "engine/drivers/wire.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MILLISECONDS = 20, /* how soon a cancellation is seen */
    GRACE_SECONDS = 1,      /* past the deadline, for the child to stop by itself */
};

typedef struct {
    Engine engine;
    char *library;
    Process process;
    int mailbox;
    GString *message;
} Child;

void mailbox_read(int mailbox, off_t size, GString *bytes) {
    g_string_set_size(bytes, MAX(size, 0));
    ssize_t taken = pread(mailbox, bytes->str, bytes->len, 0);
    g_string_truncate(bytes, MAX(taken, 0));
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

static EngineStatus await_reply(Child *child, Deadline deadline, Error *error) {
    Deadline last_moment = deadline_extended(deadline, GRACE_SECONDS);
    while (poll(&(struct pollfd){child->process.input, POLLIN}, 1, POLL_MILLISECONDS) < 1)
        if (deadline_passed(last_moment)) {
            process_stop(&child->process);
            return driver_time_out(error, deadline);
        }
    char done = 0;
    return read(child->process.input, &done, 1) == 1
               ? ENGINE_DONE
               : explain_death(process_stop(&child->process), error);
}

static bool send_request(const Child *child) {
    off_t size = (off_t)child->message->len;
    return lseek(child->mailbox, 0, SEEK_SET) == 0 &&
           pwrite(child->mailbox, child->message->str, size, 0) == size &&
           send(child->process.input, &size, sizeof size, MSG_NOSIGNAL) == sizeof size;
}

/* The outcomes of a request. */
typedef struct {
    WireReader outcomes;
    EngineStatus fate; /* ENGINE_DONE if the child lives */
    Error cause;       /* else why it does not */
} Reply;

static Reply exchange(Child *child, Deadline deadline) {
    Reply reply = {0};
    if (child->process.pid && send_request(child)) {
        reply.fate = await_reply(child, deadline, &reply.cause);
    } else {
        reply.fate = driver_fail(&reply.cause, ENGINE_LOST, "SQLite's process has ended");
        process_stop(&child->process);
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
    const char *command[] = {CHILD_NAME, child->library, NULL};
    if (!child->process.pid &&
        (child->mailbox < 0 || !process_start_self(&child->process, command, child->mailbox)))
        return driver_fail(error, ENGINE_LOST, "cannot start SQLite: %s", g_strerror(errno));
    begin_request(child, REQUEST_RESET, deadline);
    Reply reply = exchange(child, deadline);
    EngineStatus status = read_outcome(&reply, NULL, NULL, error);
    if (status == ENGINE_DONE)
        g_strlcpy(engine->version, wire_get_text(&reply.outcomes), sizeof engine->version);
    else
        process_stop(&child->process);
    return status;
}

static void child_close(Engine *engine) {
    Child *child = (Child *)engine;
    process_stop(&child->process);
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
        .engine = {&driver, SQLITE_TRAITS(.parameters = true)},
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
