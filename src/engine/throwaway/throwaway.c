/*
 * scripts/supervise.sh does the work, in a process that outlives ours. All that is known of a
 * server is in its folder, whose name each of our processes can work out, so they share no memory.
 */
#include "engine/throwaway/throwaway.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/jail.h"
#include "engine/throwaway/installation.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    START_SECONDS = 120, /* MySQL takes 20 to make its first data folder on a busy machine */
    STOP_MILLISECONDS = 30000,
    POLL_MICROSECONDS = 500,
    LONGEST_TEMPORARY_PATH = 35, /* since that of a socket has room for 107 bytes */
    DIGEST_LENGTH = 6,
    LOG_TAIL = 300,
    OWN_MEGABYTES = 256, /* for the journal and the catalogs of a bounded server */
};

#define JAILED_SOCKETS "/run/sockets"

extern const EmbeddedFile THROWAWAY_SCRIPTS[];

struct Throwaways {
    Arena *arena;
    int lifeline[2]; /* ours, and the supervisors' */
    int failure;     /* errno, if there is no lifeline */
    pid_t owner;
    guint32 random;
    IntList children;
    ThrowawayBounds bounds;  /* zeroes for none */
    ThrowawayLender *lender; /* if set, it starts nothing itself */
    void *context;
};

/* Several threads may each start a server. */
G_LOCK_DEFINE_STATIC(children);

typedef struct {
    Arena *arena;
    Installation installation;
    bool is_jailed;
    const char *folder;
    ThrowawayBounds bounds;
    GPid supervisor; /* if it was started just now */
} Server;

Throwaways *throwaways_new(void) {
    Arena *arena = arena_new();
    Throwaways *throwaways = ARENA_MAKE(arena, Throwaways, arena, {-1, -1}, .owner = getpid());
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, throwaways->lifeline) != 0 ||
        getentropy(&throwaways->random, sizeof throwaways->random) != 0)
        throwaways->failure = errno;
    return throwaways;
}

Throwaways *throwaways_new_bounded(ThrowawayBounds bounds) {
    Throwaways *throwaways = throwaways_new();
    throwaways->bounds = bounds;
    return throwaways;
}

Throwaways *throwaways_borrow(ThrowawayLender *lender, void *context) {
    Arena *arena = arena_new();
    return ARENA_MAKE(arena, Throwaways, arena, {-1, -1}, .lender = lender, .context = context);
}

/* The supervisors and the servers hold the other end, so it closes when the last has ended. */
void throwaways_free(Throwaways *throwaways) {
    if (!throwaways)
        return;
    descriptor_close(&throwaways->lifeline[1]);
    struct pollfd end = {throwaways->lifeline[0], POLLRDHUP};
    if (shutdown(end.fd, SHUT_WR) == 0 && TEMP_FAILURE_RETRY(poll(&end, 1, STOP_MILLISECONDS)) > 0)
        LIST_FOREACH (child, throwaways->children)
            waitpid(*child, NULL, 0);
    descriptor_close(&throwaways->lifeline[0]);
    arena_free(throwaways->arena);
}

/* Folders */

static const char *temporary_folder(void) {
    const char *folder = g_get_tmp_dir();
    bool suits =
        folder[0] == '/' && strlen(folder) <= LONGEST_TEMPORARY_PATH && !strchr(folder, ',');
    return suits ? folder : "/tmp";
}

/* A process number follows, which means something only among processes with the same start. */
static const char *name_start(Arena *arena) {
    struct stat namespace = {0};
    stat("/proc/self/ns/pid", &namespace);
    return arena_printf(arena, "sqlattest-server-%jx-", (uintmax_t) namespace.st_ino);
}

/* A folder stays only if its supervisor was killed too. */
static void sweep(Arena *arena) {
    const char *start = name_start(arena);
    g_autoptr(GDir) folder = g_dir_open(temporary_folder(), 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (!g_str_has_prefix(name, start))
            continue;
        pid_t owner = (pid_t)g_ascii_strtoll(name + strlen(start), NULL, 10);
        const char *path = path_join(arena, temporary_folder(), name);
        struct stat status;
        if (kill(owner, 0) != 0 && errno == ESRCH && lstat(path, &status) == 0 &&
            status.st_uid == geteuid())
            folder_remove(path);
    }
}

static const char *script_named(const char *name) {
    return embedded_find(THROWAWAY_SCRIPTS, name)->bytes;
}

static const char *digest(const Server *server) {
    const char *all =
        arena_printf(server->arena, "%s%s", server->installation.stamp, script_named("server.sh"));
    return arena_take(server->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1));
}

