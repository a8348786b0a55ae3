/* The child's side of child.h. */
#include "engine/drivers/child.h"

#include "engine/drivers/sqlite.h"
#include "engine/drivers/wire.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

const char CHILD_NAME[] = "sqlattest-sqlite";

typedef struct {
    const char *library;
    Engine *engine; /* NULL until the first reset */
    Arena *arena;
    GString *outcome;
} Host;

static void begin_outcome(Host *host, EngineStatus status, const Error *error) {
    g_string_truncate(host->outcome, 0);
    wire_put_integer(host->outcome, status);
    if (status != ENGINE_DONE)
        wire_put_error(host->outcome, error);
}

static void post_outcome(const Host *host) {
    const GString *outcome = host->outcome;
    if (write(CHILD_MAILBOX, outcome->str, outcome->len) != (ssize_t)outcome->len)
        raise(SIGKILL); /* which the parent does not blame on SQLite */
}

static void serve_reset(Host *host, Deadline deadline) {
    Error error = {0};
    if (host->engine)
        engine_reset(host->engine, deadline, &error);
    else
        host->engine = sqlite_open(host->library, &error);
    begin_outcome(host, error.kind == ERROR_NONE ? ENGINE_DONE : ENGINE_LOST, &error);
    if (error.kind == ERROR_NONE)
        wire_put_text(host->outcome, engine_version(host->engine));
    post_outcome(host);
}

static void serve_batch(Host *host, WireReader *request, Deadline deadline) {
    bool wants_results = wire_get_integer(request);
    Error error = {0};
    EngineStatus status = ENGINE_DONE;
    for (int64_t left = wire_get_integer(request); left > 0 && status == ENGINE_DONE; left--) {
        Result result = {0};
        status = engine_run(host->engine, wire_get_statement(request, host->arena), deadline,
                            host->arena, wants_results ? &result : NULL, &error);
        begin_outcome(host, status, &error);
        if (status == ENGINE_DONE && wants_results)
            wire_put_result(host->outcome, &result);
        post_outcome(host);
        arena_clear(host->arena);
    }
}

static void serve(const char *library) {
    Host host = {.library = library, .arena = arena_new(), .outcome = g_string_new(NULL)};
    GString *bytes = g_string_new(NULL);
    off_t size = 0;
    while (read(CHILD_SOCKET, &size, sizeof size) == sizeof size) {
        mailbox_read(CHILD_MAILBOX, size, bytes);
        WireReader request = {bytes->str, bytes->str + bytes->len};
        RequestKind kind = (RequestKind)wire_get_integer(&request);
        Deadline deadline = {.end = wire_get_integer(&request)};
        if (kind == REQUEST_RESET)
            serve_reset(&host, deadline);
        else
            serve_batch(&host, &request, deadline);
        if (write(CHILD_SOCKET, "", 1) != 1)
            return;
    }
}

/* Ends the process when the parent ends, even if SQLite hangs. */
static void *watch_parent(G_GNUC_UNUSED void *unused) {
    while (poll(&(struct pollfd){CHILD_SOCKET, POLLRDHUP}, 1, -1) < 1)
        continue;
    _exit(0);
}

/* NULL for none. A constructor gets no arguments once link-time optimisation has merged it. */
static const char *read_argument(void) {
    char *words = NULL;
    gsize size = 0;
    if (!g_file_get_contents("/proc/self/cmdline", &words, &size, NULL))
        _exit(1);
    size_t second = strlen(words) + 1;
    return second < size ? words + second : NULL;
}

/*
 * The child is this program run again, since after a bare fork it could find a lock that another
 * thread held. As a constructor, this works in any program that links the engines.
 */
__attribute__((constructor)) static void child_main(void) {
    if (strcmp(program_invocation_name, CHILD_NAME) != 0)
        return;
    /* A crash must show as its signal: no core file, and no report from a sanitizer. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    signal(SIGFPE, SIG_DFL);
    g_thread_new("watch-parent", watch_parent, NULL);
    serve(read_argument());
    _exit(0);
}
