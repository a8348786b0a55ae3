#include "pgcover/cluster/cluster.h"

#include "base/files.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_SECONDS = 120, STOP_SECONDS = 60, MOST_LOG = 32 << 20 };

/* The first three are pg_regress's. A crash must end the server, so that it is never missed. */
static const char SETTINGS[] = "log_autovacuum_min_duration = 0\n"
                               "log_checkpoints = on\n"
                               "max_prepared_transactions = 2\n"
                               "listen_addresses = ''\n"
                               "unix_socket_directories = '" JAIL_HOME "'\n"
                               "fsync = off\n"
                               "restart_after_crash = off\n"
                               "include_if_exists = '" JAIL_HOME "/extra.conf'\n";

static const char DATABASE_SETTINGS[] =
    "ALTER DATABASE regression SET lc_messages TO 'C';\n"
    "ALTER DATABASE regression SET lc_monetary TO 'C';\n"
    "ALTER DATABASE regression SET lc_numeric TO 'C';\n"
    "ALTER DATABASE regression SET lc_time TO 'C';\n"
    "ALTER DATABASE regression SET bytea_output TO 'hex';\n"
    "ALTER DATABASE regression SET timezone_abbreviations TO 'Default';\n"
    "\\c regression\n"
    "SELECT 1;\n";

/* The server's number means nothing outside the jail, so a shell inside passes on our signal. */
static const char SERVE[] = "postgres -D data & server=$!; read -r signal; "
                            "kill -\"${signal:-QUIT}\" $server; wait";

/* Few of the seed's thousand files change, so only what was written since its last stop is
 * replaced. */
static const char RESTORE[] =
    "mkdir -p -m 700 data && find . -mindepth 1 -maxdepth 1 ! -name data -exec rm -rf {} + && "
    "find data -mindepth 1 \\( -newer " JAIL_SEED "/global/pg_control -o -path 'data/pg_wal/*' \\) "
    "\\( ! -type d -o -empty \\) -delete && cp -a -u " JAIL_SEED "/. data";

#define PSQL "exec psql -X -q -v HIDE_TABLEAM=on -v HIDE_TOAST_COMPRESSION=on"

/* psql turns the escape into a byte that no output has, so an echo of the command is no answer. */
#define MARK "\036done "
static const char ASK_FOR_MARK[] = "\n\\r\n\\echo '\\036done' :ERROR :SQLSTATE :ROW_COUNT\n";

struct Cluster {
    BuildWorkspace *workspace;
    ClusterOptions options;
    Process server;
    Process client;
    const char *log;
    off_t log_read; /* how much of it was searched for a crash */
};

static Deadline within(const Cluster *cluster, double seconds) {
    return deadline_after(seconds, cluster->options.cancelled);
}

const char *cluster_log(Arena *arena, const Cluster *cluster) {
    return file_read(arena, cluster->log) ?: "";
}

static void stop_server(Cluster *cluster, const char *signal) {
    if (cluster->server.pid == 0)
        return;
    process_exchange(&cluster->server, signal, NULL, deadline_after(1, NULL), NULL);
    process_finish(&cluster->server, deadline_after(STOP_SECONDS, NULL));
}

void cluster_hang_up(Cluster *cluster) {
    process_finish(&cluster->client, deadline_after(1, NULL));
}

void cluster_stop(Cluster *cluster) {
    cluster_hang_up(cluster);
    stop_server(cluster, "INT\n");
}

static void halt(Cluster *cluster) {
    process_kill(&cluster->client);
    stop_server(cluster, "QUIT\n");
}

/* What the log has gained since the last call. */
static const char *read_log_tail(Arena *arena, Cluster *cluster) {
    FILE *log = fopen(cluster->log, "re");
    struct stat status;
    if (!log)
        return "";
    off_t size = fstat(fileno(log), &status) == 0 ? status.st_size : 0;
    size_t length = (size_t)MAX(size - cluster->log_read, 0);
    char *log_tail = arena_alloc(arena, length + 1);
    cluster->log_read += MAX(pread(fileno(log), log_tail, length, cluster->log_read), 0);
    fclose(log);
    return log_tail;
}