static void choose_folder(const Throwaways *throwaways, Server *server) {
    server->folder = arena_printf(server->arena, "%s/%s%d-%08x-%.*s%s", temporary_folder(),
                                  name_start(server->arena), throwaways->owner, throwaways->random,
                                  DIGEST_LENGTH, digest(server), server->is_jailed ? "" : "u");
}

static bool has_file(const Server *server, const char *name) {
    return g_file_test(path_join(server->arena, server->folder, name), G_FILE_TEST_EXISTS);
}

/* Starting */

static TextList confinement(const Server *server, bool hides_accounts) {
    static const char *const PARTS[] = {"bin",     "sbin",    "lib",  "lib64",
                                        "libexec", "scripts", "share"};
    Arena *arena = server->arena;
    if (!server->is_jailed)
        return jail_step_down(arena);
    Jail jail = {.folder = "/tmp", .hides_accounts = hides_accounts};
    /* Apart, so that rows and sorts which fill their own leave the server the room that it needs.
     */
    const int megabytes = server->bounds.mebibytes;
    JailMount rooms[] = {{MOUNT_EMPTY, "/tmp", .megabytes = OWN_MEGABYTES},
                         {MOUNT_EMPTY, "/tmp/store", .megabytes = megabytes},
                         {MOUNT_EMPTY, "/tmp/spill", .megabytes = megabytes / 4}};
    for (size_t i = 0; megabytes > 0 && i < G_N_ELEMENTS(rooms); i++)
        LIST_PUSH(arena, &jail.mounts, rooms[i]);
    const char *prefix = server->installation.prefix;
    for (size_t i = 0; !g_str_has_prefix(prefix, "/usr") && i < G_N_ELEMENTS(PARTS); i++) {
        const char *path = path_join(arena, prefix, PARTS[i]);
        LIST_PUSH(arena, &jail.mounts, (JailMount){MOUNT_READ_IF_PRESENT, path, path});
    }
    LIST_PUSH(arena, &jail.mounts,
              (JailMount){MOUNT_WRITE, JAILED_SOCKETS, path_join(arena, server->folder, "run")});
    return jail_prefix(arena, &jail);
}

/* A line for the shell. Only a new data folder needs to know who its user is. */
static const char *step_command(const Server *server, const char *step) {
    Arena *arena = server->arena;
    TextList words = confinement(server, strcmp(step, "serve") == 0);
    const char *own[] = {"sh",
                         "-c",
                         script_named("server.sh"),
                         "server.sh",
                         step,
                         server->installation.kind,
                         server->installation.program,
                         server->is_jailed ? JAILED_SOCKETS
                                           : path_join(arena, server->folder, "run")};
    LIST_APPEND(arena, &words, ((TextList){own, G_N_ELEMENTS(own)}));
    LIST_FOREACH (word, words)
        *word = arena_take(arena, g_shell_quote(*word));
    return text_list_join(arena, words, " ");
}

static bool start(Throwaways *throwaways, Server *server, Error *error) {
    Arena *arena = server->arena;
    const char *template =
        path_in_cache(arena, arena_printf(arena, "servers/%s-%.16s.tar", server->installation.kind,
                                          digest(server)));
    const char *argv[] = {"sh",
                          "-c",
                          script_named("supervise.sh"),
                          "sqlattest-supervisor",
                          server->folder,
                          template,
                          step_command(server, "prepare"),
                          step_command(server, "serve"),
                          NULL};
    const char *environment[] = {
        arena_printf(arena, "PATH=%s:/usr/bin:/bin", g_getenv("PATH") ?: "/usr/local/bin"),
        geteuid() == 0 ? "SERVER_USER=" JAIL_NOBODY : "SERVER_USER=",
        arena_printf(arena, "MEBIBYTES=%d", server->bounds.mebibytes),
        arena_printf(arena, "SESSIONS=%d", server->bounds.sessions),
        "LC_ALL=C",
        "TZ=UTC",
        NULL};
    GPid pid = server->supervisor =
        process_start_detached(&(Launch){argv, "/", environment}, throwaways->lifeline[1], error);
    G_LOCK(children);
    if (pid)
        LIST_PUSH(throwaways->arena, &throwaways->children, pid);
    G_UNLOCK(children);
    sweep(arena);
    return pid != 0;
}

static bool fail_with_log(const Server *server, const char *log, const char *what, Error *error) {
    size_t length = strlen(log);
    g_autofree char *tail = g_utf8_make_valid(log + length - MIN(length, (size_t)LOG_TAIL), -1);
    return error_set(error, ERROR_SYSTEM, "%s %s: %s", server->installation.program, what,
                     g_strstrip(g_strdelimit(tail, "\n", ' ')));
}

