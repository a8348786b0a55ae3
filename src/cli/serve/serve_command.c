#include "cli/command.h"
#include "server/server.h"

#include <unistd.h>

/* A browser keeps its history by port, so the port must be the same from day to day. */
enum { USUAL_PORT = 7439, USUAL_JOBS = 64 };

#ifdef __SANITIZE_ADDRESS__
enum { USUAL_MEBIBYTES = 2048 }; /* the sanitizer holds on to what is freed */
#else
enum { USUAL_MEBIBYTES = 384 };
#endif

static const char *const JOB_COMMAND[] = {"sqlattest", "serve", "--job", NULL};

typedef struct {
    char *host;
    char *port;
    char *knowledge;
    char *jobs;
    char *memory;
    GStrv endpoints;
    gboolean no_open;
    gboolean job;
} Flags;

static void flags_clear(Flags *flags) {
    char *const texts[] = {flags->host, flags->port, flags->knowledge, flags->jobs, flags->memory};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(flags->endpoints);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

static bool parse_flags(Invocation *invocation, Flags *flags, int argc, char **argv) {
    const GOptionEntry own[] = {
        {"port", 0, 0, G_OPTION_ARG_FILENAME, &flags->port,
         "The port to listen on (7439); 0 takes any free one", "N"},
        {"no-open", 0, 0, G_OPTION_ARG_NONE, &flags->no_open, "Do not open a browser", NULL},
        {"host", 0, 0, G_OPTION_ARG_FILENAME, &flags->host,
         "The address to listen on (127.0.0.1); beyond loopback, a token is required", "ADDRESS"},
        {"allow-endpoint", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->endpoints,
         "Call only this model endpoint; may be repeated", "URL"},
        {"knowledge", 0, 0, G_OPTION_ARG_FILENAME, &flags->knowledge,
         "A folder of further entries for the knowledge base", "DIR"},
        {"jobs", 0, 0, G_OPTION_ARG_FILENAME, &flags->jobs, "The most jobs at once (64)", "N"},
        {"memory", 0, 0, G_OPTION_ARG_FILENAME, &flags->memory,
         "The most memory for all jobs together (384)", "MB"},
        {"job", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &flags->job, NULL, NULL},
        {0},
    };
    return invocation_parse(invocation, &SERVE_COMMAND, own, argc, argv) &&
           (invocation->arguments.count == 0 ||
            invocation_fail_usage(invocation, &SERVE_COMMAND, "only options"));
}

static bool read_options(Invocation *invocation, const Flags *flags, ServerOptions *options) {
    Error *error = &invocation->error;
    int64_t port = USUAL_PORT, jobs = USUAL_JOBS, mebibytes = USUAL_MEBIBYTES;
    if ((flags->port && !parse_number("--port", flags->port, 0, UINT16_MAX, &port, error)) ||
        (flags->jobs && !parse_number("--jobs", flags->jobs, 1, 4096, &jobs, error)) ||
        (flags->memory && !parse_number("--memory", flags->memory, 16, 1 << 20, &mebibytes, error)))
        return false;
    const char *token = g_getenv("SQLATTEST_TOKEN");
    *options = (ServerOptions){
        .host = flags->host ? flags->host : "127.0.0.1",
        .port = (int)port,
        .token = token && *token ? token : NULL,
        .knowledge_folder = flags->knowledge,
        .seconds = MIN(invocation->timeout, 24 * 3600),
        .jobs = (int)jobs,
        .mebibytes = (int)mebibytes,
        .job_command = JOB_COMMAND,
    };
    for (char **endpoint = flags->endpoints; endpoint && *endpoint; endpoint++)
        LIST_PUSH(invocation->arena, &options->endpoints, *endpoint);
    return true;
}

/* The Ctrl+C that stops the server must not close the browser. */
static void leave_terminal(G_GNUC_UNUSED void *unused) {
    setsid();
}

/* With no desktop, xdg-open would start a text browser, which cannot run the page. */
static bool open_browser(const char *address) {
    const char *command[] = {"xdg-open", address, NULL};
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    return (g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY") || g_getenv("BROWSER")) &&
           g_spawn_async(NULL, (char **)command, NULL, flags, leave_terminal, NULL, NULL, NULL);
}

static void announce(const Server *server, const ServerOptions *options, bool may_open) {
    puts(server_address(server));
    fflush(stdout);
    if (!server_is_local(server))
        fprintf(stderr, "Anyone who has that address can use the server. It speaks plain HTTP, so "
                        "put TLS in front of it.\n");
    if (!server_is_local(server) && options->endpoints.count == 0)
        fprintf(stderr, "It will call no model until --allow-endpoint lists one.\n");
    /* A token among a program's arguments would be shown to every user of this machine. */
    bool opened = may_open && server_is_local(server) && !options->token &&
                  open_browser(server_address(server));
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s Ctrl+C stops the server.\n",
                opened ? "The workbench opens in your browser." : "Open that in a browser.");
}

static Status run(Invocation *invocation, int argc, char **argv) {
    g_auto(Flags) flags = {0};
    ServerOptions options;
    if (!parse_flags(invocation, &flags, argc, argv) || !read_options(invocation, &flags, &options))
        return STATUS_FAILED;
    if (flags.job) {
        server_do_job();
        error_set(&invocation->error, ERROR_INPUT, "--job is for the server's own use");
        return STATUS_FAILED;
    }
    g_autoptr(Server) server = server_start(&options, &invocation->error);
    if (!server)
        return STATUS_FAILED;
    announce(server, &options, !flags.no_open);
    while (!atomic_load(invocation->interrupted))
        g_usleep(G_USEC_PER_SEC / 10);
    return STATUS_FINE;
}

const Command SERVE_COMMAND = {
    .name = "serve",
    .usage = "",
    .summary = "Opens the workbench, a web page to write, run, diagnose and verify SQL.\n"
               "The first line of output is its address. SQLATTEST_TOKEN sets the token.",
    .example = "sqlattest serve --port 8080 --no-open",
    .formats = "text",
    .options = OPTION_TIMEOUT,
    .run = run,
};