static bool start_server(Cluster *cluster, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const char *status_file = path_join(arena, cluster->workspace->home, "data/postmaster.pid");
    /* Each jail numbers its processes alike, so what a dead server left would look alive. */
    unlink(status_file);
    unlink(path_join(arena, cluster->workspace->home, ".s.PGSQL.5432.lock"));
    read_log_tail(arena, cluster);
    Launch launch = jail_launch(arena, &cluster->workspace->jail, SERVE);
    launch.log = cluster->log;
    if (!process_start(&cluster->server, &launch, error))
        return false;
    for (Deadline deadline = within(cluster, START_SECONDS); !deadline_passed(deadline);) {
        const char *status = file_read(arena, status_file);
        if (status && strstr(status, "\nready"))
            return true;
        const char *log_tail = read_log_tail(arena, cluster);
        const char *complaint = strstr(log_tail, "FATAL: ");
        if (complaint || (complaint = strstr(log_tail, "aborting startup")))
            return error_set(error, ERROR_SYSTEM, "PostgreSQL does not start: %.*s",
                             (int)strcspn(complaint, "\n"), complaint);
        g_usleep(2000);
    }
    process_kill(&cluster->server); /* this early, it may not hear a request to stop */
    return error_set(error, ERROR_SYSTEM, "%s",
                     deadline_cancelled(within(cluster, 1)) ? "interrupted"
                                                            : "PostgreSQL does not start in time");
}

bool cluster_restart(Cluster *cluster, Error *error) {
    halt(cluster);
    return start_server(cluster, error);
}

bool cluster_renew(Cluster *cluster, const char *settings, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    halt(cluster);
    unlink(cluster->log);
    cluster->log_read = 0;
    cluster_drain(cluster, NULL);
    const char *extra = path_join(arena, cluster->workspace->home, "extra.conf");
    Error failure = {0};
    bool restored =
        jail_run(&cluster->workspace->jail, RESTORE, within(cluster, START_SECONDS), &failure);
    if (!build_has_room(cluster->workspace->build, error))
        return false;
    if (!restored)
        error_copy(error, &failure);
    return restored &&
           (!settings || (file_write(extra, settings, error) && chmod(extra, 0644) == 0)) &&
           start_server(cluster, error);
}

static Cluster *cluster_new(const Build *build, const ClusterOptions *options, Error *error) {
    BuildWorkspace *workspace = build_workspace_open(build, options->corpus, error);
    if (!workspace)
        return NULL;
    if (options->without_contrib)
        LIST_PUSH(workspace->arena, &workspace->jail.mounts,
                  (JailMount){MOUNT_EMPTY, JAIL_INSTALL "/share/extension"});
    Cluster *cluster = g_new0(Cluster, 1);
    *cluster = (Cluster){workspace, *options,
                         .log = path_join(workspace->arena, workspace->folder, "server.log")};
    return cluster;
}

Cluster *cluster_open(const Build *build, const ClusterOptions *options, Error *error) {
    g_autoptr(Cluster) cluster = cluster_new(build, options, error);
    return cluster && cluster_renew(cluster, options->settings, error) ? g_steal_pointer(&cluster)
                                                                       : NULL;
}

bool cluster_start_anew(Cluster **cluster, const Build *build, const ClusterOptions *options,
                        Error *error) {
    if (*cluster)
        return cluster_renew(*cluster, options->settings, error);
    return (*cluster = cluster_open(build, options, error));
}

void cluster_close(Cluster *cluster) {
    if (!cluster)
        return;
    halt(cluster);
    build_workspace_close(cluster->workspace);
    g_free(cluster);
}

void cluster_drain(Cluster *cluster, Coverage *coverage) {
    counter_files_drain(cluster->workspace->counters, coverage);
}

/* psql has gone. The log tells a crash from a session that merely ended, once it is written. */
static Reply explain_disconnect(Arena *arena, Cluster *cluster, const char *output) {
    static const char *const CRASH_SIGNS[] = {"TRAP: ", "PANIC: ", "was terminated by signal",
                                              "exited with exit code 2"};
    /* A crash is worth a long wait; any other end is common, and gets only a moment. */
    const double CRASH_SECONDS = 15, LOG_SECONDS = 0.02;
    bool sudden =
        strstr(output, "closed the connection unexpectedly") && !strstr(output, "FATAL: ");
    Deadline deadline = within(cluster, sudden ? CRASH_SECONDS : LOG_SECONDS);
    do {
        g_usleep(5000);
        const char *log_tail = read_log_tail(arena, cluster);
        for (size_t i = 0; i < G_N_ELEMENTS(CRASH_SIGNS); i++) {
            const char *words = strstr(log_tail, CRASH_SIGNS[i]);
            if (words)
                return (Reply){CLUSTER_CRASHED, output, true,
                               .crash_message = arena_strndup(arena, words, strcspn(words, "\n"))};
        }
    } while (!deadline_passed(deadline));
    return (Reply){CLUSTER_DROPPED, output, true};
}