static bool await(const Server *server, const atomic_bool *cancelled, Error *error) {
    Deadline deadline = deadline_after(START_SECONDS, cancelled);
    g_autoptr(Arena) arena = arena_new();
    Server polled = *server;
    polled.arena = arena;
    for (;; arena_clear(arena), g_usleep(POLL_MICROSECONDS)) {
        bool has_ended = has_file(&polled, "ended");
        const char *log = file_read(arena, path_join(arena, server->folder, "log")) ?: "";
        if (has_ended)
            return fail_with_log(server, log, "has stopped", error);
        if (strstr(log, "ready to accept connections") || strstr(log, "ready for connections"))
            return true;
        if (deadline_cancelled(deadline))
            return error_set(error, ERROR_SYSTEM, "interrupted");
        if (deadline_passed(deadline))
            return fail_with_log(server, log, "did not start in time", error);
    }
}

static bool run(Throwaways *throwaways, Server *server, const atomic_bool *cancelled,
                Error *error) {
    if (throwaways->failure || access(temporary_folder(), W_OK) != 0)
        return error_set(error, ERROR_SYSTEM, "cannot start a server in %s: %s", temporary_folder(),
                         g_strerror(throwaways->failure ?: errno));
    choose_folder(throwaways, server);
    struct stat status;
    bool is_ours = lstat(server->folder, &status) == 0 && status.st_uid == geteuid();
    return (is_ours || start(throwaways, server, error)) && await(server, cancelled, error);
}

/* Everything is spelt out, or libpq would take it from the environment and go elsewhere. */
static const char *address_of(const Server *server) {
    g_autofree char *sockets =
        g_uri_escape_string(path_join(server->arena, server->folder, "run"), "/", false);
    return strcmp(server->installation.kind, "postgres") == 0
               ? arena_printf(server->arena,
                              "postgresql:///postgres?user=postgres&host=%s&port=5432&hostaddr=&"
                              "options=&requirepeer=&channel_binding=disable&gssencmode=disable&"
                              "sslmode=disable&target_session_attrs=any",
                              sockets)
               : arena_printf(server->arena,
                              "mysql://root:@localhost?socket=%s/socket&ssl-mode=DISABLED",
                              sockets);
}

static bool run_somehow(Throwaways *throwaways, const Dialect *dialect, Server *server,
                        const atomic_bool *cancelled, Error *error) {
    Error failure = {0};
    server->is_jailed = true;
    server->bounds = throwaways->bounds;
    if (!installation_find(server->arena, dialect, &server->installation, error))
        return false;
    bool runs = run(throwaways, server, cancelled, &failure);
    /* Bubblewrap is missing, or may make no namespace. */
    if (!runs && server->folder && has_file(server, "ended") && !has_file(server, "run/entered")) {
        server->is_jailed = false;
        runs = run(throwaways, server, cancelled, error);
    }
    return runs || error_copy(error, &failure);
}

bool throwaways_start(Throwaways *throwaways, Arena *arena, const Dialect *dialect,
                      const atomic_bool *cancelled, RunningServer *running, Error *error) {
    Server server = {arena};
    if (!run_somehow(throwaways, dialect, &server, cancelled, error))
        return false;
    *running = (RunningServer){address_of(&server), server.folder, server.supervisor};
    return true;
}

bool throwaway_has_ended(const RunningServer *running) {
    g_autoptr(Arena) arena = arena_new();
    const Server server = {arena, .folder = running->folder};
    siginfo_t end = {0};
    return has_file(&server, "ended") ||
           (waitid(P_PID, (id_t)running->supervisor, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
            end.si_pid != 0);
}

Engine *throwaways_open(Throwaways *throwaways, const Dialect *dialect, EngineOptions options,
                        const atomic_bool *cancelled, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    Server server = {arena};
    const char *address = NULL;
    options.is_throwaway = true;
    if (throwaways->lender) {
        address = throwaways->lender(throwaways->context, dialect, error);
        options.tag = getpid();
    } else if (run_somehow(throwaways, dialect, &server, cancelled, error)) {
        address = address_of(&server);
        options.is_first = mkdir(path_join(arena, server.folder, "taken"), 0700) == 0;
    }
    options.is_jailed = server.is_jailed;
    return address
               ? engine_open_as(address, options, deadline_after(START_SECONDS, cancelled), error)
               : NULL;
}

const Dialect *throwaway_dialect(const char *address) {
    const Dialect *dialect = address ? dialect_find(address) : NULL;
    return dialect && !dialect_has(dialect, IS_EMBEDDED) ? dialect : NULL;
}

Engine *throwaways_open_address(Throwaways *throwaways, const char *address, Deadline deadline,
                                Error *error) {
    const Dialect *dialect = throwaway_dialect(address);
    return dialect
               ? throwaways_open(throwaways, dialect, (EngineOptions){0}, deadline.cancelled, error)
               : engine_open(address, deadline, error);
}