static void trim_log(Cluster *cluster) {
    struct stat status;
    if (stat(cluster->log, &status) == 0 && status.st_size > MOST_LOG &&
        truncate(cluster->log, 0) == 0)
        cluster->log_read = 0;
}

Reply cluster_send(Arena *arena, Cluster *cluster, const char *text, double seconds) {
    Error error = {0};
    if (cluster->client.pid == 0) {
        Launch launch = jail_launch(arena, &cluster->workspace->jail, PSQL " -d regression");
        if (!process_start(&cluster->client, &launch, &error))
            return (Reply){CLUSTER_DROPPED, arena_strdup(arena, error.message), true};
    }
    g_autoptr(GString) output = g_string_new(NULL);
    g_autofree char *input = g_strconcat(text, ASK_FOR_MARK, NULL);
    ExchangeEnd end =
        process_exchange(&cluster->client, input, MARK, within(cluster, seconds), output);
    if (end != EXCHANGE_MARK) {
        process_kill(&cluster->client);
        const char *printed = arena_strdup(arena, output->str);
        return end == EXCHANGE_EOF ? explain_disconnect(arena, cluster, printed)
                                   : (Reply){CLUSTER_HUNG, printed, true};
    }
    const char *mark = memrchr(output->str, MARK[0], output->len);
    g_auto(GStrv) fields = g_strsplit(mark, " ", 4);
    Reply reply = {CLUSTER_OK, arena_strndup(arena, output->str, (size_t)(mark - output->str))};
    /* Only SQL sets these variables. */
    if (text[0] != '\\' && g_strv_length(fields) == 4) {
        reply.failed = strcmp(fields[1], "true") == 0;
        g_strlcpy(reply.sqlstate, fields[2], sizeof reply.sqlstate);
        reply.rows = g_ascii_strtoll(fields[3], NULL, 10);
    }
    if (reply.failed)
        trim_log(cluster);
    return reply;
}

Reply cluster_run_script(Arena *arena, Cluster *cluster, const char *database, const char *script,
                         double seconds) {
    g_autofree char *quoted = g_shell_quote(database);
    Launch launch = jail_launch(arena, &cluster->workspace->jail,
                                arena_printf(arena, PSQL " -a -d %s", quoted));
    g_autoptr(GString) output = g_string_new(NULL);
    Deadline deadline = within(cluster, seconds);
    Error error = {0};
    int status = process_run(&launch, script, deadline, output, &error);
    const char *printed =
        arena_strdup(arena, error.kind == ERROR_NONE ? output->str : error.message);
    if (status == 0)
        return (Reply){CLUSTER_OK, printed};
    return deadline_passed(deadline) ? (Reply){CLUSTER_HUNG, printed, true}
                                     : explain_disconnect(arena, cluster, printed);
}

static bool make_database(Cluster *cluster, const char *first, const char *options, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    const char *script =
        arena_printf(arena, "%s\nCREATE DATABASE regression TEMPLATE = template0 %s;\n%s", first,
                     options, DATABASE_SETTINGS);
    Reply reply = cluster_run_script(arena, cluster, "postgres", script, START_SECONDS);
    return (reply.outcome == CLUSTER_OK && !strstr(reply.output, "ERROR: ")) ||
           error_set(error, ERROR_SYSTEM, "PostgreSQL cannot make a database: %s", reply.output);
}

bool cluster_replace_database(Cluster *cluster, const char *options, Error *error) {
    return make_database(cluster, "DROP DATABASE regression;", options, error);
}

bool cluster_make_seed(Build *build, Deadline deadline, Error *error) {
    g_autoptr(Arena) arena = arena_new();
    folder_remove(build->seed);
    if (!build_has_room(build, error))
        return false;
    g_autoptr(Cluster) cluster =
        cluster_new(build, &(ClusterOptions){.cancelled = deadline.cancelled}, error);
    const char *initdb =
        arena_printf(arena,
                     "initdb -D data -U " SUPERUSER " --no-locale --no-sync -A trust "
                     "&& cat >>data/postgresql.conf <<END\n%sEND\n",
                     SETTINGS);
    if (!cluster || !jail_run(&cluster->workspace->jail, initdb, deadline, error) ||
        !start_server(cluster, error))
        return false;
    if (!make_database(cluster, "", "", error))
        return false;
    cluster_stop(cluster);
    cluster_drain(cluster, build->startup);
    return rename(path_join(arena, cluster->workspace->home, "data"), build->seed) == 0 ||
           error_set(error, ERROR_SYSTEM, "cannot make %s: %s", build->seed, g_strerror(errno));
}
